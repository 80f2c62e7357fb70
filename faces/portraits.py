"""A face's portraits as they are stored: side by side in one grey JPEG."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from ..core.arrays import Grey
from .tracks import MOST_PORTRAITS, PORTRAIT_SIDE

_QUALITY = 88


def strip_of(portraits: Sequence[Grey]) -> bytes:
    jpeg = io.BytesIO()
    Image.fromarray(np.hstack(portraits)).save(jpeg, "JPEG", quality=_QUALITY)
    return jpeg.getvalue()


def portraits_in(jpeg: bytes) -> list[Grey]:
    strip = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
    count, spare = divmod(strip.width, PORTRAIT_SIDE)
    if strip.height != PORTRAIT_SIDE or spare or count > MOST_PORTRAITS:
        raise ValueError(f"a picture of {strip.width} by {strip.height} is no strip of portraits")
    return np.hsplit(np.asarray(strip.convert("L")), count)


def is_strip_of_portraits(jpeg: bytes) -> bool:
    try:
        portraits_in(jpeg)
    except OSError, ValueError, Image.DecompressionBombError:
        return False
    return True
