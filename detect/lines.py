"""Find the text lines in a frame."""

from pathlib import Path

import cv2
import numpy as np

from ..core.arrays import Grey
from ..core.networks import Network
from ..core.records import Box, Sample
from .spines import CELL_HEIGHT, CELL_WIDTH, lines_in

VIDEO_ROWS = 480
_MOST_VIDEO_ROWS = 720
_STRIDE = 32
_LINE_LOGIT = 0.9
_network = Network(Path(__file__).with_name("detector.onnx"))


def find_lines(sample: Sample, rows: int | None = None) -> list[Box]:
    """The box round each line's ink. The frame is looked at with at most `rows` rows."""
    picture = sample.picture
    height, width = picture.shape
    scale = min(1.0, (rows or max(VIDEO_ROWS, min(height // 2, _MOST_VIDEO_ROWS))) / height)
    small = _shrunk(
        picture[::2] if sample.interlaced else picture, max(1, round(width * scale)), max(1, round(height * scale))
    )
    maps = _network(in_blocks(small)[None])[0]
    found = lines_in(maps[:, : -(-len(small) // CELL_HEIGHT), : -(-small.shape[1] // CELL_WIDTH)])
    found = found[found[:, 4] > _LINE_LOGIT, :4] / scale
    boxes = [Box(*edges) for edges in np.clip(found.round(), 0, [width, height] * 2).astype(int).tolist()]
    return _joined([box for box in boxes if box.height >= 6 and box.width >= max(8, 0.7 * box.height)])


def in_blocks(picture: Grey) -> Grey:
    """Padded, and with each 4 by 4 pixels as 16 channels, since a single channel of bytes is slow to convolve."""
    rows, columns = picture.shape
    fours = cv2.copyMakeBorder(picture, 0, -rows % _STRIDE, 0, -columns % _STRIDE, cv2.BORDER_REPLICATE).view(np.int32)
    return cv2.merge([fours[row::4] for row in range(4)]).view(np.uint8)


def _shrunk(picture: Grey, columns: int, rows: int) -> Grey:
    while picture.shape[1] >= 2 * columns and len(picture) >= 2 * rows:
        picture = np.asarray(cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(picture, (columns, rows)))


def _joined(boxes: list[Box]) -> list[Box]:
    """Join the pieces of a line that broke at a space."""
    lines: list[Box] = []
    for box in sorted(boxes):
        for number, line in enumerate(lines):
            apart = max(abs(line.top - box.top), abs(line.bottom - box.bottom)) / max(line.height, box.height)
            if apart < 0.3 and -line.shared_width(box) < 0.7 * line.height:
                share = box.width / (line.width + box.width)
                top, bottom = (round(a + (b - a) * share) for a, b in ((line.top, box.top), (line.bottom, box.bottom)))
                lines[number] = Box(line.left, top, max(line.right, box.right), bottom)
                break
        else:
            lines.append(box)
    return sorted(lines, key=lambda line: (line.top, line.left))
