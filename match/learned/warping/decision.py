"""Turn the chance that a word's glyphs are there into the chance that the word is, given its rivals.

The warping takes all rows of glyphs as equally likely. A real word is likelier than that, the more so the longer
and commoner it is, so its chance is raised, and so are those of the lexicon's words that would take its place.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....core.arrays import Floats, Ints
from ....core.text import script_of

if TYPE_CHECKING:
    from ...language.lexicon import Lexicon
    from .warp import Warped

_SAME_PLACE = 3  # columns
_TWO_GLYPHS = 8  # columns
_MOST_WITHIN = 3
_LEAD_AROUND, _LEAD_BESIDE = 2, 10  # times as likely
_SYLLABIC = "Hani", "Hira", "Kana"


class Calibration(NamedTuple):
    """Fitted on generated lines by `python -m train.calibrate`."""

    rarest: float = -10.2
    """The log frequency that a keyword is given at the least."""
    offset: float = -1.15
    frequency_weight: float = 0.41
    surprise_weight: float = 0.91
    most: float = 8.0
    slope: float = 0.77
    shift: float = 1.68
    part: float = -1.3
    """A further shift for the places that `may_be_parts`."""


CALIBRATION = Calibration()


def boosts(frequencies: Floats, surprises: Floats, fit: Calibration = CALIBRATION) -> Floats:
    rarity = np.log(np.maximum(frequencies, np.exp(fit.rarest)))
    evidence = fit.offset + fit.frequency_weight * rarity + fit.surprise_weight * surprises
    return np.asarray(np.exp(np.clip(evidence, 0, fit.most)), np.float32)


def opposed(found: Warped, twins: Ints, rivals: Warped) -> np.ndarray:
    """Which rivals would take each place found. `twins` gives each word's own number in the lexicon, or -1."""
    middles = (found.firsts + found.lasts)[:, None] / 2
    overlap = (rivals.firsts <= middles + 1) & (middles - 1 <= rivals.lasts)
    if found.is_unspaced.any():
        overlap = np.where(found.is_unspaced[:, None], _opposed_without_spaces(found, rivals), overlap)
    return np.asarray(overlap & (rivals.words != twins[:, None]))


def _opposed_without_spaces(found: Warped, rivals: Warped) -> np.ndarray:
    """Where words run on, they may share glyphs, and one inside another is no rival."""
    firsts, lasts = found.firsts[:, None], found.lasts[:, None]
    before, after = firsts - rivals.firsts, rivals.lasts - lasts
    same_place = (np.abs(before) <= _SAME_PLACE) & (np.abs(after) <= _SAME_PLACE)
    touches = (rivals.firsts <= lasts + 1) & (firsts - 1 <= rivals.lasts)
    reaches_out = np.maximum(before, after) > _SAME_PLACE
    # A word that held the other could not be likelier than it. One that only shares some glyphs could.
    lead = np.where(np.minimum(before, after) >= -_SAME_PLACE, _LEAD_AROUND, _LEAD_BESIDE)
    return np.asarray(same_place | (touches & reaches_out & (rivals.chances > lead * found.chances[:, None])))


def may_be_parts(found: Warped, twins: Ints, lexicon: Lexicon) -> np.ndarray:
    """Which places are in text without spaces, where any run of glyphs may pass for a word.

    A listed word of Chinese or Japanese stands out all the same. One of Thai has too few letters to choose from.
    """
    is_part = found.is_unspaced.copy()
    listed = np.flatnonzero(is_part & (twins >= 0))
    is_part[listed] = [script_of(lexicon.rows[twin][0]) not in _SYLLABIC for twin in twins[listed].tolist()]
    return is_part


def within_longer_words(found: Warped, word_edges: Ints) -> np.ndarray:
    """Which places are only a part of a word of the text. Its words' first and last columns are given in order."""
    if not len(word_edges):
        return np.zeros(len(found.words), bool)
    nearest = np.maximum(word_edges[:, 0].searchsorted((found.firsts + found.lasts) // 2, "right") - 1, 0)
    firsts, lasts = word_edges[nearest].T
    rest = (lasts - firsts) - (found.lasts - found.firsts)
    return np.asarray((rest >= _TWO_GLYPHS) & (found.firsts <= lasts) & ~found.is_unspaced)


def held_back(boost: Floats, are_within: np.ndarray) -> Floats:
    """A word's boost makes up for doubtful letters. It must not make up for a gap that is hardly there."""
    return np.where(are_within, np.minimum(boost, _MOST_WITHIN), boost)


def scores(
    chances: Floats, boost: Floats, opposition: Floats, are_parts: np.ndarray, fit: Calibration = CALIBRATION
) -> Floats:
    """From 0 to 1. `opposition` is what the boosts add to the chances of each place's rivals."""
    odds = np.exp(fit.shift + fit.part * are_parts) * (chances * boost / (1.0001 - chances + opposition)) ** fit.slope
    return np.asarray(odds / (1 + odds), np.float32)
