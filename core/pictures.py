"""Pictures as bytes."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from .arrays import Grey
from .records.passages import Extent
from .records.samples import Sample

_LONGEST_JPEG_SIDE = 65_500
_STRIP_STEP = 11  # for every frequency alike: JPEG's usual table spares the eye, and would blur thin strokes
_TIGHT_MARGIN = 4
_HIGHLIGHT, _HIGHLIGHT_OPACITY = np.array([255, 170, 0]), np.array([0.2, 0.26, 0.62])


def packed(strip: Grey) -> bytes:
    """Small enough to keep for every line, and clear enough that reading it costs no accuracy."""
    if strip.shape[1] > _LONGEST_JPEG_SIDE:
        return packed_exactly(strip)
    file = io.BytesIO()
    Image.fromarray(strip).save(file, "JPEG", qtables=[[_STRIP_STEP] * 64], optimize=True)
    return file.getvalue()


def packed_exactly(strip: Grey) -> bytes:
    """Several times as large, but quick, and it unpacks to the very same pixels."""
    import cv2

    return cv2.imencode(".png", strip)[1].tobytes()


def unpacked(picture: bytes) -> Grey:
    """Archives of format 1 hold WebP."""
    with Image.open(io.BytesIO(picture), formats=["JPEG", "PNG", "WEBP"]) as image:
        return np.asarray(image.convert("L"))


def marked(pictures: Sequence[bytes], extents: Sequence[Extent] = (), tight: bool = False) -> bytes:
    """A PNG of a passage's lines, one above another, with the extents highlighted. If `tight`, of the first alone."""
    lines = [np.repeat(unpacked(picture)[:, :, None], 3, axis=2) for picture in pictures]
    for line, left, right in extents:
        word = lines[line][:, max(left, 0) : right + 1]
        word[:] = word * (1 - _HIGHLIGHT_OPACITY) + _HIGHLIGHT * _HIGHLIGHT_OPACITY
        word[-2:] = _HIGHLIGHT
    if tight and extents:
        line, left, right = extents[0]
        first = min(max(left - _TIGHT_MARGIN, 0), lines[line].shape[1] - 1)
        lines = [lines[line][:, first : max(right + _TIGHT_MARGIN, first + 1)]]
    width = max(line.shape[1] for line in lines)
    file = io.BytesIO()
    Image.fromarray(np.vstack([_widened(line, width) for line in lines])).save(file, "PNG", compress_level=1)
    return file.getvalue()


def _widened(line: Grey, width: int) -> Grey:
    """Filled out with the tone of its plate."""
    plate = int(np.median(line[[0, -1]]))
    return np.pad(line, ((0, 0), (0, width - line.shape[1]), (0, 0)), constant_values=plate)


def colour_frame(sample: Sample, width: int) -> Image.Image:
    """The whole frame, shrunk to at most this width and twice this height."""
    import cv2

    rows, columns = sample.picture.shape
    scale = min(width / columns, 2 * width / rows, 1)
    size = max(round(columns * scale), 1), max(round(rows * scale), 1)
    # Averaging every pixel of an HD frame would cost more than coding the result. Halving is quick.
    larger = cv2.resize(sample.picture, (2 * size[0], 2 * size[1])) if scale < 0.5 else sample.picture
    luma = cv2.resize(larger, size, interpolation=cv2.INTER_AREA)
    if sample.chroma is None:
        return Image.fromarray(luma).convert("RGB")
    chroma = cv2.resize(sample.chroma, size, interpolation=cv2.INTER_LINEAR)
    blue, red = cv2.split(chroma)
    return Image.fromarray(cv2.cvtColor(cv2.merge([luma, red, blue]), cv2.COLOR_YCrCb2RGB))
