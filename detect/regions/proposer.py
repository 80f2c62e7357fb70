"""Propose the regions of a frame that may hold text. Most of a frame holds none, and is spared the detector."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ...core.arrays import Grey
from ...core.records.samples import Box
from ...core.runtime.networks import Network

CELL = 16
"""The pixels, each way, for which the network gives one logit."""

TILE = 2 * CELL
"""The detector's stride. Regions are made of whole tiles, so that it sees a line just as in the whole frame."""

_LEAST_LOGIT = -1.0  # low, since a false region only costs time, whereas a missed line is lost
_CONTEXT = np.ones((3, 5), np.uint8)  # in cells, around each that may hold text
_network = Network(Path(__file__).with_name("proposer.onnx"))


def text_regions(blocks: Grey) -> list[Box]:
    """Of a picture `in_blocks`. No two overlap."""
    may_be_text = _network(blocks[None])[0, 0] > _LEAST_LOGIT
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
