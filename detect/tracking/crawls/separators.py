"""Find by their pixels the places where a crawl may repeat a separator. That is much cheaper than reading it."""

import cv2
import numpy as np

from ....core.arrays import Floats, Grey
from ...strips import LINE_HEIGHT
from ..strokes import strokes

_NARROWEST, _WIDEST = LINE_HEIGHT // 2, 2 * LINE_HEIGHT
_ALIKE = 0.25  # the power of the difference between their strokes
_CONTEXT = 3 * LINE_HEIGHT


def template_of(strip: Grey, left: int, right: int) -> Floats:
    """The strokes of the separator between two columns."""
    width = min(max(right - left, _NARROWEST), _WIDEST)
    first = max((left + right - width) // 2, 0)
    return strokes(strip)[:, first : first + width].copy()


def stretches_like(template: Floats, strip: Grey) -> list[tuple[int, int]]:
    """The first and end columns of each part of a strip that looks like the template, with enough around it to read."""
    differences = cv2.matchTemplate(strokes(strip), template, cv2.TM_SQDIFF)[0] / template.size
    stretches: list[tuple[int, int]] = []
    for place in np.flatnonzero(differences < _ALIKE).tolist():
        first, end = max(place - _CONTEXT, 0), min(place + template.shape[1] + _CONTEXT, strip.shape[1])
        if stretches and first <= stretches[-1][1]:
            first = stretches.pop()[0]
        stretches.append((first, end))
    return stretches
