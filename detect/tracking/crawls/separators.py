"""Find by their pixels the places where a crawl may repeat a separator. That is much cheaper than reading it."""

from typing import NamedTuple

import cv2
import numpy as np

from ....core.arrays import Grey
from ...strips import LINE_HEIGHT
from ..strokes import strokes

_NARROWEST, _WIDEST = LINE_HEIGHT // 2, 2 * LINE_HEIGHT
_ALIKE = 0.25  # the power of the difference between their strokes
_SAME, _SAME_SHARE = 0.1, 0.15  # the same, and as a share of the separator's own power, which a blank one lacks
_CONTEXT = 3 * LINE_HEIGHT


class Lookalike(NamedTuple):
    """A part of a strip that looks like the separator, from `first` to `end`, with enough around it to read."""

    first: int
    end: int
    separator: tuple[int, int] | None
    """Its left and right, if it is the very same picture."""


class Template:
    """The strokes of the separator between two columns of a strip."""

    def __init__(self, strip: Grey, left: int, right: int) -> None:
        width = min(max(right - left, _NARROWEST), _WIDEST)
        first = max((left + right - width) // 2, 0)
        self._strokes = strokes(strip)[:, first : first + width].copy()
        self._left, self._right = left - first, right - first
        is_whole = right - left <= _WIDEST
        self._same = min(_SAME, _SAME_SHARE * float(np.square(self._strokes).mean())) if is_whole else 0

    def lookalikes_in(self, strip: Grey) -> list[Lookalike]:
        width = self._strokes.shape[1]
        differences = cv2.matchTemplate(strokes(strip), self._strokes, cv2.TM_SQDIFF)[0] / self._strokes.size
        groups: list[list[int]] = []
        for place in np.flatnonzero(differences < _ALIKE).tolist():
            if not groups or place - groups[-1][-1] > width + 2 * _CONTEXT:
                groups.append([])
            groups[-1].append(place)
        lookalikes = []
        for places in groups:
            best = places[int(differences[places].argmin())]
            is_same = differences[best] < self._same and places[-1] - places[0] < width
            first, end = max(places[0] - _CONTEXT, 0), min(places[-1] + width + _CONTEXT, strip.shape[1])
            lookalikes.append(Lookalike(first, end, (best + self._left, best + self._right) if is_same else None))
        return lookalikes
