"""Notice a channel that sends pictures but has gone black, frozen or blind."""

from math import exp

import cv2

from ..core.arrays import Grey
from ..core.live import BLACK, BLIND, FROZEN
from ..core.records import Sample, Span

_LEAST_SECONDS = {BLACK: 3.0, FROZEN: 10.0, BLIND: 0.0}
_RECENT, _USUAL, _UNREAD = 120.0, 3600.0, 30.0
_COLLAPSE = 0.15


class _Mean:
    """Forgets with a time constant of `seconds`."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._total, self.weight = seconds, 0.0, 0.0

    def add(self, value: float, elapsed: float) -> None:
        kept = exp(-elapsed / self._seconds)
        self._total, self.weight = self._total * kept + value * elapsed, self.weight * kept + elapsed

    @property
    def value(self) -> float:
        return self._total / self.weight if self.weight else 0.0


class Health:
    def __init__(self) -> None:
        self._thumbnail: Grey | None = None
        self._time = 0.0
        self._since: dict[str, float] = {}
        self._recent, self._usual = ([_Mean(seconds), _Mean(seconds)] for seconds in (_RECENT, _USUAL))
        self._read, self._seen = _Mean(_UNREAD), _Mean(_UNREAD)

    def troubles(self, sample: Sample, now: float, lines: int, words: int, labelled: int) -> dict[str, Span]:
        """Each state that the channel is in, with its period in Unix time. The counts are of what is on screen."""
        small = cv2.resize(sample.picture[::4, ::4], (96, 54), interpolation=cv2.INTER_AREA)
        black = small.max() < 40
        frozen = not black and self._thumbnail is not None and cv2.norm(small, self._thumbnail, cv2.NORM_INF) <= 3
        elapsed = min(max(now - self._time, 0), 2)
        self._thumbnail, self._time = small.astype("uint8", copy=False), now
        if not black:
            for means in (self._recent, self._usual):
                means[0].add(lines, elapsed)
                means[1].add(labelled, elapsed)
            self._seen.add(words, elapsed)
            self._read.add(labelled, elapsed)
        states = {BLACK: black, FROZEN: frozen, BLIND: not black and self._is_blind()}
        self._since = {state: self._since.get(state, now) for state, holds in states.items() if holds}
        return {state: Span(since, now) for state, since in self._since.items() if now - since >= _LEAST_SECONDS[state]}

    def _is_blind(self) -> bool:
        """Lines or labelled words are far fewer than usual, or there is plenty of text and hardly any is labelled."""
        pairs = zip(self._recent, self._usual, strict=True)
        collapsed = any(usual.value >= 1 and recent.value < _COLLAPSE * usual.value for recent, usual in pairs)
        settled = self._seen.weight > 0.8 * _UNREAD
        return collapsed or (settled and self._seen.value >= 5 and self._read.value < _COLLAPSE * self._seen.value)
