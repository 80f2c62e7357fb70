"""Turn the chance that a word's glyphs are there into the chance that the word is, given its rivals.

The warping takes all rows of glyphs as equally likely. A real word is likelier than that, the more so the longer
and commoner it is, so its chance is raised, and so are those of the lexicon's words that would take its place.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints
from .warp import Warped

THRESHOLD = 0.5
_SAME_PLACE = 3  # columns


class Calibration(NamedTuple):
    """Fitted on generated lines by `python -m train.calibrate`."""

    rarest: float = -13.0
    """The log frequency that a keyword is given at the least."""
    offset: float = 1.0
    frequency_weight: float = 0.4
    surprise_weight: float = 0.4
    most: float = 4.0
    slope: float = 1.0
    shift: float = 0.0


CALIBRATION = Calibration()
LEAST_CHANCE_OF_A_HIT = float(1 / (1 + np.exp(CALIBRATION.most + CALIBRATION.shift / CALIBRATION.slope)))


def boosts(frequencies: Floats, surprises: Floats, fit: Calibration = CALIBRATION) -> Floats:
    evidence = fit.offset + fit.frequency_weight * np.log(frequencies) + fit.surprise_weight * surprises
    return np.asarray(np.exp(np.clip(evidence, 0, fit.most)), np.float32)


def scores(
    found: Warped, boost: Floats, twins: Ints, rivals: Warped, rival_boost: Floats, fit: Calibration = CALIBRATION
) -> Floats:
    """A score from 0 to 1 for each place found. `twins` gives its word's number in the lexicon, or -1."""
    firsts, lasts = found.firsts[:, None], found.lasts[:, None]
    middles = (firsts + lasts) / 2
    overlap = (rivals.firsts <= middles + 1) & (middles - 1 <= rivals.lasts)
    # Where words run on, one inside another is no rival: only one in the very same place is.
    same_place = (np.abs(rivals.firsts - firsts) <= _SAME_PLACE) & (np.abs(rivals.lasts - lasts) <= _SAME_PLACE)
    opposed = np.where(found.ends[:, None], same_place, overlap) & (rivals.words != twins[:, None])
    against = 1.0001 - found.chances + opposed @ (rivals.chances * (rival_boost - 1))
    odds = np.exp(fit.shift) * (found.chances * boost / against) ** fit.slope
    return np.asarray(odds / (1 + odds), np.float32)
