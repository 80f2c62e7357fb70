"""How far a page is turned."""

import cv2
import numba
import numpy as np

from ..core.arrays import Grey, Ints

_ANGLES = np.arange(-50, 51) / 5
_SIDE = 800
_FEWEST_EDGES, _MOST_EDGES = 200, 20_000
_EDGE_STRENGTH = 120
_CLEAR_GAIN = 1.15


def skew_of(picture: Grey) -> float:
    """The turn, in degrees, that makes rows of print level. Zero unless it clearly helps."""
    scale = min(1.0, _SIDE / max(picture.shape))
    if min(picture.shape) * scale < 32:
        return 0.0
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    edges = np.flatnonzero(np.abs(cv2.Sobel(small, cv2.CV_16S, 1, 0)) > _EDGE_STRENGTH).astype(np.int32)
    if len(edges) < _FEWEST_EDGES:
        return 0.0
    y, x = np.divmod(edges[:: len(edges) // _MOST_EDGES + 1], small.shape[1])
    sharpness = _sharpness(y, x, np.tan(np.radians(_ANGLES)))
    as_it_lies = sharpness[len(_ANGLES) // 2]
    return float(_ANGLES[sharpness.argmax()]) if sharpness.max() > _CLEAR_GAIN * as_it_lies else 0.0


@numba.njit(cache=True, nogil=True)
def _sharpness(y: Ints, x: Ints, slopes: np.ndarray) -> np.ndarray:
    """For each slope, how abruptly the count of edges changes between pairs of rows. Single rows are mostly noise."""
    sharpness = np.zeros(len(slopes))
    for place, slope in enumerate(slopes):
        counts = np.zeros(2 * _SIDE)
        for edge in range(len(x)):
            counts[int(y[edge] - x[edge] * slope + _SIDE // 2 + 0.5)] += 1
        for row in range(len(counts) - 3):
            sharpness[place] += (counts[row] + counts[row + 1] - counts[row + 2] - counts[row + 3]) ** 2
    return sharpness
