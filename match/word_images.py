"""Cut a reading into word images, and measure how far each lies from other rows of glyphs."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from .language.lexicon import Lexicon
from .learned.features import COLUMN_WIDTH
from .learned.lattice import FOREIGN, Lattice
from .learned.reader import UNLABELLED, Reading
from .learned.warp import row_hash, warp_all
from .learned.watchlist import HALF_A_GLYPH
from .render.glyphs import CLOSED, GAP

_FEWEST_GLYPHS, _MOST_GLYPHS = 2, 40
_LEAST_CHANCE = 0.003


class WordImage:
    """The columns from `first` to `last` of a lattice, whose likeliest glyphs are `shapes`."""

    def __init__(self, line: Lattice, shapes: tuple[int, ...], first: int, last: int, label: str | None = None) -> None:
        self._line, self.shapes, self._first, self._last, self._label = line, shapes, first, last, label

    @cached_property
    def look(self) -> int:
        return row_hash(CLOSED, self.shapes)

    @property
    def pixels(self) -> tuple[int, int]:
        return max(self._first * COLUMN_WIDTH - HALF_A_GLYPH, 0), self._last * COLUMN_WIDTH + HALF_A_GLYPH

    @cached_property
    def _lattice(self) -> Lattice:
        """Its own cells, between two certain gaps."""
        line = self._line
        own = slice(*line.columns.searchsorted([self._first - 1, self._last + 3]))
        return Lattice(
            np.r_[self._first - 2, line.columns[own], self._last + 3].astype(np.int32),
            np.r_[GAP, line.shapes[own], GAP].astype(np.int32),
            np.r_[1, line.chances[own], 1].astype(np.float32),
        )

    @cached_property
    def distances(self) -> dict[int, float]:
        """The DTW distance to each look that it could have, in nats."""
        found = warp_all(self._lattice, [_MOST_GLYPHS, 0, 0, 0], _LEAST_CHANCE)
        whole = (found.firsts <= self._first + 3) & (found.lasts >= self._last - 3)
        return dict(zip(found.words[whole].tolist(), (-np.log(found.chances[whole])).tolist(), strict=True))

    def label(self, lexicon: Lexicon) -> str | None:
        if self._label:
            return self._label
        labels = Reading(self._lattice, lexicon).labels
        return labels[0].text if len(labels) == 1 and labels[0].text != UNLABELLED else None


def word_images(reading: Reading, is_unspaced: bool) -> Iterator[WordImage]:
    """Those between two gaps, which are whole. Where words run on, only the lexicon can part them."""
    line = reading.lattice
    columns, shapes = (values.tolist() for values in line.best_path)
    if is_unspaced:
        for label in reading.labels:
            own = (s for c, s in zip(columns, shapes, strict=True) if label.first - 1 <= c <= label.last and s != GAP)
            if _is_word(row := tuple(own)):
                yield WordImage(line, row, label.first, label.last, None if label.text == UNLABELLED else label.text)
        return
    for before, after in pairwise(place for place, shape in enumerate(shapes) if shape == GAP):
        if _is_word(row := tuple(shapes[before + 1 : after])):
            yield WordImage(line, row, columns[before + 1], columns[after - 1])


def _is_word(shapes: tuple[int, ...]) -> bool:
    return _FEWEST_GLYPHS <= len(shapes) <= _MOST_GLYPHS and FOREIGN not in shapes
