"""What the roles send each other: one byte for the format's version, then MessagePack. See docs/kafka.md."""

from functools import cache
from typing import Any

import msgspec

from ...core.errors import MessageError

FORMAT = 2
_LATEST_TIME = 1e11

_decoder = cache(msgspec.msgpack.Decoder)


def encoded(message: object) -> bytes:
    return bytes([FORMAT]) + msgspec.msgpack.encode(message, enc_hook=lambda number: number.item())  # NumPy's numbers


def decoded(value: bytes | None, kind: Any) -> Any:
    if not value or value[0] != FORMAT:
        raise MessageError(f"not a message of format {FORMAT}")
    try:
        return _decoder(kind).decode(memoryview(value)[1:])
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise MessageError(str(error)) from None


def check_numbers(*numbers: float) -> None:
    """One that is infinite, or is not a number, would spoil every search of its channel."""
    if not all(abs(number) < _LATEST_TIME for number in numbers):
        raise MessageError("it holds an impossible time or place")
