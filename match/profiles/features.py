"""The paper's features: eight numbers for each column of a word's image."""

import numpy as np

from ...core.arrays import Floats, Grey


def profile_columns(word: Grey) -> Floats:
    """Shaped (columns, 8), for light ink on black.

    Upper, lower, projection and transition profiles, then the ink's mean height, its deviation, and the
    zeroth moments of the upper and lower halves. Each lies between 0 and 1.
    """
    ink = word * np.float32(1 / 255)
    solid, rows = ink > 0.5, np.linspace(0, 1, len(ink), dtype=np.float32)[:, None]
    inked, mass = solid.any(0), ink.sum(0) + 1e-3
    upper = np.where(inked, solid.argmax(0) / len(ink), 0.5)
    lower = np.where(inked, solid[::-1].argmax(0) / len(ink), 0.5)
    transitions = np.abs(np.diff(ink, axis=0, prepend=0, append=0)).sum(0).clip(max=8) / 8
    mean = np.where(inked, (ink * rows).sum(0) / mass, 0.5)
    deviation = 2 * np.sqrt((ink * np.square(rows - mean)).sum(0) / mass) * inked
    halves = [half.sum(0) / mass.max() for half in np.array_split(ink, 2)]
    return np.stack([upper, lower, mass / mass.max(), transitions, mean, deviation, *halves], 1).astype(np.float32)
