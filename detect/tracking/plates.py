"""Tell where one plate ends and another begins, in brightness or in colour."""

from collections.abc import Iterator
from itertools import pairwise

import numba
import numpy as np

from ...core.arrays import Floats, Grey
from ...core.records.samples import Box, Sample
from ..strips import is_vertical

_EDGE_STEP, _EDGE_SHARE = 10, 0.9  # grey levels, and the share of columns that must step the same way
_FLAT, _OTHER_PLATE = 8, 45  # grey levels
_SIDEWAYS_STEP = 30
_COLOUR_GAIN = 2  # Cb and Cr vary about half as much as brightness does
_SHORTEST_PIECE, _PADDING, _PAST_LETTERS = 1.5, 0.3, 0.2  # in heights


def on_same_plate(sample: Sample, upper: Box, lower: Box) -> bool:
    """No straight edge runs between two lines, and what lies behind them is alike."""
    for plane, across, down in _planes_of(sample):
        first, second = _scaled(upper, across, down), _scaled(lower, across, down)
        if _has_edge_between(plane, first, second) or _have_unlike_grounds(plane, first, second):
            return False
    return True


def plate_edges_in(sample: Sample, box: Box) -> list[int]:
    """The detector takes a label and the headline beside it for one line. These are the columns that part them."""
    if is_vertical(box) or box.width < 2 * _SHORTEST_PIECE * box.height:
        return []
    edges = _edges_along(_grounds_of(sample, box), _ink_of(sample, box), box.height).tolist()
    gutters = [one for one in _gutters_in(sample.picture, box) if all(abs(one - edge) > box.height for edge in edges)]
    return [box.left + edge for edge in edges + gutters]


def split_at(box: Box, edges: list[int]) -> list[Box]:
    padding = round(_PADDING * box.height)
    bounds = [box.left - padding, *sorted(edges), box.right + padding]
    pieces = [box._replace(left=left + padding, right=right - padding) for left, right in pairwise(bounds)]
    return [piece for piece in pieces if piece.width > piece.height / 2] if edges else [box]


def _planes_of(sample: Sample) -> Iterator[tuple[Grey, float, float]]:
    """Each with its pixels to one of the picture's, across and down."""
    yield sample.picture, 1, 1
    if sample.chroma is not None:
        rows, columns, _ = sample.chroma.shape
        for channel in range(2):
            yield sample.chroma[:, :, channel], columns / sample.picture.shape[1], rows / len(sample.picture)


def _scaled(box: Box, across: float, down: float) -> Box:
    return Box(round(box.left * across), round(box.top * down), round(box.right * across), round(box.bottom * down))


def _has_edge_between(plane: Grey, upper: Box, lower: Box) -> bool:
    """A plate's edge runs on past the text, unlike a baseline or Devanagari's headline."""
    height = min(upper.height, lower.height)
    overlap, beyond = round(0.15 * height) + 1, round(0.3 * height)
    top, bottom = min(upper.bottom, lower.top) - overlap, max(upper.bottom, lower.top) + overlap
    left, right = max(upper.left, lower.left) - beyond, min(upper.right, lower.right) + beyond
    zone = plane[max(top, 0) : bottom, max(left, 0) : right].astype(np.int16)
    if len(zone) < 3 or not zone.shape[1]:
        return False
    steps = zone[2:] - zone[:-2]
    return bool(max((steps > _EDGE_STEP).mean(1).max(), (steps < -_EDGE_STEP).mean(1).max()) >= _EDGE_SHARE)


def _have_unlike_grounds(plane: Grey, upper: Box, lower: Box) -> bool:
    first, second = _tone_beside(plane, upper), _tone_beside(plane, lower)
    return first is not None and second is not None and abs(first - second) > _OTHER_PLATE


def _tone_beside(plane: Grey, box: Box) -> float | None:
    """Just beyond both ends of a line. None where that is not flat, as over footage."""
    near, far = round(0.15 * box.height) + 1, round(0.35 * box.height) + 2
    rows = plane[box.top : box.bottom]
    before = rows[:, max(box.left - far, 0) : max(box.left - near, 0)]
    sides = np.hstack([before, rows[:, box.right + near : box.right + far]])
    return float(sides.mean()) if sides.size and sides.std() < _FLAT else None


def _gutters_in(picture: Grey, box: Box) -> list[int]:
    """The middle of each narrow stripe between two plates of one tone. It runs on past the line, unlike a letter."""
    beyond = round(_PAST_LETTERS * box.height) + 1
    zone = picture[max(box.top - beyond, 0) : box.bottom + beyond, box.left : box.right].astype(np.int16)
    is_off_plate = np.abs(zone - np.median(zone[:beyond])) > _SIDEWAYS_STEP
    is_stripe, is_blank = is_off_plate.all(0), ~is_off_plate.any(0)
    reach, near = round(_SHORTEST_PIECE * box.height), max(box.height // 4, 2)
    bounds = np.flatnonzero(np.diff(is_stripe, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [
        (first + end) // 2
        for first, end in bounds
        if reach <= first and end <= box.width - reach and end - first < box.height
        if is_blank[first - near : first].any() and is_blank[end : end + near].any()
    ]


def _grounds_of(sample: Sample, box: Box) -> Floats:
    """The rows along a line's top and bottom, which hold little ink. Shaped (planes, 2, the line's columns)."""
    rows = np.clip([box.top - 1, box.bottom], 0, len(sample.picture) - 1)
    columns, grounds = np.arange(box.left, box.right), []
    for plane, across, down in _planes_of(sample):
        gain = 1 if plane is sample.picture else _COLOUR_GAIN
        grounds.append(plane[(rows * down).astype(int)][:, (columns * across).astype(int)] * np.float32(gain))
    return np.ascontiguousarray(grounds)


def _ink_of(sample: Sample, box: Box) -> Floats:
    """How much each column of a line differs from the one before it."""
    area = sample.picture[box.top : box.bottom : 2, box.left : box.right].astype(np.float32)
    return np.asarray(np.abs(np.diff(area, axis=1, prepend=area[:, :1])).mean(0))


@numba.njit(cache=True, nogil=True, fastmath=True)
def _edges_along(grounds: Floats, ink: Floats, height: int) -> np.ndarray:
    """The columns at which a flat ground changes to another, both above and below the line, between two words."""
    reach, near, padding = round(_SHORTEST_PIECE * height), max(height // 4, 2), round(_PADDING * height)
    blank = 0.35 * float(ink.mean())
    edges, count = np.empty(len(ink), np.int64), 0
    column = reach
    while column < len(ink) - reach:
        before, after = ink[max(column - padding - near, 0) : column], ink[column : column + padding + near]
        is_edge = _is_between_plates(grounds, column, near, reach)
        if is_edge and not (_has_gap(before, blank) and _has_gap(after, blank)):
            # A crawl runs right up to its label. An edge that is so sharp is no part of the footage behind a line.
            has_a_gap = _has_gap(before, blank) or _has_gap(after, blank)
            is_edge = has_a_gap and _is_between_plates(grounds, column, 1, reach)
        if is_edge:
            edges[count] = column + _steepest(grounds, column, 2 * near)
            column, count = edges[count] + reach + 2 * padding, count + 1
        column += 1
    return edges[:count]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _is_between_plates(grounds: Floats, column: int, near: int, reach: int) -> bool:
    for plane in grounds:
        stepping_rows = 0
        for row in plane:
            left, right = row[column - near], row[column + near]
            step = abs(left - right)
            if step > _SIDEWAYS_STEP:
                is_flat = _is_flat(row[column - reach : column - near], left, step)
                stepping_rows += is_flat and _is_flat(row[column + near : column + reach], right, step)
        if stepping_rows == len(plane):
            return True
    return False


@numba.njit(cache=True, nogil=True, fastmath=True)
def _is_flat(row: Floats, tone: float, step: float) -> bool:
    """But for a few strokes that reach it."""
    alike = 0
    for value in row:
        alike += abs(value - tone) < 0.25 * step
    return alike > 0.7 * len(row)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _has_gap(ink: Floats, blank: float) -> bool:
    blanks = 0
    for value in ink:
        blanks += value < blank
    return blanks >= 0.3 * len(ink)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _steepest(grounds: Floats, column: int, width: int) -> int:
    """How far past `column`, within `width`, the grounds change most."""
    best, most = 0, np.float32(0)
    for place in range(min(width, grounds.shape[2] - column - 1)):
        change = np.float32(0)
        for plane in grounds:
            for row in plane:
                change += abs(row[column + place + 1] - row[column + place - 1])
        if change > most:
            best, most = place, change
    return best
