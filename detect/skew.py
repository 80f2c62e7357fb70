"""How far a page is turned."""

import cv2
import numpy as np

from ..core.arrays import Grey, Ints
from ..core.kernels import kernel

_ANGLES = np.arange(-50, 51) / 5
_SIDE, _MOST_EDGES = 800, 20_000


def skew_of(picture: Grey) -> float:
    """The turn, in degrees, that makes rows of print level. Zero unless it clearly helps."""
    scale = min(1.0, _SIDE / max(picture.shape))
    if min(picture.shape) * scale < 32:
        return 0.0
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    edges = np.flatnonzero(np.abs(cv2.Sobel(small, cv2.CV_16S, 1, 0)) > 120).astype(np.int32)
    if len(edges) < 200:
        return 0.0
    y, x = np.divmod(edges[:: len(edges) // _MOST_EDGES + 1], small.shape[1])
    sharpness = np.empty(len(_ANGLES))
    _sharpness(y, x, np.tan(np.radians(_ANGLES)), np.empty(2 * _SIDE, np.int32), sharpness)
    return float(_ANGLES[sharpness.argmax()]) if sharpness.max() > 1.15 * sharpness[len(_ANGLES) // 2] else 0.0


@kernel
def _sharpness(y: Ints, x: Ints, slopes: np.ndarray, counts: Ints, sharpness: np.ndarray) -> int:
    """For each slope, how abruptly the count of edges changes from row to row. Single rows would be mostly noise."""
    for place in range(len(slopes)):
        counts[:], sharpness[place] = 0, 0
        for edge in range(len(x)):
            counts[np.uint32(y[edge] - x[edge] * slopes[place] + (_SIDE // 2 + 0.5))] += 1
        for row in range(len(counts) - 3):
            sharpness[place] += float(counts[row] + counts[row + 1] - counts[row + 2] - counts[row + 3]) ** 2
    return 0
