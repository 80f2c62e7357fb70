"""The words of a channel's languages. They are a prior for its text, and every term's rivals."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import accumulate, islice

import numpy as np

from ...core.arrays import Floats
from ...core.runtime.cache import Arrays, cached
from ...core.text import WORD, fold, fold_word, script_of, scripts_in
from ..render.glyphs import is_virama
from ..render.inventory import rendering
from ..render.order import row_of, syllables
from .alphabets import letter_shares
from .common_words import common_words
from .korean import written_words
from .tags import LISTED_FREQUENCY, LONGEST_WORD, scripts_of, word_frequencies

_FORMAT = 11
_NUMBERS = 2100
_BORROWED_WORDS, _BORROWED_SHARE = 20_000, 0.05  # of English, in another language of the Latin script
_SURPRISES = {"Hani": 6.0, "Hang": 5.0, "Ethi": 4.0}  # where there are many glyphs to choose from
_USUAL_SURPRISE = 2.6
_VISARGAS = "\u0903\u0983\u0a83"  # these look like a colon, which may follow any word
_HALF_SPACE = "\u200c"
_UNLISTED_COST = 20.0  # nats, for a syllable that belongs to no listed word


def surprise_of(row: str) -> float:
    """How unlikely a word's glyphs are to come together by chance, in nats."""
    return sum(map(_surprise, row))


@cache
def _surprise(character: str) -> float:
    if is_virama(character) or character in _VISARGAS:
        return 0.0
    return _SURPRISES.get(script_of(character), _USUAL_SURPRISE)


class Lexicon:
    """A word's number is its place in `rows`, which holds the `row_of` each word, sorted."""

    def __init__(self, arrays: Arrays) -> None:
        self.rows = arrays["rows"].tobytes().decode().split("\n")
        self.frequencies: Floats = arrays["frequencies"]
        self.surprises: Floats = arrays["surprises"]
        self.letters: dict[str, float] = dict(
            zip(arrays["letters"].tolist(), arrays["letter_shares"].tolist(), strict=True)
        )
        """The small letters and marks that the words are written with, and the share of words that has each."""
        self.half_spaced = {word.replace(_HALF_SPACE, ""): word for word in arrays["half_spaced"].tolist()}
        """The words that are mostly typed with a half space, as in Persian, by their spelling without it."""

    def number_of(self, row: str) -> int:
        """-1 if the word is not listed."""
        place = bisect_left(self.rows, row)
        return place if place < len(self.rows) and self.rows[place] == row else -1

    def frequency_of(self, folded: str) -> float:
        number = self.number_of(row_of(folded))
        return float(self.frequencies[number]) if number >= 0 else 0.0

    def word_spans(self, run: str) -> list[tuple[int, int]]:
        """The likeliest words in a run of text without spaces. Unlisted syllables that adjoin make one word."""
        parts = syllables(run)
        rows = [row_of(fold(part)) for part in parts]
        # For the first so many syllables: the least cost, where its last word starts, and whether that is listed.
        best = [(0.0, 0, True), *[(math.inf, 0, True)] * len(parts)]
        for start in range(len(parts)):
            cost, last_start, is_listed = best[start]
            best[start + 1] = min(best[start + 1], (cost + _UNLISTED_COST, start if is_listed else last_start, False))
            for end, number in self._words_at(rows, start):
                best[end] = min(best[end], (cost - math.log(self.frequencies[number]), start, True))
        offsets = list(accumulate(map(len, parts), initial=0))
        spans, end = [], len(parts)
        while end:
            start = best[end][1]
            spans.append((offsets[start], offsets[end]))
            end = start
        return spans[::-1]

    def _words_at(self, rows: Sequence[str], start: int) -> Iterator[tuple[int, int]]:
        """The end and the number of each listed word that begins at a syllable."""
        row = ""
        for end in range(start + 1, len(rows) + 1):
            row += rows[end - 1]
            place = bisect_left(self.rows, row)
            if place == len(self.rows) or not self.rows[place].startswith(row):
                return
            if self.rows[place] == row:
                yield end, place


def lexicon_of(languages: tuple[str, ...], own_words: tuple[str, ...] = ()) -> Lexicon:
    """English is always among the languages."""
    has_latin = any("Latn" in scripts_of(language) for language in languages)
    return _lexicon_of(languages if has_latin else tuple(sorted([*languages, "en"])), own_words)


@lru_cache(16)
def _lexicon_of(languages: tuple[str, ...], own_words: tuple[str, ...]) -> Lexicon:
    scripts = sorted({script for language in languages for script in scripts_of(language)})
    depends_on = rendering(scripts), _FORMAT, version("wordfreq"), own_words
    return Lexicon(cached(f"the lexicon of {', '.join(languages)}", depends_on, lambda: _listed(languages, own_words)))


def _listed(languages: Sequence[str], own_words: Sequence[str]) -> Arrays:
    frequencies: dict[str, float] = {}
    letters: dict[str, float] = defaultdict(float)
    usual_spellings: dict[str, str] = {}

    def add(folded: str, frequency: float) -> None:
        row = row_of(folded)
        frequencies[row] = max(frequencies.get(row, 0), frequency)

    def add_words(words: Iterable[tuple[str, str, float]], share: float = 1) -> None:
        for spelling, folded, frequency in words:
            add(folded, frequency * share)
            usual_spellings.setdefault(folded, spelling)
            for letter in set(spelling):
                letters[letter] += frequency * share

    for language in languages:
        words = list(_words_of(language))
        add_words(words)
        if not words:
            for letter, share in letter_shares(language).items():
                letters[letter] += share
    if not any(language.partition("-")[0] == "en" for language in languages):
        add_words(islice(_words_of("en"), _BORROWED_WORDS), _BORROWED_SHARE)
    for folded in fold("\n".join(own_words)).split():
        add(folded, LISTED_FREQUENCY)
    for number in range(_NUMBERS):
        add(str(number), 1e-3 / (10 + number))
    rows = sorted(frequencies)
    return {
        "rows": np.frombuffer("\n".join(rows).encode(), np.uint8),
        "frequencies": np.array([frequencies[row] for row in rows], np.float32),
        "surprises": np.array([surprise_of(row) for row in rows], np.float32),
        "letters": np.array(list(letters), str),
        "letter_shares": np.array(list(letters.values()), np.float32),
        "half_spaced": np.array([word for word in usual_spellings.values() if _HALF_SPACE in word[:-1]], str),
    }


def _words_of(language: str) -> Iterator[tuple[str, str, float]]:
    """Each word's spelling, its folded form and its frequency, the commonest first."""
    scripts = scripts_of(language)
    words: dict[str, float] = defaultdict(float)
    for spelling, frequency in (word_frequencies(language) or common_words(language)).items():
        for word in WORD.findall(spelling):  # "don't" is two
            words[word] += frequency
    if "Hang" in scripts:
        words |= {word: frequency + words.get(word, 0) for word, frequency in written_words(words)}
    for word, frequency in sorted(words.items(), key=lambda pair: -pair[1]):
        folded = fold_word(word)
        own_scripts = scripts_in(folded)
        if own_scripts and own_scripts <= scripts and len(folded) < LONGEST_WORD and not any(map(str.isdigit, folded)):
            yield word, folded, frequency
