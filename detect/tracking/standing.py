"""Follow a line that stands still."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Grey
from ...core.records.passages import Line
from ...core.records.samples import Box, Sample
from ...core.wording import DOUBT, is_same_wording
from ..strips import cut, is_vertical, surround
from .records import Wordings
from .strokes import power, strokes

MOST_AVERAGED = 6
_UNCHANGED, _CHANGED = 0.1, 0.9  # the power of the difference between two samples' strokes
_NEAR = 0.25  # of the type's size
_HARMLESS_NOISE = 0.2  # of the contrast of a strip that was read without doubt


class Look(NamedTuple):
    """What a later sample shows in a line's place, and how much each column of it has changed."""

    strip: Grey
    change: Floats

    @property
    def is_unchanged(self) -> bool:
        return bool(self.change.max() <= _UNCHANGED)


class StandingLine:
    """Noise and moving backgrounds fade in the mean of its first samples."""

    def __init__(self, sample: Sample, box: Box, wordings: Wordings) -> None:
        self.box, self._wordings = box, wordings
        self.start = self.end = sample.time
        self.samples = 1
        self._area = surround(box, sample.picture, sample.page is not None)
        self._mean = self.first_strip = cut(sample, self._area)
        self._total = self._mean.astype(np.uint16)
        self.line = self._line()
        self._own_columns = self._columns_near_ink()

    @property
    def key(self) -> str:
        """The same for the same line when a source is read again."""
        return f"{self.start:.2f}@{self.box.left},{self.box.top},{self.box.width}"

    @cached_property
    def wording(self) -> str:
        return self._wordings.wording_of(self.first_strip)

    @property
    def strip(self) -> Grey:
        """The first has been read already, so the mean takes its place only if it may read better."""
        if self.samples == 1:
            return self.first_strip
        noise = np.std(self._mean.astype(np.float32) - self.first_strip)
        harmless = 0 if DOUBT in self.wording else _HARMLESS_NOISE * self._mean.std(dtype=np.float32)
        return self._mean if noise > harmless else self.first_strip

    def look_at(self, sample: Sample) -> Look:
        strip = cut(sample, self._area)
        return Look(strip, power(strokes(strip[:, self._own_columns]), less=self._strokes))

    def advance(self, look: Look, time: float, is_detected: bool) -> bool:
        """Take in the next sample if it shows the same line. Unless a line `is_detected` there, no pixel may change."""
        strip, change = look
        if not look.is_unchanged:
            may_be_background = is_detected and change.mean() < _CHANGED
            if not (may_be_background and is_same_wording(self.wording, self._wordings.wording_of(strip))):
                return False
        self.samples, self.end = self.samples + 1, time
        if self.samples <= MOST_AVERAGED:
            self._total += strip
            self._mean = (self._total // self.samples).astype(np.uint8)
            del self._strokes
        return True

    def holds(self, box: Box) -> bool:
        """Whether a detected line is this one, or a part of it."""
        own, other = (_turned(self.box), _turned(box)) if self.line.is_vertical else (self.box, box)
        beyond = max(own.left - other.left, other.right - own.right)
        return own.in_row_with(other) and beyond < 0.5 * own.height

    def is_covered_by(self, box: Box) -> bool:
        """Whether a detected line takes in most of this one."""
        own, other = (_turned(self.box), _turned(box)) if self.line.is_vertical else (self.box, box)
        return own.in_row_with(other) and own.shared_width(other) > 0.8 * own.width

    @cached_property
    def _strokes(self) -> np.ndarray:
        return strokes(self._mean[:, self._own_columns])

    def _line(self) -> Line:
        width = self._mean.shape[1]
        if is_vertical(self.box):
            return Line(self.box, width, self._area.top, self._area.height / width, is_vertical=True)
        return Line(self.box, width, self._area.left, self._area.width / width)

    def _columns_near_ink(self) -> slice:
        """A crawl that passes a label shows in its margin. A letter that is added begins closer than that."""
        box = _turned(self.box) if self.line.is_vertical else self.box
        first, last = box.left - _NEAR * box.height, box.right + _NEAR * box.height
        return slice(*(max(round((edge - self.line.offset) / self.line.scale), 0) for edge in (first, last)))


def _turned(box: Box) -> Box:
    """With across and down exchanged."""
    return Box(box.top, box.left, box.bottom, box.right)
