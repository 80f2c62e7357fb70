"""Cut a line out of a frame as a strip of standard height, and compare strips."""

import cv2
import numpy as np

from ..core.arrays import Floats, Grey
from ..core.records import Box, Sample

LINE_HEIGHT = 32
_MARGIN, _SIDE_MARGIN = 0.11, 0.6
_WINDOW = 3 * LINE_HEIGHT + 1
_FASTEST_FIELD_STEP = 0.008  # of the frame's width: a crawl that crosses in 2.5 s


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
        part = _fields_aligned(part, round(sample.picture.shape[1] * _FASTEST_FIELD_STEP))
    return resized(part)


def resized(picture: Grey) -> Grey:
    rows, columns = picture.shape
    method = cv2.INTER_AREA if rows > LINE_HEIGHT else cv2.INTER_LINEAR
    size = max(1, round(columns * LINE_HEIGHT / rows)), LINE_HEIGHT
    return np.asarray(cv2.resize(picture, size, interpolation=method))


def _fields_aligned(part: Grey, reach: int) -> Grey:
    """Slide one field under the other. Unlike dropping a field, this keeps every row of a moving line."""
    even, odd = part[::2], part[1::2]
    if part.shape[1] <= 4 * reach:
        return part
    between = cv2.addWeighted(even[:-1], 0.5, even[1:], 0.5, 0)[:, reach:-reach]
    shifted = (odd[: len(between), step : step + between.shape[1]] for step in range(2 * reach + 1))
    errors = np.array([cv2.norm(between, rows, cv2.NORM_L2SQR) for rows in shifted])
    best = int(errors.argmin())
    if best in (0, reach, 2 * reach):
        return part
    before, at, after = errors[best - 1 : best + 2]
    step = best - reach + 0.5 * (before - after) / max(before - 2 * at + after, 1)
    aligned = part.copy()
    aligned[1::2] = slid(odd, -step)
    return aligned


def slid(picture: Grey, step: float) -> Grey:
    """Moved to the right by any fraction of a pixel."""
    move = np.array([[1, 0, step], [0, 1, 0]])
    return np.asarray(cv2.warpAffine(picture, move, picture.shape[::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE))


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


def strokes(strip: Grey) -> Floats:
    """A strip's detail without its plate, shading or margins, scaled so that its strongest parts have power 1."""
    middle = strip[3:-3].astype(np.float32)
    detail = np.asarray(cv2.blur(middle, (3, 3)) - cv2.blur(middle, (15, 1)), np.float32)
    levels = np.sort(power(detail))
    return np.asarray(detail / np.sqrt(levels[len(levels) * 3 // 4] + 9))


def power(detail: Floats, window: int = 13) -> Floats:
    """The mean square near each column."""
    return np.asarray(cv2.blur(np.einsum("ij,ij->j", detail, detail)[None] / len(detail), (window, 1))[0])
