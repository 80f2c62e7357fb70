"""Take about one frame a second from a stream, and decode only what those frames depend on."""

import re
from collections.abc import Iterable, Iterator
from math import inf
from typing import Literal

import av

from ...core.records.samples import Sample
from .clock import TICK, TICKS_A_SECOND, Packet
from .picture import Aspect, sample_of

INTERVAL = 1.0
_NEARLY_DUE = 0.95 * INTERVAL
_LONGEST_GAP = 1.49 * INTERVAL  # so that text which stands for 1.5 s is always sampled
_LONGEST_WAIT = 1.3 * INTERVAL  # the next frame that is decoded may lie a few beyond the one that is due
_SHORTEST_WAIT = 0.4
_MOST_HELD = 300
_EVEN_KEYS = 0.1  # seconds by which two distances between key frames may differ, for a third to be foreseen
_PAUSE = 0.7 * INTERVAL
_PACKETS_AFTER_PAUSE = 50
_X264_WITH_ONE_REFERENCE = re.compile(rb"x264 - core [ -~]* ref=1 ")

type _Skipped = Literal["DEFAULT", "NONREF", "BIDIR"]


class Sampler:
    """Packets are held undecoded until a sample is due. A key frame makes those before it needless.

    Around a pause in the timestamps there is no foreseeing which frames will stand, so all are decoded.
    """

    def __init__(self, stream: av.VideoStream) -> None:
        self._decoder, self._aspect = stream.codec_context, Aspect(stream)
        if not self._decoder.is_open:
            self._decoder.thread_count = 1  # threads would decode ahead, and most of those frames are not wanted
        self.undecodable = 0
        self._needless: _Skipped = "NONREF"
        """The frames that no later one depends on."""
        self._held: list[tuple[Packet, float]] = []
        self._since_key: list[tuple[Packet, float]] = []
        self._must_restart = False
        self._wanted: float | None = None
        self._sampled = -inf
        self._newest: float | None = None
        self._key_time = -inf
        self._key_distance = inf
        self._has_even_keys = False
        self._is_wanted_last = False
        """No frame is needed between the wanted one and the next key frame."""
        self._decode_all_for = 0
        self._unsampled: tuple[float, av.VideoFrame] | None = None

    def skip_to(self, time: float) -> None:
        """Give no sample before `time`."""
        self._sampled = time - INTERVAL

    def feed(self, packet: Packet, time: float) -> Iterator[Sample]:
        """The packet is the sampler's from now on, and its timestamps may be changed."""
        if self._newest is None and self._never_refers_to_b_frames(packet):
            self._needless = "BIDIR"
        newest = time if self._newest is None else self._newest
        if time - newest > _PAUSE:
            self._decode_all_for = _PACKETS_AFTER_PAUSE
        self._newest = max(newest, time)
        if self._is_wanted_last:
            yield from self._if_wanted(self._drained(packet, time))
        if packet.is_keyframe:
            self._has_even_keys = abs(time - self._key_time - self._key_distance) < _EVEN_KEYS
            self._key_time, self._key_distance = time, time - self._key_time
            self._since_key = []
        if len(self._since_key) < _MOST_HELD:
            self._since_key.append((packet, time))
        if self._decode_all_for:
            self._decode_all_for -= 1
            self._held.append((packet, time))
            yield from self._spaced(self._decode_held("DEFAULT"))
            return
        if self._wanted is None:
            self._plan(packet, time)
        self._held.append((packet, time))
        if (self._wanted is not None and not self._is_wanted_last) or len(self._held) > _MOST_HELD:
            yield from self._if_wanted(self._decode_held(self._needless))

    def finish(self) -> Iterator[Sample]:
        """What is due of the last frames, and the very last unless one of its size was sampled just before."""
        size = self._decoder.width, self._decoder.height
        self._held.append((av.Packet(), 0))  # an empty packet drains the decoder
        yield from self._spaced(self._decode_held("DEFAULT"))
        if self._unsampled:
            time, frame = self._unsampled
            has_new_size = time > self._sampled and (frame.width, frame.height) != size
            if time - self._sampled >= _SHORTEST_WAIT or has_new_size:
                yield self._sample(time, frame)

    def _never_refers_to_b_frames(self, first: Packet) -> bool:
        """x264's quick presets mark some B-frames as references, but its P-frames look only at one another.

        It notes its settings in the first packet. They hold throughout only where the container holds the headers.
        """
        has_one_header = self._decoder.name == "h264" and (self._decoder.extradata or b"").startswith(b"\x01")
        return has_one_header and bool(_X264_WITH_ONE_REFERENCE.search(bytes(first)))

    def _plan(self, packet: Packet, time: float) -> None:
        """Decide whether a frame is wanted now. Both periods here count from the last sample."""
        waited = time - self._sampled
        next_key = self._key_time + self._key_distance - self._sampled
        if packet.is_keyframe:
            self._held, self._must_restart = [], True
            if waited > _NEARLY_DUE or (next_key > _LONGEST_WAIT and waited > _SHORTEST_WAIT):
                self._wanted, self._is_wanted_last = time, self._key_distance <= _LONGEST_WAIT
            return
        if waited < next_key <= _LONGEST_GAP:  # the next key frame comes soon enough
            return
        # The last sample before a key frame comes as early as it may, since what follows it is never decoded.
        earliest = min(INTERVAL, max(next_key - _LONGEST_GAP, _SHORTEST_WAIT))
        wait = _LONGEST_WAIT if next_key <= _LONGEST_GAP else earliest
        if waited >= wait:
            self._wanted = max(self._sampled + wait, time - 0.3)
            can_begin_again = len(self._since_key) < _MOST_HELD
            is_key_next = 0 < next_key - (self._wanted - self._sampled) < _LONGEST_GAP + 0.001
            self._is_wanted_last = is_key_next and self._has_even_keys and can_begin_again

    def _drained(self, following: Packet, time: float) -> list[av.VideoFrame]:
        """Drain the wanted frame out of the decoder, which would otherwise keep it until it had decoded two more.

        If the next key frame does not come when it is due, decoding begins again at the last one.
        """
        self._is_wanted_last = False
        frames = list(self._decode_held("DEFAULT" if len(self._since_key) == 1 else self._needless))
        if self._decoder.name == "h264" and not following.is_keyframe:
            self._decoder.skip_frame = "NONKEY"  # skips a new frame, but not the second field of the last one
            frames += self._decode(following, time)
        frames += self._decode(av.Packet(), 0)
        self._held, self._must_restart = list(self._since_key), True
        return frames

    def _decode_held(self, skip: _Skipped) -> Iterator[av.VideoFrame]:
        if self._must_restart:
            self._decoder.flush_buffers()
        held, self._held, self._must_restart = self._held, [], False
        self._decoder.skip_frame = skip
        for packet, time in held:
            yield from self._decode(packet, time)

    def _decode(self, packet: Packet, time: float) -> list[av.VideoFrame]:
        packet.pts, packet.dts, packet.time_base = round(time * TICKS_A_SECOND), None, TICK
        try:
            return self._decoder.decode(packet if packet.size else None)
        except av.FFmpegError:
            if packet.size and self._sampled > -inf:  # errors are usual before the first key frame
                self.undecodable += 1
            return []

    def _time_of(self, frame: av.VideoFrame) -> float:
        return self._newest or 0.0 if frame.pts is None else frame.pts / TICKS_A_SECOND

    def _sample(self, time: float, frame: av.VideoFrame) -> Sample:
        self._sampled = time
        return sample_of(frame, time, self._aspect.now(self._decoder))

    def _if_wanted(self, frames: Iterable[av.VideoFrame]) -> Iterator[Sample]:
        self._unsampled = None
        for frame in frames:
            time = self._time_of(frame)
            if self._wanted is not None and time >= self._wanted - 0.001:
                self._wanted = None
                yield self._sample(time, frame)

    def _spaced(self, frames: Iterable[av.VideoFrame]) -> Iterator[Sample]:
        """Choose among all frames: one an interval, and any that stands through a pause."""
        self._wanted = None
        for frame in frames:
            time = self._time_of(frame)
            if self._unsampled and self._sampled < self._unsampled[0] < time - _SHORTEST_WAIT:
                yield self._sample(*self._unsampled)
            self._unsampled = time, frame
            if time - self._sampled > _NEARLY_DUE:
                self._unsampled = None
                yield self._sample(time, frame)
