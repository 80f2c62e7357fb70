"""The line encoder: a strip goes in, and one vector for each step along it comes out."""

from pathlib import Path

import numpy as np

from ...core.arrays import Floats, Grey
from ...core.runtime.networks import Network

line_encoder = Network(Path(__file__).with_name("line_encoder.onnx"))
COLUMN_WIDTH = 2
"""Strip pixels to one learned column."""


def learned_columns(strip: Grey) -> Floats:
    """Unit vectors that lie close to those of the glyphs that the strip shows, whatever the font."""
    from ...detect.strips import normalised  # a search seldom reads pictures, and starts sooner without OpenCV

    width = strip.shape[1]
    padded = np.hstack([strip, *[strip[:, -1:]] * (-width % 4)])
    return np.asarray(line_encoder(normalised(padded)[None, None])[0])
