"""Fit the score of a word, `match.learned.warping.decision.CALIBRATION`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from newsspot.core.records.terms import THRESHOLD
from newsspot.core.text import fold
from newsspot.match.language.lexicon import surprise_of
from newsspot.match.learned.lattice_reading import LatticeReading
from newsspot.match.learned.reader import reader_for
from newsspot.match.learned.warping.decision import (
    CALIBRATION,
    Calibration,
    boosts,
    held_back,
    may_be_parts,
    opposed,
    scores,
    within_longer_words,
)
from newsspot.match.learned.warping.tree import tree_of
from newsspot.match.learned.warping.warp import Warped, warp
from newsspot.match.render.order import row_of

from ..data.line_samples import Sample
from ..data.scripts import Script
from ..data.typeset import Token
from .descent import descended

# Every word of the language is tried on every line, but people watch the words that are in the news.
_FALSE_WEIGHT = 0.15
_MOST_WORDS = 60_000
# A place is not tried if it would be far from a hit even for a word of this frequency.
_COMMONEST, _HOPELESS = 1e-3, 0.005


class Marks(NamedTuple):
    loss: float
    recall: float
    precision: float


class _Truth(NamedTuple):
    """Folded: the words that a window shows whole, and all of its line."""

    whole: set[str]
    line: str


def _folded(tokens: Sequence[Token], script: Script) -> str:
    parts = []
    for token in tokens:
        parts += [" ", token.text] if token.has_space_to_left else [token.text]
    return fold("".join(parts[::-1] if script.right_to_left else parts))


def _truth_of(sample: Sample, script: Script) -> _Truth:
    line = _folded(sample.tokens, script)
    if script.unspaced:
        whole = {fold(token.text) for token in sample.whole_tokens if not token.text.isascii()}
        whole = {word for word in whole if " " not in word}
    else:
        whole = set(_folded(sample.whole_tokens, script).split()) & set(line.split())
    return _Truth({word for word in whole if len(word) > 1}, line)


class WordTrials:
    """Each place where some word might be, whether it is, and the rivals for that place."""

    def __init__(self) -> None:
        self._lists: dict[str, list[float]] = defaultdict(list)
        self._shown_count = 0

    def add(self, script: Script, language: str, samples: Sequence[Sample]) -> None:
        truths = [_truth_of(sample, script) for sample in samples]
        spellings = {fold(word) for word in script.languages[0].words[:_MOST_WORDS]}
        spellings = spellings.union(*(truth.whole for truth in truths))
        word_by_row = {row_of(word): word for word in spellings if len(word) > 1}
        rows = sorted(word_by_row)
        tree = tree_of(rows)
        most_boosts = boosts(np.full(len(rows), _COMMONEST, np.float32), np.array([*map(surprise_of, rows)]))
        for sample, truth in zip(samples, truths, strict=True):
            reading = reader_for((language,)).read([sample.picture])
            found = warp(reading.lattice, tree)
            found = found.only(found.chances * most_boosts[found.words] > _HOPELESS)
            found = found.only(np.argsort(-found.chances))
            self._add_places(reading, found, [word_by_row[rows[number]] for number in found.words], truth)
            self._shown_count += len(truth.whole)

    def _add_places(self, reading: LatticeReading, found: Warped, words: list[str], truth: _Truth) -> None:
        """A shown word counts at its likeliest place. One that the window's edge cuts does not count at all."""
        lexicon, rivals = reading.lexicon, reading.rivals
        twins = np.array([lexicon.number_of(row_of(word)) for word in words], np.int32)
        against = opposed(found, twins, rivals)
        are_parts = may_be_parts(found, twins, lexicon)
        are_within = within_longer_words(found, reading.word_edges)
        unseen = set(truth.whole)
        for place, (word, twin) in enumerate(zip(words, twins, strict=True)):
            is_shown, is_unspaced = word in unseen, found.is_unspaced[place]
            unseen.discard(word)
            if not is_shown and word in (truth.line.replace(" ", "") if is_unspaced else truth.line.split()):
                continue
            own_rivals = rivals.only(against[place])
            self._note(
                owner=[len(self._lists["is_shown"])] * len(own_rivals.words),
                rival_chance=own_rivals.chances,
                rival_frequency=lexicon.frequencies[own_rivals.words],
                rival_surprise=lexicon.surprises[own_rivals.words],
                is_shown=[is_shown],
                chance=[found.chances[place]],
                surprise=[surprise_of(row_of(word))],
                frequency=[lexicon.frequencies[twin] if twin >= 0 else 0],
                is_within=[are_within[place]],
                is_part=[are_parts[place]],
            )

    def _note(self, **values: Iterable[float]) -> None:
        for name, some in values.items():
            self._lists[name].extend(some)

    def fitted(self) -> tuple[Calibration, Marks, Marks]:
        """The best calibration, its marks, and those of the present one."""
        trials = {name: np.array(values) for name, values in self._lists.items()}
        names = [name for name in Calibration._fields if name != "most"]  # a higher cap gains next to nothing
        steps = (
            {name: 0.15 * size if name.endswith("weight") else size for name in names}
            for size in np.geomspace(0.5, 0.01, 24)
        )
        best = descended(CALIBRATION._asdict(), lambda tried: self._marks(trials, Calibration(**tried)).loss, steps)
        return Calibration(**best), self._marks(trials, Calibration(**best)), self._marks(trials, CALIBRATION)

    def _marks(self, trials: dict[str, np.ndarray], fit: Calibration) -> Marks:
        is_shown = trials["is_shown"]
        added = trials["rival_chance"] * (boosts(trials["rival_frequency"], trials["rival_surprise"], fit) - 1)
        opposition = np.bincount(trials["owner"].astype(int), added, len(is_shown))
        boost = held_back(boosts(trials["frequency"], trials["surprise"], fit), trials["is_within"])
        score = scores(trials["chance"], boost, opposition, trials["is_part"], fit)
        weights = np.where(is_shown, 1, _FALSE_WEIGHT)
        loss = -(weights * np.log(np.where(is_shown, score, 1 - score) + 1e-6)).sum() / self._shown_count
        is_hit = score >= THRESHOLD
        right = (is_hit & is_shown).sum()
        return Marks(float(loss), float(right / self._shown_count), float(right / weights[is_hit].sum()))
