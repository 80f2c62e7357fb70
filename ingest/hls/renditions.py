"""Sound and subtitles that have playlists of their own. Trouble with them never stops the picture."""

import io
import logging
import time
from collections import deque
from collections.abc import Iterator

import av

from ...core.errors import SourceError
from ...core.records.cues import Cue
from ..files.clock import Packet, unit_of
from ..files.container import packets_in
from ..http import FetchError
from ..subtitles.renditions import Rendition as SubtitleDecoder
from .fetching import Fetcher
from .follower import Follower
from .playlists import Rendition, Segment
from .runs import open_segments

log = logging.getLogger(__name__)

_REST_AFTER_FAILURE = 30.0
_LONGEST_LEAD = 30.0
_PACKED_SOUND = {"aac", "ac3", "eac3", "mp3"}


class Companion:
    """Follows a rendition in step with the picture's playlist."""

    def __init__(self, fetcher: Fetcher, rendition: Rendition, playlist: str, picture: Follower, name: str) -> None:
        self._fetcher, self._rendition, self._playlist, self._picture = fetcher, rendition, playlist, picture
        self._name = name
        self._follower: Follower | None = None
        self._resting_until = 0.0
        self._has_warned = False

    def segments_for(self, shown: Segment, is_last: bool = False) -> Iterator[tuple[Segment, bytes]]:
        """Those not yet given that begin before a segment of the picture ends, each with its header."""
        if time.monotonic() < self._resting_until:
            return
        try:
            follower = self._follower = self._follower or self._join()
            if follower.zero is None:
                follower.zero = self._picture.zero
            if follower.is_live and follower.end < shown.start + shown.seconds / 2:
                follower.reload()
            while (segment := follower.peek()) and (is_last or _is_due(segment, shown)):
                follower.take()
                is_stale = follower.is_live and segment.start + segment.seconds <= max(shown.start - _LONGEST_LEAD, 0)
                if not segment.is_gap and not is_stale:
                    yield segment, b"".join(follower.content_of(segment))
        except FetchError as error:
            self.warn(str(error))
            if self._picture.is_live:
                self._resting_until = time.monotonic() + _REST_AFTER_FAILURE

    def _join(self) -> Follower:
        follower = Follower.of(self._fetcher, self._fetcher.resolved(self._playlist, self._rendition.address))
        if follower.is_live:
            follower.keep_step_with(self._picture)
        return follower

    def warn(self, cause: str) -> None:
        if not self._has_warned:
            log.warning("%s: some of the rendition %r cannot be read: %s", self._name, self._rendition.name, cause)
        self._has_warned = True


def _is_due(segment: Segment, shown: Segment) -> bool:
    """One that lies beyond a discontinuity waits for the picture to cross it, as its timestamps mean nothing yet."""
    is_beyond = segment.discontinuity == shown.discontinuity + 1 and segment.start > shown.start - shown.seconds
    return segment.start < shown.start + shown.seconds and not is_beyond


class SubtitleRendition:
    def __init__(self, companion: Companion, rendition: Rendition) -> None:
        self._companion = companion
        self.decoder = SubtitleDecoder(rendition.name, rendition.language)

    def cues_for(self, shown: Segment, offset: float, is_last: bool = False) -> Iterator[Cue]:
        """`offset` is that of the picture's clock."""
        for segment, data in self._companion.segments_for(shown, is_last):
            yield from self.decoder.cues(data, segment.start, segment.seconds, segment.start - offset)


class SoundRendition:
    """Each segment is demuxed by itself. The first one's stream stands for them all."""

    def __init__(self, companion: Companion, first: Segment) -> None:
        self._companion = companion
        self._unplaced = list(self._segments_for(first))
        self._packets = deque[tuple[Packet, float]]()
        self.stream = self._unplaced[0][1].streams.audio[0] if self._unplaced else None

    def _segments_for(self, shown: Segment) -> Iterator[tuple[Segment, av.container.InputContainer]]:
        for segment, data in self._companion.segments_for(shown):
            try:
                container = open_segments(io.BytesIO(data), "a segment")  # it lives as long as its packets
            except SourceError as error:
                self._companion.warn(str(error))
                continue
            if container.streams.audio and container.streams.audio[0].codec_context:
                yield segment, container

    def fetch_for(self, shown: Segment, offset: float) -> None:
        """`offset` is that of the picture's clock."""
        segments, self._unplaced = [*self._unplaced, *self._segments_for(shown)], []
        for segment, container in segments:
            index = container.streams.audio[0].index
            try:
                packets = [one for one in packets_in(container) if one.stream_index == index and one.pts is not None]
            except av.FFmpegError as error:
                self._companion.warn(error.strerror or "damaged")
                continue
            stamps = [(packet.pts or 0) * unit_of(packet) for packet in packets]
            if not stamps:
                continue
            is_stamped = container.format.name not in _PACKED_SOUND
            is_near = abs(stamps[0] + offset - segment.start) < segment.seconds + 2
            shift = offset if is_stamped and is_near else segment.start - stamps[0]
            self._packets += [(packet, stamp + shift) for packet, stamp in zip(packets, stamps, strict=True)]

    def packets_until(self, time: float) -> Iterator[tuple[Packet, float]]:
        while self._packets and self._packets[0][1] <= time:
            yield self._packets.popleft()
