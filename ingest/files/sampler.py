"""Take about one frame a second from a stream, and decode only what those frames depend on."""

from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

import av
from av.video.codeccontext import VideoCodecContext

from ...core.arrays import Grey
from .clock import TICK, Packet
from .picture import Aspect, shown_picture

INTERVAL = 1.0
_LONGEST_GAP = 1.45  # in intervals, so that text which stands for 1.5 s is always sampled
_LONGEST_WAIT = 1.3  # the next frame that is decoded may lie a few beyond the one that is due
_SHORTEST_WAIT = 0.4
_MOST_HELD = 300
PAUSE, PACKETS_AFTER_PAUSE = 0.7 * INTERVAL, 50

_Timed = tuple[float, av.VideoFrame]


class Shot(NamedTuple):
    time: float
    frame: av.VideoFrame
    picture: Grey
    interlaced: bool


class Sampler:
    """Packets are held undecoded until a sample is due. A key frame makes those before it needless."""

    def __init__(self, decoder: VideoCodecContext, aspect: Aspect) -> None:
        self._decoder, self._aspect = decoder, aspect
        if not decoder.is_open:
            decoder.thread_count = 1
        self.interval = INTERVAL
        self.undecodable = 0
        self._held: list[Packet] = []
        self._must_restart = False
        self._wanted: float | None = None
        self._sampled = -inf
        self._newest = 0.0
        self._key_time = -inf
        self._key_distance = inf
        self._key_alone = False
        self._decode_all_for = 0
        self._unsampled: _Timed | None = None

    @property
    def has_sampled(self) -> bool:
        return self._sampled > -inf

    def take_over(self, key_time: float, newest: float) -> None:
        """Start in mid-stream, given the times of the last key frame and the newest frame before."""
        self._key_time, self._newest = key_time, newest

    def stop(self) -> Iterator[Shot]:
        """Give the sample that is due, if any, where another sampler takes over at a key frame."""
        if self._wanted is not None:
            self._held.append(av.Packet())
            yield from self._if_wanted(self._decode_held("NONREF"))

    def skip_to(self, time: float) -> None:
        """Give no sample before `time`."""
        self._sampled = time - self.interval

    def feed(self, packet: Packet, time: float) -> Iterator[Shot]:
        packet.pts, packet.dts, packet.time_base = round(time / TICK), None, TICK
        if time - self._newest > PAUSE:
            self._decode_all_for = PACKETS_AFTER_PAUSE
        self._newest = max(self._newest, time)
        if self._key_alone:
            yield from self._if_wanted(self._key_frame(packet))
        if packet.is_keyframe:
            self._key_time, self._key_distance = time, time - self._key_time
        if self._decode_all_for:
            self._decode_all_for -= 1
            self._held.append(packet)
            yield from self._spaced(self._decode_held("DEFAULT"))
            return
        if self._wanted is None:
            self._plan(packet, time)
        self._held.append(packet)
        if (self._wanted is not None and not self._key_alone) or len(self._held) > _MOST_HELD:
            yield from self._if_wanted(self._decode_held("NONREF"))

    def finish(self) -> Iterator[Shot]:
        """What is due of the last frames, and the very last unless one of its size was sampled just before."""
        size = self._decoder.width, self._decoder.height
        self._held.append(av.Packet())  # an empty packet drains the decoder
        yield from self._spaced(self._decode_held("DEFAULT"))
        if self._unsampled:
            time, frame = self._unsampled
            if time - self._sampled >= _SHORTEST_WAIT or (time > self._sampled and (frame.width, frame.height) != size):
                yield self._shot(*self._unsampled)

    def _plan(self, packet: Packet, time: float) -> None:
        longest = self.interval * _LONGEST_WAIT
        waited, to_next_key = time - self._sampled, self._key_time + self._key_distance - self._sampled
        if packet.is_keyframe:
            self._held, self._must_restart = [], True
            if waited > 0.95 * self.interval or (to_next_key > longest and waited > _SHORTEST_WAIT):
                self._wanted, self._key_alone = time, self._key_distance <= longest
            return
        # The last sample before a key frame comes as early as it may, since what follows it is never decoded.
        last_gap = self.interval * _LONGEST_GAP
        wait = longest if to_next_key <= last_gap else min(self.interval, max(to_next_key - last_gap, _SHORTEST_WAIT))
        is_key_near = waited < to_next_key <= last_gap
        if waited >= wait and not is_key_near:
            self._wanted = max(self._sampled + wait, time - 0.3)

    def _key_frame(self, following: Packet) -> list[av.VideoFrame]:
        """Drain a key frame out of the decoder, which would otherwise keep it until it had decoded two more."""
        self._key_alone, held = False, self._held
        frames = list(self._decode_held("DEFAULT"))
        if self._decoder.name == "h264" and not frames and not following.is_keyframe:
            self._decoder.skip_frame = "NONKEY"  # skips a new frame, but not the key frame's second field
            frames += self._decode(following)
        frames += self._decode(av.Packet())
        self._held, self._must_restart = held, True
        return frames

    def _decode_held(self, skip: str) -> Iterator[av.VideoFrame]:
        if self._must_restart:
            self._decoder.flush_buffers()
        held, self._held, self._must_restart = self._held, [], False
        self._decoder.skip_frame = skip  # type: ignore[assignment]
        for packet in held:
            yield from self._decode(packet)

    def _decode(self, packet: Packet) -> list[av.VideoFrame]:
        try:
            return self._decoder.decode(packet if packet.size else None)
        except av.FFmpegError:
            self.undecodable += packet.size > 0 and self.has_sampled  # errors are usual before the first key frame
            return []

    def _timed(self, frame: av.VideoFrame) -> _Timed:
        return self._newest if frame.pts is None else float(frame.pts * TICK), frame

    def _shot(self, time: float, frame: av.VideoFrame) -> Shot:
        return Shot(time, frame, *shown_picture(frame, self._aspect.now(self._decoder)))

    def _if_wanted(self, frames: Iterable[av.VideoFrame]) -> Iterator[Shot]:
        self._unsampled = None
        for time, frame in map(self._timed, frames):
            if self._wanted is not None and time >= self._wanted - 0.001:
                self._wanted, self._sampled = None, time
                yield self._shot(time, frame)

    def _spaced(self, frames: Iterable[av.VideoFrame]) -> Iterator[Shot]:
        """Choose among all frames: one an interval, and any that stands through a pause."""
        self._wanted = None
        for time, frame in map(self._timed, frames):
            if self._unsampled and self._sampled < self._unsampled[0] < time - _SHORTEST_WAIT:
                self._sampled = self._unsampled[0]
                yield self._shot(*self._unsampled)
            self._unsampled = time, frame
            if time - self._sampled > 0.95 * self.interval:
                self._sampled, self._unsampled = time, None
                yield self._shot(time, frame)
