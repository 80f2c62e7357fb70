"""The line encoder: a strip goes in, and one vector for each step along it comes out."""

from pathlib import Path

import cv2
import numpy as np

from ...core.arrays import Floats, Grey
from ...core.runtime.networks import Network
from ...detect.strips import normalised

line_encoder = Network(Path(__file__).with_name("line_encoder.onnx"))
COLUMN_WIDTH = 2
"""Strip pixels to one learned column."""


def learned_columns(strip: Grey) -> Floats:
    """Unit vectors that lie close to those of the glyphs that the strip shows, whatever the font."""
    padded = np.asarray(cv2.copyMakeBorder(strip, 0, 0, 0, -strip.shape[1] % 4, cv2.BORDER_REPLICATE), np.uint8)
    return np.asarray(line_encoder(normalised(padded)[None, None])[0])
