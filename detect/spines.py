"""Turn the detector's maps into lines.

The first map marks each line's spine, the band along its middle. The other two say how far the line reaches above
and below each cell.
"""

import cv2
import numba
import numpy as np

from ..core.arrays import Floats, Ints

CELL_HEIGHT, CELL_WIDTH = 2, 4
_SPINE_LOGIT = -0.3
_FEWEST_CELLS = 3
_REACH_UNIT = 8  # pixels
_FARTHEST = 8.0  # as a log, far past any frame's edge
_SAME_LINE = 0.45  # of a line's height: how far the tops and bottoms of its cells may differ


def lines_in(maps: Floats, least_logit: float = _SPINE_LOGIT) -> Floats:
    """From maps shaped (3, rows, columns) to a row for each line: its left, top, right, bottom and mean logit."""
    is_spine = maps[0] > least_logit
    # Only rows with spines are searched, and the row under each, which keeps two spines apart.
    has_spine = is_spine.any(1)
    searched = np.flatnonzero(has_spine | np.roll(has_spine, 1))
    is_spine = is_spine[searched]
    cells = np.flatnonzero(is_spine)
    if len(cells) < _FEWEST_CELLS:
        return np.empty((0, 5), np.float32)
    spines = cv2.connectedComponents(is_spine.view(np.uint8), connectivity=4)[1].ravel()[cells]
    order = np.argsort(spines, kind="stable")
    places, columns = np.divmod(cells[order], maps.shape[2])
    rows = searched[places]
    logits, ups, downs = maps[:, rows, columns]
    middles = (rows + 0.5) * CELL_HEIGHT
    tops = middles - _REACH_UNIT * np.exp(np.minimum(ups, _FARTHEST))
    bottoms = middles + _REACH_UNIT * np.exp(np.minimum(downs, _FARTHEST))
    ends = np.cumsum(np.bincount(spines)).astype(np.int32)
    return _split(ends, columns, tops, bottoms, logits.astype(np.float64))


@numba.njit(cache=True, nogil=True)
def _split(ends: Ints, columns: Ints, tops: np.ndarray, bottoms: np.ndarray, logits: np.ndarray) -> Floats:
    """Lines of different sizes or rows may share a spine, but each cell knows where its own line lies.

    The cells of spine n run from `ends[n - 1]` to `ends[n]`.
    """
    lines = np.empty((len(columns) // _FEWEST_CELLS, 5), np.float32)
    count = 0
    for spine in range(1, len(ends)):
        cells = np.arange(ends[spine - 1], ends[spine])
        while len(cells) >= _FEWEST_CELLS:
            middles = tops[cells] + bottoms[cells]
            seed = cells[np.abs(middles - np.median(middles)).argmin()]
            misfit = np.maximum(np.abs(tops[cells] - tops[seed]), np.abs(bottoms[cells] - bottoms[seed]))
            is_own = misfit <= _SAME_LINE * (bottoms[seed] - tops[seed])
            own, cells = cells[is_own], cells[~is_own]
            if len(own) >= _FEWEST_CELLS:
                lines[count, 0] = columns[own].min() * CELL_WIDTH
                lines[count, 1] = tops[own].mean()
                lines[count, 2] = (columns[own].max() + 1) * CELL_WIDTH
                lines[count, 3] = bottoms[own].mean()
                lines[count, 4] = logits[own].mean()
                count += 1
    return lines[:count]
