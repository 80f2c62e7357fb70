"""The paper's dynamic time warping, between rows of feature columns shaped (columns, features).

A cell costs the squared distance between two columns, which comes from one matrix product. A warping is abandoned
once every path is past the limit.
"""

from math import inf
from typing import NamedTuple

import numba
import numpy as np

from ..core.arrays import Floats

_FAR, _NO_LIMIT = np.float32(1e30), 1e29


class Stretch(NamedTuple):
    distance: float
    first: int
    last: int


def whole_distance(one: Floats, other: Floats, band: float = 0.15, limit: float = inf) -> float:
    """The cheapest warping of all of `one` onto all of `other`, divided by their summed lengths.

    The path keeps within `band` of the diagonal, as a share of `other`. Past `limit` the result is infinite.
    """
    costs, steps = _costs(one, other), len(one) + len(other)
    reach = max(round(band * len(other)), -(-len(other) // len(one)))
    total = _whole(costs, reach, min(limit * steps, _NO_LIMIT))
    return total / steps if total < _FAR else inf


def partial_matches(query: Floats, line: Floats, limit: float) -> list[Stretch]:
    """Stretches of `line` that all of `query` warps onto within `limit` a column, best first, none overlapping.

    Each query column advances by 0, 1 or 2 line columns, and pays for a column that it passes over.
    """
    totals, firsts = _partial(_costs(query, line), min(limit * len(query), _NO_LIMIT))
    found: list[Stretch] = []
    for last in sorted(np.flatnonzero(totals < _FAR).tolist(), key=totals.__getitem__):
        if all(last < other.first or other.last < firsts[last] for other in found):
            found.append(Stretch(float(totals[last]) / len(query), int(firsts[last]), last))
    return found


def _costs(one: Floats, other: Floats) -> Floats:
    if one.ndim != 2 or other.ndim != 2 or one.shape[1] != other.shape[1] or not len(one) or not len(other):
        raise ValueError(f"cannot warp columns shaped {one.shape} onto columns shaped {other.shape}")
    one, other = np.ascontiguousarray(one, np.float32), np.ascontiguousarray(other, np.float32)
    return _distances(one @ other.T, one, other)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _squares(columns: Floats) -> Floats:
    squares = np.empty(len(columns), np.float32)
    for place in range(len(columns)):
        total = np.float32(0)
        for feature in range(columns.shape[1]):
            total += columns[place, feature] * columns[place, feature]
        squares[place] = total
    return squares


@numba.njit(cache=True, nogil=True, fastmath=True)
def _distances(products: Floats, one: Floats, other: Floats) -> Floats:
    ones, others = _squares(one), _squares(other)
    for row in range(len(one)):
        cells, own = products[row], ones[row]
        for place in range(len(other)):
            cells[place] = max(own + others[place] - cells[place] - cells[place], np.float32(0))
    return products


@numba.njit(cache=True, nogil=True, fastmath=True)
def _whole(costs: Floats, reach: int, limit: float) -> float:
    """By antidiagonals, on which no cell waits for another. Each is indexed by row, from 1."""
    rows, width = costs.shape
    older, old, now = np.full(rows + 2, _FAR), np.full(rows + 2, _FAR), np.full(rows + 2, _FAR)
    middles = np.array([row + row * (width - 1) // max(rows - 1, 1) for row in range(rows)])
    flat, stride, first, end, older[0] = costs.ravel(), np.uint64(width - 1), 0, 0, 0
    for diagonal in range(rows + width - 1):
        while first < rows and (middles[first] + reach < diagonal or first + width <= diagonal):
            first += 1
        while end < rows and middles[end] - reach <= diagonal and end <= diagonal:
            end += 1
        own, corners, sides, cells = (
            flat[diagonal + first * (width - 1) :],
            older[first:],
            old[first:],
            now[first + 1 :],
        )
        for place in range(np.uint64(max(end - first, 0))):
            cells[place] = own[place * stride] + min(corners[place], min(sides[place], sides[place + np.uint64(1)]))
        now[first] = now[end + 1] = _FAR
        if (
            diagonal % 8 == 7
            and limit < _NO_LIMIT
            and min(now[first : end + 2].min(), old[first : end + 1].min()) > limit
        ):
            return float(_FAR)
        older, old, now = old, now, older
    return float(old[rows] if old[rows] <= limit else _FAR)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _partial(costs: Floats, limit: float) -> tuple[Floats, np.ndarray]:
    width = costs.shape[1]
    before, now = np.full(width + 2, _FAR), np.full(width + 2, _FAR)
    began, begun = np.arange(-2, width).astype(np.int32), np.zeros(width + 2, np.int32)
    before[2:] = costs[0]
    for own in costs[1:]:
        least = _FAR
        for place in range(width):
            stay, step, leap = before[place + 2], before[place + 1], before[place] + own[max(place - 1, 0)]
            best = min(stay, min(step, leap))
            begun[place + 2] = began[place + 1] if step == best else began[place + 2] if stay == best else began[place]
            now[place + 2] = best + own[place]
            least = min(least, best)
        before, now, began, begun = now, before, begun, began
        if least > limit:
            break
    return np.where(before[2:] <= limit, before[2:], _FAR), began[2:]
