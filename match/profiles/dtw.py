"""The paper's dynamic time warping, between rows of feature columns shaped (columns, features).

A cell costs the squared distance between two columns. A warping is abandoned once every path is past the limit.
"""

from math import inf
from typing import NamedTuple

import numba
import numpy as np

from ...core.arrays import Floats, Ints

_FAR, _NO_LIMIT = np.float32(1e30), 1e29


class Stretch(NamedTuple):
    distance: float
    first: int
    last: int


def whole_distance(one: Floats, other: Floats, band: float = 0.15, limit: float = inf) -> float:
    """The cheapest warping of all of `one` onto all of `other`, divided by their summed lengths.

    The path keeps within `band` of the diagonal, as a share of `other`. Past `limit` the result is infinite.
    """
    one, other = _checked(one, other)
    distance = _whole(one, other, band, min(limit, _NO_LIMIT))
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


@numba.njit(cache=True, nogil=True, fastmath=True, inline="always")
def _fill_costs(costs: Floats, column: Floats, by_feature: Floats, first: int) -> None:
    """The squared distances from `column` to the columns from `first` on. A row for each feature vectorises."""
    for place in range(len(costs)):
        costs[place] = 0
    for feature in range(len(column)):
        value, others = column[feature], by_feature[feature, first:]
        for place in range(len(costs)):
            costs[place] += (others[place] - value) ** 2


@numba.njit(cache=True, nogil=True, fastmath=True)
def _whole(one: Floats, other: Floats, band: float, limit: float) -> float:
    """Row by row. Element `j + 1` of a row of totals is the cheapest path to column `j` of `other`."""
    rows, width = len(one), len(other)
    reach = max(round(min(band, 1) * width), -(-width // rows))
    most = min(limit * (rows + width), _NO_LIMIT)
    by_feature = np.ascontiguousarray(other.T)
    costs = np.empty(width, np.float32)
    before, now = np.full(width + 1, _FAR), np.full(width + 1, _FAR)
    before[0] = 0
    for row in range(rows):
        diagonal = row * (width - 1) // max(rows - 1, 1)
        first, end = max(diagonal - reach, 0), min(diagonal + reach + 1, width)
        _fill_costs(costs[: end - first], one[row], by_feature, first)
        above, totals = before[first:], now[first:]
        total = lowest = totals[0] = _FAR
        for place in range(end - first):
            total = costs[place] + min(total, min(above[place], above[place + 1]))
            totals[place + 1] = total
            lowest = min(lowest, total)
        if lowest > most:
            return float(_FAR)
        before, now = now, before
    return float(before[width] / (rows + width) if before[width] <= most else _FAR)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _partial(query: Floats, line: Floats, limit: float) -> tuple[Floats, Ints]:
    """For each column of `line`, the cheapest path that ends there, and where it began. Rows have two spare places."""
    width = len(line)
    by_feature = np.ascontiguousarray(line.T)
    costs = np.empty(width, np.float32)
    before, now = np.full(width + 2, _FAR), np.full(width + 2, _FAR)
    began, begun = np.arange(-2, width).astype(np.int32), np.zeros(width + 2, np.int32)
    _fill_costs(before[2:], query[0], by_feature, 0)
    for column in query[1:]:
        _fill_costs(costs, column, by_feature, 0)
        lowest = _FAR
        for place in range(width):
            stay, step, leap = before[place + 2], before[place + 1], before[place] + costs[max(place - 1, 0)]
            best = min(stay, min(step, leap))
            begun[place + 2] = began[place + 1] if step == best else began[place + 2] if stay == best else began[place]
            now[place + 2] = best + costs[place]
            lowest = min(lowest, best)
        before, now = now, before
        began, begun = begun, began
        if lowest > limit:
            break
    return np.where(before[2:] <= limit, before[2:], _FAR), began[2:]
