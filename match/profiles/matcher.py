"""The paper's matcher, kept as a baseline: word images against rendered keywords, by their profiles."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ...core.arrays import Floats, Grey
from ...core.records.passages import Extent
from ...core.records.terms import THRESHOLD, Match, Term
from ...core.text import fold, is_unspaced
from ...detect.words import ink_of, word_spans
from ..render.fonts import reference_fonts
from ..render.shaping import render
from ..term_sets import check_terms
from .dtw import partial_matches, whole_distance
from .features import profile_columns

_ROWS = 24
_NARROWEST, _WIDEST = 0.6, 1.35  # of a template's width
# The distances that score 0.5, chosen on the generated channels of bench/.
_WHOLE_EVEN, _PARTIAL_EVEN = 0.047, 0.12


class _Template(NamedTuple):
    term: Term
    columns: Floats


class ProfileMatcher:
    def __init__(self, keywords: Sequence[str], threshold: float = THRESHOLD) -> None:
        check_terms(keywords)
        self._halvings = -float(np.log2(max(threshold, 1e-6)))
        self._by_word_count: dict[int, list[_Template]] = defaultdict(list)
        self._unspaced: list[_Template] = []
        for keyword in dict.fromkeys(keywords):
            folded = fold(keyword)
            templates = self._unspaced if is_unspaced(folded[0]) else self._by_word_count[len(folded.split())]
            for cased in {keyword.lower(), keyword.upper(), keyword.title()}:
                templates.append(_Template(Term(keyword), _columns(render(cased, reference_fonts(), 40).picture)))

    def find(self, strip: Grey) -> list[Match]:
        """The keywords in one line. Their extents are on line 0."""
        cover = ink_of(strip)
        spans = word_spans(cover)
        ink = (cover * 255).astype(np.uint8)
        return [*self._whole_words(ink, spans), *self._anywhere(ink)] if spans else []

    def _whole_words(self, ink: Grey, spans: list[tuple[int, int]]) -> Iterator[Match]:
        """For each run of word images, the nearest keyword of as many words."""
        for count, templates in self._by_word_count.items():
            for (left, _), (_, right) in zip(spans, spans[count - 1 :], strict=False):
                word = _columns(ink[:, left:right])
                nearest, limit = None, _WHOLE_EVEN * self._halvings
                for term, columns in templates:
                    if _NARROWEST < len(word) / len(columns) < _WIDEST:
                        distance = whole_distance(columns, word, limit=limit)
                        if distance <= limit:
                            nearest, limit = term, distance
                if nearest:
                    yield Match(nearest, (Extent(0, left, right),), 0.5 ** (limit / _WHOLE_EVEN))

    def _anywhere(self, ink: Grey) -> Iterator[Match]:
        line = _columns(ink)
        scale = ink.shape[1] / len(line)
        for term, columns in self._unspaced:
            for distance, first, last in partial_matches(columns, line, _PARTIAL_EVEN * self._halvings):
                if last - first > _NARROWEST * len(columns):
                    extent = Extent(0, round(first * scale), round(last * scale))
                    yield Match(term, (extent,), 0.5 ** (distance / _PARTIAL_EVEN))


def _columns(ink: Grey) -> Floats:
    """The features of some ink, cropped to its height and brought to a standard one."""
    rows = np.flatnonzero(ink.max(1) > 127)
    if len(rows):
        ink = ink[rows[0] : rows[-1] + 1]
    size = max(1, round(ink.shape[1] * _ROWS / len(ink))), _ROWS
    return profile_columns(np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA)))
