"""Look at strips with the glyphs and the lexicon of a channel's languages."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Grey, Ints
from ...core.text import UNSPACED_SCRIPTS, is_unspaced, scripts_in
from ...detect.strips import LINE_HEIGHT
from ..language.lexicon import Lexicon, lexicon_of
from ..language.tags import covering, scripts_of
from ..looks import shapes_between
from ..render.glyphs import GAP, RENDERING, UNSPACED, Glyph, Word
from .bank import bank_of, glyph_encoder
from .decision import THRESHOLD, boosts, opposed, scores
from .features import COLUMN_WIDTH, learned_columns, line_encoder
from .lattice import FOREIGN, Lattice
from .script_detection import doubtful
from .tree import tree_of
from .warp import Warped, warp

UNLABELLED = "…"
_REMEMBERED_STRIPS = 64


@cache
def model_name() -> str:
    """Changes whenever the same strip would give another lattice or other labels."""
    return hashlib.sha256(repr((line_encoder.digest, glyph_encoder.digest, RENDERING)).encode()).hexdigest()[:16]


class Label(NamedTuple):
    """A word image, from the column of its first glyph to that of its last."""

    text: str
    first: int
    last: int


class Reading:
    """One strip's lattice, and what the lexicon makes of it."""

    def __init__(self, lattice: Lattice, lexicon: Lexicon, doubtful: Floats | None = None) -> None:
        self.lattice, self.lexicon, self.doubtful = lattice, lexicon, doubtful

    @cached_property
    def rivals(self) -> Warped:
        return warp(self.lattice, self.lexicon.tree)

    @cached_property
    def rival_boosts(self) -> Floats:
        return boosts(self.lexicon.frequencies[self.rivals.words], self.lexicon.surprises[self.rivals.words])

    @cached_property
    def rival_scores(self) -> Floats:
        return self.scores(self.rivals, self.rival_boosts, self.rivals.words)

    def scores(self, found: Warped, boost: Floats, twins: Ints) -> Floats:
        added = self.rivals.chances * (self.rival_boosts - 1)
        return scores(
            found.chances, boost, opposed(found, twins, self.rivals) @ added, (found.ends == UNSPACED) & (twins < 0)
        )

    def follow(self, lasts: Ints | int, firsts: Ints | int) -> np.ndarray:
        """Whether words that begin at `firsts` come next after those that end at `lasts`, with no glyph between."""
        glyphs = self.lattice.glyph_columns
        return np.asarray(
            (firsts > lasts) & (glyphs.searchsorted(firsts - 1) <= glyphs.searchsorted(lasts + 1, "right"))
        )

    @property
    def has_text(self) -> bool:
        return len(self.lattice.glyph_columns) > 0

    @cached_property
    def labels(self) -> list[Label]:
        """From left to right. A word image that matches no word well stays unlabelled."""
        rivals, glyphs = self.rivals, self.lattice.glyph_columns
        sure = np.flatnonzero(self.rival_scores >= THRESHOLD)
        free, labels = np.ones(len(glyphs), bool), []
        for place in sure[np.argsort(rivals.firsts[sure] - rivals.lasts[sure], kind="stable")]:  # longest first
            first, last = int(rivals.firsts[place]), int(rivals.lasts[place])
            own = (glyphs >= first - 1) & (glyphs <= last + 1)
            if free[own].all():
                free[own] = False
                labels.append(Label(self.lexicon.spellings[rivals.words[place]], first, last))
        columns, shapes = self.lattice.best_path
        breaks = np.sort(np.r_[columns[shapes == GAP], [label.first for label in labels]])
        rest = glyphs[free]
        for word in np.split(rest, np.flatnonzero(np.diff(breaks.searchsorted(rest))) + 1) if len(rest) else ():
            labels.append(Label(UNLABELLED, int(word[0]), int(word[-1])))
        return sorted(labels, key=lambda label: label.first)

    @cached_property
    def word_counts(self) -> tuple[int, int]:
        """Word images of three glyphs or more, and those of them that are labelled, or clear without a lexicon."""
        glyphs = self.lattice.glyph_columns
        long = [label for label in self.labels if ((label.first <= glyphs) & (glyphs <= label.last)).sum() > 2]
        if self.lexicon.has_words:
            return len(long), sum(label.text != UNLABELLED for label in long)
        foreign = self.lattice.columns[(self.lattice.shapes == FOREIGN) & (self.lattice.chances > 0.05)]
        return len(long), sum(not ((label.first <= foreign) & (foreign <= label.last)).any() for label in long)

    def text(
        self,
        first: float = 0,
        last: float = np.inf,
        found: Label | None = None,
        taught: Mapping[tuple[int, ...], str] | None = None,
    ) -> str:
        """The labels between two columns, in reading order.

        A keyword that was `found` names its own word image, and so does a word that was `taught` for a look.
        """
        from bidi.algorithm import get_base_level

        labels = [label for label in self.labels if first <= label.first <= last]
        for place, (text, start, end) in enumerate(labels if taught else ()):
            shapes = shapes_between(self.lattice, (start - 1) * COLUMN_WIDTH, (end + 1) * COLUMN_WIDTH)
            labels[place] = Label((taught or {}).get(shapes, text), start, end)
        if found and not is_unspaced(found.text[0]) and not found.text.endswith("*"):
            under = [label for label in labels if found.first <= (label.first + label.last) / 2 <= found.last]
            if any(label.text == UNLABELLED for label in under):
                labels = sorted([found, *(label for label in labels if label not in under)], key=lambda one: one.first)
        words = [label.text for label in labels]
        if sum(get_base_level(word) - 0.5 for word in words if scripts_in(word)) > 0:
            words.reverse()
        return "".join(
            word if is_unspaced(word[-1]) and is_unspaced(following[0]) else word + " "
            for word, following in zip(words, [*words[1:], " "], strict=False)
        ).strip()


class Reader:
    def __init__(self, languages: Sequence[str], own_words: Sequence[str] = (), glyphs: Iterable[Glyph] = ()) -> None:
        """`own_words` join the lexicon, and `glyphs` the bank."""
        self.languages = tuple(covering(languages, scripts_in("".join(own_words))))
        self.own_words = tuple(own_words)
        self.scripts = {script for language in self.languages for script in scripts_of(language)}
        self.bank = bank_of(self.scripts).with_glyphs(glyphs)
        self.lexicon = lexicon_of(self.languages, self.own_words)
        self._read = lru_cache(_REMEMBERED_STRIPS)(self._read_pixels)

    @cached_property
    def is_unspaced(self) -> bool:
        return not self.scripts.isdisjoint(UNSPACED_SCRIPTS)

    def can_see(self, words: Iterable[Word]) -> bool:
        return self._shapes.issuperset(shape for word in words for shape in word.shapes)

    @cached_property
    def _shapes(self) -> set[int]:
        return set(self.bank.shapes.tolist())

    def read(self, strip: Grey) -> Reading:
        return self._read(strip.tobytes())

    def _read_pixels(self, pixels: bytes) -> Reading:
        strip = np.frombuffer(pixels, np.uint8).reshape(LINE_HEIGHT, -1)
        columns = learned_columns(strip)
        cosines = columns @ self.bank.vectors.T
        return Reading(Lattice.of(cosines, self.bank), self.lexicon, doubtful(columns, cosines))

    def same_text(self, one: Grey, other: Grey) -> bool:
        """Whether the glyphs likeliest in either strip could be what the other shows."""
        lattices = self.read(one).lattice, self.read(other).lattice
        rows = [shapes[shapes != GAP].tolist() for _, shapes in (lattice.best_path for lattice in lattices)]
        if rows[0] == rows[1]:
            return True
        return abs(len(rows[0]) - len(rows[1])) <= 1 and any(
            len(warp(_without_gaps(lattice), tree_of([Word(tuple(row), UNSPACED, 0)])).words)
            for row, lattice in zip(rows, lattices[::-1], strict=True)
        )


def _without_gaps(lattice: Lattice) -> Lattice:
    """Gaps become blanks."""
    keys = lattice.columns.astype(np.int64) << 32 | np.where(lattice.shapes == GAP, 0, lattice.shapes)
    cells, places = np.unique(keys, return_inverse=True)
    chances = np.bincount(places, lattice.chances).astype(np.float32)
    return Lattice((cells >> 32).astype(np.int32), cells.astype(np.int32), chances)
