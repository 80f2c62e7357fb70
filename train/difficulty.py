"""Remember how often each glyph is missed, so that words with rare or hard glyphs are shown more."""

from collections.abc import Callable

import numpy as np
from newsspot.core.arrays import Floats, Ints

_MEMORY = 300  # showings of a glyph


class Difficulty:
    def __init__(self, labels_of: Callable[[str], list[int]], glyphs: int) -> None:
        self._labels_of = labels_of
        self._missed, self._shown = np.full(glyphs, 0.5), np.full(glyphs, 2.0)
        self._rates: list[float] = (
            self._missed / self._shown
        ).tolist()  # a list is quicker to look single glyphs up in

    def note(self, numbers: list[int], missed: Floats, shown: Ints) -> None:
        kept = np.exp(-shown / _MEMORY)
        self._missed[numbers] = self._missed[numbers] * kept + missed
        self._shown[numbers] = self._shown[numbers] * kept + shown
        for number, rate in zip(numbers, (self._missed[numbers] / self._shown[numbers]).tolist(), strict=True):
            self._rates[number] = rate

    def of(self, word: str) -> float:
        return max((self._rates[label] for label in self._labels_of(word)), default=0) ** 2 + 1e-6
