"""Subtitles that come as text: SRT, ASS, WebVTT and mov_text through FFmpeg, and TTML through ttconv."""

import io
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import av
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from ...core.records.cues import Cue
from .decoder import Decoder, tidy_lines

TEXT_CODECS = {"ass", "mov_text", "srt", "ssa", "subrip", "text", "webvtt"}
_DRAWING = re.compile(rb"\{[^{}]*\\p[1-9]")
_LAST_TTML_SECONDS = 5.0

logging.getLogger("ttconv").setLevel(logging.CRITICAL)  # it reports each style that it does not know


class TextTrack(Decoder):
    def __init__(self, stream: SubtitleStream, track: str, language: str | None) -> None:
        self._decoder, self._track, self._language = stream.codec_context, track, language

    def feed(self, packet: av.Packet[Any], time: float) -> Iterator[Cue]:
        try:
            subtitles = self._decoder.decode(packet)
        except av.FFmpegError:
            return
        lines = tidy_lines(row for one in subtitles if isinstance(one, AssSubtitle) for row in _rows_of(one))
        if lines:
            yield Cue(time, self._track, lines, duration=seconds_of(packet), language=self._language)


class TtmlTrack(Decoder):
    """Each packet is a document, whose times are those of the container."""

    def __init__(self, track: str, language: str | None) -> None:
        self._track, self._language = track, language

    def feed(self, packet: av.Packet[Any], time: float) -> Iterator[Cue]:
        shift = time - stamp_of(packet)
        try:
            cues = ttml_cues(bytes(packet))
        except ValueError:
            return
        for cue in cues:
            yield replace(cue, time=cue.time + shift, track=self._track, language=self._language)


def stamp_of(packet: av.Packet[Any]) -> float:
    return (packet.pts or 0) * float(packet.time_base or 0)


def seconds_of(packet: av.Packet[Any]) -> float | None:
    return max(packet.duration or 0, 0) * float(packet.time_base or 0) or None


def _rows_of(subtitle: AssSubtitle) -> list[str]:
    """Without styles. An ASS drawing has no text."""
    if _DRAWING.search(subtitle.ass):
        return []
    text = subtitle.dialogue.decode(errors="replace")
    return text.replace("\\h", " ").replace("\\n", "\n").splitlines()


def document_cues(text: str, format_name: str) -> list[Cue]:
    """All the cues of a document, with no track. The format is `ttml`, or FFmpeg's name. Raises ValueError."""
    if format_name == "ttml":
        return ttml_cues(text)
    try:
        with av.open(io.BytesIO(text.encode()), "r", format=format_name) as container:
            stream = container.streams.subtitles[0]
            decoder = TextTrack(stream, "", None)
            packets = (packet for packet in container.demux(stream) if packet.size)
            return [cue for packet in packets for cue in decoder.feed(packet, stamp_of(packet))]
    except av.FFmpegError as error:
        raise ValueError(error.strerror) from None


def ttml_cues(document: str | bytes) -> list[Cue]:
    """Raises ValueError."""
    from ttconv.imsc.reader import to_model  # slow to load, and few sources have TTML
    from ttconv.isd import ISD

    try:
        model = to_model(_left_open(ElementTree.fromstring(document)))
        states = ISD.generate_isd_sequence(model, is_multithreaded=False)
        times = [float(time) for time, _ in states]
    except Exception as error:  # ttconv has no error of its own, and raises many kinds at a malformed document
        raise ValueError(f"not valid TTML: {error}") from None
    cues = []
    for number, (_, state) in enumerate(states):
        lines = tidy_lines("\n".join(map(_ttml_text, state.iter_regions())).splitlines())
        duration = times[number + 1] - times[number] if number + 1 < len(times) else _LAST_TTML_SECONDS
        if lines:
            cues.append(Cue(times[number], "", lines, duration=duration))
    return cues


def _left_open(root: ElementTree.Element) -> ElementTree.ElementTree:
    """ttconv 1.2 ends a division that has only a `begin` too early, and would drop its paragraphs."""
    for element in root.iter():
        is_division = element.tag.endswith(("}body", "}div"))
        if is_division and element.attrib.keys() & {"begin", "end", "dur"} == {"begin"}:
            element.set("dur", "999999h")
    return ElementTree.ElementTree(root)


def _ttml_text(region: Any) -> str:
    from ttconv.model import Br, P, Rt, Text

    parts = []
    for element in region.dfs_iterator():
        if isinstance(element, Br | P):
            parts.append("\n")
        elif isinstance(element, Text) and not isinstance(element.parent().parent(), Rt):  # ruby repeats its word
            parts.append(element.get_text())
    return "".join(parts)
