"""Find the text lines in a frame."""

from pathlib import Path

import cv2
import numpy as np

from ..core.arrays import Floats, Grey
from ..core.networks import Network
from ..core.records import Box

CELL_HEIGHT, CELL_WIDTH = 2, 4
VIDEO_ROWS = 480
_STRIDE = 32
_SPINE_LOGIT, _LINE_LOGIT = -0.3, 0.9
_MOST_LINES = 400
_network = Network(Path(__file__).with_name("detector.onnx"))


def find_lines(picture: Grey, interlaced: bool = False, rows: int | None = None) -> list[Box]:
    """The box round each line's ink. The frame is looked at with at most `rows` rows."""
    height, width = picture.shape
    scale = min(1.0, (rows or max(VIDEO_ROWS, min(height // 2, 720))) / height)
    small = _shrunk(
        picture[::2] if interlaced else picture, max(1, round(width * scale)), max(1, round(height * scale))
    )
    padded = cv2.copyMakeBorder(small, 0, -len(small) % _STRIDE, 0, -small.shape[1] % _STRIDE, cv2.BORDER_REPLICATE)
    maps = _network(padded.astype(np.float32)[None, None])[0]
    found = _lines_in(maps[:, : -(-len(small) // CELL_HEIGHT), : -(-small.shape[1] // CELL_WIDTH)]) / scale
    boxes = [Box(*edges) for edges in np.clip(found.round(), 0, [width, height] * 2).astype(int).tolist()]
    return _joined([box for box in boxes if box.height >= 6 and box.width >= max(8, 0.6 * box.height)])


def _shrunk(picture: Grey, columns: int, rows: int) -> Grey:
    while picture.shape[1] >= 2 * columns and len(picture) >= 2 * rows:
        picture = np.asarray(cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(picture, (columns, rows)))


def _lines_in(maps: Floats) -> Floats:
    """From the spine, up and down maps to (lines, 4) edges."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((maps[0] > _SPINE_LOGIT).view(np.uint8), connectivity=4)
    lines = []
    for label in np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:_MOST_LINES] + 1:
        x, y, width, height, area = stats[label]
        if area < 3:
            break
        rows, columns = np.nonzero(labels[y : y + height, x : x + width] == label)
        logit, up, down = maps[:, rows + y, columns + x]
        middle = (rows + y + 0.5) * CELL_HEIGHT
        tops, bottoms = middle - 8 * np.exp(up), middle + 8 * np.exp(down)
        lines += _split(columns + x, logit, tops, bottoms)
    return np.array(lines, np.float32).reshape(-1, 4)


def _split(columns: np.ndarray, logit: Floats, tops: Floats, bottoms: Floats) -> list[tuple[float, ...]]:
    """The lines on one spine. Lines of different sizes or rows may touch, but each cell knows where its own lies."""
    lines: list[tuple[float, ...]] = []
    while len(logit) >= 3:
        seed = np.argsort(tops + bottoms)[len(tops) // 2]
        off = np.maximum(np.abs(tops - tops[seed]), np.abs(bottoms - bottoms[seed]))
        own = off <= 0.45 * (bottoms[seed] - tops[seed])
        if logit[own].mean() > _LINE_LOGIT and own.sum() >= 3:
            left, right = columns[own].min() * CELL_WIDTH, (columns[own].max() + 1) * CELL_WIDTH
            lines.append((left, tops[own].mean(), right, bottoms[own].mean()))
        columns, logit, tops, bottoms = columns[~own], logit[~own], tops[~own], bottoms[~own]
    return lines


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
