"""What the roles send each other: one byte for the format's version, then MessagePack. See docs/kafka.md."""

import io
from dataclasses import dataclass, replace
from functools import cache
from math import isfinite
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from PIL import Image

from ...alert.rules import Orders
from ...core.errors import MessageError
from ...core.live import Frame, Outage
from ...core.records import Sample, Span
from ...ingest.files.source import MOST_PIXELS

FORMAT = 1
MOST_BYTES = 800_000
"""A frame or a chunk of a recording fits a broker's default limit."""

_QUALITIES = 93, 85, 70
_Side = Annotated[int, msgspec.Meta(ge=1, le=65_000)]
T = TypeVar("T")


class PackedFrame(msgspec.Struct, tag="frame", tag_field="kind"):
    channel: str
    zero: float
    number: int
    received: float
    time: float
    interlaced: bool
    size: tuple[_Side, _Side]
    jpeg: bytes
    preview: bytes | None = None


class PackedOutage(msgspec.Struct, tag="outage", tag_field="kind"):
    channel: str
    span: Span
    reason: str


class PackedOrders(msgspec.Struct):
    """Many channels may share one long word list, so each list is sent once, with its channels."""

    orders: Orders
    word_lists: list[tuple[tuple[str, ...], list[str]]]


@dataclass(frozen=True)
class ClipRequest:
    """`held` gives the size of each piece that the sink has already."""

    id: str
    channel: str
    span: Span
    held: dict[str, int]


@dataclass(frozen=True)
class Chunk:
    """Part of a piece of recording. One with no `name` ends the answer, and `size` then counts its pieces."""

    request: str
    name: str
    size: int
    offset: int = 0
    data: bytes = b""


def encoded(message: object) -> bytes:
    return bytes([FORMAT]) + msgspec.msgpack.encode(message, enc_hook=lambda number: number.item())


_decoder = cache(msgspec.msgpack.Decoder)


def decoded[T](value: bytes | None, kind: type[T]) -> T:
    if not value or value[0] != FORMAT:
        raise MessageError(f"not a message of format {FORMAT}")
    try:
        message: T = _decoder(kind).decode(memoryview(value)[1:])  # type: ignore[arg-type]
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise MessageError(str(error)) from None
    return message


def packed(message: Frame | Outage) -> bytes:
    if isinstance(message, Outage):
        return encoded(PackedOutage(message.channel, message.span, message.reason))
    sample, picture = message.sample, Image.fromarray(message.sample.picture)
    origin = message.channel, message.zero, message.number, message.received
    return encoded(PackedFrame(*origin, sample.time, sample.interlaced, picture.size, _jpeg(picture), message.preview))


def _jpeg(picture: Image.Image) -> bytes:
    for quality in _QUALITIES:
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=quality)
        if file.tell() <= MOST_BYTES:
            return file.getvalue()
    return _jpeg(picture.reduce(2))


def unpacked(value: bytes | None) -> Frame | Outage:
    either: Any = PackedFrame | PackedOutage
    one: PackedFrame | PackedOutage = decoded(value, either)
    if not isfinite(sum(one.span) if isinstance(one, PackedOutage) else one.zero + one.time + one.received):
        raise MessageError("a time is not a number")
    if isinstance(one, PackedOutage):
        return Outage(one.channel, one.span, one.reason)
    try:
        picture = Image.open(io.BytesIO(one.jpeg), formats=["JPEG"])
        if max(one.size[0] * one.size[1], picture.width * picture.height) > MOST_PIXELS:
            raise MessageError(f"the frame is larger than the limit of {MOST_PIXELS:,} pixels")
        grey = np.asarray(picture.convert("L").resize(one.size))
    except OSError, Image.DecompressionBombError:
        raise MessageError("the frame is not a whole JPEG") from None
    return Frame(one.channel, one.zero, one.number, one.received, Sample(one.time, grey, one.interlaced), one.preview)


def packed_orders(orders: Orders) -> bytes:
    users: dict[tuple[str, ...], list[str]] = {}
    for name, tuning in orders.channels.items():
        users.setdefault(tuning.own_words, []).append(name)
    bare = {name: replace(tuning, own_words=()) for name, tuning in orders.channels.items()}
    return encoded(PackedOrders(replace(orders, channels=bare), list(users.items())))


def unpacked_orders(value: bytes) -> Orders:
    one = decoded(value, PackedOrders)
    words = {name: listed for listed, names in one.word_lists for name in names}
    channels = {name: replace(tuning, own_words=words.get(name, ())) for name, tuning in one.orders.channels.items()}
    return replace(one.orders, channels=channels)
