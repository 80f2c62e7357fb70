"""Notice scripts that are not among a channel's languages, so that a later search knows where to look for them."""

from functools import cache

import numpy as np

from ...core.arrays import Floats
from ...core.cache import Arrays, cached
from ..render.glyphs import RENDERING
from .bank import Bank, glyph_encoder, script_bank

SURVEYED = (
    "Arab", "Armn", "Beng", "Cyrl", "Deva", "Ethi", "Geor", "Grek", "Gujr", "Guru", "Hang", "Hani", "Hebr", "Hira",
    "Kana", "Khmr", "Knda", "Laoo", "Mlym", "Mymr", "Orya", "Sinh", "Taml", "Telu", "Thai",
)  # fmt: skip
UNKNOWN = "Zzzz"
"""Stands for every script that is not surveyed."""

_DOUBTFUL, _LIKE, _BETTER_BY = 0.5, 0.5, 0.12
_MOST_COLUMNS = 12


@cache
def _all_glyphs() -> Arrays:
    def make() -> Arrays:
        vectors = [script_bank(script).vectors[2:] for script in SURVEYED]
        return {"vectors": np.vstack(vectors), "firsts": np.cumsum([0, *map(len, vectors[:-1])])}

    return cached("the glyphs of all scripts", (RENDERING, glyph_encoder.digest, SURVEYED), make)


def doubtful(columns: Floats, cosines: Floats) -> Floats:
    """The few columns that a bank explains worst, given their cosines with its glyphs."""
    own = cosines.max(1)
    worst = np.argsort(own)[:_MOST_COLUMNS]
    return np.asarray(columns[worst[own[worst] < _DOUBTFUL]])


def other_scripts(columns: Floats, bank: Bank) -> set[str]:
    """The scripts that explain doubtful columns."""
    if not len(columns):
        return set()
    own = (columns @ bank.vectors.T).max(1)
    glyphs = _all_glyphs()
    best = np.maximum.reduceat(columns @ glyphs["vectors"].T, glyphs["firsts"], axis=1)
    explains = (best > np.maximum(_LIKE, own[:, None] + _BETTER_BY)) & (best > best.max(1)[:, None] - _BETTER_BY)
    return {UNKNOWN, *(script for script, count in zip(SURVEYED, explains.sum(0), strict=True) if count)}
