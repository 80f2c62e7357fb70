"""A source that comes as packets: a video, a broadcast or a playlist."""

import logging
from abc import abstractmethod
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple

from ...core.errors import SourceError
from ...core.secrets import is_url
from .base import Item, Source
from .clock import Packet
from .programme import Programme
from .reader import ProgrammeReader, Role

log = logging.getLogger(__name__)


class Arrival(NamedTuple):
    """A packet with its time on its reader's clock. Without a packet, the reader's present streams have ended."""

    reader: ProgrammeReader
    role: Role
    packet: Packet | None
    time: float

    def items(self) -> Iterator[Item]:
        return self.reader.flush() if self.packet is None else self.reader.feed(self.role, self.packet, self.time)


class Media(Source):
    def __init__(self, location: str) -> None:
        super().__init__(location)
        self.readers: list[ProgrammeReader] = []
        self.failure: str | None = None
        """Why not all of it could be read."""
        self.closing = ExitStack()
        """All that is closed with it."""
        self._read_ahead = deque[Arrival]()

    @abstractmethod
    def _demux(self) -> Generator[Arrival]: ...

    @cached_property
    def _unread(self) -> Generator[Arrival]:
        arrivals = self._demux()
        self.closing.callback(arrivals.close)
        return arrivals

    def look_ahead(self) -> None:
        """Learn how the programmes begin, and what they say of themselves. No packet is lost."""
        for arrival in self._unread:
            self._read_ahead.append(arrival)
            if arrival.packet is None or self._has_seen_enough(arrival):
                return

    def _has_seen_enough(self, arrival: Arrival) -> bool:
        return all(programme.fingerprint.opening for programme in self.programmes)

    def arrivals(self) -> Iterator[Arrival]:
        """To the end, or until `failure` is set."""
        while self._read_ahead:
            yield self._read_ahead.popleft()
        yield from self._unread

    def skim(self) -> None:
        for _ in self.arrivals():
            pass

    def samples(self, resume_at: Mapping[int, float] | None = None) -> Iterator[tuple[Programme, Item]]:
        for reader in self.readers:
            reader.resume_at = (resume_at or {}).get(reader.programme.number, 0.0)
        for arrival in self.arrivals():
            for item in arrival.items():
                yield arrival.reader.programme, item
        for reader in self.readers:
            for item in reader.finish():
                yield reader.programme, item
        if self.failure and is_url(self.location):  # it may succeed another time, unlike a damaged file
            raise SourceError(f"{self.name}: {self.failure}")
        if not any(reader.items_given or reader.resume_at for reader in self.readers):
            if any(programme.has_picture for programme in self.programmes):
                raise SourceError(f"{self.name}: no frame can be decoded; the video is scrambled, damaged or too short")
            raise SourceError(f"{self.name}: holds no picture, and no subtitles or sound that can be decoded")
        if self.failure:
            log.warning("%s: %s", self.name, self.failure)
        for reader in self.readers:
            self._warn_of_losses(reader)

    def subtitles_of(self, programme: Programme) -> list[dict[str, object]]:
        tracks = next(reader.subtitles for reader in self.readers if reader.programme is programme)
        return list(tracks.described()) if tracks else []

    def _warn_of_losses(self, reader: ProgrammeReader) -> None:
        programme = reader.programme
        name = f"{self.name}, programme {programme.number}" if len(self.readers) > 1 else self.name
        if programme.has_picture and not programme.covered and not reader.resume_at:
            log.warning("%s: no frame can be decoded", name)
        if programme.damaged_packets:
            log.warning("%s: %d damaged packets; text near them may be missed", name, programme.damaged_packets)
        if gaps := programme.gaps:
            lost = sum(gap.end - gap.start for gap in gaps)
            missing = "picture" if programme.has_picture else "sound"
            log.warning("%s: %.1f s have no %s, the first at %.1f s", name, lost, missing, gaps[0].start)
        is_length_exact = programme.has_picture and not reader.clock.is_spliced
        if is_length_exact and programme.covered and programme.covered[-1].end < (self.expected_seconds or 0) - 2:
            end = programme.covered[-1].end
            log.warning("%s: the video ends at %.1f s of the %.1f s stated", name, end, self.expected_seconds)

    def close(self) -> None:
        self._read_ahead.clear()
        self.closing.close()
