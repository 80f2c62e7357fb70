"""Media in one container: a file, a download or a network stream."""

import contextlib
from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import av
from av.container import InputContainer

from ...core.errors import SourceError
from ...core.secrets import is_url
from ..evidence import dvb
from ..http import Download
from ..subtitles.sidecars import sidecars_of
from .clock import Packet, may_be_spliced
from .media import Arrival, Media
from .reader import ProgrammeReader, Role
from .streams import (
    NO_OTHER_FILES,
    Readable,
    Streams,
    Wanted,
    guides_in,
    nothing_to_read,
    open_container,
    programmes_in,
)

_LONGEST_LOOK_AHEAD, _MOST_PACKETS_AHEAD = 4.0, 5000
_BLOCK = 1 << 20
# PyAV gives only the streams that were met while opening. Without this, that may end before the first title is sent.
_OPTIONS = {"scan_all_pmts": "1"}


class ContainerMedia(Media):
    def __init__(
        self,
        location: str,
        wanted: Wanted,
        data: Readable | None = None,
        options: Mapping[str, str] | None = None,
        timeouts: tuple[float, float] | None = None,
    ) -> None:
        """`data` is read in the place of `location`. `options` and `timeouts` are those of `open_container`."""
        super().__init__(location)
        self._data = data
        self._peeked: list[Packet] = []
        # An absolute path cannot be taken for one of FFmpeg's protocols, as "concat:a.ts" would be.
        self._path = None if is_url(location) else str(Path(location).absolute())
        options = {**_OPTIONS, **(options or {}), **(NO_OTHER_FILES if data else {})}
        try:
            self.container = open_container(data or self._path or location, self.name, options, timeouts)
        except SourceError:
            if failure := _failure_of(data):
                raise SourceError(f"{self.name}: {failure}") from None
            raise
        self.closing.enter_context(self.container)
        try:
            self.readers = self._readers_for(wanted)
        except SourceError:
            self.close()
            raise
        self.programmes = [reader.programme for reader in self.readers]
        self.tags = dict(self.container.metadata)
        if self.container.duration:
            self.expected_seconds = self.container.duration / av.time_base
        self._guides = guides_in(self.container)
        self._first_key_frames: dict[ProgrammeReader, int] = {}

    def _readers_for(self, wanted: Wanted) -> list[ProgrammeReader]:
        programmes = programmes_in(self.container, wanted)
        if not programmes and self._path and wanted.subtitles and sidecars_of(Path(self._path)):
            programmes = programmes_in(self.container, replace(wanted, speech=True))  # the sound only tells the time
        if not programmes:
            raise nothing_to_read(self.container, self.name)
        if wanted.programme is not None and not 1 <= wanted.programme <= len(programmes):
            numbers = f"they are numbered 1 to {len(programmes)}"
            raise SourceError(f"{self.name}: has no programme {wanted.programme}; {numbers}")
        if len(programmes) == 1 and self._is_picture_only_declared(programmes[0], wanted):
            programmes = [replace(programmes[0], video=None)]
        readers = []
        for number, streams in enumerate(programmes, 1):
            if wanted.programme in (None, number):
                beside = self._path if len(programmes) == 1 else None  # a subtitle file would be of only one of them
                reader = ProgrammeReader(number, streams, wanted, may_be_spliced(self.container), beside)
                tags = streams.service.metadata if streams.service else {}
                reader.programme.service = dvb.service_name(tags)
                readers.append(reader)
        return readers

    def _is_picture_only_declared(self, streams: Streams, wanted: Wanted) -> bool:
        """A capture of only the subtitles or the sound keeps tables that list the picture. Live, that is an outage."""
        has_more = streams.subtitles or (streams.sound and wanted.speech)
        if not self._path or not streams.video or streams.video.codec_context.width or not has_more:
            return False
        with contextlib.suppress(av.FFmpegError):
            for packet in islice(packets_in(self.container), _MOST_PACKETS_AHEAD):
                self._peeked.append(packet)
                if packet.stream_index == streams.video.index:
                    return False
        return True

    def _demux(self) -> Generator[Arrival]:
        routes: dict[int, list[tuple[ProgrammeReader, Role]]] = {}
        for reader in self.readers:
            for index, role in reader.roles().items():
                routes.setdefault(index, []).append((reader, role))
        for stream in self.container.streams:
            if stream.index not in routes and stream.index not in self._guides:
                stream.discard = av.stream.Discard.all
        try:
            for packet in chain(self._peeked, packets_in(self.container)):
                if packet.stream_index in self._guides:
                    for reader in self.readers:
                        reader.note_guide(packet)
                for reader, role in routes.get(packet.stream_index, ()):
                    yield Arrival(reader, role, packet, reader.place(role, packet))
        except av.ExitError:
            self.failure = "no data in time"
        except av.FFmpegError as error:
            self.failure = f"reading stopped early ({error.strerror})"
        self.failure = _failure_of(self._data) or self.failure
        for reader in self.readers:
            yield Arrival(reader, "picture", None, reader.clock.latest)

    def look_ahead(self) -> None:
        super().look_ahead()
        if self.container.format.name == "mpegts":
            for reader, position in self._first_key_frames.items():
                if reader.streams.service:
                    reader.programme.aired = dvb.time_at(self._blocks(), position, reader.streams.service.pcr_pid)
        if isinstance(self._data, Download):
            self._data.keeps_beginning = False

    def _blocks(self) -> Iterator[bytes]:
        """The container's bytes again from the first, where they can be had."""
        if isinstance(self._data, Download):
            yield from self._data.blocks_from_start()
        elif self._path and Path(self._path).is_file():
            with Path(self._path).open("rb") as file:
                while block := file.read(_BLOCK):
                    yield block

    def _has_seen_enough(self, arrival: Arrival) -> bool:
        reader, role, packet, _ = arrival
        if packet is not None and packet.is_keyframe and reader.is_leading(role, packet):
            self._first_key_frames.setdefault(reader, packet.pos or 0)
        has_begun = super()._has_seen_enough(arrival)
        if len(self._read_ahead) > _MOST_PACKETS_AHEAD or (has_begun and arrival.time > _LONGEST_LOOK_AHEAD):
            return True
        has_titles = not self._guides or all(programme.titles for programme in self.programmes)
        return has_titles and len(self._first_key_frames) == len(self.readers)


def _failure_of(data: Readable | None) -> str | None:
    """What is read from the network cannot raise through FFmpeg. It ends early, and keeps the cause."""
    return getattr(data, "failure", None)


def packets_in(container: InputContainer) -> Iterator[Packet]:
    try:
        for packet in container.demux():
            if packet.size:
                yield packet
    except IndexError:  # PyAV, at the end of a container that gained a stream on the way
        return
