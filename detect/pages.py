"""The lines of a still: a web picture, a screenshot or a scanned page."""

from dataclasses import replace

import cv2
import numpy as np

from ..core.arrays import Grey
from ..core.records import Box, Caption, Sample
from .hyphens import mended_words
from .lines import find_lines
from .standing import Standing

_MOST_PIXELS = 2_000_000
_COARSE_ROWS = 400
_LARGE = 0.06  # of the height
_ANGLES = np.arange(-10, 10.01, 0.2)
_SLIGHT = 1.5  # degrees


def page_captions(sample: Sample) -> list[Caption]:
    """A photograph's own slants can pass for skew, so a page that is turned far is also read as it lies."""
    angle = skew_of(sample.picture)
    return _turned(sample, angle) + (_turned(sample, 0) if abs(angle) > _SLIGHT else [])


def _turned(sample: Sample, angle: float) -> list[Caption]:
    rows, columns = sample.picture.shape
    turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), angle, 1)
    if angle:
        level = cv2.warpAffine(
            sample.picture, turn, (columns, rows), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        sample = replace(sample, picture=np.asarray(level))
    lines = enumerate(page_lines(sample.picture))
    captions = [Standing(f"{sample.page}#{number}@{angle:.1f}", sample, line).caption() for number, line in lines]
    return [_moved(caption, cv2.invertAffineTransform(turn)) for caption in [*captions, *mended_words(captions)]]


def page_lines(picture: Grey) -> list[Box]:
    """A close look for small print, and a distant one for headings."""
    rows = len(picture)
    lines = find_lines(picture, rows=round(rows * min(1, (_MOST_PIXELS / picture.size) ** 0.5)))
    distant = find_lines(picture, rows=_COARSE_ROWS) if rows > 1.3 * _COARSE_ROWS else []
    return lines + [
        line
        for line in distant
        if line.height > _LARGE * rows
        and not any(line.in_row_with(near) and line.shared_width(near) > 0.9 * line.width for near in lines)
    ]


def skew_of(picture: Grey) -> float:
    """The turn, in degrees, that makes rows of print level. Zero unless it clearly helps."""
    scale = min(1.0, 800 / max(picture.shape))
    if min(picture.shape) * scale < 32:
        return 0.0
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    y, x = np.nonzero(np.abs(cv2.Sobel(small, cv2.CV_16S, 1, 0)) > 120)
    if len(x) < 200:
        return 0.0
    y, x = y[:: len(y) // 20_000 + 1], x[:: len(y) // 20_000 + 1]

    def sharpness(angle: float) -> float:
        rows = np.round(y - x * np.tan(np.radians(angle))).astype(np.intp)
        steps = np.convolve(np.bincount(rows - rows.min()), [1, 1, -1, -1])  # single rows would be mostly noise
        return float(np.square(steps).sum())

    best = max(_ANGLES, key=sharpness)
    return float(best) if sharpness(best) > 1.15 * sharpness(0) else 0.0


def _moved(caption: Caption, turn: np.ndarray) -> Caption:
    """Put a box found on the levelled page back where its middle lies on the original."""
    left, top, right, bottom = caption.box
    middle = np.array([(left + right) / 2, (top + bottom) / 2])
    x, y = (round(step) for step in turn[:, :2] @ middle + turn[:, 2] - middle)
    return replace(caption, box=Box(left + x, top + y, right + x, bottom + y), origin=caption.origin + x)
