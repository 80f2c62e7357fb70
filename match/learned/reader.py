"""Read strips with the glyphs and the lexicon of a channel's languages, and of any other script that they show."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from ...core.arrays import Grey
from ...core.text import scripts_in
from ..language.lexicon import lexicon_of
from ..language.tags import covering, scripts_of
from .bank import Bank, bank_of
from .features import COLUMN_WIDTH, learned_columns
from .lattice import Cells
from .lattice_reading import LatticeReading
from .lines import LineReading, half_width, read_line
from .script_detection import other_script

_REMEMBERED_LINES = 64
_MOST_OTHER_SCRIPTS = 3  # Japanese needs all three
_BETWEEN_ITEMS = 46  # strip pixels from one glyph's middle to the next's
_NOT_IN_AN_ITEM = regex.compile(r"[•|]|(?<!\S)(?:[·*]|[+*/<>=~-]{2,})(?!\S)| ")


@lru_cache(32)
def reader_for(languages: tuple[str, ...], own_words: tuple[str, ...] = ()) -> Reader:
    return Reader(languages, own_words)


def bank_for(languages: Sequence[str]) -> Bank:
    return bank_of(frozenset(script for language in languages for script in scripts_of(language)))


class Reader:
    """`own_words` join the lexicon. Any number of threads may share a reader."""

    def __init__(self, languages: tuple[str, ...], own_words: tuple[str, ...] = ()) -> None:
        self.languages = tuple(covering(languages, scripts_in("".join(own_words))))
        self.own_words = own_words
        self._remembered = lru_cache(_REMEMBERED_LINES)(self._read_pixels)

    def read(self, strips: Sequence[Grey]) -> LatticeReading:
        """A passage's lines, in reading order. The same strips always give the same reading."""
        lines = [self._line(strip) for strip in strips]
        languages = tuple(covering(self.languages, scripts_in("".join(line.text for line in lines))))
        return LatticeReading.of(lines, languages, self.own_words, lambda: strips)

    def item_edges(self, strip: Grey) -> list[tuple[int, int]]:
        """The pixel columns between which each separator of a crawl lies: a bullet, a bar, a logo or a wide gap."""
        line = self._line(strip)
        marks = {
            found.start() + at: found[0] for found in _NOT_IN_AN_ITEM.finditer(line.text) for at in range(len(found[0]))
        }
        middles = (line.columns * COLUMN_WIDTH).tolist()
        bullets = [middles[place] for place, mark in marks.items() if mark != " "]
        glyphs = sorted((middles[place], half_width(one)) for place, one in enumerate(line.text) if place not in marks)
        edges = []
        for (left, left_half), (right, right_half) in pairwise([(0, 0), *glyphs, (strip.shape[1], 0)]):
            is_wide = right - right_half - left - left_half > _BETWEEN_ITEMS - 2 * half_width("n")
            if is_wide or any(left < bullet < right for bullet in bullets):
                edges.append((left + left_half, max(right - right_half, left + left_half)))
        return edges

    def _line(self, strip: Grey) -> LineReading:
        return self._remembered(strip.tobytes(), len(strip))

    def _read_pixels(self, pixels: bytes, rows: int) -> LineReading:
        strip = np.frombuffer(pixels, np.uint8).reshape(rows, -1)
        columns = learned_columns(strip)[: -(-strip.shape[1] // COLUMN_WIDTH)]
        languages, others = self.languages, list[str]()
        bank = bank_for(languages)
        cosines = columns @ bank.vectors.T
        while len(others) < _MOST_OTHER_SCRIPTS and (script := other_script(columns, cosines)):
            others.append(script)
            languages = tuple(covering(self.languages, others))
            bank = bank_for(languages)
            cosines = columns @ bank.vectors.T
        return read_line(Cells.of(cosines, bank), len(columns), bank, lexicon_of(languages, self.own_words))
