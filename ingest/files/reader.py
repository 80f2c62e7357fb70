"""One programme's packets become samples, cues and sound, with an account of the time that was really seen."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from math import inf
from typing import Literal

from ...core.records.cues import Cue, Sound
from ...core.records.samples import Sample
from ..evidence import dvb
from ..speech.sound import SoundTrack
from ..subtitles.tracks import SubtitleTracks
from .base import Item
from .clock import Clock, Packet, unit_of
from .programme import Programme
from .sampler import INTERVAL, Sampler
from .streams import Streams, Wanted

type Role = Literal["picture", "sound", "subtitle"]

_LONGEST_UNSEEN = 2.5
_MOST_REPEATS = 3600
_LONGEST_WAIT_FOR_PICTURE = 30.0


class ProgrammeReader:
    """Packets come with their times on `clock`. Items leave with times that count from the first frame."""

    def __init__(self, number: int, streams: Streams, wanted: Wanted, is_spliced: bool, path: str | None) -> None:
        self._wanted, self._path = wanted, path
        self.programme = Programme(number, _codec_of(streams), has_picture=streams.video is not None)
        self.clock = _clock_for(streams, is_spliced)
        self.zero: float | None = None if streams.video else 0.0
        """The time of the first frame, on the clock."""
        self.resume_at = 0.0
        """Nothing before this time is given, and no picture is decoded but the first, which fixes time zero."""
        self.items_given = 0
        self._leading_stream: tuple[Role, int] | None = None
        self._last: Sample | None = None
        self._received_until = 0.0
        self._waiting: list[tuple[float, int, Cue | Sound]] = []
        self._order = count()
        self.attach(streams)

    def attach(self, streams: Streams) -> None:
        """Go on with other streams, as after a discontinuity in a playlist."""
        self.streams = streams
        self._sampler = Sampler(streams.video) if streams.video else None
        if self._sampler and self.zero is not None and self.resume_at:
            self._sampler.skip_to(self.zero + self.resume_at)
        carriers = [streams.video, *streams.subtitles] if streams.video else streams.subtitles
        self.subtitles = SubtitleTracks(carriers, self._path) if self._wanted.subtitles else None
        self._sound = SoundTrack(streams.sound) if streams.sound and self._wanted.speech else None
        self._leading_stream = None

    def roles(self) -> dict[int, Role]:
        """Of the streams, by their indices."""
        roles: dict[int, Role] = {stream.index: "subtitle" for stream in self.streams.subtitles}
        if self.streams.sound and not self.streams.is_sound_apart:
            roles[self.streams.sound.index] = "sound"
        if self.streams.video:
            roles[self.streams.video.index] = "picture"
        return roles

    def is_leading(self, role: Role, packet: Packet) -> bool:
        """The picture sets the clock. Without one the sound does, or else the first subtitles to come."""
        if self.streams.video:
            return role == "picture"
        if role == "sound" or not self._leading_stream:
            self._leading_stream = role, packet.stream_index
        return self._leading_stream == (role, packet.stream_index)

    def place(self, role: Role, packet: Packet, expected: float | None = None, tolerance: float = 0.0) -> float:
        """The packet's time. It must be asked once for each, in order."""
        if not self.is_leading(role, packet):
            return self.clock.follow(packet)
        self.programme.fingerprint.add(packet)
        self.programme.damaged_packets += packet.is_corrupt
        return self.clock.place(packet, expected, tolerance)

    def note_guide(self, packet: Packet) -> None:
        """Take the title on air from a section of the programme guide, which may be about another programme."""
        present = dvb.present_event(bytes(packet))
        if present and self.streams.service and self.streams.service.id == present.service:
            self.programme.note_title(self.clock.latest - (self.zero or 0), present.title)

    def hold(self, items: Iterable[Cue | Sound]) -> None:
        """Keep items, timed on the clock, until the packets have reached their time."""
        for item in items:
            heapq.heappush(self._waiting, (item.time, next(self._order), item))

    def feed(self, role: Role, packet: Packet, time: float) -> Iterator[Item]:
        is_leading = self.is_leading(role, packet)
        if self.subtitles and role != "sound":
            if cues := self.subtitles.feed(packet, time):
                yield from self._spoken(cues)
        elif self.subtitles and is_leading:
            yield from self._spoken(self.subtitles.advance(time))
        if self._sound and role == "sound" and time >= (self.zero or 0) + self.resume_at - INTERVAL:
            yield from self._spoken(self._sound.feed(packet, time))
        if not is_leading:
            return
        seconds = (packet.duration or 0) * unit_of(packet) or self.clock.frame_seconds
        if self._sampler:
            yield from self._pictures(self._sampler.feed(packet, time))
        elif time >= self.resume_at:
            self.programme.cover(time, _LONGEST_UNSEEN if role == "sound" else inf)  # subtitles come when they like
        self._received_until = max(self._received_until, time + seconds)
        if self._waiting:
            yield from self._release(until=time)

    def flush(self) -> Iterator[Item]:
        """All that is left in the decoders of the present streams."""
        if self._sampler:
            yield from self._pictures(self._sampler.finish())
            yield from self._repeats(until=self._received_until)
            self.programme.damaged_packets += self._sampler.undecodable
        if self.programme.covered and self.zero is not None:
            end = self._received_until - self.zero
            self.programme.cover(min(end, self.programme.covered[-1].end + _LONGEST_UNSEEN), inf)
        for track in (self.subtitles, self._sound):
            if track:
                yield from self._spoken(track.finish())

    def finish(self) -> Iterator[Item]:
        """After the last `flush`."""
        return self._release(until=inf)

    def _spoken(self, items: Iterable[Cue | Sound]) -> Iterator[Cue | Sound]:
        if self.zero is None:
            self.hold(items)
            return
        for item in items:
            time = max(item.time - self.zero, 0.0)
            if time >= self.resume_at:
                self.items_given += 1
                yield replace(item, time=time)

    def _release(self, until: float) -> Iterator[Cue | Sound]:
        if self.zero is None and self._waiting and until > self._waiting[0][0] + _LONGEST_WAIT_FOR_PICTURE:
            self.zero = 0.0  # the picture cannot be decoded, but what is said can
        while self.zero is not None and self._waiting and self._waiting[0][0] <= until:
            yield from self._spoken([heapq.heappop(self._waiting)[2]])

    def _pictures(self, samples: Iterable[Sample]) -> Iterator[Item]:
        for sample in samples:
            if self.zero is None:
                self.zero = sample.time
                yield from self._release(until=self.clock.latest)
                if self.resume_at and self._sampler:
                    self._sampler.skip_to(self.zero + self.resume_at)
                    continue
            time = sample.time - self.zero
            if not self._last or time > self._last.time:
                yield from self._repeats(until=sample.time)
                yield self._seen(replace(sample, time=time))

    def _repeats(self, until: float) -> Iterator[Sample]:
        """In a file of variable rate, a frame stands until the next one. In a broadcast, a pause is lost signal."""
        if not self._last or self.zero is None or self.clock.is_spliced or not self._sampler:
            return
        stood = 0 if self._sampler.undecodable else until - self.zero - self._last.time
        for _ in range(min(int(stood / INTERVAL - 0.5), _MOST_REPEATS)):
            yield self._seen(replace(self._last, time=self._last.time + INTERVAL))

    def _seen(self, sample: Sample) -> Sample:
        self.programme.cover(sample.time, _LONGEST_UNSEEN)
        self.programme.note_picture(sample)
        self.items_given += 1
        self._last = sample
        return sample


def _codec_of(streams: Streams) -> str:
    stream = streams.video or streams.sound
    return stream.codec_context.name if stream else "subtitles"


def _clock_for(streams: Streams, is_spliced: bool) -> Clock:
    video = streams.video
    if not video:
        # A file of subtitles begins at its own zero, however late its first cue is.
        return Clock(0.02, is_spliced, starts_at_zero=not is_spliced and not streams.sound)
    rates = [float(rate) for rate in (video.average_rate, video.guessed_rate) if rate and 1 <= rate <= 120]
    first_stamp = (video.start_time or 0) * float(video.time_base or 0)
    return Clock(1 / rates[0] if rates else 0.04, is_spliced, first_stamp)
