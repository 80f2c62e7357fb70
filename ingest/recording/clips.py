"""Cut a period out of recordings as an MP4 that any browser plays."""

import contextlib
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import av.filter
from av.container import OutputContainer

from ...core.errors import SourceError
from ...core.records import Span
from ..files.clock import TICK, Packet
from ..files.source import Video

_MOST_ROWS = 720
_SAMPLE_RATE = 48_000


class Piece(NamedTuple):
    """A file whose first frame is at `zero`, on the timeline of the period that is wanted."""

    path: Path
    zero: float
    programme: int = 1


Timed = tuple[float, av.VideoFrame | av.AudioFrame, float]


def cut(pieces: Iterable[Piece], span: Span, target: Path) -> bool:
    """False, and nothing is written, if the pieces hold no picture of the period."""
    partial = target.with_name(f".{target.name}.{id(span)}.part")
    try:
        with av.open(str(partial.absolute()), "w", "mp4", container_options={"movflags": "+faststart"}) as file:
            writer = _Writer(file)
            for piece in pieces:
                with contextlib.suppress(SourceError), Video(str(piece.path), piece.programme) as video:
                    for moment, frame, aspect in _frames(video, Span(span.start - piece.zero, span.end - piece.zero)):
                        writer.write(piece.zero + moment, frame, aspect)
            writer.finish()
        if writer.began is not None:
            partial.replace(target)
        return writer.began is not None
    except (av.FFmpegError, OSError) as error:
        raise SourceError(f"{target}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def _frames(video: Video, span: Span) -> Iterator[Timed]:
    """Times are counted as when the source was sampled, so the file is read from its start, but not decoded."""
    ((index, reader),) = video.readers.items()
    sound, shift = video.sound_of(index), None
    held: list[Packet] = []
    zero: float | None = None
    for packet in video.packets():
        if packet.stream_index == index:
            moment = reader.place(packet)
            if packet.pts is not None and packet.time_base:
                shift = moment - float(packet.pts * packet.time_base)
            packet.pts, packet.dts, packet.time_base = round(moment / TICK), None, TICK
            if zero is not None and moment - zero > span.end + 1:
                return
            held = (
                [packet] if packet.is_keyframe and zero is not None and moment - zero < span.start else [*held, packet]
            )
            while held and (zero is None or moment - zero >= span.start):
                for frame in _decoded(reader.stream, held.pop(0)):
                    shown = float((frame.pts or 0) * TICK)
                    zero = shown if zero is None else zero
                    if span.start <= shown - zero <= span.end:
                        yield shown - zero, frame, reader.aspect.now(reader.stream.codec_context)
        elif sound and packet.stream_index == sound.index and None not in (zero, shift, packet.pts):
            heard = float((packet.pts or 0) * (packet.time_base or 0)) + (shift or 0) - (zero or 0)
            for frame in _decoded(sound, packet) if span.start <= heard <= span.end else ():
                yield heard, frame, 1
    for frame in _decoded(reader.stream, None):
        zero = float((frame.pts or 0) * TICK) if zero is None else zero
        if span.start <= (shown := float((frame.pts or 0) * TICK) - zero) <= span.end:
            yield shown, frame, reader.aspect.now(reader.stream.codec_context)


def _decoded(stream: av.VideoStream | av.AudioStream, packet: object) -> list[av.VideoFrame] | list[av.AudioFrame]:
    try:
        return stream.codec_context.decode(packet)  # type: ignore[arg-type]
    except av.FFmpegError:
        return []


class _Writer:
    def __init__(self, file: OutputContainer) -> None:
        self._file = file
        self._picture = file.add_stream("libx264", 25, {"preset": "veryfast", "crf": "24"})
        self._picture.codec_context.time_base = self._picture.time_base = TICK
        self._sound = file.add_stream("aac", _SAMPLE_RATE, layout="stereo")
        self._resampler = av.AudioResampler("fltp", "stereo", _SAMPLE_RATE)
        self._sound_format: object = None
        self._graph: av.filter.Graph | None = None
        self._picture_format: object = None
        self.began: float | None = None
        self._last_tick, self._samples = -1, 0

    def write(self, moment: float, frame: av.VideoFrame | av.AudioFrame, aspect: float) -> None:
        if isinstance(frame, av.VideoFrame):
            self._write_picture(moment, frame, aspect)
        elif self.began is not None and moment >= self.began:
            self._write_sound(moment - self.began, frame)

    def _write_picture(self, moment: float, frame: av.VideoFrame, aspect: float) -> None:
        turns = round(frame.rotation / 90) % 4
        if self.began is None:
            width, height = (frame.width * aspect, frame.height)[:: -1 if turns % 2 else 1]
            scale = min(1, _MOST_ROWS / height)
            self._picture.width, self._picture.height = (
                2 * max(round(side * scale / 2), 1) for side in (width, height)
            )
            self.began = moment
        if not self._graph or self._picture_format != (frame.width, frame.height, frame.format.name):
            self._graph, self._picture_format = av.filter.Graph(), (frame.width, frame.height, frame.format.name)
            self._graph.link_nodes(
                self._graph.add_buffer(None, frame.width, frame.height, frame.format, time_base=TICK),
                self._graph.add("yadif", "deint=interlaced"),
                *(self._graph.add("transpose", "cclock") for _ in range(turns)),
                self._graph.add("scale", f"{self._picture.width}:{self._picture.height}"),
                self._graph.add("setsar", "1"),
                self._graph.add("format", "yuv420p"),
                self._graph.add("buffersink"),
            ).configure()
        if (tick := round((moment - self.began) / TICK)) > self._last_tick:
            frame.pts, frame.time_base, self._last_tick = tick, TICK, tick
            self._graph.vpush(frame)
            self._encode_filtered(self._graph)

    def _encode_filtered(self, graph: av.filter.Graph) -> None:
        with contextlib.suppress(av.BlockingIOError, av.EOFError):
            while True:
                frame = graph.vpull()
                frame.pict_type = av.video.frame.PictureType.NONE
                self._file.mux(self._picture.encode(frame))

    def _write_sound(self, moment: float, frame: av.AudioFrame) -> None:
        if self._sound_format != (kind := (frame.format.name, frame.layout.name, frame.rate)):
            self._resampler, self._sound_format = av.AudioResampler("fltp", "stereo", _SAMPLE_RATE), kind
        if moment * _SAMPLE_RATE > self._samples + _SAMPLE_RATE // 10:  # sound is missing: stay in step
            self._samples = round(moment * _SAMPLE_RATE)
        frame.pts = None
        for part in self._resampler.resample(frame):
            part.pts, part.time_base = self._samples, Fraction(1, _SAMPLE_RATE)
            self._samples += part.samples
            self._file.mux(self._sound.encode(part))

    def finish(self) -> None:
        if self._graph:
            self._graph.vpush(None)
            self._encode_filtered(self._graph)
            self._file.mux([*self._picture.encode(), *self._sound.encode()])
