"""Cues become sentences, and an account of when subtitles were on air."""

from collections import defaultdict
from math import inf

from ...core.records.cues import SUBTITLED, Cue
from ...core.records.passages import Origin, Passage
from ...core.records.samples import Span
from ...index.batch import Batch
from .bitmaps import Bitmaps
from .rows import Rows
from .sentences import Sentence, Sentences

SHORTEST_STAY, LONGEST_STAY = 1.0, 7.0
"""What is assumed of a cue with no duration, until the next one comes and if none does."""
_LONGEST_PAUSE = 30.0
"""A shorter pause between cues counts as subtitled."""
_LIVE_LATENESS, _FILE_LATENESS = 2.0, 20.0
"""How long after the frames of its time a cue may arrive."""


class Subtitles:
    def __init__(self, origin: Origin, is_live: bool) -> None:
        self._origin, self._is_live = origin, is_live
        self._lateness = _LIVE_LATENESS if is_live else _FILE_LATENESS
        self._sentences = Sentences(origin, "subtitle", is_live)
        self._rows: defaultdict[str, Rows] = defaultdict(Rows)
        self._bitmaps: defaultdict[str, Bitmaps] = defaultdict(lambda: Bitmaps(origin))
        self._waiting: list[Cue] = []
        """A recording's cues wait until they matter. Many at once cost less than a few between each two frames."""
        self._standing: dict[str, tuple[float, list[Sentence]]] = {}
        """For each track whose last cue has no duration, that cue's time and the sentences that it added to."""
        self._time = -inf
        self._has_clock = is_live
        """Whether pictures or sound tell the time. If not, the cues do."""
        self._subtitled_until = -inf
        self._subtitled: list[Span] = []
        """The coverage that is yet to be given."""

    def feed(self, cue: Cue) -> Batch:
        if not cue.track:
            return self.advance(cue.time)
        self.take(cue)
        if not self._has_clock and cue.time - self._lateness > self._time + 1:
            self._time = cue.time - self._lateness
            return self._batch()
        return self._batch() if self._is_live else Batch(self._origin)  # a recording's are given as time passes

    def take(self, cue: Cue) -> None:
        self._waiting.append(cue)
        if self._is_live:
            self._read_waiting()

    def _read_waiting(self) -> None:
        cues, self._waiting = self._waiting, []
        for cue in cues:
            self._read(cue)

    def _read(self, cue: Cue) -> None:
        self._extend_standing(cue.time, cue.track)
        self._standing.pop(cue.track, None)
        lines = cue.lines or self._bitmaps[cue.track].read(cue)
        end = cue.end or cue.time + SHORTEST_STAY
        sentences = []
        for text, joins_last_word in self._rows[cue.track].show(cue, lines):
            sentences += self._sentences.add(cue.track, text, cue.time, end, cue.language, joins_last_word)
        if lines and cue.duration is None:
            self._standing[cue.track] = cue.time, sentences
        if sentences and end > self._subtitled_until:
            self._cover(cue.time, end)

    def _cover(self, start: float, end: float) -> None:
        if start - self._subtitled_until < _LONGEST_PAUSE:
            start = self._subtitled.pop().start if self._subtitled else self._subtitled_until
        self._subtitled.append(Span(start, end))
        self._subtitled_until = end

    def advance(self, time: float) -> Batch:
        self._has_clock = True
        self._time = max(self._time, time - self._lateness)
        return self._batch()

    def open(self) -> Batch:
        return self._batch(with_open=True)

    def close(self) -> Batch:
        self._read_waiting()
        for track in self._standing:
            self._extend_standing(self._time + self._lateness, track)
        return self._with_coverage(self._sentences.due(inf))

    def _batch(self, with_open: bool = False) -> Batch:
        if with_open or any(cue.time <= self._time for cue in self._waiting):
            self._read_waiting()
        for track in self._standing:
            self._extend_standing(self._time, track)
        passages = self._sentences.due(self._time, with_open)
        # Live, coverage goes with that of the picture, every few seconds.
        return Batch(self._origin, passages) if self._is_live and not with_open else self._with_coverage(passages)

    def _with_coverage(self, passages: list[Passage]) -> Batch:
        spans, self._subtitled = self._subtitled, []
        return Batch(self._origin, passages, coverage=[(SUBTITLED, span) for span in spans])

    def _extend_standing(self, time: float, track: str) -> None:
        since, sentences = self._standing.get(track, (0.0, []))
        for sentence in sentences:
            sentence.end = max(sentence.end, min(time, since + LONGEST_STAY))
