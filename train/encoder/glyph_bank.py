"""The glyphs that label the training lines."""

import string
from functools import lru_cache

import numpy as np
from newsspot.core.text import scripts_in
from newsspot.match.render.fonts import FontStack
from newsspot.match.render.glyphs import GAP, TILE, Glyph, alphabet, glyph_tile, spell
from newsspot.match.render.written import SIGNS, written

from ..data.scripts import Script

UNKNOWN = -1
"""The label of a glyph that is in no script's alphabet."""


class GlyphBank:
    """Numbers the glyphs, after the blank and the gap. `alphabets` is shaped (scripts, glyphs)."""

    def __init__(self, fonts: FontStack, scripts: list[Script]) -> None:
        self._fonts = fonts
        # Every channel is read with Latin letters, digits and signs.
        common = [glyph for text in [*SIGNS, *string.digits, *string.ascii_letters] for glyph in self._glyphs_of(text)]
        own_glyphs = [common + self._alphabet(script) for script in scripts]
        tiles = {glyph: glyph_tile(glyph).tobytes() for glyphs in own_glyphs for glyph in glyphs}
        # Glyphs with the same pixels share a number, so that Latin and Cyrillic 'o' are not rivals.
        numbers = {tile: number for number, tile in enumerate(dict.fromkeys(tiles.values()), GAP + 1)}
        self._numbers = {glyph: numbers[tile] for glyph, tile in tiles.items()}
        pixels = bytes((GAP + 1) * TILE * TILE) + b"".join(numbers)
        self.tiles = np.frombuffer(pixels, np.uint8).reshape(-1, TILE, TILE).copy()
        self.alphabets = np.zeros((len(scripts), len(self.tiles)), bool)
        for row, glyphs in zip(self.alphabets, own_glyphs, strict=True):
            row[[self._numbers[glyph] for glyph in glyphs]] = True
        self.labels_of = lru_cache(500_000)(self._labels_of)

    def _alphabet(self, script: Script) -> list[Glyph]:
        codes = {script.code} | scripts_in("".join(script.letters))  # Japanese brings kana
        return [glyph for code in sorted(codes) for glyph in alphabet(code, self._fonts)]

    def _labels_of(self, word: str) -> list[int]:
        return [self._numbers.get(glyph, UNKNOWN) for glyph in self._glyphs_of(word)]

    def _glyphs_of(self, word: str) -> list[Glyph]:
        """A non-joiner keeps a conjunct's letters apart, which `written` alone would not."""
        parts = word.split("\u200c")
        if "Arab" in scripts_in(word):
            parts = ["".join(written(part) for part in parts)]
        return [glyph for part in parts for glyph in spell(written(part), self._fonts) if glyph]
