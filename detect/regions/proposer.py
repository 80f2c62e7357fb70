"""Propose the regions of a frame that may hold text. Most of a frame holds none, and is spared the detector."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from ...core.arrays import Floats, Grey
from ...core.records.samples import Box
from ...core.runtime.networks import Network

CELL = 16
"""The pixels, each way, for which the network gives one logit."""

TILE = 2 * CELL
"""The detector's stride. Regions are made of whole tiles, so that it sees a line just as in the whole frame."""

_LEAST_LOGIT = -1.0  # low, since a false region only costs time, whereas a missed line is lost
_CLEAR_LOGIT = 2.0  # legible text has cells far above this, and most false regions have none
_CONTEXT = np.ones((3, 5), np.uint8)  # in cells, around each that may hold text
_WIDEST_SPACE = 2 * CELL
_END_MARGIN = 0.25  # of a line's height: the network marks a little more than its ink
_network = Network(Path(__file__).with_name("proposer.onnx"))


def text_logits(blocks: Grey) -> Floats:
    """For each cell of a picture `in_blocks`."""
    return np.asarray(_network(blocks[None])[0, 0])


def settled_lines(logits: Floats, lines: Sequence[Box]) -> list[Box]:
    """Those lines that have no other text close beside them. Any other may have grown, and must be found again."""
    others = cells_to_search(logits, lines)
    settled = [line for line in lines if not others[_cells_of(_with_neighbours(line))].any()]
    return settled if len(settled) == len(lines) else settled_lines(logits, settled)


def cells_to_search(logits: Floats, known: Sequence[Box] = ()) -> np.ndarray:
    """Whether each may hold text. If lines are `known`, only other text counts, and only patches with a clear cell."""
    may_be_text = logits > _LEAST_LOGIT
    if not known:
        return may_be_text
    for line in known:
        margin = round(_END_MARGIN * line.height)
        may_be_text[_cells_of(line._replace(left=max(line.left - margin, 0), right=line.right + margin))] = False
    count, labels = cv2.connectedComponents(may_be_text.view(np.uint8))
    patches, is_clear = np.asarray(labels, np.int32), np.zeros(count, bool)
    is_clear[patches[may_be_text & (logits > _CLEAR_LOGIT)]] = True
    return np.asarray(is_clear[patches])


def _with_neighbours(line: Box) -> Box:
    """The middle third of a line, which is what the network marks, and the place of a word at each end."""
    reach, inset = max(_WIDEST_SPACE, line.height), line.height // 3
    return Box(max(line.left - reach, 0), line.top + inset, line.right + reach, line.bottom - inset)


def _cells_of(box: Box) -> tuple[slice, slice]:
    return slice(box.top // CELL, -(-box.bottom // CELL)), slice(box.left // CELL, -(-box.right // CELL))


def regions_of(may_be_text: np.ndarray) -> list[Box]:
    """Around the marked cells, in pixels. No two overlap."""
    if not may_be_text.any():
        return []
    cells = np.asarray(cv2.dilate(may_be_text.view(np.uint8), _CONTEXT), bool)
    tiles = cells[::2, ::2] | cells[::2, 1::2] | cells[1::2, ::2] | cells[1::2, 1::2]
    whole = Box(0, 0, tiles.shape[1], len(tiles))
    return [Box(*(TILE * edge for edge in box)) for box in _cut_apart(tiles, whole)]


def _cut_apart(tiles: np.ndarray, box: Box) -> Iterator[Box]:
    """A recursive X-Y cut: along blank rows, then along blank columns, until there are none."""
    for top, bottom in _runs(tiles[box.top : box.bottom, box.left : box.right].any(1), box.top):
        for left, right in _runs(tiles[top:bottom, box.left : box.right].any(0), box.left):
            part = Box(left, top, right, bottom)
            yield from [part] if part == box else _cut_apart(tiles, part)


def _runs(is_marked: np.ndarray, first: int) -> list[tuple[int, int]]:
    """The start and end of each run of marked places, which are numbered from `first`."""
    marks = [False, *is_marked.tolist(), False]
    edges = [first + place for place in range(len(marks) - 1) if marks[place] != marks[place + 1]]
    return list(zip(edges[::2], edges[1::2], strict=True))
