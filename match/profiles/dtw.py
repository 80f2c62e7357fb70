"""The paper's dynamic time warping, between rows of feature columns shaped (columns, features).

A cell costs the squared distance between two columns. A warping is abandoned once every path is past the limit.
"""

from math import inf
from typing import NamedTuple

import numba
import numpy as np

from ...core.arrays import Floats
from .lanes import LANES, by_bit, least, load, plus, plus_squared_gap, shifted, spread, store

_FAR, _NO_LIMIT = np.float32(1e30), 1e29
_LEAD = LANES // 2  # rows before the first, for lanes that have not begun
_compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


class Stretch(NamedTuple):
    distance: float
    first: int
    last: int


def whole_distance(one: Floats, other: Floats, band: float = 0.15, limit: float = inf) -> float:
    """The cheapest warping of all of `one` onto all of `other`, divided by their summed lengths.

    The path keeps within `band` of the diagonal, as a share of `other`. Past `limit` the result is infinite.
    """
    one, other = _checked(one, other)
    distance = _whole(one, other, band, limit if limit < _NO_LIMIT else _NO_LIMIT)
    return distance if distance < _NO_LIMIT else inf


def partial_matches(query: Floats, line: Floats, limit: float) -> list[Stretch]:
    """Stretches of `line` that all of `query` warps onto within `limit` a column, best first, none overlapping.

    Each query column advances by 0, 1 or 2 line columns, and pays for a column that it passes over.
    """
    totals, firsts = _partial(*_checked(query, line), min(limit * len(query), _NO_LIMIT))
    found: list[Stretch] = []
    for last in sorted(np.flatnonzero(totals < _FAR).tolist(), key=totals.__getitem__):
        if all(last < other.first or other.last < firsts[last] for other in found):
            found.append(Stretch(float(totals[last]) / len(query), int(firsts[last]), last))
    return found


def _checked(one: Floats, other: Floats) -> tuple[Floats, Floats]:
    if one.ndim != 2 or other.ndim != 2 or one.shape[1] != other.shape[1] or not len(one) or not len(other):
        raise ValueError(f"cannot warp columns shaped {one.shape} onto columns shaped {other.shape}")
    return np.ascontiguousarray(one, np.float32), np.ascontiguousarray(other, np.float32)


@_compiled
def _aligned(size: int) -> Floats:
    """Lanes that straddle cache lines take twice as long to move."""
    room = np.empty(size + 16, np.float32)
    return room[-(room.ctypes.data // 4) & 15 :][:size]


@_compiled
def _fill_costs(one: Floats, other: Floats, across: Floats, costs: Floats, stride: int) -> None:
    """A row of lanes, for the first columns of `other`, from each of `one`. Two at once fit in AVX2's registers."""
    features, last = one.shape[1], len(one) - 1
    for feature in range(features):
        store(across, feature * LANES, spread(0))
    for lane in range(min(len(other), LANES)):
        for feature in range(features):
            across[np.uint64(feature * LANES + lane)] = other[lane, feature]
    for first in range(0, len(one), 2):
        second = min(first + 1, last)
        firsts = seconds = spread(0)
        for feature in range(features):
            own = load(across, feature * LANES)
            firsts = plus_squared_gap(firsts, own, spread(one[first, feature]))
            seconds = plus_squared_gap(seconds, own, spread(one[second, feature]))
        store(costs, first * stride, firsts)
        store(costs, second * stride, seconds)


@_compiled
def _whole(one: Floats, other: Floats, band: float, limit: float) -> float:
    """By strips as wide as the lanes. Each lane runs a row behind the one before, so that none waits for another."""
    rows, width = len(one), len(other)
    reach, limit = max(round(min(band, 1) * width), -(-width // rows)), min(limit * (rows + width), _NO_LIMIT)
    cells, across = _aligned((_LEAD + rows + LANES) * LANES), _aligned(one.shape[1] * LANES)
    costs = cells[_LEAD * LANES :]
    edge = np.full(rows + LANES + 1, _FAR)  # the totals left of the strip, from the row above the first
    edge[0], first, end, rise = 0, 0, 0, max(rows - 1, 1)
    for left in range(0, width, LANES):
        lanes = min(width - left, LANES)
        while first < rows and first * (width - 1) < (left - reach) * rise:
            first += 1
        while end < rows and end * (width - 1) < (left + lanes + reach) * rise:
            end += 1
        _fill_costs(one[first:end], other[left:], across, costs, LANES)
        for row in range(first, end if reach < width else first):
            middle, own = row * (width - 1) // rise - left, costs[(row - first) * LANES :][:LANES]
            own[: max(middle - reach, 0)] = own[middle + reach + 1 :] = _FAR
        steps = end - first + lanes - 1
        cells[: _LEAD * LANES] = costs[(end - first) * LANES : steps * LANES] = _FAR
        _stagger(cells, steps)
        totals, edges = spread(_FAR), edge[first + 1 :]
        corners = shifted(totals, edge[first])
        for step in range(steps):
            sides = shifted(totals, edges[step])
            totals = plus(_delayed(cells, _LEAD + step, _LEAD), least(least(totals, corners), sides))
            corners = sides
            store(cells, step * LANES, totals)
        edge[:], best = _FAR, _FAR
        for row in range(end - first):
            edges[row] = cells[np.uint64((row + lanes - 1) * LANES + lanes - 1)]
            best = min(best, edges[row])
        if best > limit:
            return float(_FAR)
    return float(edge[rows] / (rows + width) if edge[rows] <= limit else _FAR)


@_compiled
def _stagger(cells: Floats, steps: int) -> None:
    """Move each lane down by its own number of rows, but for the top bit of that number. Two bits go in a pass."""
    for bit in (1, 4):
        for row in range(_LEAD + steps - 1, _LEAD - 1, -1):
            store(cells, row * LANES, by_bit(2 * bit, _delayed(cells, row - 2 * bit, bit), _delayed(cells, row, bit)))


@_compiled
def _delayed(cells: Floats, row: int, bit: int) -> object:
    return by_bit(bit, load(cells, (row - bit) * LANES), load(cells, row * LANES))


@_compiled
def _partial(query: Floats, line: Floats, limit: float) -> tuple[Floats, np.ndarray]:
    width, across = len(line), _aligned(query.shape[1] * LANES)
    costs = np.empty((len(query), width + LANES), np.float32)
    for left in range(0, width, LANES):
        _fill_costs(query, line[left:], across, costs.ravel()[left:], width + LANES)
    before, now = np.full(width + 2, _FAR), np.full(width + 2, _FAR)
    began, begun = np.arange(-2, width).astype(np.int32), np.zeros(width + 2, np.int32)
    before[2:] = costs[0, :width]
    for own in costs[1:]:
        lowest = _FAR
        for place in range(width):
            stay, step, leap = before[place + 2], before[place + 1], before[place] + own[max(place - 1, 0)]
            best = min(stay, min(step, leap))
            begun[place + 2] = began[place + 1] if step == best else began[place + 2] if stay == best else began[place]
            now[place + 2] = best + own[place]
            lowest = min(lowest, best)
        before, now, began, begun = now, before, begun, began
        if lowest > limit:
            break
    return np.where(before[2:] <= limit, before[2:], _FAR), began[2:]
