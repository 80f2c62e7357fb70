"""Cut a line out of a frame as a strip of standard height."""

import cv2
import numpy as np

from ..core.arrays import Floats, Grey
from ..core.records import Box, Sample
from .sliding import fields_aligned

LINE_HEIGHT = 32
_MARGIN, _SIDE_MARGIN = 0.11, 0.6
_WINDOW = 3 * LINE_HEIGHT + 1
_FASTEST_FIELD_STEP = 0.008  # of the frame's width: a crawl that crosses in 2.5 s


def is_vertical(line: Box) -> bool:
    """Whether a line, or the area around one, is read from top to bottom."""
    return line.height >= 1.5 * line.width


def surround(line: Box, picture: Grey, is_page: bool = False) -> Box:
    """A line's box with the margins that the encoder expects, within the frame. Print hangs lower."""
    rows, columns = picture.shape
    margin, side = round(line.height * _MARGIN), round(line.height * _SIDE_MARGIN)
    return Box(
        max(line.left - side, 0),
        max(line.top - margin, 0),
        min(line.right + side, columns),
        min(line.bottom + margin * (1 + is_page), rows),
    )


def cut(sample: Sample, area: Box) -> Grey:
    part = sample.picture[area.top : area.bottom, area.left : area.right]
    if sample.interlaced and area.height >= 6:
        part = fields_aligned(part, round(sample.picture.shape[1] * _FASTEST_FIELD_STEP))
    return resized(part)


def resized(picture: Grey) -> Grey:
    rows, columns = picture.shape
    method = cv2.INTER_AREA if rows > LINE_HEIGHT else cv2.INTER_LINEAR
    size = max(1, round(columns * LINE_HEIGHT / rows)), LINE_HEIGHT
    return np.asarray(cv2.resize(picture, size, interpolation=method))


def normalised(strip: Grey) -> Floats:
    """Even out brightness and contrast along a strip, and make its ink, most likely, the brighter side."""
    values = _evened(strip)
    middle = values[len(values) // 8 : -len(values) // 8]
    return -values if (middle * middle * middle).sum() < 0 else values


def _evened(strip: Grey) -> Floats:
    values = strip.astype(np.float32)
    values -= cv2.blur(values.mean(0, keepdims=True), (_WINDOW, 1))
    variance = cv2.blur(np.square(values).mean(0, keepdims=True), (_WINDOW, 1))
    values /= np.sqrt(variance + 0.1 * variance.mean() + 16)
    return values
