"""A playlist of subtitles alone. With no picture or sound to carry the clock, the playlist's own times do."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil

import av

from ..files.clock import TICK, TICKS_A_SECOND
from ..files.media import Arrival
from ..files.reader import ProgrammeReader
from ..subtitles.renditions import Rendition as SubtitleDecoder
from .runs import Fetched

_LAST_PACKET_SECONDS = 0.01
_TEXT_SAMPLES, _OTHER_TRACKS = (b"wvtt", b"stpp"), (b"\0vide\0", b"\0soun\0")


def is_text(fetched: Fetched) -> bool:
    """Whether a segment is WebVTT or TTML, bare or in MP4."""
    data = fetched.header + fetched.media
    if data[4:8] == b"ftyp":
        return any(name in data for name in _TEXT_SAMPLES) and not any(name in data for name in _OTHER_TRACKS)
    head = data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    return head.startswith(b"WEBVTT") or (head.startswith(b"<") and b"/ttml" in head)


def text_arrivals(fetched: Fetched, decoder: SubtitleDecoder, reader: ProgrammeReader) -> Iterator[Arrival]:
    """The segment's cues are held by the reader, and a packet for each second lets them out."""
    segment = fetched.segment
    reader.hold(decoder.cues(fetched.header + fetched.media, segment.start, segment.seconds))
    last_moment = max(segment.seconds - _LAST_PACKET_SECONDS, 0.0)  # so that no cue waits for the next segment
    for second, following in pairwise([*range(ceil(last_moment)), last_moment, segment.seconds]):
        packet = av.Packet(b"\0" if second else fetched.media or b"\0")  # its bytes make the footage's fingerprint
        start, seconds = segment.start + second, following - second
        packet.pts, packet.duration = round(start * TICKS_A_SECOND), round(seconds * TICKS_A_SECOND)
        packet.time_base = TICK
        yield Arrival(reader, "subtitle", packet, reader.place("subtitle", packet, expected=start))
