"""One connection to a live channel. It runs in a process of its own, which can be killed if FFmpeg hangs."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, cycle
from math import inf
from multiprocessing.connection import Connection
from pathlib import Path
from urllib.parse import urlsplit

import cv2

from ...core.errors import SourceError
from ...core.records import Sample
from ...core.secrets import is_url, redacted
from ..files.clock import Packet
from ..files.picture import preview_of
from ..files.source import Video
from ..recording.recorder import Recorder
from . import hls
from .anchor import Anchor

PATIENCE = 5.0
"""Seconds that a read may wait."""

_OPTIONS = {"analyzeduration": "2000000", "live_start_index": str(hls.JOIN_AT)}
_OPTIONS_BY_SCHEME = {
    "udp": {"overrun_nonfatal": "1", "buffer_size": "4000000", "reuse": "1"},
    "rtsp": {"rtsp_flags": "prefer_tcp"},
}
_MOST_HELD = 5000
_HLS_PATIENCE = 25.0  # a whole segment passes between reads


@dataclass(frozen=True)
class Feed:
    channel: str
    url: str
    programme: int | None = None
    recordings: Path | None = None
    keep_free: int = 0

    @property
    def is_hls(self) -> bool:
        return is_url(self.url) and ".m3u" in self.url.lower()

    @property
    def needs_ffmpeg(self) -> bool:
        return self.url.lower().startswith("srt://") or (is_url(self.url) and urlsplit(self.url).path.endswith(".mpd"))

    @property
    def patience(self) -> float:
        return _HLS_PATIENCE if self.is_hls or self.needs_ffmpeg else PATIENCE


def run(feed: Feed, pipe: Connection) -> None:
    """Send (zero, sample, preview) for each sample, warnings as one-item lists, and at last the reason for ending."""
    os.setsid()
    cv2.setNumThreads(1)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        for sampled in _samples(feed, lambda warning: pipe.send([warning])):
            pipe.send(sampled)
        pipe.send("the stream ended")
    except SourceError as error:
        pipe.send(str(error).removeprefix(f"{redacted(feed.url)}: "))
    except BrokenPipeError:
        return


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.killpg(0, signal.SIGKILL)


def _opened(feed: Feed) -> tuple[Video, float | None]:
    """The video, and when its first packet aired if it says so."""
    if feed.needs_ffmpeg:
        if not shutil.which("ffmpeg"):
            raise SourceError("SRT and DASH need the ffmpeg program; install it")
        command = ["ffmpeg", "-nostdin", "-analyzeduration", "2M", "-i", feed.url, "-c", "copy", "-f", "mpegts", "-"]
        remuxer = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        return Video(feed.url, feed.programme, _OPTIONS, data=remuxer.stdout), None
    options = _OPTIONS | _OPTIONS_BY_SCHEME.get(feed.url.partition(":")[0].lower(), {})
    for tries_left in (2, 1, 0):
        before = hls.joining(feed.url, PATIENCE) if feed.is_hls else None
        video = Video(feed.url, feed.programme, options, (2 * PATIENCE, feed.patience))
        # If the playlist moved meanwhile, there is no telling at which segment FFmpeg joined.
        if not before or not before.aired or before == hls.joining(feed.url, PATIENCE) or not tries_left:
            break
        video.close()
    return video, before.aired if before else None


def _samples(feed: Feed, warn: Callable[[str], None]) -> Iterator[tuple[float, Sample, bytes | None]]:
    video, aired = _opened(feed)
    if len(video.readers) > 1:
        raise SourceError(f"a multiplex of {len(video.readers)} programmes; choose one with `programme = 1`")
    ((index, reader),) = video.readers.items()
    recorder = (
        Recorder(feed.recordings, reader.stream, video.sound_of(index), feed.keep_free, warn)
        if feed.recordings
        else None
    )
    is_recorded = not is_url(feed.url) or bool(video.expected_seconds and video.container.format.name != "flv")
    anchor = Anchor(time.time() if is_recorded else aired, inf if is_recorded else 2 * feed.patience)
    held: list[tuple[Packet, float | None]] = []
    previewed = cycle((True, False))
    try:
        for arrived in chain(video.packets(strict=True), [None]):
            moment = reader.place(arrived) if arrived is not None and arrived.stream_index == index else None
            if moment is not None and anchor.zero is not None and is_recorded:
                time.sleep(max(anchor.zero + moment - time.time(), 0))
            elif moment is not None:
                anchor.observe(moment, time.time())
            held += [(arrived, moment)] if arrived is not None else []
            if arrived is None or len(held) > _MOST_HELD:  # it ended, or floods, before it found its pace
                anchor.conclude()
            while held and anchor.zero is not None:
                packet, moment = held.pop(0)
                if recorder:
                    recorder.write(packet, None if moment is None else anchor.zero + moment)
                for sample in reader.feed(packet, moment) if moment is not None else ():
                    frame = reader.last_frame if next(previewed) else None
                    yield anchor.zero + (reader.zero or 0), sample, preview_of(frame, sample.picture) if frame else None
    finally:
        if recorder:
            recorder.close()
