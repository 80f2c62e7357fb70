"""Cut a period out of recordings as an MP4 that any browser plays."""

import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import av

from ...core.errors import SourceError
from ...core.records.samples import Span
from ..evidence.fingerprint import conflict
from ..files.clock import TICK, TICKS_A_SECOND, Packet
from ..files.media import Media
from ..files.picture import Aspect
from ..files.source import open_media
from ..files.streams import Streams, Wanted
from .clip_writer import ClipWriter


class Piece(NamedTuple):
    """A file whose first frame is at `zero`, on the timeline of the period that is wanted."""

    path: Path
    zero: float
    programme: int = 1
    fingerprint: str = ""
    """Of what the file should hold, if that is known."""


class _Timed(NamedTuple):
    time: float
    frame: av.VideoFrame | av.AudioFrame
    pixel_aspect: float = 1.0


def cut(pieces: Iterable[Piece], span: Span, target: Path) -> bool:
    """False, and nothing is written, if the pieces hold nothing of the period."""
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with av.open(str(partial.absolute()), "w", "mp4", container_options={"movflags": "+faststart"}) as file:
            writer: ClipWriter | None = None
            for piece in pieces:
                for has_picture, (time, frame, pixel_aspect) in _frames_of(piece, span):
                    writer = writer or ClipWriter(file, has_picture)
                    writer.write(piece.zero + time, frame, pixel_aspect)
            if not writer or not writer.finish():
                return False
        partial.replace(target)
        return True
    except (av.FFmpegError, OSError) as error:
        raise SourceError(f"{target}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def _frames_of(piece: Piece, span: Span) -> Iterator[tuple[bool, _Timed]]:
    """Each with whether the piece has a picture."""
    replaced = SourceError(f"{piece.path.name}: no longer holds the footage that was indexed")
    try:
        media = open_media(str(piece.path), Wanted(piece.programme, speech=True))
    except SourceError:
        if piece.fingerprint:
            raise replaced from None
        return  # a piece of a rolling recording may have been pruned, or only just begun
    with media:
        programme, streams = media.programmes[0], media.readers[0].streams
        if not streams.video and not streams.sound:
            raise SourceError(f"{piece.path.name}: has no picture or sound to cut a clip from")
        for timed in _frames(media, Span(span.start - piece.zero, span.end - piece.zero)):
            yield programme.has_picture, timed
        if piece.fingerprint and conflict(str(programme.fingerprint), piece.fingerprint):
            raise replaced


def _frames(media: Media, span: Span) -> Iterator[_Timed]:
    """Times are counted as when the source was sampled, so it is read from its start, though not decoded."""
    (reader,) = media.readers
    zero = reader.zero
    held: list[Packet | None] = []
    streams: Streams | None = None
    for _, role, packet, time in media.arrivals():
        if streams is not reader.streams:
            streams, held = reader.streams, []
            aspect = Aspect(streams.video) if streams.video else None
        is_early = zero is not None and time - zero < span.start
        if zero is not None and reader.clock.latest - zero > span.end + 2:
            return
        if role == "sound" and streams.sound and zero is not None and span.start <= time - zero <= span.end:
            yield from (_Timed(time - zero, frame) for frame in _decoded(streams.sound, packet))
        if role != "picture" or not streams.video or not aspect:
            continue
        if packet is not None:
            packet.pts, packet.dts, packet.time_base = round(time * TICKS_A_SECOND), None, TICK
            if packet.is_keyframe and is_early:
                held.clear()
        held.append(packet)
        if is_early:
            continue
        for frame in (frame for one in held for frame in _decoded(streams.video, one)):
            shown = (frame.pts or 0) / TICKS_A_SECOND
            zero = shown if zero is None else zero
            if span.start <= shown - zero <= span.end:
                yield _Timed(shown - zero, frame, aspect.now(streams.video.codec_context))
        held.clear()


def _decoded(
    stream: av.VideoStream | av.AudioStream, packet: Packet | None
) -> list[av.VideoFrame] | list[av.AudioFrame]:
    try:
        return stream.codec_context.decode(packet)
    except av.FFmpegError:
        return []
