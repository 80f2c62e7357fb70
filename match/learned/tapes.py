"""Read a live crawl again and again as it scrolls in, but encode only what is new of it."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...core.arrays import Floats, Grey
from ..text_reading import TextReading
from .encoding.features import COLUMN_WIDTH, learned_columns
from .lattice_reading import LatticeReading
from .lattices.lines import LineReading
from .reader import Reader, item_edges_in

# All are in learned columns.
_STRIDE = 2  # the encoder's own step
_OVERLAP = 32
_EDGE = 8  # at each end of what is encoded, which lack their context
_SEAM = 4


class DraftReading(LatticeReading):
    """It is filed only under the words of its text. A word that the text has wrong is found once the item is whole."""

    def _made_keys(self) -> Iterator[str]:
        return TextReading._made_keys(self)

    @cached_property
    def _known_hits(self) -> dict[str, list[tuple[int, int, int]]]:
        return {}


class TapeReader:
    """Serves one crawl. Each strip comes with `left`, the pixel of the whole crawl at which it starts."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._first, self._columns = 0, np.empty((0, 0), np.float32)
        self._last: tuple[tuple[int, int], LineReading] | None = None
        """The first column and the width of what was last read, and its reading."""

    def item_edges(self, strip: Grey, left: int) -> list[tuple[int, int]]:
        """As `Reader.item_edges`."""
        return item_edges_in(self._line_of(strip, left), strip.shape[1])

    def read(self, strip: Grey, left: int) -> LatticeReading:
        """Nearly what `Reader.read` would give."""
        lines = [self._reader.best_line(strip, self._line_of(strip, left))]
        return DraftReading.of(lines, self._reader.languages_of(lines), self._reader.own_words, lambda: [strip])

    def _line_of(self, strip: Grey, left: int) -> LineReading:
        skipped = -left % (_STRIDE * COLUMN_WIDTH)
        first, count = (left + skipped) // COLUMN_WIDTH, -((skipped - strip.shape[1]) // COLUMN_WIDTH)
        if first < self._first or first + count > self._first + len(self._columns):
            self._first, self._columns = first, self._columns_of(strip[:, skipped:], first, count)
        if self._last is None or self._last[0] != (first, count):
            self._last = (first, count), self._reader.read_columns(self._columns[first - self._first :][:count])
        return self._last[1]

    def _columns_of(self, strip: Grey, first: int, count: int) -> Floats:
        """Those that were encoded before are kept, and the strip may have grown at either end."""
        start, end = max(self._first - first, 0), min(self._first + len(self._columns) - first, count)
        if end - start < _OVERLAP:
            return learned_columns(strip)
        columns = self._columns[first + start - self._first : first + end - self._first]
        if start > 0:
            columns = _joined(learned_columns(strip[:, : (start + _OVERLAP) * COLUMN_WIDTH]), columns, start)
        if end < count:
            resumed = (end - _OVERLAP) // _STRIDE * _STRIDE
            columns = _joined(columns, learned_columns(strip[:, resumed * COLUMN_WIDTH :]), resumed)
        return columns


def _joined(before: Floats, after: Floats, start: int) -> Floats:
    """`after` begins at column `start` of `before`. The seam lies where they agree best, so no glyph is lost in it."""
    agreement = (before[start:] * after[: len(before) - start]).sum(1)[_EDGE:-_EDGE]
    seam = _EDGE + int(np.convolve(agreement, np.ones(_SEAM), "valid").argmax()) + _SEAM // 2
    return np.vstack([before[: start + seam], after[seam:]])
