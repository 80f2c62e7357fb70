"""Copy a live programme's packets, with its sound, into the pieces of a rolling recording."""

import contextlib
import shutil
from collections.abc import Callable
from pathlib import Path

import av
from av.container import OutputContainer
from av.stream import Stream

from ..files.clock import Packet
from .recordings import PIECE_SECONDS

_FITS_TS = {"h264", "hevc", "mpeg2video", "mpeg1video", "mpeg4"}
_LONGEST_STEP = 2.0


class Recorder:
    """A failure to record is reported once, and never stops the watching."""

    def __init__(
        self, folder: Path, video: av.VideoStream, audio: Stream | None, free: int, warn: Callable[[str], None]
    ):
        self._folder, self._video, self._free, self._warn = folder, video, free, warn
        self._inputs = [video, *([audio] if audio else [])]
        self._file: OutputContainer | None = None
        self._outputs: dict[int, Stream] = {}
        self._last_stamps: dict[int, int] = {}
        self._began = self._base = 0.0
        self._trouble = ""

    def write(self, packet: Packet, aired: float | None) -> None:
        """`aired` is the Unix time of a packet of video."""
        if packet.pts is None or not packet.time_base:
            return
        try:
            if aired is not None:
                stamp = float(packet.pts * packet.time_base)
                if abs(stamp - self._base - (aired - self._began)) > _LONGEST_STEP:  # the timestamps were reset
                    self.close()
                if packet.is_keyframe and (not self._file or aired - self._began >= PIECE_SECONDS):
                    self._begin(aired, stamp)
            if self._file and packet.stream_index in self._outputs:
                self._copy(packet, self._file)
        except (av.FFmpegError, OSError, ValueError) as error:
            self.close()
            self._report(getattr(error, "strerror", None) or str(error))

    def _begin(self, aired: float, stamp: float) -> None:
        self.close()
        self._folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self._folder).free < self._free:
            self._report(f"the disk has less than {self._free / 1e9:g} GB free")
            return
        suffix = "ts" if self._video.codec_context.name in _FITS_TS else "mkv"
        options = {"flush_packets": "1", "max_interleave_delta": "500000"}
        self._file = av.open(str(self._folder / f"{round(aired * 1000)}.{suffix}"), "w", container_options=options)
        self._outputs = {one.index: self._file.add_stream_from_template(one, opaque=True) for one in self._inputs}
        self._began, self._base, self._last_stamps = aired, stamp, {}

    def _copy(self, packet: Packet, file: OutputContainer) -> None:
        assert packet.pts is not None and packet.time_base
        shift = round((self._base - 10) / packet.time_base)  # room for packets that precede the key frame
        decoded = (packet.pts if packet.dts is None else packet.dts) - shift
        last = self._last_stamps.get(packet.stream_index, -1)
        if packet.stream_index != self._video.index and not last < decoded < 100 / packet.time_base:
            return
        copy = av.Packet(bytes(packet))
        copy.stream, copy.time_base = self._outputs[packet.stream_index], packet.time_base
        copy.dts = self._last_stamps[packet.stream_index] = max(decoded, last + 1)
        copy.pts, copy.is_keyframe = max(packet.pts - shift, copy.dts), packet.is_keyframe
        file.mux_one(copy)

    def _report(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._warn(f"not recording: {trouble}")
        self._trouble = trouble

    def close(self) -> None:
        file, self._file = self._file, None
        with contextlib.suppress(av.FFmpegError, OSError):
            if file:
                file.close()
