"""Chinese and Japanese that is set from top to bottom.

The network knows only horizontal lines. In a vertical one it finds a stack of single characters, and with the
picture's rows and columns swapped it finds the whole line.
"""

from functools import reduce
from statistics import median

import cv2
import numba
import numpy as np

from ..core.arrays import Floats, Grey
from ..core.records.samples import Box
from .detector import Detection, detect, part_of, scaled, widened

_WIDEST_PIECE = 4.2  # of its height: a row across three vertical lines
_LEAST_CHARACTER = 11  # pixels, as the network sees the frame
_MOST_STACKS = 6
_LEAST_LOGIT = 1.5
_LEAST_LENGTH = 2.3  # of the line's width, so three characters
_LEAST_LENGTH_BESIDE = 1.8  # two are enough beside a longer line
_NARROWEST_CHARACTER, _WIDEST_CHARACTER = 0.65, 1.45  # of a character's height
_PITCHES = np.geomspace(0.85, 1.6, 13)  # of the line's width
_UNEVENNESS = 25.0
_THICKEST_STROKE = 0.3  # of the line's width
_FAINTEST_EDGE = 0.3  # of a character's strongest
_MOST_BEND = 0.3  # a stroke's edges across its line, as a share of those along it


def vertical_lines(picture: Grey, detections: list[Detection], scale: float) -> list[Box]:
    """The vertical lines among what was detected in a picture at some scale."""
    pieces = [
        one.box
        for one in detections
        if one.box.height * scale >= _LEAST_CHARACTER and one.box.width < _WIDEST_PIECE * one.box.height
    ]
    sure = [one.box for one in detections if one.is_sure]
    lines: list[Box] = []
    for stack in _stacks(pieces)[:_MOST_STACKS]:
        columns = _columns_at(stack, picture, scale)
        for column in columns:
            is_new = not any(column.shared_width(line) > 0 and column.shared_height(line) > 0 for line in lines)
            if is_new and _reads_downwards(column, columns, sure) and not _is_two_digits_wide(picture, column):
                lines.append(column)
    return lines


def _stacks(pieces: list[Box]) -> list[list[Box]]:
    """Groups of boxes that stand one above another, the largest first."""
    stacks: list[list[Box]] = []
    for piece in sorted(pieces, key=lambda box: box.top):
        for stack in stacks:
            if _stands_under(piece, stack[-1]):
                stack.append(piece)
                break
        else:
            stacks.append([piece])
    return sorted(filter(_could_be_vertical, stacks), key=len, reverse=True)


def _stands_under(piece: Box, above: Box) -> bool:
    is_near = piece.top - above.bottom < 1.4 * max(above.height, piece.height)
    return is_near and above.shared_width(piece) > 0.6 * min(above.width, piece.width)


def _could_be_vertical(stack: list[Box]) -> bool:
    """Looking costs time, and most stacks are a logo over a clock."""
    if stack[-1].bottom - stack[0].top < 2.2 * median(map(_character_height, stack)):
        return False
    single_characters = sum(piece.width < 1.4 * piece.height for piece in stack)
    return single_characters >= min(2, len(stack)) or len(stack) >= 3


def _character_height(piece: Box) -> float:
    """Where characters stand close, a box may take in two of them, and then its width is the better guide."""
    return min(piece.height, 1.1 * piece.width)


def _columns_at(stack: list[Box], picture: Grey, scale: float) -> list[Box]:
    """Boxes as wide as one of the stack's characters, that the network takes for lines when they are laid flat."""
    sizes = [_character_height(piece) for piece in stack]
    size = median(sizes)
    around = reduce(Box.union, stack)
    area = widened(around, size, 4 * size, picture)
    scale = min(scale, 24 / size)
    flat = cv2.transpose(scaled(part_of(picture, area), area.width * scale, area.height * scale))
    columns = [_swapped(one.box) for one in detect(np.asarray(flat), _swapped(area)) if one.logit > _LEAST_LOGIT]
    # Kana and ー leave much of their squares blank, so the largest character sets the upper limit.
    narrowest, widest = _NARROWEST_CHARACTER * size, _WIDEST_CHARACTER * max(sizes)
    columns = [
        column
        for column in columns
        if narrowest < column.width < widest and column.height > _LEAST_LENGTH_BESIDE * column.width
        if column.shared_width(around) > 0 and column.shared_height(around) > 0
    ]
    return columns if any(column.height > _LEAST_LENGTH * column.width for column in columns) else []


def _swapped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _reads_downwards(column: Box, columns: list[Box], rows: list[Box]) -> bool:
    """A grid of characters is read along whichever way they stand closer."""
    crossing = [row for row in rows if row.shared_width(column) > 0 and row.shared_height(column) > 0.5 * row.height]
    if all(row.width < 1.6 * column.width for row in crossing):
        return True
    steps_across = [abs(other.left - column.left) for other in columns if other.shared_width(column) <= 0]
    steps_down = np.diff(sorted((row.top + row.bottom) / 2 for row in crossing))
    steps_down = steps_down[steps_down > 0.7 * column.width]
    if not steps_across or not len(steps_down) or max(row.width for row in crossing) > 5 * column.width:
        return False
    return bool(min(steps_across) > 1.05 * steps_down.min())


def _is_two_digits_wide(picture: Grey, column: Box) -> bool:
    """A table's column of numbers looks like square characters, but for the blank channel down its middle."""
    busyness = np.abs(np.diff(part_of(picture, column).astype(np.float32), axis=0)).mean(0)
    third = len(busyness) // 3
    return bool(busyness[third:-third].min() < 0.3 * busyness.max())


def side_by_side(flat: Grey, side_margin: int) -> Grey:
    """From a vertical line with its rows and columns swapped, to the same with each character upright in its place."""
    size = len(flat)
    busyness = np.abs(np.diff(flat[side_margin:-side_margin].astype(np.float32), axis=0)).mean(0)
    starts = _character_starts(busyness, size - 2 * side_margin)
    padded = cv2.copyMakeBorder(flat, size, size, size, size, cv2.BORDER_REPLICATE)
    upright = flat.copy()
    for start, end in zip(starts, [*starts[1:], flat.shape[1]], strict=True):
        if _is_long_vowel(flat[side_margin:-side_margin, start:end]):
            continue
        length = end - start
        # Rows beyond the character's own would show its neighbours, so its edge rows are repeated instead.
        rows = np.clip(np.arange(size) + start + (length - size) // 2, start, end - 1)
        first_column = size + (size - length) // 2
        upright[:, start:end] = padded[first_column : first_column + length, size + rows].T
    return upright


def _is_long_vowel(cell: Grey) -> bool:
    """Whether a character is one thin stroke along its line. Japanese turns ー so, and it is flat again already."""
    if cell.shape[1] < len(cell) // 2:
        return False
    across, along = (np.abs(np.diff(cell.astype(np.float32), axis=axis)).mean(1) for axis in (0, 1))
    edges = np.flatnonzero(across >= _FAINTEST_EDGE * across.max())
    is_thin = np.ptp(edges) < _THICKEST_STROKE * len(cell)
    return bool(is_thin and along.sum() < _MOST_BEND * across.sum())


def _character_starts(busyness: np.ndarray, width: int) -> list[int]:
    """Cuts through the quietest places of a line, at steps that are nearly even."""
    # The blurred share draws a cut to the middle of a wide gap, so that the characters come out level.
    blurred = np.asarray(cv2.GaussianBlur(busyness[None], (0, 0), width / 6))[0]
    levels = (busyness + 0.7 * blurred) / (busyness.mean() + 1e-3)
    _, cuts = min(_cheapest_cuts(levels, pitch) for pitch in _PITCHES * width)
    return sorted({0, *cuts})


@numba.njit(cache=True, nogil=True)
def _cheapest_cuts(levels: Floats, pitch: float) -> tuple[float, list[int]]:
    """The least mean cost of a cut, and the cuts. Each costs its place's level, and more if its step is uneven."""
    length = len(levels)
    totals, previous = levels.astype(np.float64), np.full(length, -1)
    for place in range(int(pitch) + 1, length):
        totals[place] = np.inf
        for before in range(max(place - int(1.6 * pitch), 0), place - int(0.8 * pitch)):
            total = totals[before] + levels[place] + _UNEVENNESS * ((place - before) / pitch - 1) ** 2
            if total < totals[place]:
                totals[place], previous[place] = total, before
    first_end = max(length - int(pitch), 0)
    cuts = [first_end + int(totals[first_end:].argmin())]
    while previous[cuts[-1]] >= 0:
        cuts.append(previous[cuts[-1]])
    return totals[cuts[0]] / len(cuts), cuts
