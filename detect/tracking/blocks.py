"""Gather lines that a viewer reads as one thing: one under another, of like size, and on the same plate."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core.arrays import Grey
from ...core.records import Box, Sample
from .standing import StandingLine

type Block = tuple[StandingLine, ...]

_MOST_LINES = 40
_WIDEST_LEADING = 1.2  # the gap between two lines, in the height of the taller
_MOST_UNLIKE_SIZES = 2.2
_EDGE_STEP, _EDGE_SHARE = 10, 0.9  # grey levels, and the share of columns that must step the same way
_FLAT, _OTHER_PLATE = 8, 45  # grey levels
_INDENT = 0.6  # in heights


def blocks_of(lines: Sequence[StandingLine], belong_together: Callable[[StandingLine, StandingLine], bool]) -> list[Block]:
    """Each in reading order. `belong_together` is asked of a line and the one that comes next after it."""
    blocks: list[list[StandingLine]] = []
    for line in sorted(lines, key=_reading_order):
        before = [block for block in blocks if _comes_after(block[-1], line)]
        block = min(before, key=lambda block: _leading(block[-1], line), default=None)
        if block and len(block) < _MOST_LINES and not _starts_paragraph(block, line) and belong_together(block[-1], line):
            block.append(line)
        else:
            blocks.append([line])
    return [tuple(block) for block in blocks]


def on_same_plate(sample: Sample, upper: StandingLine, lower: StandingLine) -> bool:
    """No straight edge runs between them, in brightness or colour, and what lies behind them is alike."""
    if upper.line.is_vertical:
        return True
    planes = [sample.picture] if sample.chroma is None else [sample.picture, *np.moveaxis(sample.chroma, 2, 0)]
    for plane in planes:
        across, down = plane.shape[1] / sample.picture.shape[1], len(plane) / len(sample.picture)
        first, second = _scaled(upper.box, across, down), _scaled(lower.box, across, down)
        if _has_edge_between(plane, first, second) or _have_unlike_grounds(plane, first, second):
            return False
    return True


def _upright(line: StandingLine) -> Box:
    """Its box, with a vertical line's turned so that the next column, to its left, lies below it."""
    box = line.box
    return Box(box.top, -box.right, box.bottom, -box.left) if line.line.is_vertical else box


def _reading_order(line: StandingLine) -> tuple[int, int]:
    box = _upright(line)
    return box.top + box.bottom, box.left


def _leading(upper: StandingLine, lower: StandingLine) -> int:
    return _upright(lower).top - _upright(upper).bottom


def _comes_after(upper: StandingLine, lower: StandingLine) -> bool:
    first, second = _upright(upper), _upright(lower)
    smaller, taller = sorted((first.height, second.height))
    return (
        upper.line.is_vertical == lower.line.is_vertical
        and -0.45 * smaller < _leading(upper, lower) <= _WIDEST_LEADING * taller
        and taller <= _MOST_UNLIKE_SIZES * smaller
        and first.shared_width(second) > 0.5 * min(first.width, second.width)
    )


def _starts_paragraph(block: list[StandingLine], line: StandingLine) -> bool:
    """In running text: after wider leading than before, or indented under a line that stopped short."""
    if len(block) < 2:
        return False
    earlier, last, box = _upright(block[-2]), _upright(block[-1]), _upright(line)
    pitch, last_pitch = box.top + box.bottom - last.top - last.bottom, last.top + last.bottom - earlier.top - earlier.bottom
    indent = _INDENT * box.height
    is_flush = abs(earlier.left - last.left) < indent and abs(earlier.right - box.right) < indent
    return pitch > 1.5 * last_pitch or (is_flush and box.left - last.left > indent)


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
    first, second = _ground_of(plane, upper), _ground_of(plane, lower)
    return first is not None and second is not None and abs(first - second) > _OTHER_PLATE


def _ground_of(plane: Grey, box: Box) -> float | None:
    """The tone just beside both ends of a line. None where that is not flat, as over footage."""
    near, far = round(0.15 * box.height) + 1, round(0.35 * box.height) + 2
    rows = plane[box.top : box.bottom]
    sides = np.hstack([rows[:, max(box.left - far, 0) : max(box.left - near, 0)], rows[:, box.right + near : box.right + far]])
    return float(sides.mean()) if sides.size and sides.std() < _FLAT else None
