"""Open a video, a playlist or a still, and sample it."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import IO, Self

import av
import numpy as np
from av.container import InputContainer
from av.video.codeccontext import VideoCodecContext
from PIL import Image, ImageOps, ImageSequence

from ...core.errors import SourceError
from ...core.parallel import Crew
from ...core.records import Sample, Span
from ...core.secrets import is_url, redacted
from .clock import Packet, may_be_spliced
from .picture import Aspect
from .programme import Programme, ProgrammeReader
from .relay import Relay

log = logging.getLogger(__name__)

STILL_SUFFIXES = {".avif", ".bmp", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
MOST_PIXELS = 64_000_000
_NETWORK_TIMEOUT = 10.0


class Source(ABC):
    def __init__(self, location: str) -> None:
        self.name = redacted(location)
        self.programmes: list[Programme] = []
        self.is_multiplex = False
        self.expected_seconds: float | None = None

    @abstractmethod
    def samples(
        self, resume_at: Mapping[int, float] | None = None, crew: Crew | None = None
    ) -> Iterator[tuple[Programme, Sample]]:
        """Read to the end. `resume_at` gives, by programme number, the time before which nothing is wanted.

        A `crew` does the decoding, and must be shut down before the source is closed.
        """

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()


def open_source(location: str, programme: int | None = None) -> Source:
    """Open a path or a URL. Of a multiplex, read every programme, or the one with this number."""
    if not is_url(location):
        path = Path(location)
        try:
            if path.is_file() and not path.stat().st_size:
                raise SourceError(f"{location}: the file is empty")
        except OSError as error:
            raise SourceError(f"{location}: {error.strerror}") from None
    return Still(location) if is_still(location) else Video(location, programme)


def is_still(location: str) -> bool:
    return not is_url(location) and Path(location).suffix.lower() in STILL_SUFFIXES


class Still(Source):
    def __init__(self, location: str) -> None:
        super().__init__(location)
        try:
            self._image = Image.open(location)
        except (OSError, Image.DecompressionBombError) as error:
            raise SourceError(f"{location}: {getattr(error, 'strerror', '') or 'not a readable picture'}") from None
        self._image.draft("L", None)  # a JPEG's colours need not be decoded
        self.programmes = [Programme(1, (self._image.format or "picture").lower(), covered=[Span(0, 0)])]

    def samples(
        self, resume_at: Mapping[int, float] | None = None, crew: Crew | None = None
    ) -> Iterator[tuple[Programme, Sample]]:
        pages = 0
        try:
            for pages, image in enumerate(ImageSequence.Iterator(self._image), 1):
                if image.width * image.height > MOST_PIXELS:
                    raise SourceError(f"{self.name}: larger than the limit of {MOST_PIXELS:,} pixels")
                sample = Sample(0.0, _grey(ImageOps.exif_transpose(image)), page=pages)
                self.programmes[0].note(sample)
                yield self.programmes[0], sample
        except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
            if not self.programmes[0].sizes:
                raise SourceError(f"{self.name}: the picture is damaged ({error})") from None
            log.warning("%s: damaged at page %d, and read only that far", self.name, pages)

    def close(self) -> None:
        self._image.close()


def _grey(image: Image.Image) -> np.ndarray:
    if image.mode[0] in "IF":  # more than 8 bits, which Pillow would clip
        values = np.asarray(image, np.float32)
        return np.asarray(values * (255 / max(values.max(), 1e-6)), np.uint8)
    if not image.has_transparency_data:
        return np.asarray(image.convert("L"))
    tone, opacity = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA"), np.float32), 2, 0)
    backing = 255 * ((tone * opacity).sum() < 128 * opacity.sum())  # whichever makes the opaque part visible
    return np.asarray(backing + (tone - backing) * opacity / 255, np.uint8)


class Video(Source):
    def __init__(
        self,
        location: str,
        programme: int | None = None,
        options: Mapping[str, str] | None = None,
        timeouts: tuple[float, float] = (_NETWORK_TIMEOUT, _NETWORK_TIMEOUT),
        data: IO[bytes] | None = None,
    ) -> None:
        """`options` are FFmpeg's, and `timeouts` are for opening and for each read. `data` is read in its place."""
        super().__init__(location)
        self._timeouts = timeouts if is_url(location) and not data else None
        # An absolute path cannot be taken for one of FFmpeg's protocols, as "concat:a.ts" would be.
        self._path = None if data or is_url(location) else Path(location).absolute()
        self._closing = ExitStack()
        self.container = self._closing.enter_context(self._open(data or str(self._path or location), options))
        try:
            self.readers = {stream.index: ProgrammeReader(stream, number) for number, stream in self._chosen(programme)}
        except SourceError:
            self.close()
            raise
        self.programmes = [reader.programme for reader in self.readers.values()]
        if self.container.duration:
            self.expected_seconds = self.container.duration / av.time_base

    def _open(self, address: str | IO[bytes], options: Mapping[str, str] | None) -> InputContainer:
        chosen = {"max_pixels": str(MOST_PIXELS), **(options or {})}
        try:
            return av.open(address, "r", timeout=self._timeouts, options=chosen)
        except av.InvalidDataError, av.EOFError:
            raise SourceError(f"{self.name}: not a video, playlist or picture that can be decoded") from None
        except av.ExitError:
            raise SourceError(f"{self.name}: no answer in time") from None
        except av.FFmpegError as error:
            raise SourceError(f"{self.name}: {error.strerror}") from None

    def _chosen(self, programme: int | None) -> list[tuple[int, av.VideoStream]]:
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in self.container.streams.video if s.codec_context and not s.disposition & cover]
        # FFmpeg would show a text file as a video of a terminal.
        if not streams or self.container.format.name == "tty":
            raise SourceError(f"{self.name}: holds {'only audio' if self.container.streams.audio else 'no video'}")
        if self.container.format.name in ("hls", "dash"):  # these list one programme at several sizes
            streams = [max(streams, key=lambda s: s.height if s.height <= 1080 else -s.height)]
            for stream in self.container.streams.video:
                stream.discard = av.stream.Discard.default if stream is streams[0] else av.stream.Discard.all
        self.is_multiplex = len(streams) > 1
        numbered = [(number, stream) for number, stream in enumerate(streams, 1) if programme in (None, number)]
        if not numbered:
            raise SourceError(f"{self.name}: has no programme {programme}; they are numbered 1 to {len(streams)}")
        return numbered

    def sound_of(self, index: int) -> av.AudioStream | None:
        """The sound that goes with a picture stream: in a multiplex, the next one listed."""
        usable = [stream for stream in self.container.streams.audio if stream.codec_context and stream.sample_rate]
        return next((stream for stream in usable if stream.index > index or not self.is_multiplex), None)

    def packets(self, strict: bool = False) -> Iterator[Packet]:
        """A failed read ends them, with a warning, or an error if `strict`."""
        try:
            yield from (packet for packet in self.container.demux() if packet.size)
        except av.FFmpegError as error:
            cause = "no data in time" if isinstance(error, av.ExitError) else error.strerror
            if strict:
                raise SourceError(f"{self.name}: {cause}") from None
            log.warning("%s: reading stopped early (%s)", self.name, cause)
        except IndexError:  # PyAV, at the end of a container that gained a stream on the way
            return

    def samples(
        self, resume_at: Mapping[int, float] | None = None, crew: Crew | None = None
    ) -> Iterator[tuple[Programme, Sample]]:
        for reader in self.readers.values():
            if crew and crew.size > 1:
                reader.sampler = self._relay(reader.stream, reader.aspect, crew)
            reader.resume_at((resume_at or {}).get(reader.programme.number, 0.0))
        for packet in self.packets():
            if one := self.readers.get(packet.stream_index):
                yield from ((one.programme, sample) for sample in one.feed(packet, one.place(packet)))
        for reader in self.readers.values():
            yield from ((reader.programme, sample) for sample in reader.finish())
        if not resume_at and not any(programme.covered for programme in self.programmes):
            raise SourceError(f"{self.name}: no frame can be decoded; the video is scrambled, damaged or too short")
        for reader in self.readers.values():
            self._warn_of_losses(reader.programme, resumed=bool(resume_at))

    def _relay(self, stream: av.VideoStream, aspect: Aspect, crew: Crew) -> Relay:
        """Each further decoder comes from opening the file again, so that it knows all that the first one does."""

        def another() -> VideoCodecContext:
            streams = self._closing.enter_context(self._open(str(self._path), None)).streams.video
            return next(one for one in streams if one.index == stream.index).codec_context

        is_lone_file = len(self.readers) == 1 and self._path and self._path.is_file()
        return Relay(stream.codec_context, another, aspect, crew.size if is_lone_file else 1, crew)

    def _warn_of_losses(self, programme: Programme, resumed: bool) -> None:
        name = f"{self.name}, programme {programme.number}" if self.is_multiplex else self.name
        if not programme.covered and not resumed:
            log.warning("%s: no frame can be decoded", name)
        if programme.damaged_packets:
            log.warning("%s: %d damaged packets; text near them may be missed", name, programme.damaged_packets)
        if gaps := programme.gaps:
            lost = sum(gap.end - gap.start for gap in gaps)
            log.warning("%s: %.1f s have no picture, the first at %.1f s", name, lost, gaps[0].start)
        estimated = may_be_spliced(self.container)
        if programme.covered and not estimated and programme.covered[-1].end < (self.expected_seconds or 0) - 2:
            end = programme.covered[-1].end
            log.warning("%s: the video ends at %.1f s of the %.1f s stated", name, end, self.expected_seconds)

    def close(self) -> None:
        self._closing.close()
        self.readers = {}  # a relay refers back to this, and its decoders would wait for the garbage collector
