"""Measure how far a line has moved sideways, and move it by fractions of a pixel."""

from math import ceil, floor

import cv2
import numba
import numpy as np

from ..core.arrays import Floats, Grey

_LEAST_LIKENESS = 0.55
_LEAST_SHIFT, _MOST_SHIFT = 4, 3200
_LEAST_OVERLAP = 96  # three heights of a strip
_CUBIC = -0.75
_LEAST_ENERGY = 0.04  # of the whole's, so that two blank ends do not pass for a match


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
    # Every second row is enough. One more shift at each end serves only to place a peak.
    shifts = np.arange(first - 1, last + 2)
    likeness = _correlations(np.ascontiguousarray(before[::2, part]), np.ascontiguousarray(after[::2, part]), shifts)
    best = int(likeness[1:-1].argmax()) + 1
    if likeness[best] <= _LEAST_LIKENESS or abs(shifts[best]) < _LEAST_SHIFT:
        return None
    return int(shifts[0]) + _summit(likeness, best)


def fields_aligned(part: Grey, reach: int) -> Grey:
    """Slide one field under the other. Unlike dropping a field, this keeps every row of a moving line."""
    if part.shape[1] <= 4 * reach:
        return part
    aligned = part.copy()
    likeness = -_field_errors(aligned, reach)
    best = int(likeness.argmax())
    if best not in (0, reach, 2 * reach):
        aligned[1::2] = slid(part[1::2], reach - _summit(likeness, best))
    return aligned


def slid(picture: Grey, step: float) -> Grey:
    """Moved to the right by any fraction of a pixel. The ends are repeated."""
    return np.asarray(cv2.filter2D(picture, -1, _cubic_weights(step), borderType=cv2.BORDER_REPLICATE))


def _cubic_weights(step: float) -> Floats:
    """Keys' cubic convolution, as one row. Filtering with it is much quicker than a cubic warp."""
    reach = ceil(abs(step)) + 1
    distances = np.abs(np.arange(-reach, reach + 1) + step)
    near = 1 + distances**2 * ((_CUBIC + 2) * distances - _CUBIC - 3)
    far = _CUBIC * (distances - 1) * (distances - 2) ** 2
    return np.array([np.where(distances <= 1, near, far * (distances < 2))], np.float32)


def _summit(values: Floats, best: int) -> float:
    """The top of the parabola through a value and its neighbours."""
    less, peak, more = values[best - 1 : best + 2].tolist()
    offset = 0.5 * (more - less) / max(2 * peak - less - more, 1e-6)
    return best + float(min(max(offset, -0.5), 0.5))


@numba.njit(cache=True, nogil=True, fastmath=True)
def _correlations(before: Floats, after: Floats, shifts: np.ndarray) -> Floats:
    """For each shift to the left, the normalised correlation of the columns that then overlap."""
    rows, width = before.shape
    old_energy, new_energy = _running_energy(before), _running_energy(after)
    least_energy = _LEAST_ENERGY * old_energy[width] * new_energy[width]
    likeness = np.zeros(len(shifts), np.float32)
    for place, shift in enumerate(shifts):
        ahead, behind = max(shift, 0), max(-shift, 0)
        product = np.float32(0)
        for row in range(rows):
            old, new = before[row, ahead:], after[row, behind:]
            for x in range(width - ahead - behind):
                product += old[x] * new[x]
        energy = (old_energy[width - behind] - old_energy[ahead]) * (new_energy[width - ahead] - new_energy[behind])
        likeness[place] = product / np.sqrt(max(energy, least_energy) + 1e-6)
    return likeness


@numba.njit(cache=True, nogil=True, fastmath=True)
def _running_energy(picture: Floats) -> np.ndarray:
    """For each column, the sum of squares to its left."""
    energy = np.zeros(picture.shape[1] + 1)
    for row in range(len(picture)):
        for x in range(picture.shape[1]):
            energy[x + 1] += picture[row, x] ** 2
    return np.cumsum(energy)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _field_errors(part: Grey, reach: int) -> Floats:
    """For each shift from -reach to reach, how far the odd rows are from the mean of their neighbours."""
    width = part.shape[1] - 2 * reach
    errors = np.zeros(2 * reach + 1, np.float32)
    between = np.empty(width, np.float32)
    for row in range(1, len(part) - 1, 2):
        above, below = part[row - 1, reach:], part[row + 1, reach:]
        for x in range(width):
            between[x] = np.float32(0.5) * (np.float32(above[x]) + np.float32(below[x]))
        for step in range(len(errors)):
            own = part[row, step:]
            error = np.float32(0)
            for x in range(width):
                error += (between[x] - np.float32(own[x])) ** 2
            errors[step] += error
    return errors
