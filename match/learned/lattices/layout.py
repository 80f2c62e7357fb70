"""Where a passage's characters lie, and how sure each is. Nothing here needs a kernel."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats, Ints
from ..encoding.features import COLUMN_WIDTH

CERTAIN = 0.9
"""A character that is less likely than this is in doubt."""

_MARGIN = 2  # columns before and after each line, where a gap may be added
_MOST_ODDS, _STEPS_A_NAT = 8, 4
_CHANCES = (1 / (1 + np.exp(_MOST_ODDS - np.arange(256) / _STEPS_A_NAT))).astype(np.float32)
_CHANCES[0], _CHANCES[2 * _MOST_ODDS * _STEPS_A_NAT :] = 0, 1


class Layout(NamedTuple):
    """Where a passage's text lies. `columns` and `certainties` have an entry for each character."""

    columns: Ints
    certainties: Floats
    line_starts: list[int]
    widths: list[int]
    stretches: list[float]


def column_offsets(widths: Sequence[int]) -> list[int]:
    """What to add to each line's columns to give those of the passage's lattice."""
    return list(accumulate((width + 2 * _MARGIN for width in widths[:-1]), initial=_MARGIN))


def half_width(character: str) -> int:
    """Of a glyph, in strip pixels."""
    return 6 * COLUMN_WIDTH if unicodedata.east_asian_width(character) in "WF" else 7


def coded(chances: Floats) -> np.ndarray:
    """A byte for each chance, in even steps of its log odds."""
    odds = np.log(np.maximum(chances, 1e-9) / np.maximum(1 - chances, 1e-9)).clip(-_MOST_ODDS, _MOST_ODDS)
    return np.asarray(np.rint((odds + _MOST_ODDS) * _STEPS_A_NAT), np.uint8)


def decoded(chances: bytes) -> Floats:
    return np.asarray(_CHANCES[np.frombuffer(chances, np.uint8)], np.float32)
