"""Gather timed words into sentences, and give each as a passage."""

from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache

import regex
import sentencex

from ...core.records.passages import Kind, Origin, Passage, StoredReading
from ...core.text import is_unspaced
from ...core.wording import could_be_same
from ...match.readings import text_reading

_PAUSE_AFTER_STOP, _PAUSE_WITHIN = 2.0, 5.0
_LONGEST_TEXT, _LONGEST_SECONDS = 500, 45.0
_TWIN_DELAY = 5.0
"""How far apart two tracks may carry the same words."""
_FULL_STOP = regex.compile(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*$")
_GOES_ON = regex.compile(r"\p{Ll}|\.\.|…|[\p{Pe}\p{Pf}\p{Terminal_Punctuation}]+$")
_ENDS_A_WORD = regex.compile(r">{2,}|[。！？]+[」』”）]*")
_NEW_SPEAKER = regex.compile(r">{2,}")


@dataclass(eq=False)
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

    def append(self, word: str, time: float, joins_last_word: bool) -> None:
        if self.text and not joins_last_word and not (is_unspaced(self.text[-1]) and is_unspaced(word[0])):
            self.text += " "
        if not self.word_times or time > self.word_times[-1][1]:
            self.word_times.append((len(self.text), time))
        self.text += word
        self.has_full_stop = not word[-1].isalnum() and bool(_FULL_STOP.search(self.text[-8:]))
        self.reading = None

    def ends_before(self, word: str, time: float, language: str) -> bool:
        if time - self.end > self.longest_pause:
            return True
        if len(self.text) > _LONGEST_TEXT or time - self.start > _LONGEST_SECONDS:
            return True
        if not self.has_full_stop or _GOES_ON.match(word):
            return False
        # The segmenter knows each language's abbreviations, such as Mr. and z. B.
        words = " ".join([*self.text.split()[-3:], word])
        last_sentence = sentencex.segment(language, words.title() if words.isupper() else words)[-1]
        return len(last_sentence.strip()) <= len(word)


class Sentences:
    """The sentences of all of an origin's tracks of one kind. One that two tracks carry is given once."""

    def __init__(self, origin: Origin, kind: Kind, is_live: bool) -> None:
        self._origin, self._kind, self._is_live = origin, kind, is_live
        self._unsettled: list[Sentence] = []
        self._recent = deque[Sentence]()
        """Those that are unsettled, and those that may be their twins."""
        self._latest: dict[str, Sentence] = {}

    def add(
        self, track: str, text: str, time: float, end: float, language: str | None, joins_last_word: bool = False
    ) -> list[Sentence]:
        """Returns the sentences that the words went to."""
        changed: list[Sentence] = []
        for word in _words(text):
            sentence = self._latest.get(track)
            if _NEW_SPEAKER.fullmatch(word):
                self.end_sentence(track)
                continue
            if sentence and not joins_last_word and sentence.ends_before(word, time, self._language(language)):
                self.end_sentence(track)
            if not sentence or sentence.is_whole:
                sentence = self._begin(track, time, language)
            sentence.append(word, time, joins_last_word)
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
            sentence.is_whole |= time - sentence.end > sentence.longest_pause
            sentence.is_settled = sentence.is_whole and time - sentence.end > _TWIN_DELAY
        passages = []
        for sentence in unsettled:
            if self._is_due(sentence, with_open) and self._reading(sentence).wording and not self._is_twin(sentence):
                sentence.given = self._passage(sentence)
                passages.append(sentence.given)
        self._unsettled = [sentence for sentence in unsettled if not sentence.is_settled]
        while self._recent and self._recent[0].is_settled and time - self._recent[0].end >= _LONGEST_SECONDS:
            self._recent.popleft()
        return passages

    def _is_due(self, sentence: Sentence, with_open: bool) -> bool:
        if not self._is_live:
            return with_open or sentence.is_settled
        if not sentence.given or sentence.given.revision != sentence.revision:
            return True
        return (with_open or sentence.is_settled) and sentence.given.end != sentence.end

    def _language(self, language: str | None) -> str:
        return language or next(iter(self._origin.languages), "en").partition("-")[0]

    def _begin(self, track: str, time: float, language: str | None) -> Sentence:
        # The key depends only on the stream, so that a replay gives the same one.
        number = len([one for one in self._recent if one.start == time and one.track == track])
        key = f"{self._kind}/{track}/{time:.3f}/{number}"
        languages = self._origin.languages or ((language,) if language else ())
        sentence = self._latest[track] = Sentence(track, key, languages, time, time)
        self._recent.append(sentence)
        self._unsettled.append(sentence)
        return sentence

    def _reading(self, sentence: Sentence) -> StoredReading:
        if sentence.reading is None:
            reading = text_reading(sentence.text, sentence.languages, self._kind == "speech", self._origin.own_words)
            sentence.reading = reading.stored()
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
        earliest, latest = sentence.start - _TWIN_DELAY, sentence.start + _TWIN_DELAY
        for other in self._recent:
            if earliest <= other.start <= latest and other.given and other.track != sentence.track:
                # A settled sentence has its last chance, so it cannot wait for the other to catch up.
                may_catch_up = not other.is_whole and not sentence.is_settled
                if _could_be_same(self._reading(other).wording, may_catch_up, wording, not sentence.is_whole):
                    return True
        return False


_could_be_same = lru_cache(1024)(could_be_same)  # a twin is compared again at each cue and each frame


def _words(text: str) -> list[str]:
    """Also parted after a speaker's mark, and after the full stops of scripts that put no space there."""
    return _ENDS_A_WORD.sub(r"\g<0> ", text).split()
