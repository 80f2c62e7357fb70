"""Find closed captions in video packets (ATSC A/53), without decoding any picture."""

import heapq
import re
from functools import lru_cache
from itertools import count
from math import inf
from typing import Any

import av

from ....core.records.cues import Cue
from ..decoder import Decoder, Screen, tidy_lines
from .cea608 import Field
from .cea708 import Services

CARRIERS = {"mpeg2video", "h264", "hevc", "vvc"}
_MARKER = b"GA94\x03"
_LONGEST_DATA = 2 + 31 * 3 + 16  # a header and 31 triplets, with room for escapes
_MOST_REORDERED = 40
_TYPING_PAUSE = 0.7
_HEAD_BYTES, _KEY_FRAME_HEAD_BYTES = 2048, 8192
_SEARCH_ALL_AT_FIRST, _SEARCH_ALL_EVERY = 7, 47  # packets; primes, so that they fall on every kind of picture in turn
_FIRST_PACKETS = 250
_VALID, _KIND = 4, 3  # bits of a triplet's first byte
_FIELD_1, _FIELD_2, _PACKET_DATA, _PACKET_START = range(4)

type Lines = tuple[str, ...]


def _triplet_of(*kinds: int) -> bytes:
    """A pattern for the first byte of a valid triplet."""
    return b"[%b]" % re.escape(bytes(flags for flags in range(256) if flags & _VALID and flags & _KIND in kinds))


_CEA_608, _CEA_708 = _triplet_of(_FIELD_1, _FIELD_2), _triplet_of(_PACKET_DATA, _PACKET_START)
_INVALID = b"[%b]" % re.escape(bytes(flags for flags in range(256) if not flags & _VALID))
_PADDING = _INVALID + b"..|" + _CEA_608 + rb"[\x00\x80]{2}"
_RUN = re.compile(
    rb"(?:%b)*+(?:(%b..|%b..(?:%b..)*)|.*)" % (_PADDING, _CEA_608, _CEA_708, _triplet_of(_PACKET_DATA)), re.DOTALL
)
"""After any padding, one triplet of CEA-608, or all that follow each other in a packet of CEA-708."""


class ClosedCaptions(Decoder):
    """Gives whole words only, so that WAR is never reported while WARD is being typed."""

    def __init__(self, codec: str) -> None:
        self._codec = codec
        self._fields = Field(1), Field(2)
        self._services = Services()
        self._waiting: list[tuple[float, int, tuple[bytes, ...]]] = []
        self._arrivals = count()
        self._newest = -inf
        self._given: dict[str, Lines] = {}
        self._unfinished: dict[str, tuple[float, Lines]] = {}
        self._cues: list[Cue] = []
        self._packets = 0
        self._has_deep_data = False

    def feed(self, packet: av.Packet[Any], time: float) -> list[Cue]:
        # Frames come in decoding order. Once a later frame than any before arrives, no earlier one is to come.
        if time > self._newest or len(self._waiting) > _MOST_REORDERED:
            self._newest = time
            if self._waiting:
                self._decode_waiting()
        triplets = self._triplets_in(packet) if self._codec in CARRIERS else bytes(packet)
        if triplets and (runs := _runs_in(triplets)):
            heapq.heappush(self._waiting, (time, next(self._arrivals), runs))
        return self._taken() if self._cues else []

    def advance(self, time: float) -> list[Cue]:
        if time == inf:
            self._decode_waiting()
        decoded_until = min(time, self._waiting[0][0]) if self._waiting else time
        for track, (typed_at, lines) in list(self._unfinished.items()):
            if decoded_until - typed_at > _TYPING_PAUSE:
                del self._unfinished[track]
                self._give_if_changed(typed_at, track, lines)
        return self._taken()

    @property
    def held_since(self) -> float:
        return min((typed_at for typed_at, _ in self._unfinished.values()), default=inf)

    def _triplets_in(self, packet: av.Packet[Any]) -> bytes:
        """Captions come before a picture's slices, and searching those would cost more than all else here.

        So only a few packets are searched to their ends, until one has captions further in, as a second field does.
        """
        self._packets += 1
        if self._has_deep_data:
            return caption_data(bytes(packet), self._codec)
        head = memoryview(packet)[: _KEY_FRAME_HEAD_BYTES if packet.is_keyframe else _HEAD_BYTES]
        in_head = caption_data(bytes(head), self._codec)
        if self._packets % (_SEARCH_ALL_EVERY if self._packets > _FIRST_PACKETS else _SEARCH_ALL_AT_FIRST):
            return in_head
        in_all = caption_data(bytes(packet), self._codec)
        self._has_deep_data = in_all != in_head
        return in_all

    def _decode_waiting(self) -> None:
        while self._waiting:
            time, _, runs = heapq.heappop(self._waiting)
            for run in runs:
                kind = run[0] & _KIND
                if kind <= _FIELD_2:
                    screens = self._fields[kind].feed(run[1], run[2])
                else:
                    pairs = bytearray(run)
                    del pairs[::3]
                    screens = self._services.feed(pairs, starts_packet=kind == _PACKET_START)
                for screen in screens:
                    self._give_whole_words(screen, time)

    def _give_whole_words(self, screen: Screen, time: float) -> None:
        track, lines = screen.track, tidy_lines(screen.rows)
        if track in self._unfinished:
            typed_at, typed = self._unfinished.pop(track)
            has_left_row = not lines or lines[:-1] != typed[:-1]
            if has_left_row or (lines == typed and not screen.is_in_word) or lines[-1].startswith(typed[-1] + " "):
                self._give_if_changed(typed_at, track, typed)  # its last word was whole
        if screen.is_in_word and lines:
            self._unfinished[track] = time, lines
            finished_words = lines[-1].rpartition(" ")[0]
            if not finished_words:
                return
            lines = (*lines[:-1], finished_words)
        self._give_if_changed(time, track, lines)

    def _give_if_changed(self, time: float, track: str, lines: Lines) -> None:
        if lines != self._given.get(track, ()):
            self._given[track] = lines
            self._cues.append(Cue(time, track, lines))

    def _taken(self) -> list[Cue]:
        cues, self._cues = self._cues, []
        return cues


@lru_cache(2048)  # most frames hold padding, a command or two common letters
def _runs_in(triplets: bytes) -> tuple[bytes, ...]:
    # Most of a frame's triplets are the usual padding at its end, which is quicker to strip than to match.
    length = len(triplets.rstrip(b"\xfa\0"))
    return tuple(filter(None, _RUN.findall(triplets, 0, length + -length % 3)))


def caption_data(frame: bytes, codec: str) -> bytes:
    """The cc_data triplets in a coded frame's user data or SEI messages. Each field of a frame may have its own."""
    triplets = b""
    place = frame.find(_MARKER)
    while place >= 0:
        place += len(_MARKER)
        data = frame[place : place + _LONGEST_DATA]
        if codec != "mpeg2video":
            data = data.replace(b"\0\0\3", b"\0\0")
        if data and data[0] & 0x40:
            length = 3 * (data[0] & 0x1F)
            if len(data) >= 2 + length:
                triplets += data[2 : 2 + length]
        place = frame.find(_MARKER, place)
    return triplets
