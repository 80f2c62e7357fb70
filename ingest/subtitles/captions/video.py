"""Find closed captions in video packets (ATSC A/53), without decoding any picture."""

import heapq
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
_HEAD_BYTES = 2048
_SEARCH_ALL_EVERY = 11  # packets; a prime, so that it falls on every kind of picture in turn
_VALID, _PACKET_START = 4, 3

type Lines = tuple[str, ...]
type Pair = tuple[int, int, int]
"""Two bytes after their kind: 0 and 1 are the fields of CEA-608, and 2 and 3 are CEA-708."""


class ClosedCaptions(Decoder):
    """Gives whole words only, so that WAR is never reported while WARD is being typed."""

    def __init__(self, codec: str) -> None:
        self._codec = codec
        self._fields = Field(1), Field(2)
        self._services = Services()
        self._waiting: list[tuple[float, int, tuple[Pair, ...]]] = []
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
            self._decode_waiting()
            self._newest = time
        triplets = self._triplets_in(packet) if self._codec in CARRIERS else bytes(packet)
        if triplets and (pairs := _pairs_in(triplets)):
            heapq.heappush(self._waiting, (time, next(self._arrivals), pairs))
        return self._taken()

    def advance(self, time: float) -> list[Cue]:
        if time == inf:
            self._decode_waiting()
        decoded_until = min(time, self._waiting[0][0]) if self._waiting else time
        for track, (typed_at, lines) in list(self._unfinished.items()):
            if decoded_until - typed_at > _TYPING_PAUSE:
                del self._unfinished[track]
                self._give_if_changed(typed_at, track, lines)
        return self._taken()

    def _triplets_in(self, packet: av.Packet[Any]) -> bytes:
        """Captions come before a picture's slices, and searching those would cost more than all else here.

        So only a few packets are searched to their ends, until one has captions further in, as a second field does.
        """
        self._packets += 1
        if self._has_deep_data:
            return caption_data(bytes(packet), self._codec)
        in_head = caption_data(bytes(memoryview(packet)[:_HEAD_BYTES]), self._codec)
        if packet.size <= _HEAD_BYTES or not (packet.is_keyframe or self._packets % _SEARCH_ALL_EVERY == 0):
            return in_head
        in_all = caption_data(bytes(packet), self._codec)
        self._has_deep_data = in_all != in_head
        return in_all

    def _decode_waiting(self) -> None:
        while self._waiting:
            time, _, pairs = heapq.heappop(self._waiting)
            for kind, first, second in pairs:
                if kind < len(self._fields):
                    screens = self._fields[kind].feed(first, second)
                else:
                    screens = self._services.feed(first, second, starts_packet=kind == _PACKET_START)
                for screen in screens:
                    self._give_whole_words(screen, time)

    def _give_whole_words(self, screen: Screen, time: float) -> None:
        track, lines = screen.track, tidy_lines(screen.rows)
        if track in self._unfinished:
            typed_at, typed = self._unfinished.pop(track)
            if not lines or lines[:-1] != typed[:-1]:  # typing has left that row, so its last word was whole
                self._give_if_changed(typed_at, track, typed)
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


@lru_cache(256)  # most frames carry the same padding
def _pairs_in(triplets: bytes) -> tuple[Pair, ...]:
    """Those that are marked as valid, less the filler of CEA-608."""
    pairs = []
    for flags, first, second in zip(triplets[::3], triplets[1::3], triplets[2::3], strict=False):
        if flags & _VALID:
            kind = flags & 3
            if kind > 1 or (first | second) & 0x7F:
                pairs.append((kind, first, second))
    return tuple(pairs)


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
