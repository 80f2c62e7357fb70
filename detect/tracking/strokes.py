"""What strips are compared by: their strokes, and the power of those near each column."""

import numba
import numpy as np

from ...core.arrays import Floats, Grey

_MARGIN = 3
_PLATE_WINDOW, _POWER_WINDOW = 15, 13
_NOISE_POWER = 9  # keeps the grain of a blank plate from being scaled up into strokes


def strokes(strip: Grey) -> Floats:
    """A strip's detail without its plate, shading or margins, scaled so that its strongest parts have power 1."""
    return _strokes(np.array(strip[_MARGIN:-_MARGIN], order="C"))


def power(detail: Floats, window: int = _POWER_WINDOW, less: Floats | None = None) -> Floats:
    """The mean square near each column, of `detail` or of its difference from `less`."""
    return _power(detail if less is None else detail - less, window)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _strokes(strip: Grey) -> Floats:
    """Each pixel's mean with its eight neighbours, less the mean of its row nearby."""
    rows, width = strip.shape
    reach = _PLATE_WINDOW // 2
    detail = np.empty((rows, width), np.float32)
    own_row, three_rows = np.empty(width + 2 * reach, np.float32), np.empty(width + 2 * reach, np.float32)
    for row in range(rows):
        above, own, below = strip[abs(row - 1)], strip[row], strip[_mirrored(row + 1, rows)]
        for x in range(width):
            own_row[x + reach] = own[x]
            three_rows[x + reach] = np.float32(above[x]) + np.float32(own[x]) + np.float32(below[x])
        _mirror_ends(own_row, reach)
        _mirror_ends(three_rows, reach)
        for x in range(width):
            near = three_rows[x + reach - 1] + three_rows[x + reach] + three_rows[x + reach + 1]
            plate = np.float32(0)
            for step in range(_PLATE_WINDOW):
                plate += own_row[x + step]
            detail[row, x] = near * np.float32(1 / 9) - plate * np.float32(1 / _PLATE_WINDOW)
    strong = _upper_quartile(_power(detail, _POWER_WINDOW))
    gain = np.float32(1 / np.sqrt(strong + _NOISE_POWER))
    for row in range(rows):
        for x in range(width):
            detail[row, x] *= gain
    return detail


@numba.njit(cache=True, nogil=True, fastmath=True)
def _upper_quartile(values: Floats) -> float:
    """By bisection, which numba compiles many times faster than a sort."""
    low, high = np.float32(0), np.float32(0)
    for value in values:
        high = max(high, value)
    for _ in range(16):
        middle, below = (low + high) / np.float32(2), 0
        for value in values:
            below += value < middle
        if 4 * below > 3 * len(values):
            high = middle
        else:
            low = middle
    return float(low)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _power(detail: Floats, window: int) -> Floats:
    rows, width = detail.shape
    padded, levels = np.zeros(width + window - 1, np.float32), np.zeros(width, np.float32)
    squares = padded[window // 2 :]
    for row in range(rows):
        for x in range(width):
            squares[x] += detail[row, x] * detail[row, x]
    _mirror_ends(padded, window // 2)
    share = np.float32(1 / (window * rows))
    for step in range(window):
        near = padded[step:]
        for x in range(width):
            levels[x] += near[x] * share
    return levels


@numba.njit(cache=True, nogil=True)
def _mirror_ends(padded: Floats, reach: int) -> None:
    width = len(padded) - 2 * reach
    for step in range(1, reach + 1):
        padded[reach - step] = padded[reach + _mirrored(step, width)]
        padded[reach + width - 1 + step] = padded[reach + _mirrored(width - 1 + step, width)]


@numba.njit(cache=True, nogil=True)
def _mirrored(place: int, length: int) -> int:
    place %= max(2 * length - 2, 1)
    return place if place < length else 2 * length - 2 - place
