"""Features are a row of columns: a strip goes in, and one vector for each step along it comes out."""

from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from ...core.arrays import Floats, Grey
from ...core.networks import Network
from ...detect.strips import normalised

line_encoder = Network(Path(__file__).with_name("line_encoder.onnx"))
COLUMN_WIDTH = 2
"""Strip pixels to one learned column."""


class Features(Protocol):
    def __call__(self, strip: Grey, /) -> Floats:
        """Shaped (columns, features)."""


def learned_columns(strip: Grey) -> Floats:
    """Unit vectors that lie close to those of the glyphs that the strip shows, whatever the font."""
    padded = np.asarray(cv2.copyMakeBorder(strip, 0, 0, 0, -strip.shape[1] % 4, cv2.BORDER_REPLICATE), np.uint8)
    return np.asarray(line_encoder(normalised(padded)[None, None])[0])


def profile_columns(word: Grey) -> Floats:
    """The paper's features, for light ink on black.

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
