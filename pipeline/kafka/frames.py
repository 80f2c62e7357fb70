"""The messages of the topics `frames` and `sound`."""

import io
from typing import Annotated

import cv2
import msgspec
import numpy as np
from PIL import Image

from ...core.arrays import Grey
from ...core.errors import MessageError
from ...core.records.cues import Cue, Sound
from ...core.records.live import Frame, Outage
from ...core.records.samples import Sample, Span
from ...ingest.files.source import MOST_PIXELS
from .messages import check_numbers, decoded, encoded

_MOST_PICTURE_BYTES, _MOST_COLOUR_BYTES = 750_000, 150_000
"""Together they fit a broker's default limit."""
_QUALITIES = 93, 85, 70

type _Side = Annotated[int, msgspec.Meta(ge=1, le=65_000)]


class _OnAir(msgspec.Struct, tag_field="kind", kw_only=True):
    channel: str
    zero: float
    number: int
    received: float
    programme: str | None
    trouble: str
    cues: tuple[Cue, ...]


class _Picture(_OnAir, tag="frame", kw_only=True):
    time: float
    interlaced: bool
    size: tuple[_Side, _Side]
    jpeg: bytes
    colour: bytes | None
    """A grey JPEG of Cb with Cr under it."""


class _Cue(_OnAir, tag="cue", kw_only=True):
    cue: Cue


class _Sound(_OnAir, tag="sound", kw_only=True):
    sound: Sound


class _Outage(msgspec.Struct, tag="outage", tag_field="kind"):
    channel: str
    span: Span
    reason: str


def packed_frame(message: Frame | Outage) -> bytes:
    if isinstance(message, Outage):
        return encoded(_Outage(message.channel, message.span, message.reason))
    shared = {name: getattr(message, name) for name in _OnAir.__struct_fields__}
    item = message.sample
    if isinstance(item, Cue):
        return encoded(_Cue(cue=item, **shared))
    if isinstance(item, Sound):
        return encoded(_Sound(sound=item, **shared))
    colour = None if item.chroma is None else _jpeg(np.vstack(cv2.split(item.chroma)), _MOST_COLOUR_BYTES)
    jpeg, (height, width) = _jpeg(item.picture, _MOST_PICTURE_BYTES), item.picture.shape
    return encoded(
        _Picture(time=item.time, interlaced=item.interlaced, size=(width, height), jpeg=jpeg, colour=colour, **shared)
    )


def _jpeg(picture: Grey, most_bytes: int) -> bytes:
    for quality in _QUALITIES:
        _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])
        if len(jpeg) <= most_bytes:
            return jpeg.tobytes()
    return _jpeg(np.asarray(Image.fromarray(picture).reduce(2)), most_bytes)


def unpacked_frame(value: bytes | None) -> Frame | Outage:
    message: _Picture | _Cue | _Sound | _Outage = decoded(value, _Picture | _Cue | _Sound | _Outage)
    item: Sample | Cue | Sound
    match message:
        case _Outage():
            check_numbers(*message.span)
            return Outage(message.channel, message.span, message.reason)
        case _Cue():
            item = message.cue
        case _Sound():
            item = message.sound
            if len(item.samples) % 2:
                raise MessageError("the sound ends in half a sample")
        case _Picture():
            item = _sample(message)
    check_numbers(message.zero, message.received, item.time)
    frame = Frame(sample=item, **{name: getattr(message, name) for name in _OnAir.__struct_fields__})
    for cue in frame.all_cues:
        check_numbers(cue.time, cue.duration or 0.0)
    return frame


def _sample(message: _Picture) -> Sample:
    chroma = None
    if message.colour:
        planes = _grey(message.colour)
        rows = len(planes) // 2
        chroma = np.asarray(cv2.merge([planes[:rows], planes[-rows:]]), np.uint8) if rows else None
    return Sample(message.time, _grey(message.jpeg, message.size), message.interlaced, chroma=chroma)


def _grey(jpeg: bytes, size: tuple[int, int] | None = None) -> Grey:
    try:
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
            size = size or image.size
            if max(size[0] * size[1], image.width * image.height) > MOST_PIXELS:
                raise MessageError(f"the frame is larger than the limit of {MOST_PIXELS:,} pixels")
            grey = image if image.mode == "L" else image.convert("L")
            return np.asarray(grey if grey.size == size else grey.resize(size))
    except OSError, Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise MessageError("the frame is not a whole JPEG") from None
