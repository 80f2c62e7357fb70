"""The subtitle renditions of HLS: WebVTT or TTML segments, bare or in MP4."""

import io
import logging
import re
from dataclasses import replace

import av

from ...core.records.cues import Cue
from .languages import language_of
from .text_tracks import document_cues, seconds_of, stamp_of, ttml_cues

log = logging.getLogger(__name__)

_TIMESTAMP_MAP = re.compile(r"^X-TIMESTAMP-MAP=(.*)", re.MULTILINE)
_LOCAL = re.compile(r"LOCAL:(?:(\d{1,12}):)?(\d\d):(\d\d\.\d{1,9})")
_MPEGTS = re.compile(r"MPEGTS:(\d{1,20})")
_ROLLOVER = 2**33 / 90_000
_SLACK = 3.0
"""How far outside its own segment a cue may seem to lie, since two playlists are not cut at the same places."""


class Rendition:
    def __init__(self, name: str, language: str | None) -> None:
        self._name, self._language = name, language_of(language)
        self._format = "webvtt"
        self._count = 0
        self._shift = 0.0
        self._previous: set[Cue] = set()
        self._has_warned = False

    def cues(self, data: bytes, start: float, seconds: float, stamp: float | None = None) -> list[Cue]:
        """The new cues of the next segment, which begins at `start` and lasts `seconds`.

        `stamp` is the video's timestamp at `start`. Without it, a cue may be early by a part of a segment.
        """
        try:
            cues, mapped = self._read(data)
        except (ValueError, av.FFmpegError) as error:
            if not self._has_warned:
                log.warning("subtitles %r: a segment cannot be read (%s)", self._name, error)
            self._has_warned = True
            return []
        # A cue that spans segments stands in each of them.
        new = [cue for cue in cues if cue not in self._previous]
        self._previous = set(cues)
        if not new:
            return []
        shifts = [self._shift, 0.0]
        if stamp is not None:
            ahead = new[0].time + (mapped or 0.0) - stamp
            ahead = (ahead + _ROLLOVER / 2) % _ROLLOVER - _ROLLOVER / 2
            by_stamp = start + ahead - new[0].time
            shifts = [*shifts, by_stamp] if mapped is None else [by_stamp, *shifts]
        fitting = (shift for shift in shifts if _fits(new, start - shift, seconds))
        self._shift = next(fitting, start - new[0].time)
        self._count += len(new)
        named = (replace(cue, track=self._name, language=self._language) for cue in new)
        return [replace(cue, time=max(cue.time + self._shift, 0.0)) for cue in named]

    def restart(self, start: float) -> None:
        """After a discontinuity, the cues' own times most likely count from there."""
        self._shift = start

    def described(self) -> dict[str, object]:
        return {"track": self._name, "format": self._format, "language": self._language, "cues": self._count}

    def _read(self, data: bytes) -> tuple[list[Cue], float | None]:
        """The cues at their own times, and what turns those into the video's timestamps, if the segment says."""
        if data[4:8] in (b"ftyp", b"styp", b"moov"):
            return self._mp4_cues(data), 0.0
        text = data.decode("utf-8-sig", "replace").lstrip()
        if text.startswith("<"):
            self._format = "ttml"
            return ttml_cues(text), None
        if not text:
            return [], None
        return document_cues(text, "webvtt"), _mapped(text)

    def _mp4_cues(self, data: bytes) -> list[Cue]:
        cues = []
        with av.open(io.BytesIO(data), "r", format="mp4") as container:
            for packet in container.demux():
                sample = bytes(packet)
                if sample[4:8] == b"vttc":
                    timing = {"time": stamp_of(packet), "duration": seconds_of(packet)}
                    cues += [replace(cue, **timing) for cue in _boxed_webvtt(sample)]  # type: ignore[arg-type]
                elif sample.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
                    self._format = "ttml"
                    cues += ttml_cues(sample)
        return cues


def _fits(cues: list[Cue], start: float, seconds: float) -> bool:
    first_end = cues[0].time + (cues[0].duration or 0.0)
    return first_end >= start - _SLACK and cues[0].time <= start + seconds + _SLACK


def _mapped(text: str) -> float | None:
    header = _TIMESTAMP_MAP.search(text)
    local, stamp = (_LOCAL.search(header[1]), _MPEGTS.search(header[1])) if header else (None, None)
    if not local or not stamp:
        return None
    local_seconds = 3600 * int(local[1] or 0) + 60 * int(local[2]) + float(local[3])
    return int(stamp[1]) / 90_000 - local_seconds


def _boxed_webvtt(sample: bytes) -> list[Cue]:
    """In MP4, the text of each cue that is showing stands in a `payl` box (ISO 14496-30)."""
    payloads = []
    for box in re.finditer(rb"\0\0(..)payl", sample, re.DOTALL):
        payloads.append(sample[box.end() : box.start() + int.from_bytes(box[1])].decode(errors="replace").strip())
    return document_cues("WEBVTT\n\n00:00.000 --> 00:01.000\n" + "\n".join(payloads) + "\n", "webvtt")
