"""A playlist as a source. Only one variant is fetched."""

import logging
from collections.abc import Generator, Iterator
from dataclasses import replace
from math import inf

import av
from av.container import InputContainer

from ...core.errors import SourceError
from ..files.container import packets_in
from ..files.media import Arrival, Media
from ..files.programme import Programme
from ..files.reader import ProgrammeReader
from ..files.streams import Streams, Wanted, guides_in, nothing_to_read, programmes_in
from ..http import Client, FetchError
from ..subtitles.renditions import Rendition as SubtitleDecoder
from .fetching import Fetcher, LocalFiles
from .follower import Follower, StalledError
from .playlists import MediaPlaylist, Rendition, Segment, Variant
from .renditions import Companion, SoundRendition, SubtitleRendition
from .runs import Run, Segments
from .text import is_text, text_arrivals

log = logging.getLogger(__name__)

_MOST_VARIANTS_TRIED = 5
_MOST_UNREADABLE_RUNS = 5
_RENDITION_TIMEOUT_WHEN_LIVE = 2.0
# How far a segment's timestamps may stray from the playlist. Durations are often rounded, but date-times are not.
_TOLERANCE_BY_DATE, _TOLERANCE_BY_DURATION = 0.5, 1.5


class PlaylistMedia(Media):
    def __init__(
        self, location: str, wanted: Wanted, origin: Client | LocalFiles, address: str, joins_live: bool = False
    ) -> None:
        super().__init__(location)
        if wanted.programme not in (None, 1):
            raise SourceError(f"{self.name}: has no programme {wanted.programme}; they are numbered 1 to 1")
        self._wanted, self._joins_live, self._fetcher = wanted, joins_live, Fetcher(origin)
        self._sound: SoundRendition | None = None
        self._subtitles: list[SubtitleRendition] = []
        self._text: SubtitleDecoder | None = None
        """Where the variant's own segments are subtitles."""
        self._shown: tuple[Segment, float] | None = None
        """The segment being read, and the time of its first packet."""
        try:
            streams = self._begin(address)
        except FetchError as error:
            raise SourceError(f"{self.name}: {error}") from None
        if not self._text:
            self.closing.callback(lambda: self._container.close())
        self._reader = ProgrammeReader(1, streams, wanted, is_spliced=True, path=None)
        self._reader.programme.aired = self._aired
        self.readers, self.programmes = [self._reader], [self._reader.programme]
        self.expected_seconds = None if self.follower.is_live else self.follower.end

    def _begin(self, address: str) -> Streams:
        """With the best variant that works."""
        playlist, source = self._fetcher.playlist(address)
        if isinstance(playlist, MediaPlaylist):
            return self._begin_variant(Follower(self._fetcher, address, playlist, source), Variant(address), source)
        errors: list[FetchError | SourceError] = []
        for variant in playlist[:_MOST_VARIANTS_TRIED]:
            try:
                follower = Follower.of(self._fetcher, self._fetcher.resolved(source, variant.address))
                return self._begin_variant(follower, variant, source)
            except (FetchError, SourceError) as error:
                errors.append(error)
        raise errors[0]

    def _begin_variant(self, follower: Follower, variant: Variant, listed_in: str) -> Streams:
        if self._joins_live and follower.is_live:
            follower.join_near_end()
        self.follower, self._segments = follower, Segments(follower, self._fetcher.origin.is_remote)
        first = self._segments.peek()
        # A download that lacked its beginning would not be known for the same footage when it is tried again.
        is_download = self._fetcher.origin.is_remote and not follower.is_live
        if not first or (is_download and self._segments.losses):
            causes = [*self._segments.losses, str(self._segments.error or "the playlist lists no segment")]
            raise FetchError(causes[0])
        self._aired = first.segment.aired
        fetcher = Fetcher(self._fetcher.origin, _RENDITION_TIMEOUT_WHEN_LIVE if follower.is_live else None)
        self._sound = None
        if variant.sound and (self._wanted.speech or self._wanted.sound):
            companion = Companion(fetcher, variant.sound, listed_in, follower, self.name)
            self._sound = SoundRendition(companion, first.segment)
        self._subtitles = [
            SubtitleRendition(Companion(fetcher, rendition, listed_in, follower, self.name), rendition)
            for rendition in variant.subtitles
            if self._wanted.subtitles and rendition.address != variant.address
        ]
        return self._begin_text(variant) if is_text(first) else self._open_run()

    def _begin_text(self, variant: Variant) -> Streams:
        if not self._wanted.subtitles:
            raise SourceError(f"{self.name}: holds only subtitles, which are turned off")
        unnamed = Rendition(variant.address, "subtitles", None)
        own = next((one for one in variant.subtitles if one.address == variant.address), unnamed)
        self._text = SubtitleDecoder(own.name, own.language)
        return Streams(None, None, (), None)

    def _open_run(self) -> Streams:
        first = self._segments.take()
        assert first
        self._run = Run(self._segments, first)
        self._container: InputContainer = self._run.open(self.name)
        # Beside a subtitle rendition, sound alone is worth reading, since it carries the clock.
        is_subtitled_radio = self._subtitles and not self._container.streams.video
        wanted = replace(self._wanted, speech=True) if is_subtitled_radio else self._wanted
        programmes = programmes_in(self._container, wanted)
        if not programmes:
            with self._container:
                raise nothing_to_read(self._container, self.name)
        if self._sound and self._sound.stream and programmes[0].video:
            return replace(programmes[0], sound=self._sound.stream, is_sound_apart=True)
        self._sound = None
        return programmes[0]

    def _demux(self) -> Generator[Arrival]:
        yield from self._arrivals_of_text(self._text) if self._text else self._arrivals_of_runs()
        self._note_failure()

    def _arrivals_of_text(self, decoder: SubtitleDecoder) -> Iterator[Arrival]:
        discontinuity = None
        while fetched := self._segments.take():
            if fetched.segment.discontinuity != discontinuity:
                discontinuity = fetched.segment.discontinuity
                decoder.restart(fetched.segment.start)
            self._fetch_subtitles(fetched.segment)
            yield from text_arrivals(fetched, decoder, self._reader)
        yield Arrival(self._reader, "picture", None, self._reader.clock.latest)

    def _arrivals_of_runs(self) -> Iterator[Arrival]:
        while True:
            yield from self._arrivals_of_run()
            if self._shown and not self._segments.peek():
                self._fetch_subtitles(self._shown[0], is_last=not self.follower.is_live)
            yield Arrival(self._reader, "picture", None, self._reader.clock.latest)
            streams = self._next_run()
            if not streams:
                break
            self._reader.attach(streams)

    def _next_run(self) -> Streams | None:
        for _ in range(_MOST_UNREADABLE_RUNS):
            self._container.close()
            if not self._segments.peek():
                return None
            try:
                return self._open_run()
            except SourceError:
                self._segments.losses.append("it cannot be decoded")
        self._segments.error = FetchError("the segments cannot be decoded")
        return None

    def _arrivals_of_run(self) -> Iterator[Arrival]:
        reader, roles, is_first = self._reader, self._reader.roles(), True
        guides = guides_in(self._container)
        for stream in self._container.streams:
            if stream.index not in roles and stream.index not in guides:
                stream.discard = av.stream.Discard.all
        try:
            for packet in packets_in(self._container):
                if packet.stream_index in guides:
                    reader.note_guide(packet)
                role = roles.get(packet.stream_index)
                if not role:
                    continue
                packet.is_corrupt = False  # segments that were muxed apart restart their continuity counters
                if not reader.is_leading(role, packet):
                    if not is_first or not self._shown:  # the clock is still that of the run before
                        yield Arrival(reader, role, packet, reader.place(role, packet))
                    continue
                segment = self._run.segment_at(packet.pos or 0)
                if self._shown and segment is self._shown[0]:
                    time = reader.place(role, packet)
                else:
                    expected, tolerance = self._expected_start(segment)
                    time = reader.place(role, packet, expected, 0.0 if is_first else tolerance)
                    self._shown, is_first = (segment, time), False
                    self._fetch_subtitles(segment)
                    if self._sound:
                        self._sound.fetch_for(segment, reader.clock.offset)
                yield Arrival(reader, role, packet, time)
                yield from self._sound_until(time)
        except av.FFmpegError as error:
            self._segments.losses.append(error.strerror or "damaged")
        yield from self._sound_until(reader.clock.latest if self._segments.peek() else inf)

    def _expected_start(self, segment: Segment) -> tuple[float, float]:
        if segment.aired is not None or not self._shown:
            return segment.start, _TOLERANCE_BY_DATE
        before, began = self._shown
        return began + segment.start - before.start, _TOLERANCE_BY_DURATION

    def _fetch_subtitles(self, shown: Segment, is_last: bool = False) -> None:
        for rendition in self._subtitles:
            self._reader.hold(rendition.cues_for(shown, self._reader.clock.offset, is_last))

    def _sound_until(self, time: float) -> Iterator[Arrival]:
        for packet, heard in self._sound.packets_until(time) if self._sound else ():
            yield Arrival(self._reader, "sound", packet, heard)

    def _note_failure(self) -> None:
        error, losses = self._segments.error, self._segments.losses
        if isinstance(error, StalledError) and not self._joins_live:  # a recording whose recorder has stopped
            log.warning("%s: %s", self.name, error)
        elif error:
            self.failure = str(error)
        if losses and not self.failure:
            self.failure = f"{len(losses)} of the segments cannot be read ({losses[0]})"

    def subtitles_of(self, programme: Programme) -> list[dict[str, object]]:
        decoders = [self._text, *(rendition.decoder for rendition in self._subtitles)]
        return super().subtitles_of(programme) + [decoder.described() for decoder in decoders if decoder]
