"""Turn the detector's maps into lines.

The first map marks each line's spine, the band along its middle. The other two say how far the line reaches above
and below each cell.
"""

import numba
import numpy as np

from ..core.arrays import Floats, Ints

CELL_HEIGHT, CELL_WIDTH = 2, 4
_SPINE_LOGIT = -0.3
_FEWEST_CELLS = 3
_REACH_UNIT = 8  # pixels
_FARTHEST = 8.0  # as a log, far past any frame's edge
_SAME_LINE = 0.45  # of a line's height: how far the tops and bottoms of its cells may differ


def lines_in(maps: Floats) -> Floats:
    """From maps shaped (3, rows, columns) to a row for each line: its left, top, right, bottom and mean logit."""
    return _split(maps, *_spines_in(maps[0] > _SPINE_LOGIT))


@numba.njit(cache=True, nogil=True)
def _spines_in(is_spine: np.ndarray) -> tuple[Ints, Ints, Ints]:
    """The rows and columns of the marked cells, by flood fill, and where each spine's cells end. Clears the marks."""
    count = np.count_nonzero(is_spine)
    rows, columns, ends = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int32)
    height, width = is_spine.shape
    found = visited = spines = 0
    for first_row in range(height):
        for first_column in range(width if found < count else 0):
            if not is_spine[first_row, first_column]:
                continue
            is_spine[first_row, first_column] = False
            rows[found], columns[found] = first_row, first_column
            found += 1
            while visited < found:
                for down, across in ((0, -1), (0, 1), (-1, 0), (1, 0)):
                    row, column = rows[visited] + down, columns[visited] + across
                    if 0 <= row < height and 0 <= column < width and is_spine[row, column]:
                        is_spine[row, column] = False
                        rows[found], columns[found] = row, column
                        found += 1
                visited += 1
            ends[spines] = found
            spines += 1
    return rows, columns, ends[:spines]


@numba.njit(cache=True, nogil=True)
def _split(maps: Floats, rows: Ints, columns: Ints, ends: Ints) -> Floats:
    """Lines of different sizes or rows may share a spine, but each cell knows where its own line lies."""
    logits, tops, bottoms = np.empty(len(rows)), np.empty(len(rows)), np.empty(len(rows))
    for cell in range(len(rows)):
        row, column = rows[cell], columns[cell]
        middle, logits[cell] = (row + 0.5) * CELL_HEIGHT, maps[0, row, column]
        tops[cell] = middle - _REACH_UNIT * np.exp(min(maps[1, row, column], _FARTHEST))
        bottoms[cell] = middle + _REACH_UNIT * np.exp(min(maps[2, row, column], _FARTHEST))
    lines = np.empty((len(columns) // _FEWEST_CELLS, 5), np.float32)
    count = 0
    for spine in range(len(ends)):
        cells = np.arange(ends[spine - 1] if spine else 0, ends[spine])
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
