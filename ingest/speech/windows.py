"""Cut sound into windows at pauses, and have the speech in each recognised."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.records.cues import SAMPLE_RATE, Sound
from ...core.records.samples import Span
from .recogniser import HeardWord, Recogniser, voiced

_LONGEST_GAP = 0.1
_SHORTEST_STOP = 0.5
_SUBTITLE_DELAY, _SUBTITLE_LEAD = 3.0, 1.0
_SUBTITLED_SHARE = 0.8
"""A stretch of speech is left to the subtitles if they stand through this much of it, give or take their timing."""


class Hearing(NamedTuple):
    span: Span
    words: list[HeardWord]
    language: str | None


class Windows:
    def __init__(
        self, model: str, languages: tuple[str, ...], seconds: float, subtitled: Callable[[], list[Span]]
    ) -> None:
        self._recogniser = Recogniser(model, languages)
        self._seconds, self._subtitled = seconds, subtitled
        self._start = 0.0
        self._samples: Floats = np.zeros(0, np.float32)

    def feed(self, sound: Sound) -> Iterator[Hearing]:
        if abs(sound.time - self._end) > _LONGEST_GAP:
            yield from self.flush()
        if not len(self._samples):
            self._start = sound.time
        added = np.frombuffer(sound.samples, "<i2").astype(np.float32) / 32768
        self._samples = np.concatenate([self._samples, added])
        if self._end - self._start >= self._seconds:
            yield self._hear(is_last=False)

    def flush(self) -> Iterator[Hearing]:
        if len(self._samples):
            yield self._hear(is_last=True)

    @property
    def _end(self) -> float:
        return self._start + len(self._samples) / SAMPLE_RATE

    def _hear(self, is_last: bool) -> Hearing:
        start, samples = self._start, self._samples
        length = len(samples) / SAMPLE_RATE
        uncovered = self._not_subtitled()
        stretches = voiced(samples, self._seconds / 2) if uncovered.any() else []
        if not is_last and stretches and stretches[-1].start > 0 and stretches[-1].end > length - _LONGEST_GAP:
            length = stretches.pop().start  # it is still being said, so it opens the next window
        # The window is given up before it is recognised, so that a failure loses it alone.
        self._start, self._samples = start + length, samples[round(length * SAMPLE_RATE) :]
        wanted = [one for one in stretches if _share(uncovered, one) > 1 - _SUBTITLED_SHARE]
        words, language = self._recogniser.words(samples, wanted) if wanted else ([], None)
        is_cut_short = bool(words) and length < len(samples) / SAMPLE_RATE and length - words[-1].end < _SHORTEST_STOP
        if is_cut_short:  # the model ends any window with a full stop
            words[-1] = words[-1]._replace(text=words[-1].text.rstrip(".。"))
        placed = [word._replace(start=start + word.start, end=start + word.end) for word in words]
        return Hearing(Span(start, start + length), placed, language)

    def _not_subtitled(self) -> np.ndarray:
        """For each tenth of a second of the window, whether no subtitle is near."""
        times = np.arange(self._start, self._end + 0.1, 0.1)
        uncovered = np.ones(len(times), bool)
        for span in self._subtitled():
            if span.end + _SUBTITLE_LEAD >= self._start:
                uncovered &= (times < span.start - _SUBTITLE_DELAY) | (times > span.end + _SUBTITLE_LEAD)
        return uncovered


def _share(tenths: np.ndarray, span: Span) -> float:
    return float(tenths[int(10 * span.start) : int(10 * span.end) + 1].mean())
