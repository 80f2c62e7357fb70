"""Turn the detector's maps into lines."""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.kernels import kernel
from ..core.selection import nth_least

CELL_HEIGHT, CELL_WIDTH = 2, 4
_SPINE_LOGIT, _LINE_LOGIT = -0.3, 0.9
_FEWEST_CELLS, _MOST_LINES = 3, 400
_FARTHEST = 8.0  # as a log, far past any frame's edge


def lines_in(maps: Floats, rows: int, columns: int) -> Floats:
    """From so many cells of the spine, up and down maps, which are spoilt, to the (lines, 4) edges of the largest."""
    cells, lines = np.empty(rows * columns, np.int32), np.empty((rows * columns // _FEWEST_CELLS + 1, 5), np.float32)
    count = int(_lines_in(maps, rows, columns, cells, np.empty((4, len(cells)), np.float32), lines))
    return lines[np.argsort(-lines[:count, 4])[:_MOST_LINES], :4]


@kernel
def _lines_in(maps: Floats, rows: int, columns: int, cells: Ints, facts: Floats, lines: Floats) -> int:
    """Fill `lines` with edges and a count of cells, and return how many there are."""
    count = 0
    for row in range(rows):
        for column in range(columns):
            if maps[0, row, column] > _SPINE_LOGIT:
                size = _take_spine(maps, rows, columns, row * columns + column, cells, facts)
                count += _split(cells, size, columns, facts, lines[count:])
    return count


def _take_spine(maps: Floats, rows: int, columns: int, seed: int, cells: Ints, facts: Floats) -> int:
    """Move the cells that touch `seed` off the map. Their facts are a logit, a top and a bottom."""
    size, done = _take(maps, columns, seed, cells, facts, 0), 0
    while done < size:
        row, column = divmod(cells[done], columns)
        for y, x in ((row, column - 1), (row, column + 1), (row - 1, column), (row + 1, column)):
            if 0 <= y < rows and 0 <= x < columns and maps[0, y, x] > _SPINE_LOGIT:
                size = _take(maps, columns, y * columns + x, cells, facts, size)
        done += 1
    return size


def _take(maps: Floats, columns: int, cell: int, cells: Ints, facts: Floats, size: int) -> int:
    row, column = divmod(cell, columns)
    middle = (row + 0.5) * CELL_HEIGHT
    cells[size], facts[0, size] = cell, maps[0, row, column]
    facts[1, size] = middle - 8 * np.exp(min(maps[1, row, column], _FARTHEST))
    facts[2, size] = middle + 8 * np.exp(min(maps[2, row, column], _FARTHEST))
    maps[0, row, column] = _SPINE_LOGIT - 1
    return size + 1


def _split(cells: Ints, size: int, columns: int, facts: Floats, lines: Floats) -> int:
    """The lines on one spine. Lines of different sizes or rows may touch, but each cell knows where its own lies."""
    logits, tops, bottoms, count = facts[0], facts[1], facts[2], 0
    while size >= _FEWEST_CELLS:
        seed = _middlemost(tops, bottoms, facts[3, :size])
        top, bottom, left, right = tops[seed], bottoms[seed], columns, 0
        logit_sum, top_sum, bottom_sum, rest = 0.0, 0.0, 0.0, 0
        for place in range(size):
            if place == seed or max(abs(tops[place] - top), abs(bottoms[place] - bottom)) <= 0.45 * (bottom - top):
                left, right = min(left, cells[place] % columns), max(right, cells[place] % columns + 1)
                logit_sum += logits[place]
                top_sum += tops[place]
                bottom_sum += bottoms[place]
            else:
                cells[rest], logits[rest] = cells[place], logits[place]
                tops[rest], bottoms[rest] = tops[place], bottoms[place]
                rest += 1
        own, size = size - rest, rest
        if own >= _FEWEST_CELLS and logit_sum > _LINE_LOGIT * own:
            line = lines[count]
            line[0], line[1], line[2], line[3] = left * CELL_WIDTH, top_sum / own, right * CELL_WIDTH, bottom_sum / own
            line[4], count = own, count + 1
    return count


def _middlemost(tops: Floats, bottoms: Floats, scratch: Floats) -> int:
    for place in range(len(scratch)):
        scratch[place] = tops[place] + bottoms[place]
    median, place = nth_least(scratch, len(scratch) // 2), 0
    while place < len(scratch) - 1 and tops[place] + bottoms[place] != median:
        place += 1
    return place
