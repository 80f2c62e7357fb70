"""Sample a stream on a crew's threads, with decoders that take turns from key frame to key frame."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from fractions import Fraction
from itertools import chain
from math import inf

from av.video.codeccontext import VideoCodecContext

from ..core.parallel import Crew
from .clock import Packet
from .sampler import INTERVAL, PACKETS_AFTER_PAUSE, PAUSE, Sampler, Timed

_TURN = 7.6 * INTERVAL  # just short of a whole number of the usual distances between key frames
_MOST_PACKETS = 600
_Done = tuple[list[tuple[Timed, Fraction | None]], int]


class Relay:
    """Used like a `Sampler`. The first turn is taken on the caller's thread, so a short file opens no other decoder."""

    interval = INTERVAL

    def __init__(
        self, first: VideoCodecContext, another: Callable[[], VideoCodecContext], lanes: int, crew: Crew
    ) -> None:
        self._decoders, self._another = [first], another
        self._lanes, self._crew = lanes, crew
        self._last_in_lane: dict[int, Future[_Done]] = {}
        self._sampler, self._turns = Sampler(first), 0
        self._packets: list[tuple[Packet, float]] = []
        self._pending = deque[Future[_Done]]()
        self._began = self._newest = self._key_time = self._wanted_from = -inf
        self._since_pause, self._is_plain = 0, True
        self.undecodable, self.coded_aspect = 0, first.sample_aspect_ratio

    def skip_to(self, time: float) -> None:
        self._wanted_from = time
        self._sampler.skip_to(time)

    def feed(self, packet: Packet, time: float) -> Iterator[Timed]:
        self._since_pause = 0 if time - self._newest > PAUSE else self._since_pause + 1
        self._is_plain &= not packet.has_sidedata("new_extradata")  # only one decoder would be told of it
        may_turn = self._is_plain and packet.is_keyframe and self._since_pause > PACKETS_AFTER_PAUSE
        if may_turn and time - self._began > _TURN and (self._turns or self._sampler.has_sampled):
            self._hand_over(self._sampler.stop())
            self._turns, self._began = self._turns + 1, time
            if len(self._decoders) < self._lanes:
                self._decoders.append(self._another())
            self._sampler = Sampler(self._decoders[self._turns % self._lanes])
            self._sampler.take_over(self._key_time, self._newest)
            self._sampler.skip_to(max(time, self._wanted_from))
        self._began = time if self._began == -inf else self._began
        self._newest, self._key_time = max(self._newest, time), time if packet.is_keyframe else self._key_time
        if not self._turns:
            for timed in self._sampler.feed(packet, time):
                self.coded_aspect = self._sampler.coded_aspect
                yield timed
            return
        self._packets.append((packet, time))
        if len(self._packets) >= _MOST_PACKETS:
            self._hand_over(iter(()))
        yield from self._done(self._lanes)

    def finish(self) -> Iterator[Timed]:
        self._hand_over(self._sampler.finish())
        yield from self._done(0)

    def _hand_over(self, ending: Iterator[Timed]) -> None:
        sampler, packets, self._packets = self._sampler, self._packets, []
        lane = self._turns % self._lanes
        before = self._last_in_lane.get(lane)

        def work() -> _Done:
            if before:  # it has begun, since the crew takes work in order
                before.result()
            frames = chain(*(sampler.feed(*one) for one in packets), ending)
            found = [(timed, sampler.coded_aspect) for timed in frames]
            undecodable, sampler.undecodable = sampler.undecodable, 0
            return found, undecodable

        self._last_in_lane[lane] = self._crew.submit(work)
        self._pending.append(self._last_in_lane[lane])

    def _done(self, most_pending: int) -> Iterator[Timed]:
        while self._pending and (len(self._pending) > most_pending or self._pending[0].done()):
            frames, undecodable = self._pending.popleft().result()
            self.undecodable += undecodable
            for timed, self.coded_aspect in frames:
                yield timed
