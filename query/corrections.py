"""Apply users' corrections to what is found in a passage.

A correction holds for its own passage, and for others of the same wording. Where what was read is not the word
itself, it also holds wherever else the same is read: a misreading tends to repeat.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import regex

from ..core.records.corrections import EVERY_CHANNEL, Correction
from ..core.records.passages import Extent, Passage
from ..core.records.terms import Word
from ..core.text import fold
from ..core.wording import clear_letters, could_be_same
from ..match.readings import Reading

_FEWEST_LETTERS_TO_SPREAD = 3
_FEWEST_LETTERS_IN_A_PART = 12


def text_at(reading: Reading, extent: Extent) -> str:
    """The words that an extent covers, or lies within."""

    def is_covered(word: Word) -> bool:
        line, left, right = word.extent
        shared = min(right, extent.right) - max(left, extent.left)
        return line == extent.line and shared >= min(right - left, extent.right - extent.left) / 2

    return " ".join(word.text for word in reading.words if is_covered(word))


class Corrections:
    def __init__(self, corrections: Iterable[Correction] = ()) -> None:
        """`corrections` come oldest first."""
        self._by_word: dict[str, list[Correction]] = defaultdict(list)
        self._confirmed: list[Correction] = []
        for correction in corrections:
            self._by_word[fold(correction.word)].insert(0, correction)
            if correction.is_right:
                self._confirmed.append(correction)
        self._misread_words = {one.shown.split()[0] for one in self._confirmed if _is_misreading(one)}

    def confirmations_of(self, word: str) -> list[Correction]:
        return [one for one in self._by_word.get(fold(word), ()) if one.is_right] if self._confirmed else []

    def rejects(self, word: str, passage: Passage, reading: Reading, extent: Extent) -> bool:
        """Whether the latest correction that bears on this place says that it is not the word."""
        for correction in self._by_word.get(fold(word), ()) if self._by_word else ():
            if not _is_on_channel(correction, passage):
                continue
            if _is_same_passage(correction, passage, reading):
                return not correction.is_right
            if _is_misreading(correction) and fold(text_at(reading, extent)) == fold(correction.shown):
                return not correction.is_right
        return False

    def places_of(self, correction: Correction, passage: Passage, reading: Reading) -> Iterator[Extent]:
        """Where a confirmation says that its word stands in a passage."""
        if not _is_on_channel(correction, passage):
            return
        if correction.passage == passage.id and correction.extent.line < max(len(passage.lines), 1):
            yield correction.extent
        if fold(correction.shown).replace(" ", "") not in fold(reading.text).replace(" ", ""):
            return
        is_same_passage = _is_same_passage(correction, passage, reading)
        for words in _runs_reading(correction.shown, reading.words):
            # A real word or a number means itself elsewhere: naming one cut "31" must not turn every "3" into it.
            is_known = all(word.is_listed for word in words)
            if is_same_passage or (_is_misreading(correction) and not is_known and _is_long(correction.shown)):
                lefts, rights = [word.extent.left for word in words], [word.extent.right for word in words]
                yield Extent(words[0].extent.line, min(lefts), max(rights))

    def may_rename_in(self, text: str) -> bool:
        return any(map(text.__contains__, self._misread_words))

    def text_of(self, passage: Passage, reading: Reading) -> str:
        """The reading's text, with the names that users have given to its words."""
        text = reading.text
        for correction in reversed(self._confirmed):
            if not _is_misreading(correction):
                continue
            places = self.places_of(correction, passage, reading)
            if any(not self.rejects(correction.word, passage, reading, place) for place in places):
                text = _renamed(text, correction)
        return text


def _renamed(text: str, correction: Correction) -> str:
    shown = r"\s*".join(map(regex.escape, correction.shown.split()))
    # Only a script with spaces has edges to its words.
    inside_a_word = r"[[\p{L}\p{M}\p{N}]--[\p{Line_Break=ID}\p{Line_Break=SA}]]"
    pattern = regex.compile(f"(?<!{inside_a_word}){shown}(?!{inside_a_word})", regex.V1)
    return pattern.sub(lambda _: correction.word, text)


def _is_on_channel(correction: Correction, passage: Passage) -> bool:
    return correction.channel in (EVERY_CHANNEL, passage.origin.channel)


def _is_same_passage(correction: Correction, passage: Passage, reading: Reading) -> bool:
    if correction.passage == passage.id:
        return True
    # The corrected passage may itself have been cut. A short wording is a part of too many others to allow for that.
    may_be_part = clear_letters(correction.wording) >= _FEWEST_LETTERS_IN_A_PART
    return could_be_same(correction.wording, may_be_part, reading.wording, passage.is_cut or not passage.is_whole)


def _is_misreading(correction: Correction) -> bool:
    """Whether something other than the word was read. The first line of a wrapped phrase is not something other."""
    shown, word = fold(correction.shown), fold(correction.word)
    is_first_line = len(correction.shown.split()) < len(correction.word.split()) and word.startswith(shown + " ")
    return bool(shown) and shown != word and not is_first_line


def _is_long(shown: str) -> bool:
    return len(fold(shown)) >= _FEWEST_LETTERS_TO_SPREAD


def _runs_reading(shown: str, words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Each run of words on one line that reads as `shown`."""
    length, wanted = len(shown.split()), fold(shown)
    for first in range(len(words) - length + 1) if length else ():
        run = words[first : first + length]
        if run[0].extent.line == run[-1].extent.line and fold(" ".join(word.text for word in run)) == wanted:
            yield run
