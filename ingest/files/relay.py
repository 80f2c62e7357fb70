"""Sample a stream on a crew's threads, with decoders that take turns from key frame to key frame."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from itertools import chain
from math import inf

from av.video.codeccontext import VideoCodecContext

from ...core.parallel import Crew
from .clock import Packet
from .picture import Aspect
from .sampler import INTERVAL, PACKETS_AFTER_PAUSE, PAUSE, Sampler, Shot

_TURN = 7.6 * INTERVAL  # just short of a whole number of the usual distances between key frames
_MOST_PACKETS = 600
_Done = tuple[list[Shot], int]


class Relay:
    """Used like a `Sampler`. The first turn is taken on the caller's thread, so a short file opens no other decoder."""

    interval = INTERVAL

    def __init__(
        self, first: VideoCodecContext, another: Callable[[], VideoCodecContext], aspect: Aspect, lanes: int, crew: Crew
    ) -> None:
        self._decoders, self._another = [first], another
        self._aspect, self._lanes, self._crew = aspect, lanes, crew
        self._last_in_lane: dict[int, Future[_Done]] = {}
        self._sampler, self._turns = Sampler(first, aspect), 0
        self._packets: list[tuple[Packet, float]] = []
        self._pending = deque[Future[_Done]]()
        self._began = self._newest = self._key_time = self._wanted_from = -inf
        self._since_pause, self._is_plain = 0, True
        self.undecodable = 0

    def skip_to(self, time: float) -> None:
        self._wanted_from = time
        self._sampler.skip_to(time)

    def feed(self, packet: Packet, time: float) -> Iterator[Shot]:
        self._since_pause = 0 if time - self._newest > PAUSE else self._since_pause + 1
        self._is_plain &= not packet.has_sidedata("new_extradata")  # only one decoder would be told of it
        may_turn = self._is_plain and packet.is_keyframe and self._since_pause > PACKETS_AFTER_PAUSE
        if may_turn and time - self._began > _TURN and (self._turns or self._sampler.has_sampled):
            self._hand_over(self._sampler.stop())
            self._turns, self._began = self._turns + 1, time
            if len(self._decoders) < self._lanes:
                self._decoders.append(self._another())
            self._sampler = Sampler(self._decoders[self._turns % self._lanes], self._aspect)
            self._sampler.take_over(self._key_time, self._newest)
            self._sampler.skip_to(max(time, self._wanted_from))
        self._began = time if self._began == -inf else self._began
        self._newest, self._key_time = max(self._newest, time), time if packet.is_keyframe else self._key_time
        if not self._turns:
            yield from self._sampler.feed(packet, time)
            return
        self._packets.append((packet, time))
        if len(self._packets) >= _MOST_PACKETS:
            self._hand_over(iter(()))
        yield from self._done(self._lanes)

    def finish(self) -> Iterator[Shot]:
        self._hand_over(self._sampler.finish())
        yield from self._done(0)

    def _hand_over(self, ending: Iterator[Shot]) -> None:
        sampler, packets, self._packets = self._sampler, self._packets, []
        lane = self._turns % self._lanes
        before = self._last_in_lane.get(lane)

        def work() -> _Done:
            if before:  # it has begun, since the crew takes work in order
                before.result()
            shots = list(chain(*(sampler.feed(*one) for one in packets), ending))
            undecodable, sampler.undecodable = sampler.undecodable, 0
            return shots, undecodable

        self._last_in_lane[lane] = self._crew.submit(work)
        self._pending.append(self._last_in_lane[lane])

    def _done(self, most_pending: int) -> Iterator[Shot]:
        while self._pending and (len(self._pending) > most_pending or self._pending[0].done()):
            shots, undecodable = self._pending.popleft().result()
            self.undecodable += undecodable
            yield from shots
