"""The line encoder: a strip goes in, and one vector for each step along it comes out."""

from pathlib import Path

import numpy as np

from ....core.arrays import Floats, Grey
from ....core.runtime.networks import Network

line_encoder = Network(Path(__file__).parent.with_name("line_encoder.onnx"))
COLUMN_WIDTH = 2
"""Strip pixels to one learned column."""


def learned_columns(strip: Grey, stretch: float = 1) -> Floats:
    """Unit vectors that lie close to those of the glyphs that the strip shows, whatever the font."""
    import cv2  # a search seldom reads pictures, and starts sooner without OpenCV

    from ....detect.strips import normalised

    if stretch != 1:
        strip = np.asarray(cv2.resize(strip, None, fx=stretch, fy=1, interpolation=cv2.INTER_CUBIC))
    width = strip.shape[1]
    padded = np.hstack([strip, *[strip[:, -1:]] * (-width % 4)])
    return np.asarray(line_encoder(normalised(padded)[None, None])[0][: -(-width // COLUMN_WIDTH)])
