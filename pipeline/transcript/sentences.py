"""Gather timed words into sentences, and give each as a passage."""

import re
from bisect import bisect_left, bisect_right, insort
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter

import regex
import sentencex

from ...core.records.passages import Kind, Origin, Passage, StoredReading
from ...core.text import is_unspaced
from ...core.wording import could_be_same
from .readings import stored_reading

_PAUSE_AFTER_STOP, _PAUSE_WITHIN = 2.0, 5.0
_LONGEST_TEXT, _LONGEST_SECONDS = 500, 45.0
_LONGEST_STRETCH = 40  # characters; a sentence's length is checked between stretches
_TWIN_DELAY = 5.0
"""How far apart two tracks may carry the same words."""
_FULL_STOP = regex.compile(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*$")
_GOES_ON = regex.compile(r"\p{Ll}|\.\.|…|[\p{Pe}\p{Pf}\p{Terminal_Punctuation}]+$")
_ENDS_A_WORD = re.compile(r">{2,}|[。！？]+[」』”）]*")
_NEW_SPEAKER = re.compile(r">{2,}")
_MOST_STARTS_KEPT = 2000

_start_of = attrgetter("start")


@dataclass(eq=False, slots=True)
class Sentence:
    track: str
    key: str
    languages: tuple[str, ...]
    start: float
    end: float
    text: str = ""
    word_times: list[tuple[int, float]] = field(default_factory=list)
    has_full_stop: bool = False
    is_whole: bool = False
    is_settled: bool = False
    reading: StoredReading | None = None
    given: Passage | None = None

    @property
    def revision(self) -> int:
        """A sentence only ever grows, so this rises, and a replay gives the same numbers."""
        return 2 * len(self.text) + self.is_whole

    @property
    def longest_pause(self) -> float:
        return _PAUSE_AFTER_STOP if self.has_full_stop else _PAUSE_WITHIN

    def append(self, words: str, time: float, joins_last_word: bool) -> None:
        if self.text and not joins_last_word and not (is_unspaced(self.text[-1]) and is_unspaced(words[0])):
            self.text += " "
        if not self.word_times or time > self.word_times[-1][1]:
            self.word_times.append((len(self.text), time))
        self.text += words
        self.has_full_stop = not words[-1].isalnum() and _has_full_stop(self.text[-8:])
        self.reading = None

    def ends_before(self, word: str, time: float, language: str) -> bool:
        if time - self.end > self.longest_pause:
            return True
        if len(self.text) > _LONGEST_TEXT or time - self.start > _LONGEST_SECONDS:
            return True
        if not self.has_full_stop or _GOES_ON.match(word, concurrent=False):
            return False
        # The segmenter knows each language's abbreviations, such as Mr. and z. B.
        words = " ".join([*self.text.split()[-3:], word])
        last_sentence = sentencex.segment(language, words.title() if words.isupper() else words)[-1]
        return len(last_sentence.strip()) <= len(word)


class Sentences:
    """The sentences of all of an origin's tracks of one kind. One that two tracks carry is given once."""

    def __init__(self, origin: Origin, kind: Kind, is_live: bool) -> None:
        self._origin, self._kind, self._is_live = origin, kind, is_live
        self._language = next(iter(origin.languages), "en").partition("-")[0]
        self._unsettled: list[Sentence] = []
        self._given: list[Sentence] = []
        """Those that later ones may be twins of, in the order of their starts."""
        self._begun: dict[tuple[str, float], int] = {}
        """How many sentences began on a track at a time, for the latest times."""
        self._latest: dict[str, Sentence] = {}

    def add(
        self, track: str, text: str, time: float, end: float, language: str | None, joins_last_word: bool = False
    ) -> list[Sentence]:
        """Returns the sentences that the words went to."""
        changed: list[Sentence] = []
        for words in _stretches(text):
            sentence = self._latest.get(track)
            if _NEW_SPEAKER.fullmatch(words):
                self.end_sentence(track)
                continue
            if sentence and not sentence.is_whole and not joins_last_word:
                sentence.is_whole = sentence.ends_before(words.partition(" ")[0], time, language or self._language)
            if not sentence or sentence.is_whole:
                sentence = self._begin(track, time, language)
            sentence.append(words, time, joins_last_word)
            sentence.end = max(sentence.end, end)
            joins_last_word = False
            if sentence not in changed:
                changed.append(sentence)
        return changed

    def end_sentence(self, track: str) -> None:
        if track in self._latest:
            self._latest[track].is_whole = True

    def due(self, time: float, with_open: bool = False) -> list[Passage]:
        """What is to be given, now that no word is to come from before `time`."""
        unsettled = self._unsettled
        for sentence in unsettled:
            if sentence.end < time:
                sentence.is_whole |= time - sentence.end > sentence.longest_pause
                sentence.is_settled = sentence.is_whole and time - sentence.end > _TWIN_DELAY
        self._unsettled = [sentence for sentence in unsettled if not sentence.is_settled]
        passages = []
        for sentence in unsettled if self._is_live or with_open else [one for one in unsettled if one.is_settled]:
            if self._is_due(sentence, with_open) and self._reading(sentence).wording and not self._is_twin(sentence):
                if not sentence.given:
                    insort(self._given, sentence, key=_start_of)
                sentence.given = self._passage(sentence)
                passages.append(sentence.given)
        del self._given[: bisect_left(self._given, time - 2 * _LONGEST_SECONDS, key=_start_of)]
        return passages

    def _is_due(self, sentence: Sentence, with_open: bool) -> bool:
        if not sentence.given or sentence.given.revision != sentence.revision:
            return True
        return (with_open or sentence.is_settled) and sentence.given.end != sentence.end

    def _begin(self, track: str, time: float, language: str | None) -> Sentence:
        # The key depends only on the stream, so that a replay gives the same one.
        number = self._begun.get((track, time), 0)
        self._begun[track, time] = number + 1
        if len(self._begun) > _MOST_STARTS_KEPT:
            self._begun = dict(list(self._begun.items())[_MOST_STARTS_KEPT // 2 :])
        key = f"{self._kind}/{track}/{time:.3f}/{number}"
        languages = self._origin.languages or ((language,) if language else ())
        sentence = self._latest[track] = Sentence(track, key, languages, time, time)
        self._unsettled.append(sentence)
        return sentence

    def _reading(self, sentence: Sentence) -> StoredReading:
        if sentence.reading is None:
            is_heard = self._kind == "speech"
            sentence.reading = stored_reading(sentence.text, sentence.languages, is_heard, self._origin.own_words)
        return sentence.reading

    def _passage(self, sentence: Sentence) -> Passage:
        return Passage(
            origin=self._origin,
            key=sentence.key,
            revision=sentence.revision,
            kind=self._kind,
            start=sentence.start,
            end=sentence.end,
            reading=self._reading(sentence),
            word_times=tuple(sentence.word_times),
            is_whole=sentence.is_whole,
        )

    def _is_twin(self, sentence: Sentence) -> bool:
        """Whether another track has already given these words."""
        if sentence.given:
            return False
        wording = self._reading(sentence).wording
        first = bisect_left(self._given, sentence.start - _TWIN_DELAY, key=_start_of)
        end = bisect_right(self._given, sentence.start + _TWIN_DELAY, key=_start_of)
        for other in self._given[first:end]:
            # Twins begin alike, since a sentence grows only at its end. Few others need be compared.
            if other.track != sentence.track and other.given and other.given.reading.wording[0] == wording[0]:
                # A settled sentence has its last chance, so it cannot wait for the other to catch up.
                may_catch_up = not other.is_whole and not sentence.is_settled
                if _could_be_same(self._reading(other).wording, may_catch_up, wording, not sentence.is_whole):
                    return True
        return False


_could_be_same = lru_cache(1024)(could_be_same)  # a twin is compared again at each cue and each frame


def _has_full_stop(ending: str) -> bool:
    # Letting other threads run during so short a match would cost more than the match.
    return ending[-1] in ".?!" or _FULL_STOP.search(ending, concurrent=False) is not None


def _stretches(text: str) -> list[str]:
    """Runs of words within which no sentence can end. A speaker's mark stands alone."""
    stretches: list[str] = []
    runs_on = False
    # Some scripts put no space after a full stop, and few captioners put one after a speaker's mark.
    for word in _ENDS_A_WORD.sub(r"\g<0> ", text).split():
        if runs_on and word[0].isalnum() and len(stretches[-1]) < _LONGEST_STRETCH:
            stretches[-1] += " " + word
        else:
            stretches.append(word)
        runs_on = word[-1].isalnum() and not is_unspaced(word[-1])
    return stretches
