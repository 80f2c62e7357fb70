"""Pictures as bytes."""

import io

import numpy as np
from PIL import Image

from .arrays import Grey

_WEBP_SIDE = 16_383


def packed(strip: Grey) -> bytes:
    """Small enough to keep for every caption, and clear enough to be read again by a later model."""
    file = io.BytesIO()
    if strip.shape[1] > _WEBP_SIDE:
        Image.fromarray(strip).save(file, "PNG")
    else:
        Image.fromarray(strip).save(file, "WEBP", quality=40, method=3)
    return file.getvalue()


def unpacked(picture: bytes) -> Grey:
    return np.asarray(Image.open(io.BytesIO(picture), formats=["WEBP", "PNG"]).convert("L"))


def marked(strip: Grey, left: float, right: float, shown: tuple[float, float] = (0, np.inf)) -> bytes:
    """A PNG of the `shown` pixel columns, with those from `left` to `right` highlighted and underlined."""
    colour = np.repeat(strip[:, :, None], 3, 2)
    word = colour[:, max(int(left), 0) : int(right) + 1]
    word[:] = word * np.array([0.8, 0.74, 0.38]) + np.array([51, 40, 0])
    word[-2:] = 255, 170, 0
    file = io.BytesIO()
    first, end = (int(np.clip(edge, 0, strip.shape[1])) for edge in shown)
    Image.fromarray(colour[:, first:end]).save(file, "PNG")
    return file.getvalue()
