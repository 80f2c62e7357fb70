"""The lines of a still: a web picture, a screenshot or a scanned page."""

from dataclasses import replace
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.records.samples import Box, Sample
from .lines import find_lines
from .skew import skew_of
from .strips import is_vertical

type Matrix = NDArray[np.float64]
"""An affine map, shaped (2, 3)."""

_USUAL_PIXELS, _MOST_PIXELS = 2_000_000, 13_000_000
_SMALL_PRINT = 10  # pixels, as the network sees the page
_OTHER_SIZES = 2 / 3, 4 / 9
_END_SLACK, _SIDE_SLACK = 0.6, 0.08  # of a line's height
_COARSE_ROWS = 400
_LARGE = 0.06  # of the height
_SLIGHT = 1.5  # degrees


def levelled(sample: Sample) -> list[tuple[Sample, list[Box], Matrix]]:
    """Each turn of a still that is worth reading, with its lines and the map from it back to the still.

    A photograph's own slants can pass for skew, so a page that is turned far is also read as it lies.
    """
    skew = skew_of(sample.picture)
    angles = [skew, 0.0] if abs(skew) > _SLIGHT else [skew]
    return [_turned(sample, angle) for angle in angles]


def _turned(sample: Sample, angle: float) -> tuple[Sample, list[Box], Matrix]:
    rows, columns = sample.picture.shape
    turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), angle, 1)
    if angle:
        level = cv2.warpAffine(
            sample.picture, turn, (columns, rows), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        sample = replace(sample, picture=np.asarray(level), chroma=None)
    return sample, page_lines(sample), np.asarray(cv2.invertAffineTransform(turn), np.float64)


def page_lines(sample: Sample) -> list[Box]:
    """A close look for small print, and a distant one for headings. One line may come in two boxes."""
    rows = len(sample.picture)
    close_rows, lines = _close_lines(sample)
    # Video has later samples to mend a box that is loose or takes in a logo. A still has only other sizes.
    for size in _OTHER_SIZES:
        again = find_lines(sample, rows=round(close_rows * size))
        lines += _unlike(again, lines)
    distant = find_lines(sample, rows=_COARSE_ROWS) if close_rows * _OTHER_SIZES[-1] > 1.15 * _COARSE_ROWS else []
    headings = [line for line in distant if min(line.height, line.width) > _LARGE * rows]
    return lines + [heading for heading in headings if not any(_is_same_line(heading, line) for line in lines)]


def _close_lines(sample: Sample) -> tuple[int, list[Box]]:
    """A large page is shrunk to save time, but less if its print would then be too small. Also gives the rows used."""
    rows, pixels = len(sample.picture), sample.picture.size
    scale = min(1, (_USUAL_PIXELS / pixels) ** 0.5)
    lines = find_lines(sample, rows=round(rows * scale))
    closest = min(1, (_MOST_PIXELS / pixels) ** 0.5)
    is_small_print = not lines or scale * median(line.height for line in lines) < _SMALL_PRINT
    if is_small_print and closest > 1.2 * scale:
        scale = min(closest, 2.5 * scale)
        lines = find_lines(sample, rows=round(rows * scale))
    return round(rows * scale), lines


def _unlike(boxes: list[Box], known: list[Box]) -> list[Box]:
    """Those whose strips would differ enough from every known one's to be worth reading."""
    edges = np.array(known).reshape(-1, 4)

    def is_known(box: Box) -> bool:
        slack = 1 + min(box.height, box.width) * np.array([_END_SLACK, _SIDE_SLACK] * 2)
        return bool((np.abs(edges - box) < slack).all(1).any())

    return [box for box in boxes if not is_known(box)]


def _is_same_line(heading: Box, line: Box) -> bool:
    return (
        heading.in_row_with(line) and heading.shared_width(line) > (0.5 if is_vertical(line) else 0.9) * heading.width
    )
