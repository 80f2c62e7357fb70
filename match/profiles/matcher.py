"""The paper's matcher, kept as a baseline: word images against rendered keywords, by their profiles."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ...core.arrays import Floats, Grey
from ...core.text import is_unspaced
from ...detect.words import ink_of, word_spans
from ..learned.decision import THRESHOLD
from ..learned.features import Features, profile_columns
from ..learned.watchlist import Sighting, folded_keywords
from ..render.fonts import reference_fonts
from ..render.shaping import render
from .dtw import partial_matches, whole_distance

_ROWS = 24
_WIDTHS = 0.6, 1.35
# The distances that score 0.5, chosen on the generated channels of bench/.
_WHOLE_EVEN, _PARTIAL_EVEN = 0.047, 0.12


class ProfileMatcher:
    def __init__(self, keywords: Sequence[str], threshold: float = THRESHOLD, features: Features = profile_columns):
        self._features = features
        self._limit = -float(np.log2(max(threshold, 1e-6)))
        self._by_words: dict[int, list[tuple[str, Floats]]] = {}
        self._unspaced: list[tuple[str, Floats]] = []
        for keyword, folded in folded_keywords(keywords).items():
            kin = self._unspaced if is_unspaced(folded[0]) else self._by_words.setdefault(len(folded.split()), [])
            for cased in {keyword.lower(), keyword.upper(), keyword.title()}:
                kin.append((keyword, self._columns(render(cased, reference_fonts(), 40).picture)))

    def find(self, strip: Grey) -> list[Sighting]:
        ink = (ink_of(strip) * 255).astype(np.uint8)
        spans = word_spans(ink * np.float32(1 / 255))
        return [*self._whole_words(ink, spans), *self._anywhere(ink)] if spans else []

    def same_text(self, one: Grey, other: Grey) -> bool:
        """Profiles cannot tell a changed letter from a changed background, so every change starts a caption."""
        return False

    def _columns(self, ink: Grey) -> Floats:
        rows = np.flatnonzero(ink.max(1) > 127)
        ink = ink[rows[0] : rows[-1] + 1] if len(rows) else ink
        size = max(1, round(ink.shape[1] * _ROWS / len(ink))), _ROWS
        return self._features(np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA)))

    def _whole_words(self, ink: Grey, spans: list[tuple[int, int]]) -> Iterator[Sighting]:
        for count, templates in self._by_words.items():
            for (left, _), (_, right) in zip(spans, spans[count - 1 :], strict=False):
                word, nearest, limit = self._columns(ink[:, left:right]), None, _WHOLE_EVEN * self._limit
                for keyword, template in templates:
                    fits = _WIDTHS[0] < len(word) / len(template) < _WIDTHS[1]
                    if fits and (distance := whole_distance(template, word, limit=limit)) <= limit:
                        nearest, limit = keyword, distance
                if nearest:
                    yield Sighting(nearest, left, right, 0.5 ** (limit / _WHOLE_EVEN))

    def _anywhere(self, ink: Grey) -> Iterator[Sighting]:
        line = self._columns(ink)
        scale = ink.shape[1] / len(line)
        for keyword, template in self._unspaced:
            for distance, first, last in partial_matches(template, line, _PARTIAL_EVEN * self._limit):
                if last - first > _WIDTHS[0] * len(template):
                    yield Sighting(keyword, first * scale, last * scale, 0.5 ** (distance / _PARTIAL_EVEN))
