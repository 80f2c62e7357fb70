"""Gather lines that a viewer reads as one thing: one under another, of like size, and on the same plate."""

from collections.abc import Callable, Sequence

from ...core.records.samples import Box, Sample
from .plates import on_same_plate
from .standing import StandingLine

type Block = tuple[StandingLine, ...]

_MOST_LINES = 40
_WIDEST_LEADING = 1.2  # the gap between two lines, in the height of the taller
_MOST_UNLIKE_SIZES = 2.2
_INDENT = 0.6  # in heights


def blocks_of(
    lines: Sequence[StandingLine], belong_together: Callable[[StandingLine, StandingLine], bool]
) -> list[Block]:
    """Each in reading order. `belong_together` is asked of a line and the one that comes next after it."""
    blocks: list[list[StandingLine]] = []
    for line in sorted(lines, key=_reading_order):
        before = [block for block in blocks if _comes_after(block[-1], line)]
        block = min(before, key=lambda block: _leading(block[-1], line), default=None)
        if (
            block
            and len(block) < _MOST_LINES
            and not _starts_paragraph(block, line)
            and belong_together(block[-1], line)
        ):
            block.append(line)
        else:
            blocks.append([line])
    return [tuple(block) for block in blocks]


def share_a_plate(sample: Sample, upper: StandingLine, lower: StandingLine) -> bool:
    return upper.line.is_vertical or on_same_plate(sample, upper.box, lower.box)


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
    pitch, last_pitch = (
        box.top + box.bottom - last.top - last.bottom,
        last.top + last.bottom - earlier.top - earlier.bottom,
    )
    indent = _INDENT * box.height
    is_flush = abs(earlier.left - last.left) < indent and abs(earlier.right - box.right) < indent
    return pitch > 1.5 * last_pitch or (is_flush and box.left - last.left > indent)
