"""Find words and phrases in strips, by the learned columns."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from ...core.arrays import Grey
from ...core.errors import KeywordError
from ...core.text import fold, scripts_in
from ..language.lexicon import Lexicon
from ..language.tags import covering
from ..looks import look_words, name_of
from ..render.fonts import reference_fonts
from ..render.glyphs import OPEN_LEFT, OPEN_RIGHT, Glyph, Word, spell, words_of, written_apart
from .decision import THRESHOLD, boosts
from .features import COLUMN_WIDTH
from .reader import Reader, Reading
from .tree import tree_of
from .warp import warp

MOST_KEYWORDS, LONGEST_KEYWORD = 100_000, 200
HALF_A_GLYPH = 7  # strip pixels


class Sighting(NamedTuple):
    """A keyword between two of a strip's pixel columns."""

    keyword: str
    left: float
    right: float
    score: float


class Matcher(Protocol):
    def find(self, strip: Grey) -> list[Sighting]: ...

    def same_text(self, one: Grey, other: Grey) -> bool: ...


def folded_keywords(keywords: Sequence[str]) -> dict[str, str]:
    if len(keywords) > MOST_KEYWORDS:
        raise KeywordError(f"{len(keywords):,} keywords are more than the limit of {MOST_KEYWORDS:,}")
    for keyword in keywords:
        if len(name_of(keyword)) > LONGEST_KEYWORD:
            raise KeywordError(f"{keyword[:30]!r}… is longer than the limit of {LONGEST_KEYWORD} characters")
        if not fold(keyword):
            raise KeywordError(f"the keyword {keyword!r} has no letter or digit")
    return {keyword: fold(keyword) for keyword in keywords}


@lru_cache(MOST_KEYWORDS)
def keyword_words(keyword: str) -> tuple[Word, ...]:
    """A keyword's words from left to right. After a closing *, its last word may go on."""
    if look := look_words(keyword):
        return look
    words = words_of(fold(keyword), reference_fonts())
    if keyword.endswith("*"):
        (last,) = words_of(fold(keyword).split()[-1], reference_fonts())
        backwards = unicodedata.bidirectional(fold(keyword).split()[-1][0]) in ("R", "AL")
        place = words.index(last) if backwards else len(words) - 1 - words[::-1].index(last)
        words[place] = last._replace(ends=last.ends or (OPEN_LEFT if backwards else OPEN_RIGHT), surprise=0)
    return tuple(words)


@lru_cache(MOST_KEYWORDS)
def spellings(keyword: str) -> tuple[tuple[Word, ...], ...]:
    """The keyword's words, and the same with some conjuncts written apart, as a non-joiner or a font may."""
    words = keyword_words(keyword)
    if keyword.isascii() or look_words(keyword):
        return (words,)
    others = (
        tuple(word._replace(shapes=apart.get(word.shapes, word.shapes)) for word in words)
        for text in fold(keyword).split()
        for apart in written_apart(text, reference_fonts())
    )
    return tuple(dict.fromkeys([words, *others]))


def glyphs_in(keywords: Sequence[str]) -> Iterator[Glyph]:
    return (glyph for keyword in keywords for glyph in spell(fold(keyword), reference_fonts()) if glyph)


def reader_for(keywords: Sequence[str], languages: Sequence[str], own_words: Sequence[str] = ()) -> Reader:
    """A reader of the languages that can also see every glyph of the keywords."""
    scripts = scripts_in("".join(folded_keywords(keywords).values()))
    return Reader(covering(languages, scripts) or ["en"], own_words, glyphs_in(keywords))


class Watchlist:
    """A keyword's score does not depend on what else is watched."""

    def __init__(self, keywords: Sequence[str], lexicon: Lexicon, threshold: float = THRESHOLD) -> None:
        self._threshold = threshold
        numbers: dict[Word, int] = {}
        self._beginning_with: dict[int, list[tuple[str, list[int]]]] = defaultdict(list)
        for keyword in folded_keywords(keywords):
            for words in spellings(keyword):
                first, *rest = (numbers.setdefault(word, len(numbers)) for word in words)
                self._beginning_with[first].append((keyword, rest))
        self.words = list(numbers)
        self._tree = tree_of(self.words)
        self.twins = np.array([lexicon.tree.number_of(word) for word in self.words], np.int32)
        frequencies = lexicon.frequencies[self.twins] * (self.twins >= 0)
        self._boosts = boosts(frequencies, np.array([word.surprise for word in self.words], np.float32))

    def find(self, reading: Reading) -> list[Sighting]:
        found = warp(reading.lattice, self._tree)
        if not len(found.words):
            return []
        sureness = reading.scores(found, self._boosts[found.words], self.twins[found.words])
        sure = sureness >= self._threshold
        places = list(
            zip(*(values[sure].tolist() for values in (found.words, found.firsts, found.lasts, sureness)), strict=True)
        )

        def endings(rest: list[int], last: int, score: float) -> Iterator[tuple[int, float]]:
            """Where the rest of a phrase ends, if it follows with no other glyph between."""
            if not rest:
                yield last, score
                return
            for word, first, next_last, next_score in places:
                if word == rest[0] and reading.follow(last, first):
                    yield from endings(rest[1:], next_last, min(score, next_score))

        return [
            Sighting(keyword, first * COLUMN_WIDTH - HALF_A_GLYPH, end * COLUMN_WIDTH + HALF_A_GLYPH, least)
            for word, first, last, score in places
            for keyword, rest in self._beginning_with.get(word, ())
            for end, least in endings(rest, last, score)
        ]


class LearnedMatcher:
    def __init__(self, keywords: Sequence[str], reader: Reader, threshold: float = THRESHOLD) -> None:
        self._reader, self._watchlist = reader, Watchlist(keywords, reader.lexicon, threshold)

    def find(self, strip: Grey) -> list[Sighting]:
        return self._watchlist.find(self._reader.read(strip))

    def same_text(self, one: Grey, other: Grey) -> bool:
        return self._reader.same_text(one, other)
