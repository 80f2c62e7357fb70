"""Find closed captions in video packets (ATSC A/53), without decoding any picture."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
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


class ClosedCaptions(Decoder):
    """Gives whole words only, so that WAR is never reported while WARD is being typed."""

    def __init__(self, codec: str) -> None:
        self._codec = codec
        self._fields = Field(1), Field(2)
        self._services = Services()
        self._waiting: list[tuple[float, int, bytes]] = []
        self._arrivals = count()
        self._newest = -inf
        self._given: dict[str, tuple[str, ...]] = {}
        self._unfinished: dict[str, tuple[float, Cue]] = {}

    def feed(self, packet: av.Packet[Any], time: float) -> Iterator[Cue]:
        # Frames come in decoding order. Once a later frame than any before arrives, no earlier one is to come.
        if time > self._newest or len(self._waiting) > _MOST_REORDERED:
            yield from self._decode_waiting()
            self._newest = time
        data = bytes(packet)
        triplets = caption_data(data, self._codec) if self._codec in CARRIERS else data
        if triplets:
            heapq.heappush(self._waiting, (time, next(self._arrivals), triplets))

    def advance(self, time: float) -> Iterator[Cue]:
        if time == inf:
            yield from self._decode_waiting()
        decoded_until = self._waiting[0][0] if self._waiting else time
        for track, (typed_at, cue) in list(self._unfinished.items()):
            if min(time, decoded_until) - typed_at > _TYPING_PAUSE:
                del self._unfinished[track]
                yield from self._if_changed(cue)

    def _decode_waiting(self) -> Iterator[Cue]:
        while self._waiting:
            time, _, triplets = heapq.heappop(self._waiting)
            for screen in self._screens(triplets):
                yield from self._whole_words(screen, time)

    def _screens(self, triplets: bytes) -> Iterator[Screen]:
        for flags, first, second in zip(triplets[::3], triplets[1::3], triplets[2::3], strict=False):
            is_valid, kind = flags & 4, flags & 3
            if is_valid and kind < 2:
                yield from self._fields[kind].feed(first, second)
            elif is_valid:
                yield from self._services.feed(first, second, starts_packet=kind == 3)

    def _whole_words(self, screen: Screen, time: float) -> Iterator[Cue]:
        cue = Cue(time, screen.track, tidy_lines(screen.rows))
        unfinished = self._unfinished.pop(cue.track, None)
        if unfinished and (not cue.lines or cue.lines[:-1] != unfinished[1].lines[:-1]):
            yield from self._if_changed(unfinished[1])  # typing has left that row, so its last word was whole
        if screen.is_in_word and cue.lines:
            self._unfinished[cue.track] = time, cue
            finished_words = cue.lines[-1].rpartition(" ")[0]
            if not finished_words:
                return
            cue = replace(cue, lines=(*cue.lines[:-1], finished_words))
        yield from self._if_changed(cue)

    def _if_changed(self, cue: Cue) -> Iterator[Cue]:
        if cue.lines != self._given.get(cue.track, ()):
            self._given[cue.track] = cue.lines
            yield cue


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
