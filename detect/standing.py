"""Follow a line that stands still."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Grey
from ..core.records import Box, Caption, Sample
from .strips import cut, surround
from .strokes import power, strokes

SameText = Callable[[Grey, Grey], bool]
"""Whether two strips of the same size show the same words, whatever lies behind them."""

_UNCHANGED, _CHANGED = 0.1, 0.9
_MOST_FUSED = 6
_NEAR = 0.25  # of the line's height


class Standing:
    """Its picture is the mean of its first samples, in which noise and moving backgrounds fade."""

    def __init__(self, key: str, sample: Sample, line: Box) -> None:
        self.key, self.line, self.page = key, line, sample.page
        self.start = self.end = sample.time
        self.samples = 1
        self._area = surround(line, sample.picture, sample.page is not None)
        self._picture = self._first = cut(sample, self._area)
        self._total = self._picture.astype(np.uint16)
        # A crawl that passes a label shows in its margin. A letter that is added begins closer than that.
        near = (line.left - _NEAR * line.height, line.right + _NEAR * line.height)
        self._own = slice(
            *(max(round((x - self._area.left) * self._picture.shape[1] / self._area.width), 0) for x in near)
        )
        self._strokes = strokes(self._picture[:, self._own])

    def advance(self, sample: Sample, same_text: SameText | None) -> bool:
        """Take in the next sample if it shows the same line. Without `same_text`, only unchanged pixels count."""
        strip = cut(sample, self._area)
        change = power(strokes(strip[:, self._own]), less=self._strokes)
        if change.max() > _UNCHANGED and not (same_text and change.mean() < _CHANGED and same_text(self._first, strip)):
            return False
        self.samples, self.end = self.samples + 1, sample.time
        if self.samples <= _MOST_FUSED:
            self._total += strip
            self._picture = (self._total // self.samples).astype(np.uint8)
            self._strokes = strokes(self._picture[:, self._own])
        return True

    def holds(self, line: Box) -> bool:
        """Whether a detected line is this one, or a part of it."""
        beyond = max(self.line.left - line.left, line.right - self.line.right)
        return self.line.in_row_with(line) and beyond < 0.5 * self.line.height

    def caption(self) -> Caption:
        return Caption(
            key=self.key,
            revision=min(self.samples, _MOST_FUSED),
            start=self.start,
            end=self.end,
            box=self.line,
            picture=self._picture,
            origin=self._area.left,
            scale=self._area.width / self._picture.shape[1],
            page=self.page,
        )
