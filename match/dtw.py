"""The paper's dynamic time warping, between rows of feature columns shaped (columns, features).

A cell costs the squared distance between two columns. Each row's costs are one vectorised pass, and a warping is
abandoned at the first row in which every path is already past the limit.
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
    _check(one, other)
    steps = len(one) + len(other)
    reach = max(round(band * len(other)), -(-len(other) // len(one)))
    total = _whole(_floats(one), _floats(other.T), reach, min(limit * steps, _NO_LIMIT))
    return total / steps if total < _FAR else inf


def partial_matches(query: Floats, line: Floats, limit: float) -> list[Stretch]:
    """Stretches of `line` that all of `query` warps onto within `limit` a column, best first, none overlapping.

    Each query column advances by 0, 1 or 2 line columns, and pays for a column that it passes over.
    """
    _check(query, line)
    totals, firsts = _partial(_floats(query), _floats(line.T), min(limit * len(query), _NO_LIMIT))
    found: list[Stretch] = []
    for last in sorted(np.flatnonzero(totals < _FAR).tolist(), key=totals.__getitem__):
        if all(last < other.first or other.last < firsts[last] for other in found):
            found.append(Stretch(float(totals[last]) / len(query), int(firsts[last]), last))
    return found


def _check(one: Floats, other: Floats) -> None:
    if one.ndim != 2 or other.ndim != 2 or one.shape[1] != other.shape[1] or not len(one) or not len(other):
        raise ValueError(f"cannot warp columns shaped {one.shape} onto columns shaped {other.shape}")


def _floats(values: Floats) -> Floats:
    return np.ascontiguousarray(values, np.float32)


@numba.njit(cache=True, nogil=True, fastmath=True, inline="always")
def _fill_costs(costs: Floats, column: Floats, others: Floats, first: int) -> None:
    costs[:] = 0
    for feature in range(len(column)):
        value, row = column[feature], others[feature, first : first + len(costs)]
        for place in range(len(costs)):
            costs[place] += (row[place] - value) * (row[place] - value)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _whole(one: Floats, others: Floats, reach: int, limit: float) -> float:
    width = others.shape[1]
    before, now = np.full(width + 1, _FAR), np.full(width + 1, _FAR)
    costs = np.empty(width, np.float32)
    before[0] = 0
    for row in range(len(one)):
        middle = row * (width - 1) // max(len(one) - 1, 1)
        first, end = max(middle - reach, 0), min(middle + reach + 1, width)
        _fill_costs(costs[: end - first], one[row], others, first)
        above, cells = before[first : end + 1], now[first : end + 1]
        left = least = cells[0] = _FAR
        for place in range(end - first):
            left = cells[place + 1] = costs[place] + min(left, min(above[place], above[place + 1]))
            least = min(least, left)
        if least > limit:
            return float(_FAR)
        before, now = now, before
    return float(before[width] if before[width] <= limit else _FAR)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _partial(query: Floats, line: Floats, limit: float) -> tuple[Floats, np.ndarray]:
    width = line.shape[1]
    before, now = np.full(width + 2, _FAR), np.full(width + 2, _FAR)
    began, begun = np.arange(-2, width).astype(np.int32), np.zeros(width + 2, np.int32)
    costs = np.zeros(width + 1, np.float32)
    _fill_costs(before[2:], query[0], line, 0)
    for row in range(1, len(query)):
        _fill_costs(costs[1:], query[row], line, 0)
        least = _FAR
        for place in range(width):
            stay, step, leap = before[place + 2], before[place + 1], before[place] + costs[place]
            best = min(stay, min(step, leap))
            begun[place + 2] = began[place + 1] if step == best else began[place + 2] if stay == best else began[place]
            now[place + 2] = best + costs[place + 1]
            least = min(least, best)
        before, now, began, begun = now, before, begun, began
        if least > limit:
            break
    return np.where(before[2:] <= limit, before[2:], _FAR), began[2:]
