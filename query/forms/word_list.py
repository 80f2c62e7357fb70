"""A language's words as text, sorted so that a word or the start of one is found by bisection."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ...core.runtime.cache import Arrays
from ...core.text import fold, scripts_in
from ...match.language.tags import LISTED_FREQUENCY, LONGEST_WORD, scripts_of, word_frequencies


def packed(lines: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def unpacked(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split("\n") if len(array) else []


class WordList:
    """Words are asked for in their folded form."""

    def __init__(self, arrays: Arrays) -> None:
        self.words = unpacked(arrays["words"])
        self._arrays = arrays
        self.is_from_text = bool((arrays["frequencies"] > np.float32(LISTED_FREQUENCY)).any())
        """Whether the words were counted in real text. A mere list lacks names, and is full of rare words."""

    def __contains__(self, word: str) -> bool:
        return self._place(word) is not None

    def has_start(self, start: str) -> bool:
        place = bisect_left(self.words, start)
        return place < len(self.words) and self.words[place].startswith(start)

    def frequency(self, word: str) -> float:
        place = self._place(word)
        return 0.0 if place is None else float(self._arrays["frequencies"][place])

    def spelling(self, word: str) -> str:
        """The word as it is most often written, with the marks that folding drops."""
        place = self._place(word)
        return word if place is None else self._spellings[place] or word

    @cached_property
    def _spellings(self) -> list[str]:
        return unpacked(self._arrays["spellings"]) or [""]

    def _place(self, word: str) -> int | None:
        place = bisect_left(self.words, word)
        return place if place < len(self.words) and self.words[place] == word else None


def word_arrays(language: str, own_words: Sequence[str]) -> Arrays:
    """The arrays of a `WordList`: wordfreq's words, and those of the user's that are in the language's script."""
    own = {word: LISTED_FREQUENCY for entry in own_words for word in _words_in(entry)}
    scripts = scripts_of(language)
    commonest: dict[str, tuple[float, str]] = {}  # the frequency and the spelling of each folded word
    for spelling, frequency in [*word_frequencies(language).items(), *own.items()]:
        word = fold(spelling)
        own_scripts = scripts_in(word)
        if " " not in word and len(word) < LONGEST_WORD and own_scripts and own_scripts <= scripts:
            commonest[word] = max(commonest.get(word, (0.0, "")), (frequency, spelling))
    words = sorted(commonest)
    return {
        "words": packed(words),
        "spellings": packed("" if commonest[word][1] == word else commonest[word][1] for word in words),
        "frequencies": np.array([commonest[word][0] for word in words], np.float32),
    }


def _words_in(entry: str) -> list[str]:
    """Each keeps its own spelling, unless a sign parts it in two."""
    words = []
    for part in entry.lower().split():
        pieces = fold(part).split()
        words += pieces if len(pieces) > 1 else [part]
    return words
