"""The glyphs that label the training lines."""

import random
import string
from functools import cache, lru_cache

import numpy as np
import torch
from newsspot.core.text import scripts_in
from newsspot.match.render.fonts import FontStack
from newsspot.match.render.glyphs import TILE, Glyph, alphabet, glyph_tile, spell
from newsspot.match.render.written import SIGNS, written
from torch import Tensor

from .data.scripts import Script
from .difficulty import Difficulty
from .encoder_network import DIMENSIONS, GlyphEncoder, as_batch

_MOST_GLYPHS = 40_000
_LARGE_ALPHABET, _REFRESHED = 600, 64


class GlyphBank:
    """Numbers the glyphs from 2, and remembers each one's last vector in order to find its look-alikes."""

    def __init__(self, fonts: FontStack, scripts: list[Script]) -> None:
        self.fonts = fonts
        self._numbers: dict[bytes, int] = {}
        self._number = cache(self._number_by_tile)
        self.tiles = np.zeros((_MOST_GLYPHS, TILE, TILE), np.uint8)
        self.vectors = torch.zeros(len(self.tiles), DIMENSIONS)
        self.labels_of = lru_cache(1_000_000)(self._labels_of)
        self.alphabets = {script.code: self._alphabet(script) for script in scripts}
        self.difficulty = Difficulty(self.labels_of, len(self.tiles))

    def _alphabet(self, script: Script) -> Tensor:
        numbers = {self._number(glyph) for glyph in alphabet(script.code, self.fonts)}
        numbers |= {number for sign in [*SIGNS, *string.digits] for number in self.labels_of(sign)}
        return torch.tensor(sorted(numbers))

    def _number_by_tile(self, glyph: Glyph) -> int:
        """Glyphs with the same pixels share a number, so that Latin and Cyrillic 'o' are not rivals."""
        tile = glyph_tile(glyph)
        number = self._numbers.setdefault(tile.tobytes(), len(self._numbers) + 2)
        self.tiles[number] = tile
        return number

    def _labels_of(self, word: str) -> list[int]:
        """A non-joiner keeps a conjunct's letters apart, which `written` alone would not."""
        parts = word.split("\u200c")
        if "Arab" in scripts_in(word):
            parts = ["".join(written(part) for part in parts)]
        return [self._number(glyph) for part in parts for glyph in spell(written(part), self.fonts) if glyph]

    def batch_of(self, numbers: np.ndarray | Tensor) -> Tensor:
        return as_batch(self.tiles[numbers] * np.float32(1 / 255))

    @torch.no_grad()
    def refresh(self, numbers: Tensor, encoder: GlyphEncoder) -> None:
        with torch.autocast("cpu", torch.bfloat16):
            self.vectors[numbers] = encoder(self.batch_of(numbers))[2:]

    def refresh_some(self, script: Script, encoder: GlyphEncoder) -> None:
        """Most glyphs of a large alphabet are seldom shown, and their vectors would go stale."""
        everything = self.alphabets[script.code]
        if len(everything) > _LARGE_ALPHABET:
            self.alphabets[script.code] = everything.roll(-_REFRESHED)
            self.refresh(everything[:_REFRESHED], encoder)

    def rivals(self, script: Script, shown: set[int], rng: random.Random) -> set[int]:
        """Glyphs that are not shown: a few at random, and the likest to some that are."""
        everything = self.alphabets[script.code]
        large = len(everything) > _LARGE_ALPHABET
        rivals = {int(everything[rng.randrange(len(everything))]) for _ in range(6)}
        absent = everything[~torch.isin(everything, torch.tensor(sorted(shown)))]
        if len(absent) > 2:
            anchors = rng.sample(sorted(shown), min(len(shown), 90 if large else 24))
            likest = (self.vectors[anchors] @ self.vectors[absent].T).topk(2).indices
            rivals |= {int(absent[rng.choice(pair)]) for pair in likest.tolist()}
        return rivals
