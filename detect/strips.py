"""Cut a line out of a frame as a strip of standard height."""

import cv2
import numba
import numpy as np

from ..core.arrays import Floats, Grey
from ..core.records.samples import Box, Sample
from .detector import part_of, widened
from .sliding import fields_aligned
from .vertical import side_by_side

LINE_HEIGHT = 32
_MARGIN, _END_MARGIN = 0.11, 0.6  # of a line's thickness
_WINDOW = 3 * LINE_HEIGHT + 1
_FASTEST_FIELD_STEP = 0.008  # of the frame's width: a crawl that crosses in 2.5 s


def is_vertical(line: Box) -> bool:
    """Whether a line, or the area around one, is read from top to bottom."""
    return line.height >= 1.5 * line.width


def surround(line: Box, picture: Grey, is_page: bool = False) -> Box:
    """A line's box with the margins that the encoder expects, within the frame. Print hangs lower."""
    if is_vertical(line):
        return widened(line, line.width * _MARGIN, line.width * _END_MARGIN, picture)
    margin = round(line.height * _MARGIN)
    area = widened(line, line.height * _END_MARGIN, margin, picture)
    return area._replace(bottom=min(area.bottom + margin, len(picture))) if is_page else area


def cut(sample: Sample, area: Box) -> Grey:
    """An area as a strip. A vertical line's characters come out upright, from left to right."""
    part = part_of(sample.picture, area)
    if is_vertical(area):
        return side_by_side(resized(part.T), round(LINE_HEIGHT * _MARGIN / (1 + 2 * _MARGIN)))
    if sample.interlaced and area.height >= 6:
        part = fields_aligned(part, round(sample.picture.shape[1] * _FASTEST_FIELD_STEP))
    return resized(part)


def resized(picture: Grey) -> Grey:
    rows, columns = picture.shape
    width = max(1, round(columns * LINE_HEIGHT / rows))
    if rows <= LINE_HEIGHT:
        return np.asarray(cv2.resize(picture, (width, LINE_HEIGHT), interpolation=cv2.INTER_LINEAR))
    shorter = _rows_averaged(np.array(picture, order="C"), LINE_HEIGHT)
    return _transposed(_rows_averaged(_transposed(shorter), width))


def _transposed(picture: Grey) -> Grey:
    return np.asarray(cv2.transpose(picture))


@numba.njit(cache=True, nogil=True, fastmath=True)
def _rows_averaged(picture: Grey, count: int) -> Grey:
    """Shrunk to so many rows. Done each way, this is OpenCV's INTER_AREA in a third of the time."""
    rows, width = picture.shape
    shrunk, total = np.empty((count, width), np.uint8), np.empty(width, np.float32)
    step = rows / count
    for number in range(count):
        top, bottom = number * step, (number + 1) * step
        total[:] = 0.5
        for row in range(int(top), min(int(bottom) + 1, rows)):
            weight = np.float32((min(bottom, row + 1) - max(top, row)) / step)
            for x in range(width):
                total[x] += weight * np.float32(picture[row, x])
        for x in range(width):
            shrunk[number, x] = np.int32(total[x])
    return shrunk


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
