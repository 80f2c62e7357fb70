"""One programme's packets become samples, with an account of the time that was really seen."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import av

from ...core.records import Sample, Span
from .clock import Clock, Packet, may_be_spliced
from .picture import Aspect
from .relay import Relay
from .sampler import INTERVAL, Sampler, Shot

_LONGEST_UNSEEN = 2.5
_MOST_REPEATS = 3600


@dataclass(eq=False)
class Programme:
    """One picture stream of a source. What is known of it grows as it is read."""

    number: int
    codec: str
    sizes: list[tuple[int, int]] = field(default_factory=list)
    interlaced: bool = False
    covered: list[Span] = field(default_factory=list)
    damaged_packets: int = 0

    @property
    def seconds(self) -> float:
        return sum(span.end - span.start for span in self.covered)

    @property
    def gaps(self) -> list[Span]:
        return [Span(before.end, after.start) for before, after in zip(self.covered, self.covered[1:], strict=False)]

    def note(self, sample: Sample) -> None:
        size = sample.picture.shape[1], sample.picture.shape[0]
        self.sizes += [] if size in self.sizes else [size]
        self.interlaced |= sample.interlaced


class ProgrammeReader:
    def __init__(self, stream: av.VideoStream, number: int) -> None:
        self.programme = Programme(number, stream.codec_context.name)
        self.aspect = Aspect(stream)
        self.sampler: Sampler | Relay = Sampler(stream.codec_context, self.aspect)
        self.stream = stream
        self._spliced = may_be_spliced(stream.container)
        rate = next((r for r in (stream.average_rate, stream.guessed_rate) if r and 1 <= r <= 120), 25)
        self._clock = Clock(float(1 / rate), self._spliced)
        self.zero: float | None = None
        self._resume_at = 0.0
        self._last: Sample | None = None
        self._heard_until = 0.0
        self.last_frame: av.VideoFrame | None = None

    def resume_at(self, time: float) -> None:
        """After the first frame, which fixes time zero, decode nothing before `time`."""
        self._resume_at = time

    def place(self, packet: Packet) -> float:
        """The packet's time. It must be asked once for each, in order."""
        self.programme.damaged_packets += packet.is_corrupt
        return self._clock.place(packet)

    def feed(self, packet: Packet, time: float) -> Iterator[Sample]:
        length = float(packet.duration * packet.time_base) if packet.duration and packet.time_base else 0.0
        yield from self._samples(self.sampler.feed(packet, time))
        self._heard_until = max(self._heard_until, time + (length or self._clock.frame_seconds))

    def finish(self) -> Iterator[Sample]:
        yield from self._samples(self.sampler.finish())
        yield from self._repeats(until=self._heard_until)
        self.programme.damaged_packets += self.sampler.undecodable
        self._cover_last_frames()

    def _samples(self, shots: Iterator[Shot]) -> Iterator[Sample]:
        for time, frame, picture, interlaced in shots:
            if self.zero is None:
                self.zero = time
                if self._resume_at:
                    self.sampler.skip_to(time + self._resume_at)
                    continue
            yield from self._repeats(until=time)
            self.last_frame = frame
            yield self._kept(Sample(time - self.zero, picture, interlaced))

    def _repeats(self, until: float) -> Iterator[Sample]:
        """In a file of variable rate, a frame stands until the next one. In a broadcast, a pause is lost signal."""
        if self._last and self.zero is not None and not self._spliced and not self.sampler.undecodable:
            for _ in range(min(int((until - self.zero - self._last.time - 0.5) / INTERVAL), _MOST_REPEATS)):
                yield self._kept(replace(self._last, time=self._last.time + INTERVAL))

    def _kept(self, sample: Sample) -> Sample:
        covered, longest = self.programme.covered, _LONGEST_UNSEEN * self.sampler.interval
        if self._last and sample.time - self._last.time <= longest:
            covered[-1] = Span(covered[-1].start, max(covered[-1].end, sample.time))
        else:
            covered.append(Span(sample.time, sample.time))
        self.programme.note(sample)
        self._last = sample
        return sample

    def _cover_last_frames(self) -> None:
        if self._last and self.zero is not None:
            end = min(self._heard_until - self.zero, self._last.time + _LONGEST_UNSEEN)
            self.programme.covered[-1] = Span(self.programme.covered[-1].start, max(end, self._last.time))
