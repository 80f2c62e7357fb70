"""Names for the kinds of array that pass between stages."""

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
"""A picture, shaped (rows, columns)."""

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
