"""Run the network that marks text lines."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Floats, Grey
from ..core.records.samples import Box
from ..core.runtime.networks import Network
from .regions.proposer import TILE, cells_to_search, regions_of, settled_lines, text_logits
from .spines import CELL_HEIGHT, CELL_WIDTH, lines_in

_BLOCK = 4
_SURE_LOGIT = 0.9
_network = Network(Path(__file__).with_name("detector.onnx"))


class Detection(NamedTuple):
    """A box that may be a line, or a piece of one, and the network's mean logit along it."""

    box: Box
    logit: float

    @property
    def is_sure(self) -> bool:
        return self.logit > _SURE_LOGIT


def detect(picture: Grey, within: Box) -> list[Detection]:
    """What the network finds anywhere in a picture. The boxes are in the frame of which the picture shows `within`."""
    return _detections_in(_network(in_blocks(picture)[None])[0], picture.shape, within)


class Proposal:
    """A whole frame, scaled, with the cells of it that may hold text."""

    def __init__(self, picture: Grey, frame: Box) -> None:
        self._shape, self._frame = picture.shape, frame
        self._blocks = in_blocks(picture)
        self._logits = text_logits(self._blocks)

    def detect(self, known: Sequence[Box] = ()) -> tuple[list[Detection], list[Box]]:
        """What the network finds in those cells, and those of the `known` lines at which it did not need to look."""
        lines = {self._scaled(line): line for line in known}
        settled = settled_lines(self._logits, list(lines))
        regions = regions_of(cells_to_search(self._logits, settled))
        found = _detections_in(self._maps_of(regions, settled), self._shape, self._frame) if regions else []
        return found, [lines[line] for line in settled]

    def _scaled(self, box: Box) -> Box:
        down, across = self._shape[0] / self._frame.height, self._shape[1] / self._frame.width
        return Box(round(box.left * across), round(box.top * down), round(box.right * across), round(box.bottom * down))

    def _maps_of(self, regions: list[Box], settled: list[Box]) -> Floats:
        """Outside the regions the spine's logit is minus infinity, and the other two maps are not set."""
        rows, columns, _ = self._blocks.shape
        maps = np.empty((3, rows * _BLOCK // CELL_HEIGHT, columns * _BLOCK // CELL_WIDTH), np.float32)
        maps[0] = -np.inf
        for region in regions:
            part = self._blocks[_cells_of(region, _BLOCK, _BLOCK)]
            maps[:, *_cells_of(region, CELL_HEIGHT, CELL_WIDTH)] = _network(part[None])[0]
        for line in settled:  # a region's edge may run through one, and half of it would pass for another line
            maps[0, *_cells_of(line, CELL_HEIGHT, CELL_WIDTH)] = -np.inf
        return maps


def _detections_in(maps: Floats, shape: tuple[int, ...], within: Box) -> list[Detection]:
    rows, columns = shape
    maps[0, -(-rows // CELL_HEIGHT) :] = maps[0, :, -(-columns // CELL_WIDTH) :] = -np.inf  # the padding
    found = lines_in(maps)
    scale = np.array([within.width / columns, within.height / rows] * 2)
    corner, far_corner = np.array(within[:2] * 2), np.array(within[2:] * 2)
    edges = np.clip((found[:, :4] * scale + corner).round(), corner, far_corner).astype(int).tolist()
    return [Detection(Box(*own), logit) for own, logit in zip(edges, found[:, 4].tolist(), strict=True)]


def _cells_of(region: Box, height: int, width: int) -> tuple[slice, slice]:
    return slice(region.top // height, region.bottom // height), slice(region.left // width, region.right // width)


def in_blocks(picture: Grey) -> Grey:
    """Padded, and with each 4 by 4 pixels as 16 channels, since a single channel of bytes is slow to convolve."""
    rows, columns = picture.shape
    padded = cv2.copyMakeBorder(picture, 0, -rows % TILE, 0, -columns % TILE, cv2.BORDER_REPLICATE)
    fours = padded.view(np.int32)
    return cv2.merge([fours[row::_BLOCK] for row in range(_BLOCK)]).view(np.uint8)


def scaled(picture: Grey, columns: float, rows: float) -> Grey:
    """Resized by halves and then linearly, which is nearly as smooth as averaging over areas and much quicker."""
    size = max(1, round(columns)), max(1, round(rows))
    while picture.shape[1] >= 2 * size[0] and len(picture) >= 2 * size[1]:
        picture = np.asarray(cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return _stretched(picture, *size)


def _stretched(picture: Grey, columns: int, rows: int) -> Grey:
    """Resized linearly. OpenCV's warp does that in half the time of its `resize`."""
    if picture.shape == (rows, columns):
        return picture
    across, down = picture.shape[1] / columns, len(picture) / rows
    to_source = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(picture, to_source, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE))


def widened(box: Box, across: float, down: float, picture: Grey) -> Box:
    """A box with margins, within the picture."""
    rows, columns = picture.shape
    across, down = round(across), round(down)
    return Box(
        max(box.left - across, 0),
        max(box.top - down, 0),
        min(box.right + across, columns),
        min(box.bottom + down, rows),
    )


def part_of(picture: Grey, box: Box) -> Grey:
    return picture[box.top : box.bottom, box.left : box.right]


def lies_in(box: Box, other: Box) -> bool:
    """Whether most of a box is inside another."""
    return box.shared_width(other) > 0.7 * box.width and box.shared_height(other) > 0.7 * box.height
