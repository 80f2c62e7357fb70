"""What strips are compared by: their strokes, and the power of those near each column."""

import numpy as np

from ..core.arrays import Floats, Grey
from ..core.kernels import kernel
from ..core.selection import nth_least

_MARGIN = 3
_PLATE_WINDOW, _POWER_WINDOW = 15, 13


def strokes(strip: Grey) -> Floats:
    """A strip's detail without its plate, shading or margins, scaled so that its strongest parts have power 1."""
    middle = np.ascontiguousarray(strip[_MARGIN:-_MARGIN])
    detail = np.empty(middle.shape, np.float32)
    _strokes(middle, np.empty((2, middle.shape[1] + _PLATE_WINDOW - 1), np.float32), detail)
    return detail


def power(detail: Floats, window: int = _POWER_WINDOW, less: Floats | None = None) -> Floats:
    """The mean square near each column, of `detail` or of its difference from `less`."""
    if less is not None and less.shape != detail.shape:
        raise ValueError(f"cannot compare strokes shaped {detail.shape} and {less.shape}")
    levels = np.empty(detail.shape[1], np.float32)
    _power(detail, detail[:0] if less is None else less, np.empty(len(levels) + window - 1, np.float32), levels)
    return levels


@kernel
def _strokes(strip: Grey, scratch: Floats, detail: Floats) -> int:
    rows, width = strip.shape
    reach, alone, stacked = _PLATE_WINDOW // 2, scratch[0], scratch[1]
    for row in range(rows):
        above, own, below, out = strip[abs(row - 1)], strip[row], strip[_mirrored(row + 1, rows)], detail[row]
        for x in range(width):
            alone[x + reach] = own[x]
            stacked[x + reach] = np.float32(above[x]) + np.float32(own[x]) + np.float32(below[x])
        _mirror_ends(alone, reach)
        _mirror_ends(stacked, reach)
        for x in range(width):
            near, plate = stacked[x + reach - 1] + stacked[x + reach] + stacked[x + reach + 1], np.float32(0)
            for step in range(_PLATE_WINDOW):
                plate += alone[x + step]
            out[x] = near * np.float32(1 / 9) - plate * np.float32(1 / _PLATE_WINDOW)
    levels = stacked[:width]
    _power(detail, detail[:0], alone[: width + _POWER_WINDOW - 1], levels)
    gain = np.float32(1 / np.sqrt(nth_least(levels, width * 3 // 4) + 9))
    for row in range(rows):
        for x in range(width):
            detail[row, x] *= gain
    return 0


@kernel
def _power(detail: Floats, less: Floats, padded: Floats, levels: Floats) -> int:
    """`less` may have no rows. `padded` is longer than `levels` by all of the window but its middle."""
    window = len(padded) - len(levels) + 1
    squares = padded[window // 2 :]
    padded[:] = 0
    for row in range(len(detail)):
        for x in range(len(levels)):
            value = detail[row, x] - less[row, x] if len(less) else detail[row, x]
            squares[x] += value * value
    _mirror_ends(padded, window // 2)
    levels[:] = 0
    share = np.float32(1 / (window * len(detail)))
    for step in range(window):
        near = padded[step:]
        for x in range(len(levels)):
            levels[x] += near[x] * share
    return 0


def _mirror_ends(padded: Floats, reach: int) -> None:
    width = len(padded) - 2 * reach
    for step in range(1, reach + 1):
        padded[reach - step] = padded[reach + _mirrored(step, width)]
        padded[reach + width - 1 + step] = padded[reach + _mirrored(width - 1 + step, width)]


def _mirrored(place: int, length: int) -> int:
    place %= max(2 * length - 2, 1)
    return place if place < length else 2 * length - 2 - place
