"""Follow a media playlist as it grows, and give each segment its place on one timeline."""

import time
from collections import deque
from dataclasses import replace

from ..http import FetchError
from .fetching import Fetcher
from .playlists import MediaPlaylist, Segment

_SEGMENTS_AT_JOINING = 2
_LONGEST_STEP_BACK = 1.0


class Follower:
    """Where segments have date-times, those place them. Otherwise each follows the one before."""

    def __init__(self, fetcher: Fetcher, address: str, playlist: MediaPlaylist, source: str) -> None:
        """`playlist` is what `address` has just given, from `source` after redirects."""
        self._fetcher, self._address = fetcher, address
        self.playlist, self.source = playlist, source
        self.zero: float | None = None
        """The Unix time of the timeline's zero, by the date-times. It changes if they go back."""
        self._pending = deque(playlist.segments)
        self._next_sequence = playlist.segments[0].sequence if playlist.segments else None
        self._next_start = 0.0
        self._newest = playlist.segments[-1] if playlist.segments else None
        self._loaded = self._grew = time.monotonic()
        self._trouble = ""

    @classmethod
    def of(cls, fetcher: Fetcher, address: str) -> Follower:
        return cls(fetcher, address, *_media_playlist(fetcher, address))

    @property
    def is_live(self) -> bool:
        return self._fetcher.origin.awaits_growth and not self.playlist.is_complete

    @property
    def patience(self) -> float:
        """How long a live playlist may go without a new segment."""
        return 3 * self.playlist.target_seconds + 2

    @property
    def end(self) -> float:
        """Of all that is listed so far, on the timeline."""
        return self._next_start + sum(segment.seconds for segment in self._pending)

    def join_near_end(self) -> None:
        while len(self._pending) > _SEGMENTS_AT_JOINING:
            self._next_sequence = self._pending.popleft().sequence + 1

    def keep_step_with(self, other: Follower) -> None:
        """Share the timeline of another live rendition: by date-times, or else by the ends of the two playlists."""
        if other.zero is None and other.is_live:
            other.reload()  # both ends must be of the same moment
        self._next_start += other.end - self.end

    def peek(self) -> Segment | None:
        """The next segment, if it is listed already."""
        if not self._pending:
            return None
        segment = self._pending[0]
        missed = segment.sequence - self._next_sequence if self._next_sequence is not None else 0
        start = self._next_start + missed * segment.seconds
        if segment.aired is not None and self.zero is not None:
            is_first = self._next_start <= 0
            if is_first or segment.aired - self.zero > start - _LONGEST_STEP_BACK:
                start = segment.aired - self.zero
        return replace(segment, start=start)

    def take(self) -> Segment | None:
        segment = self.peek()
        if segment:
            self._pending.popleft()
            self._next_sequence, self._next_start = segment.sequence + 1, segment.start + segment.seconds
            if segment.aired is not None and (
                self.zero is None or abs(segment.aired - segment.start - self.zero) > 0.1
            ):
                self.zero = segment.aired - segment.start
        return segment

    def wait_for_next(self) -> Segment | None:
        """None at the end of a complete playlist."""
        while not self._pending and self.is_live:
            # RFC 8216, 6.3.4: a playlist that has changed is not due again for a while; one that has not, sooner.
            last_seconds = self._newest.seconds if self._newest else self.playlist.target_seconds
            pause = last_seconds if self._loaded == self._grew else self.playlist.target_seconds / 2
            time.sleep(max(self._loaded + max(pause, 0.5) - time.monotonic(), 0))
            try:
                self.reload()
            except FetchError as error:
                self._trouble = str(error)
            if not self._pending and time.monotonic() > self._grew + self.patience:
                raise FetchError(self._trouble) if self._trouble else StalledError("the playlist has stopped growing")
        return self.take()

    def reload(self) -> None:
        self._loaded = time.monotonic()
        self.playlist, self.source = _media_playlist(self._fetcher, self._address)
        self._trouble = ""
        newest = self._newest
        fresh = [one for one in self.playlist.segments if not newest or one.sequence > newest.sequence]
        if not fresh:
            return
        # Some servers do not count the discontinuities that have slid out of the playlist.
        known = next((one for one in self.playlist.segments if newest and one.sequence == newest.sequence), None)
        uncounted = newest.discontinuity - known.discontinuity if newest and known else 0
        self._pending += [replace(one, discontinuity=one.discontinuity + uncounted) for one in fresh]
        self._newest, self._grew = self._pending[-1], self._loaded

    def content_of(self, segment: Segment) -> tuple[bytes, bytes]:
        """Its initialisation section, if it has one, and its media."""
        header = self._fetcher.header(self.source, segment.header) if segment.header else b""
        return header, self._fetcher.media(self.source, segment.media, segment.seconds)


class StalledError(FetchError):
    """A live playlist still answers, but lists nothing new."""


def _media_playlist(fetcher: Fetcher, address: str) -> tuple[MediaPlaylist, str]:
    playlist, source = fetcher.playlist(address)
    if not isinstance(playlist, MediaPlaylist):
        raise FetchError("a variant lists variants of its own")
    return playlist, source
