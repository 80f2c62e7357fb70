"""Copy a live programme's packets, with its sound, into the pieces of a rolling recording."""

import contextlib
import logging
import shutil
from math import inf
from pathlib import Path
from typing import NamedTuple

import av
from av.container import OutputContainer
from av.stream import Stream

from ..files.clock import TICK, TICKS_A_SECOND, Packet, unit_of
from ..files.reader import Role
from ..files.streams import Streams
from .recordings import PIECE_SECONDS

log = logging.getLogger(__name__)

_FITS_TS = {"h264", "hevc", "mpeg2video", "mpeg1video", "mpeg4", "aac", "aac_latm", "ac3", "eac3", "mp2", "mp3"}
_LONGEST_STEP = 2.0
_LEAD_IN = 10.0  # room in a piece's timestamps for packets that precede its key frame
_LONGEST_PIECE = 90.0
_OPTIONS = {"flush_packets": "1", "max_interleave_delta": "500000"}
_MOST_HELD = 200
_FAILURES = av.FFmpegError, OSError, ValueError


class _Held(NamedTuple):
    role: Role
    packet: Packet
    aired: float
    reordering: float
    """How long before it is shown it is decoded. Its own timestamps are changed when it is sampled."""


class Recorder:
    """A failure to record never stops the watching. `trouble` says why nothing is being recorded."""

    def __init__(self, folder: Path, keep_free: int) -> None:
        self._folder, self._keep_free = folder, keep_free
        self.trouble = ""
        self._held: list[_Held] = []
        self._streams: Streams | None = None
        self._file: OutputContainer | None = None
        self._outputs: dict[Role, Stream] = {}
        self._last_ticks: dict[Role, int] = {}
        self._began = self._last_aired = -inf

    def add(self, streams: Streams, role: Role, packet: Packet, aired: float) -> None:
        """`aired` is the packet's Unix time. A piece begins at a key frame, or without a picture at any sound."""
        try:
            if role == ("picture" if streams.video else "sound"):
                if streams is not self._streams or abs(aired - self._last_aired) > _LONGEST_STEP:
                    self.close()
                    self._streams, self._began = streams, -inf
                self._last_aired = aired
                if packet.is_keyframe and aired - self._began >= PIECE_SECONDS:
                    self._begin(streams, aired)
        except _FAILURES as error:
            self._give_up(error)
        if self._file and role in self._outputs:
            pts, dts = packet.pts, packet.dts
            reordering = 0.0 if pts is None or dts is None else (pts - dts) * unit_of(packet)
            self._held.append(_Held(role, packet, aired, reordering))
        if len(self._held) >= _MOST_HELD:
            self.flush()

    def flush(self) -> None:
        """Write what has been added. That is much cheaper for many packets at once than for each as it comes."""
        held, self._held = self._held, []
        try:
            for one in held:
                self._copy(one)
        except _FAILURES as error:
            self._give_up(error)

    def _begin(self, streams: Streams, aired: float) -> None:
        self.close()
        self._began, self._last_ticks = aired, {}
        self._folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self._folder).free < self._keep_free:
            self._report(f"the disk has less than {self._keep_free / 1e9:g} GB free")
            return
        inputs: dict[Role, av.VideoStream | av.AudioStream | None] = {"picture": streams.video, "sound": streams.sound}
        present = {role: stream for role, stream in inputs.items() if stream}
        fits_ts = all(stream.codec_context.codec.canonical_name in _FITS_TS for stream in present.values())
        path = self._folder / f"{round(aired * 1000)}.{'ts' if fits_ts else 'mkv'}"
        self._file = av.open(str(path.absolute()), "w", container_options=_OPTIONS)
        self._outputs = {role: self._file.add_stream_from_template(one, opaque=True) for role, one in present.items()}
        self._file.start_encoding()
        self.trouble = ""

    def _copy(self, held: _Held) -> None:
        assert self._file
        role, packet, aired, reordering = held
        shown = aired - self._began + _LEAD_IN
        tick, last_tick = round((shown - reordering) * TICKS_A_SECOND), self._last_ticks.get(role, -1)
        if role == "sound" and not (tick > last_tick and shown < _LONGEST_PIECE):
            return
        copy = av.Packet(memoryview(packet))
        copy.stream, copy.time_base, copy.is_keyframe = self._outputs[role], TICK, packet.is_keyframe
        copy.dts = self._last_ticks[role] = max(tick, last_tick + 1)
        copy.pts = max(round(shown * TICKS_A_SECOND), self._last_ticks[role])
        self._file.mux_one(copy)

    def _give_up(self, error: Exception) -> None:
        self.close()
        self._report(getattr(error, "strerror", None) or str(error))

    def _report(self, trouble: str) -> None:
        if trouble != self.trouble:
            log.warning("not recording: %s", trouble)
        self.trouble = trouble

    def close(self) -> None:
        self.flush()
        file, self._file = self._file, None
        if file:
            with contextlib.suppress(av.FFmpegError, OSError):
                file.close()
