"""Notice a channel that sends pictures but has gone black, frozen or blind."""

import cv2
import numpy as np

from ....core.arrays import Grey
from ....core.records.live import BLACK, BLIND, FROZEN
from ....core.records.samples import Span
from .means import FadingMean

_LEAST_SECONDS = {BLACK: 3.0, FROZEN: 10.0, BLIND: 0.0}
_THUMBNAIL = 96, 54
_BRIGHTEST_BLACK, _MOST_NOISE = 40, 3
_RECENT, _USUAL, _UNREAD = 120.0, 3600.0, 30.0
_COLLAPSE = 0.15
_PLENTY_OF_WORDS = 5


class _Rate:
    """How many of something are on screen: lately, and usually."""

    def __init__(self) -> None:
        self._recent, self._usual = FadingMean(_RECENT), FadingMean(_USUAL)

    def add(self, count: int, elapsed: float) -> None:
        self._recent.add(count, elapsed)
        self._usual.add(count, elapsed)

    @property
    def has_collapsed(self) -> bool:
        return self._usual.value >= 1 and self._recent.value < _COLLAPSE * self._usual.value


class PictureTroubles:
    def __init__(self) -> None:
        self._thumbnail: Grey | None = None
        self._time = 0.0
        self._since: dict[str, float] = {}
        self._line_rate, self._clear_word_rate = _Rate(), _Rate()
        self._words, self._clear_words = FadingMean(_UNREAD), FadingMean(_UNREAD)

    def of(self, picture: Grey, now: float, lines: int, words: int, clear_words: int) -> dict[str, Span]:
        """Each state that the channel is in, with its period in Unix time. The counts are of what is on screen."""
        thumbnail = np.asarray(cv2.resize(picture[::4, ::4], _THUMBNAIL, interpolation=cv2.INTER_AREA), np.uint8)
        is_black = bool(thumbnail.max() < _BRIGHTEST_BLACK)
        is_still = self._thumbnail is not None and cv2.norm(thumbnail, self._thumbnail, cv2.NORM_INF) <= _MOST_NOISE
        elapsed = min(max(now - self._time, 0), 2)
        self._thumbnail, self._time = thumbnail, now
        if is_black:
            states = [BLACK]
        else:
            self._line_rate.add(lines, elapsed)
            self._clear_word_rate.add(clear_words, elapsed)
            self._words.add(words, elapsed)
            self._clear_words.add(clear_words, elapsed)
            states = [state for state, holds in ((FROZEN, is_still), (BLIND, self._is_blind())) if holds]
        self._since = {state: self._since.get(state, now) for state in states}
        return {state: Span(since, now) for state, since in self._since.items() if now - since >= _LEAST_SECONDS[state]}

    def _is_blind(self) -> bool:
        """Lines or clear words are far fewer than usual, or there is plenty of text and hardly any is read clearly."""
        if self._line_rate.has_collapsed or self._clear_word_rate.has_collapsed:
            return True
        has_plenty = self._words.weight > 0.8 * _UNREAD and self._words.value >= _PLENTY_OF_WORDS
        return has_plenty and self._clear_words.value < _COLLAPSE * self._words.value
