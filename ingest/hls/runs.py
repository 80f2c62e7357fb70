"""Join segments into runs. A run has one format and unbroken timestamps, so that one demuxer can read it."""

import io
from bisect import bisect_right
from typing import NamedTuple

from av.container import InputContainer

from ..evidence import dvb
from ..files.streams import NO_OTHER_FILES, Readable, open_container
from ..http import FetchError
from .follower import Follower
from .playlists import Segment

_MOST_FAILURES = 3
_OPTIONS = {
    **NO_OTHER_FILES,
    "format_whitelist": "mpegts,mov,matroska,aac,ac3,eac3,mp3",
    "analyzeduration": "1000000",
}


class Fetched(NamedTuple):
    segment: Segment
    header: bytes
    media: bytes

    @property
    def stands_alone(self) -> bool:
        """A whole MP4, whose index may be at its end."""
        return not self.header and self.media[4:8] == b"ftyp"

    def follows(self, before: Fetched) -> bool:
        segment, earlier = self.segment, before.segment
        is_next = segment.sequence == earlier.sequence + 1 and segment.discontinuity == earlier.discontinuity
        return is_next and self.header == before.header and not self.stands_alone


def open_segments(data: Readable, name: str) -> InputContainer:
    return open_container(data, name, _OPTIONS)


class Segments:
    """Fetches a playlist's segments in order. One that cannot be had is left out, and noted in `losses`."""

    def __init__(self, follower: Follower, is_remote: bool) -> None:
        self.follower, self._is_remote = follower, is_remote
        self.losses: list[str] = []
        self.error: FetchError | None = None
        """Why the segments came to an early end."""
        self._upcoming: Fetched | None = None

    def peek(self) -> Fetched | None:
        failures = 0
        while not self._upcoming and not self.error:
            try:
                segment = self.follower.wait_for_next()
            except FetchError as error:
                self.error = error
                break
            if not segment:
                break
            try:
                self._upcoming = None if segment.is_gap else self._fetched(segment)
            except FetchError as error:
                self.losses.append(str(error))
                failures += 1
                self.error = error if self._is_remote and failures >= _MOST_FAILURES else None
        return self._upcoming

    def take(self) -> Fetched | None:
        fetched, self._upcoming = self.peek(), None
        return fetched

    def _fetched(self, segment: Segment) -> Fetched:
        try:
            return Fetched(segment, *self.follower.content_of(segment))
        except FetchError:
            if not self._is_remote:
                raise
            return Fetched(segment, *self.follower.content_of(segment))


class Run:
    """A file for FFmpeg, which ends where the next segment does not follow on."""

    def __init__(self, segments: Segments, first: Fetched) -> None:
        self._segments, self._last = segments, first
        data = first.header + first.media
        if dvb.is_transport_stream(data):
            # PyAV gives only the streams that it meets while opening, and waiting for a title would delay the picture.
            data = dvb.empty_event_packet() + data
        self._unread, self._length = io.BytesIO(data), len(data)
        self._offsets, self._members = [0], [first.segment]
        self._has_ended = False

    def open(self, name: str) -> InputContainer:
        return open_segments(self._unread if self._last.stands_alone else self, name)

    def read(self, size: int, /) -> bytes:
        while not (data := self._unread.read(size)) and not self._has_ended:
            upcoming = self._segments.peek()
            if not upcoming or not upcoming.follows(self._last):
                self._has_ended = True
                break
            self._segments.take()
            self._last, self._unread = upcoming, io.BytesIO(upcoming.media)
            self._offsets.append(self._length)
            self._members.append(upcoming.segment)
            self._length += len(upcoming.media)
        return data

    def segment_at(self, position: int) -> Segment:
        """The one that holds a byte. Those before it are forgotten, since a live run may last for months."""
        place = max(bisect_right(self._offsets, position) - 1, 0)
        del self._offsets[:place], self._members[:place]
        return self._members[0]
