"""Find by sight the scripts that a line shows, beyond those of its channel's languages."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats, Ints
from ....core.runtime.cache import Arrays, cached
from ...render.inventory import COMMON_SCRIPTS, rendering
from ..encoding.bank import FIRST_GLYPH, glyph_encoder, script_bank

_MOST_COLUMNS, _FEWEST_GLYPHS = 12, 2
_GLYPH_APART = 3  # columns
_RESEMBLES = {"Cyrl": "Latn", "Grek": "Latn", "Hira": "Hani", "Kana": "Hani"}
_UNSURE, _NO_BETTER, _LEAST_GAIN = 0.65, 0.15, 0.15  # cosines


class Limits(NamedTuple):
    """Cosines, fitted on generated lines by `python -m train.calibrate`."""

    doubtful: float = 0.42
    """A column is unexplained if it is less like any glyph of the bank than this.

    Above 0.42, most lines of real TV would pay for a search of all scripts.
    """
    like: float = 0.21
    better_by: float = 0.12


LIMITS = Limits()


@cache
def _all_glyphs() -> tuple[Floats, Ints]:
    """The vectors of the common scripts' glyphs, and where each script's begin."""

    def make() -> Arrays:
        vectors = [script_bank(script).vectors[FIRST_GLYPH:] for script in COMMON_SCRIPTS]
        return {"vectors": np.vstack(vectors), "firsts": np.cumsum([0, *map(len, vectors[:-1])])}

    arrays = cached("the look of all scripts", (rendering(), glyph_encoder.digest), make)
    return arrays["vectors"], arrays["firsts"]


def other_script(columns: Floats, cosines: Floats, limits: Limits = LIMITS) -> str | None:
    """The script that best explains the columns which a bank does not, given their cosines with its glyphs."""
    own = cosines.max(1)
    doubtful = _doubtful_columns(own, limits.doubtful)
    if len(doubtful) < _FEWEST_GLYPHS:
        return None
    vectors, firsts = _all_glyphs()
    best = np.maximum.reduceat(columns[doubtful] @ vectors.T, firsts, axis=1)
    gains = best - own[doubtful, None]
    explains = (best > limits.like) & (gains > limits.better_by)
    script = int((gains * explains).sum(0).argmax())
    return COMMON_SCRIPTS[script] if explains[:, script].sum() >= _FEWEST_GLYPHS else None


def look_alike_script(columns: Floats, cosines: Floats, scripts: Collection[str]) -> str | None:
    """Latin explains Cyrillic fairly well, and Han explains kana. These few glyphs are cheap enough to try always."""
    own = cosines.max(1)
    unsure = np.flatnonzero(own < _UNSURE)
    gains = {}
    for script, resembled in _RESEMBLES.items():
        if resembled in scripts and script not in scripts:
            best = (columns[unsure] @ script_bank(script).vectors[FIRST_GLYPH:].T).max(1)
            gains[script] = float(np.maximum(best - own[unsure] - _NO_BETTER, 0).sum())
    best_script = max(gains, key=lambda script: gains[script], default=None)
    return best_script if best_script and gains[best_script] > _LEAST_GAIN else None


def _doubtful_columns(own: Floats, limit: float) -> list[int]:
    """The worst column of each of the glyphs that are explained worst."""
    candidates = np.flatnonzero(own < limit)
    chosen: list[int] = []
    for column in candidates[own[candidates].argsort()][: 4 * _MOST_COLUMNS].tolist():
        if all(abs(column - other) >= _GLYPH_APART for other in chosen):
            chosen.append(column)
    return chosen[:_MOST_COLUMNS]
