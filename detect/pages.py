"""The lines of a still: a web picture, a screenshot or a scanned page."""

from dataclasses import replace

import cv2
import numpy as np

from ..core.arrays import Grey
from ..core.records import Box, Caption, Sample
from .hyphens import mended_words
from .lines import find_lines
from .skew import skew_of
from .standing import Standing

_MOST_PIXELS = 2_000_000
_COARSE_ROWS = 400
_LARGE = 0.06  # of the height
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


def _moved(caption: Caption, turn: np.ndarray) -> Caption:
    """Put a box found on the levelled page back where its middle lies on the original."""
    left, top, right, bottom = caption.box
    middle = np.array([(left + right) / 2, (top + bottom) / 2])
    x, y = (round(step) for step in turn[:, :2] @ middle + turn[:, 2] - middle)
    return replace(caption, box=Box(left + x, top + y, right + x, bottom + y), origin=caption.origin + x)
