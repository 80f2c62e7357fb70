"""Remember how often each glyph is missed, so that words with rare or hard glyphs are shown more."""

from collections.abc import Callable

import numpy as np
from newsspot.core.arrays import Floats, Ints

_MEMORY = 300  # showings of a glyph


class Difficulty:
    def __init__(self, labels_of: Callable[[str], list[int]], glyphs: int) -> None:
        self._labels_of = labels_of
        self._missed, self._shown = np.full(glyphs, 0.5), np.full(glyphs, 2.0)

    def note(self, numbers: list[int], missed: Floats, shown: Ints) -> None:
        kept = np.exp(-shown / _MEMORY)
        self._missed[numbers] = self._missed[numbers] * kept + missed
        self._shown[numbers] = self._shown[numbers] * kept + shown

    def of(self, word: str) -> float:
        return max((self._missed[label] / self._shown[label] for label in self._labels_of(word)), default=0) ** 2 + 1e-6
