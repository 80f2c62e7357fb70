"""Fit the finding of scripts by sight, `match.learned.lattices.script_detection.LIMITS`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from newsspot.core.arrays import Floats, Grey
from newsspot.core.text import scripts_in
from newsspot.match.learned.encoding.features import learned_columns
from newsspot.match.learned.lattices.script_detection import LIMITS, Limits, other_script
from newsspot.match.learned.reader import bank_for

from ..data.line_samples import Sample
from ..data.scripts import Script
from .descent import descended

_FEWEST_LETTERS = 4
# Most lines are in their channel's own script, so a stray script is met far more often than a missed one.
_STRAY_WEIGHT = 4
_SEARCH_WEIGHT = 0.15  # a search of all scripts doubles the cost of reading a line


class Marks(NamedTuple):
    """The share of foreign lines whose script is found, and of others that get a stray one or are searched at all."""

    found: float
    stray: float
    searched: float


class _Trial(NamedTuple):
    columns: Floats
    best_cosines: Floats
    script: str | None


class ScriptTrials:
    """Each line is read on a channel of its own language, and on an English one."""

    def __init__(self) -> None:
        self._own: list[_Trial] = []
        self._foreign: list[_Trial] = []

    def add(self, script: Script, language: str, samples: Sequence[Sample]) -> None:
        for sample in samples:
            columns = learned_columns(sample.picture)
            self._own.append(_trial(columns, language, None))
            letters = [letter for token in sample.whole_tokens for letter in token.text if letter.isalpha()]
            own_letters = [letter for letter in letters if scripts_in(letter) == {script.code}]
            if language != "en" and len(own_letters) >= _FEWEST_LETTERS:
                self._foreign.append(_trial(columns, "en", script.code))

    def add_scenery(self, strip: Grey) -> None:
        self._own.append(_trial(learned_columns(strip), "en", None))

    def fitted(self) -> tuple[Limits, Marks, Marks]:
        """The best limits, their marks, and those of the present ones."""

        def loss_of(tried: dict[str, float]) -> float:
            marks = self._marks(Limits(**tried))
            return _STRAY_WEIGHT * marks.stray + _SEARCH_WEIGHT * marks.searched - marks.found

        steps = (dict.fromkeys(Limits._fields, size) for size in (0.04, 0.02, 0.01))
        best = Limits(**descended(LIMITS._asdict(), loss_of, steps))
        return best, self._marks(best), self._marks(LIMITS)

    def _marks(self, limits: Limits) -> Marks:
        found = [other_script(one.columns, one.best_cosines, limits) == one.script for one in self._foreign]
        stray = [other_script(one.columns, one.best_cosines, limits) is not None for one in self._own]
        searched = [np.count_nonzero(one.best_cosines < limits.doubtful) > 1 for one in self._own]
        return Marks(float(np.mean(found)), float(np.mean(stray)), float(np.mean(searched)))


def _trial(columns: Floats, language: str, script: str | None) -> _Trial:
    cosines = columns @ bank_for([language]).vectors.T
    return _Trial(columns, cosines.max(1, keepdims=True), script)
