"""Encode frames of any size and format as H.264 and AAC."""

import contextlib
from fractions import Fraction

import av
import av.filter
from av.container import OutputContainer

from ..files.clock import TICK, TICKS_A_SECOND
from ..files.picture import quarter_turns

_MOST_ROWS = 720
_SAMPLE_RATE = 48_000
_LONGEST_SOUND_GAP = _SAMPLE_RATE // 10


class ClipWriter:
    """The clip begins with the first picture, and has that one's shape."""

    def __init__(self, file: OutputContainer, has_picture: bool) -> None:
        self._file = file
        self._picture = file.add_stream("libx264", 25, {"preset": "veryfast", "crf": "24"}) if has_picture else None
        if self._picture:
            self._picture.codec_context.time_base = self._picture.time_base = TICK
        self._sound = file.add_stream("aac", _SAMPLE_RATE, layout="stereo")
        self._resampler = av.AudioResampler("fltp", "stereo", _SAMPLE_RATE)
        self._graph: av.filter.Graph | None = None
        self._picture_format: object = None
        self._sound_format: object = None
        self._began: float | None = None
        self._last_tick, self._samples = -1, 0

    def write(self, time: float, frame: av.VideoFrame | av.AudioFrame, pixel_aspect: float) -> None:
        if self._began is None:
            if self._picture and isinstance(frame, av.AudioFrame):
                return
            if self._picture and isinstance(frame, av.VideoFrame):
                encoder = self._picture.codec_context
                encoder.width, encoder.height = _size_for(frame, pixel_aspect)
            self._began = time
        if isinstance(frame, av.AudioFrame):
            self._write_sound(time - self._began, frame)
        elif self._picture:
            self._write_picture(time - self._began, frame, self._picture)

    def _write_picture(self, time: float, frame: av.VideoFrame, output: av.VideoStream) -> None:
        picture_format = frame.width, frame.height, frame.format.name
        if not self._graph or self._picture_format != picture_format:
            self._graph, self._picture_format = _graph_for(frame, output), picture_format
        tick = round(time * TICKS_A_SECOND)
        if tick > self._last_tick:
            frame.pts, frame.time_base, self._last_tick = tick, TICK, tick
            self._encode(frame, self._graph, output)

    def _encode(self, frame: av.VideoFrame | None, graph: av.filter.Graph, output: av.VideoStream) -> None:
        graph.vpush(frame)
        with contextlib.suppress(av.BlockingIOError, av.EOFError):
            while True:
                filtered = graph.vpull()
                filtered.pict_type = av.video.frame.PictureType.NONE
                self._file.mux(output.encode(filtered))

    def _write_sound(self, time: float, frame: av.AudioFrame) -> None:
        if time < 0:
            return
        sound_format = frame.format.name, frame.layout.name, frame.rate
        if self._sound_format != sound_format:
            self._resampler, self._sound_format = av.AudioResampler("fltp", "stereo", _SAMPLE_RATE), sound_format
        if time * _SAMPLE_RATE > self._samples + _LONGEST_SOUND_GAP:  # sound is missing: stay in step
            self._samples = round(time * _SAMPLE_RATE)
        frame.pts = None
        for part in self._resampler.resample(frame):
            part.pts, part.time_base = self._samples, Fraction(1, _SAMPLE_RATE)
            self._samples += part.samples
            self._file.mux(self._sound.encode(part))

    def finish(self) -> bool:
        """Whether the clip holds anything."""
        if self._began is None:
            return False
        if self._graph and self._picture:
            self._encode(None, self._graph, self._picture)
            self._file.mux(self._picture.encode())
        self._file.mux(self._sound.encode())
        return True


def _size_for(frame: av.VideoFrame, pixel_aspect: float) -> tuple[int, int]:
    """Upright, with square pixels, and even, as the encoder needs."""
    width, height = frame.width * pixel_aspect, float(frame.height)
    if quarter_turns(frame) % 2:
        width, height = height, width
    scale = min(1, _MOST_ROWS / height)
    return 2 * max(round(width * scale / 2), 1), 2 * max(round(height * scale / 2), 1)


def _graph_for(frame: av.VideoFrame, output: av.VideoStream) -> av.filter.Graph:
    graph = av.filter.Graph()
    filters = [graph.add_buffer(None, frame.width, frame.height, frame.format, time_base=TICK)]
    filters.append(graph.add("yadif", "deint=interlaced"))
    filters += [graph.add("transpose", "cclock") for _ in range(quarter_turns(frame))]
    filters.append(graph.add("scale", f"{output.codec_context.width}:{output.codec_context.height}"))
    filters += [graph.add("setsar", "1"), graph.add("format", "yuv420p"), graph.add("buffersink")]
    graph.link_nodes(*filters).configure()
    return graph
