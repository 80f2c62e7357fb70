"""Add CEA-608 roll-up captions to coded video, for the demo's channels and for tests."""

from collections.abc import Iterable
from itertools import batched
from textwrap import wrap
from typing import Any

import av
from anyascii import anyascii

_PAIRS_A_SECOND = 25
_COLUMNS = 32
_NEW_ROW = b"\x14\x25" * 2 + b"\x14\x2d" * 2 + b"\x14\x60" * 2  # roll up, carriage return, bottom row; each twice
_MPEG2_PICTURE, _MPEG2_FIRST_SLICE, _MPEG2_USER_DATA = b"\0\0\1\0", b"\0\0\1\1", b"\0\0\1\xb2"
_H264_SLICES, _HEVC_FIRST_NON_SLICE = (1, 5), 32


class Captioner:
    """Types each text from its time on, in seconds, or as soon as the one before it is done."""

    def __init__(self, texts: Iterable[tuple[float, str]]) -> None:
        self._pairs: dict[int, bytes] = {}
        slot = 0
        for time, text in sorted(texts):
            slot = max(slot, round(time * _PAIRS_A_SECOND))
            for row in wrap(anyascii(text), _COLUMNS):
                for pair in batched(_NEW_ROW + row.encode(), 2, strict=False):
                    self._pairs[slot] = bytes(map(_with_parity, pair)).ljust(2, b"\x80")
                    slot += 1

    def added_to(self, packet: av.Packet[Any], seconds: float, frame_rate: float = 25) -> av.Packet[Any]:
        """The packet of H.264 (Annex B) or MPEG-2 video that is shown at `seconds`, with its part of the captions."""
        frame = round(seconds * frame_rate)
        first, end = (round(number * _PAIRS_A_SECOND / frame_rate) for number in (frame, frame + 1))
        pairs = [self._pairs[slot] for slot in range(first, end) if slot in self._pairs]
        return with_triplets(packet, b"".join(b"\xfc" + pair for pair in pairs))


def with_triplets(packet: av.Packet[Any], triplets: bytes) -> av.Packet[Any]:
    if not triplets:
        return packet
    captioned = av.Packet(with_caption_data(bytes(packet), triplets))
    if packet.stream:
        captioned.stream = packet.stream
    captioned.pts, captioned.dts, captioned.duration = packet.pts, packet.dts, packet.duration
    captioned.time_base, captioned.is_keyframe = packet.time_base, packet.is_keyframe
    return captioned


def with_caption_data(frame: bytes, triplets: bytes, is_hevc: bool = False) -> bytes:
    """A coded frame with up to 31 cc_data triplets put before its first slice."""
    data = b"GA94\x03" + bytes([0x40 | len(triplets) // 3, 0xFF]) + triplets + b"\xff"
    if _MPEG2_PICTURE in frame and not is_hevc:
        place = frame.index(_MPEG2_FIRST_SLICE, frame.index(_MPEG2_PICTURE))
        return frame[:place] + _MPEG2_USER_DATA + data + frame[place:]
    place = frame.index(b"\0\0\1")
    while not (frame[place + 3] >> 1 < _HEVC_FIRST_NON_SLICE if is_hevc else frame[place + 3] & 0x1F in _H264_SLICES):
        place = frame.index(b"\0\0\1", place + 3)
    header = b"\x4e\x01" if is_hevc else b"\x06"  # of a unit of SEI messages
    message = b"\xb5\x00\x31" + data  # ITU-T T.35: the United States, ATSC
    return frame[:place] + b"\0\0\1" + header + bytes([4, len(message)]) + message + b"\x80" + frame[place:]


def _with_parity(code: int) -> int:
    return code if code.bit_count() % 2 else code | 0x80
