"""Measure how far a line has moved sideways, and move it by fractions of a pixel."""

from math import ceil, floor

import numpy as np

from ..core.arrays import Floats, Grey
from ..core.kernels import kernel

_LEAST_LIKENESS = 0.55
_LEAST_SHIFT, _MOST_SHIFT = 4, 3200
_LEAST_OVERLAP = 96  # three heights of a strip
_CUBIC = -0.75  # OpenCV's sharpness


def best_shift(before: Floats, after: Floats, part: slice, expected: float | None = None) -> float | None:
    """How far left some columns of `before` have moved to give `after`, or None if not as one piece."""
    width = part.stop - part.start
    reach = min(width - _LEAST_OVERLAP, int(0.75 * width), _MOST_SHIFT) - 1
    first, last = -reach, reach
    if expected is not None:
        leeway = 0.25 * abs(expected) + 2
        first, last = max(first, ceil(expected - leeway)), min(last, floor(expected + leeway))
    if reach < _LEAST_SHIFT or first > last:
        return None
    likeness = np.empty(last - first + 3, np.float32)
    return _best_shift(before, after, part.start, first - 1, np.empty((2, width + 1)), likeness) or None


def fields_aligned(part: Grey, reach: int) -> Grey:
    """Slide one field under the other. Unlike dropping a field, this keeps every row of a moving line."""
    if part.shape[1] <= 4 * reach:
        return part
    aligned = part.copy()
    _align_fields(aligned, np.empty(2 * reach + 1, np.float32), np.empty(part.shape[1], np.uint8))
    return aligned


def slid(picture: Grey, step: float) -> Grey:
    """Moved to the right by any fraction of a pixel."""
    moved = np.array(picture, order="C")
    _slide(moved, 1, float(step), np.empty(picture.shape[1], np.uint8))
    return moved


@kernel
def _best_shift(before: Floats, after: Floats, left: int, first: int, energies: np.ndarray, likeness: Floats) -> float:
    """Every second row is enough. The two ends of `likeness` serve only to place a peak. 0 means no movement."""
    old, new, width = energies[0], energies[1], energies.shape[1] - 1
    old[0] = new[0] = 0
    for x in range(width):
        old[x + 1], new[x + 1] = old[x], new[x]
        for row in range(0, len(before), 2):
            old[x + 1] += before[row, left + x] ** 2
            new[x + 1] += after[row, left + x] ** 2
    likeness[:] = 0
    for row in range(0, len(before), 2):
        for place in range(len(likeness)):
            ahead, behind = max(first + place, 0), max(-first - place, 0)
            ones, others, product = before[row, left + ahead :], after[row, left + behind :], np.float32(0)
            for x in range(width - ahead - behind):
                product += ones[x] * others[x]
            likeness[place] += product
    for place in range(len(likeness)):
        ahead, behind = max(first + place, 0), max(-first - place, 0)
        energy = (old[width - behind] - old[ahead]) * (new[width - ahead] - new[behind])
        likeness[place] /= np.sqrt(max(energy, 0.04 * old[width] * new[width]) + 1e-6)
    best = _highest(likeness[1:-1]) + 1
    if likeness[best] <= _LEAST_LIKENESS or abs(first + best) < _LEAST_SHIFT:
        return 0.0
    return first + _summit(likeness, best)


@kernel
def _align_fields(part: Grey, likeness: Floats, scratch: Grey) -> int:
    reach = len(likeness) // 2
    width = part.shape[1] - 2 * reach
    likeness[:] = 0
    for row in range(1, len(part) - 1, 2):
        above, below = part[row - 1, reach:], part[row + 1, reach:]
        for step in range(len(likeness)):
            own, error = part[row, step:], np.float32(0)
            for x in range(width):
                error += (np.float32(0.5) * (np.float32(above[x]) + np.float32(below[x])) - np.float32(own[x])) ** 2
            likeness[step] -= error
    best = _highest(likeness)
    if best != 0 and best != reach and best != 2 * reach:
        _slide(part, 2, reach - _summit(likeness, best), scratch)
    return 0


@kernel
def _slide(picture: Grey, every: int, step: float, scratch: Grey) -> int:
    """The last of `every` so many rows, in place, by cubic interpolation. The ends are repeated."""
    width, whole = picture.shape[1], int(np.floor(-step))
    part = -step - whole
    weights = _cubic(1 + part), _cubic(part), _cubic(1 - part), _cubic(2 - part)
    start = min(max(1 - whole, 0), width)
    end = max(min(width - 2 - whole, width), start)
    for count in range(len(picture) // every):
        own = picture[count * every + every - 1]
        taps, inside = own[max(start + whole - 1, 0) :], scratch[start:]
        for x in range(end - start):
            inside[x] = _blend(weights, taps[x], taps[x + 1], taps[x + 2], taps[x + 3])
        for place in range(start + width - end):
            x = place if place < start else place - start + end
            at = x + whole
            scratch[x] = _blend(weights, _held(own, at - 1), _held(own, at), _held(own, at + 1), _held(own, at + 2))
        for x in range(width):
            own[x] = scratch[x]
    return 0


def _cubic(distance: float) -> np.float32:
    if distance <= 1:
        return np.float32(((_CUBIC + 2) * distance - _CUBIC - 3) * distance**2 + 1)
    return np.float32(_CUBIC * (distance - 1) * (distance - 2) ** 2)


def _blend(weights: tuple[np.float32, ...], one: int, two: int, three: int, four: int) -> np.int32:
    value = weights[0] * np.float32(one) + weights[1] * np.float32(two)
    value += weights[2] * np.float32(three) + weights[3] * np.float32(four) + np.float32(0.5)
    return np.int32(min(max(value, np.float32(0)), np.float32(255)))


def _held(row: Grey, place: int) -> int:
    return int(row[min(max(place, 0), len(row) - 1)])


def _highest(values: Floats) -> int:
    best = 0
    for place in range(len(values)):
        best = place if values[place] > values[best] else best
    return best


def _summit(values: Floats, best: int) -> float:
    """The top of the parabola through a value and its neighbours."""
    less, peak, more = values[best - 1], values[best], values[best + 1]
    return best + float(min(max(0.5 * (more - less) / max(2 * peak - less - more, 1e-6), -0.5), 0.5))
