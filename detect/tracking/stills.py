"""The passages of a still: a web picture, a screenshot or a scanned page."""

from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ...core.records.passages import Line
from ...core.records.samples import Box, Sample
from ...core.wording import clear_letters
from .blocks import blocks_of, share_a_plate
from .plates import plate_edges_in, split_at
from .records import SeenPassage, Wordings
from .standing import StandingLine

type Turn = tuple[Sample, list[Box], np.ndarray]
"""A still turned by some angle, its lines, and the affine map from there back to the original."""


class _Candidate(NamedTuple):
    line: StandingLine
    turn: int
    placed: Line
    """Where it lies on the original."""


def passages_of_still(turns: list[Turn], wordings: Wordings) -> list[SeenPassage]:
    candidates = [
        _Candidate(line, number, _moved_back(line.line, matrix))
        for number, (sample, boxes, matrix) in enumerate(turns)
        for box in boxes
        for line in (StandingLine(sample, piece, wordings) for piece in split_at(box, plate_edges_in(sample, box)))
        if line.wording
    ]
    placed = {one.line: one for one in _without_repeats(candidates)}
    passages = []
    for number, (sample, _, _) in enumerate(turns):
        lines = [line for line, candidate in placed.items() if candidate.turn == number]
        for block in blocks_of(lines, partial(share_a_plate, sample)):
            box = reduce(Box.union, (placed[line].placed.box for line in block))
            passage = SeenPassage(
                key=f"{sample.page}#{box.left},{box.top},{box.width}",
                revision=1,
                start=sample.time,
                end=sample.time,
                lines=tuple(placed[line].placed for line in block),
                strips=tuple(line.strip for line in block),
                page=sample.page,
            )
            passages.append(passage)
    return passages


def _without_repeats(candidates: list[_Candidate]) -> list[_Candidate]:
    """Of a line that was found at two angles or sizes, the one that reads more clearly."""
    kept: list[_Candidate] = []
    for one in sorted(candidates, key=lambda candidate: -clear_letters(candidate.line.wording)):
        if not any(_show_the_same(one.placed.box, other.placed.box) for other in kept):
            kept.append(one)
    return kept


def _show_the_same(one: Box, other: Box) -> bool:
    """Whether most of the smaller lies in the larger."""
    shares_rows = one.shared_height(other) > 0.6 * min(one.height, other.height)
    return shares_rows and one.shared_width(other) > 0.7 * min(one.width, other.width)


def _moved_back(line: Line, matrix: np.ndarray) -> Line:
    """A box stays upright, and goes where its middle lies on the original."""
    left, top, right, bottom = line.box
    middle = np.array([(left + right) / 2, (top + bottom) / 2])
    across, down = (round(step) for step in matrix[:, :2] @ middle + matrix[:, 2] - middle)
    box = Box(left + across, top + down, right + across, bottom + down)
    return replace(line, box=box, offset=line.offset + (down if line.is_vertical else across))
