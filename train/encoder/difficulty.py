"""Remember how often each glyph is missed, so that words with rare or hard glyphs are shown more."""

from collections.abc import Callable

import numpy as np
from newsspot.core.arrays import Floats, Ints

from ..stock import shared_zeros

_MEMORY = 300  # showings of a glyph


class Difficulty:
    """The trainer notes the misses, and the processes that generate lines see them."""

    def __init__(self, labels_of: Callable[[str], list[int]], glyphs: int) -> None:
        self._labels_of = labels_of
        self._missed, self._shown = np.full(glyphs, 0.5), np.full(glyphs, 2.0)
        self._rates = shared_zeros(glyphs, np.float64)
        self._rates[:] = self._missed / self._shown

    def note(self, labels: Ints, misses: Floats) -> None:
        shown = np.bincount(labels, minlength=len(self._rates))
        kept = np.exp(-shown / _MEMORY)
        self._missed = self._missed * kept + np.bincount(labels, misses, len(self._rates))
        self._shown = self._shown * kept + shown
        self._rates[:] = self._missed / self._shown

    def of(self, word: str) -> float:
        return float(max(map(self._rates.item, self._labels_of(word)), default=0)) ** 2 + 1e-6
