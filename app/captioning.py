"""Read recorded sources into captions."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import groupby
from math import inf
from pathlib import Path
from typing import NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

from ..core.errors import SourceError
from ..core.parallel import ahead, mapped, threads
from ..core.records import Box, Caption, Sample, Span
from ..core.secrets import is_url, redacted
from ..detect.face_following import FaceTrack
from ..detect.face_tracker import FaceTracker
from ..detect.lines import find_lines
from ..detect.standing import SameText
from ..detect.tracker import Tracker
from ..ingest.folders import media_at
from ..ingest.programme import Programme
from ..ingest.source import Source, Still, is_still
from .observer import Observer

CHECKPOINT_SECONDS = 60.0
_SAMPLES_AHEAD = 16
T = TypeVar("T")
Detected = tuple[Programme, Sample, list[Box] | None]


class Batch(NamedTuple):
    """All that was seen since the last batch and up to `until`, with the captions that are still on screen."""

    programme: Programme
    captions: list[Caption]
    until: float
    faces: list[FaceTrack]

    @property
    def covered(self) -> list[Span]:
        """Decoding runs ahead of what has been looked at."""
        return [Span(start, min(end, self.until)) for start, end in self.programme.covered[:] if start <= self.until]


def _detected(source: Source, resume_at: Mapping[int, float] | None, stack: ExitStack) -> Iterator[Detected]:
    samples = source.samples(resume_at)
    if isinstance(source, Still) or threads() == 1:
        return ((programme, sample, None) for programme, sample in samples)

    def detect(item: tuple[Programme, Sample]) -> Detected:
        return *item, find_lines(item[1].picture, item[1].interlaced)

    decoded = stack.enter_context(closing(ahead(samples, _SAMPLES_AHEAD)))
    return stack.enter_context(closing(mapped(detect, decoded, threads(), _SAMPLES_AHEAD)))


def batches(
    source: Source,
    same_text: SameText,
    observer: Observer,
    resume_at: Mapping[int, float] | None = None,
    faces: bool = False,
) -> Generator[Batch, None, None]:
    """Each programme's last batch has an infinite `until`. This must be closed before the source is."""
    trackers: dict[Programme, Tracker] = defaultdict(lambda: Tracker(same_text))
    waiting: dict[Programme, list[Caption]] = defaultdict(list)
    face_trackers: dict[Programme, FaceTracker] = defaultdict(FaceTracker)
    gone: dict[Programme, list[FaceTrack]] = defaultdict(list)
    settled: dict[Programme, float] = {}
    with ExitStack() as stack:
        for programme, sample, lines in _detected(source, resume_at, stack):
            waiting[programme] += trackers[programme].update(sample, lines)
            gone[programme] += face_trackers[programme].update(sample) if faces else []
            observer.progress(source.name, sample.time, source.expected_seconds)
            if sample.page or sample.time >= settled.setdefault(programme, sample.time) + CHECKPOINT_SECONDS:
                settled[programme] = sample.time
                captions = waiting.pop(programme) + trackers[programme].open_captions()
                yield Batch(
                    programme, captions, sample.time, gone.pop(programme) + face_trackers[programme].open_tracks()
                )
    for programme in source.programmes:
        captions = waiting[programme] + trackers[programme].close()
        yield Batch(programme, captions, inf, gone[programme] + face_trackers[programme].close())


def channel_name(location: str, source: Source, programme: Programme, given: str | None = None) -> str:
    path = Path(location).absolute()
    own = path.parent.name if path.suffix == ".m3u8" else path.stem
    name = given or (redacted(location).split("/")[2] if is_url(location) else own)
    return f"{name}#{programme.number}" if len(source.programmes) > 1 else name


def _locations(media: Iterable[str], observer: Observer) -> Iterator[str]:
    for place in media:
        try:
            yield from media_at(place)
        except SourceError as error:
            observer.failed(error)


def for_each_source(media: Iterable[str], work: Callable[[str], Iterable[T]], observer: Observer) -> Iterator[T]:
    """In order, though several stills are read at once. A source that fails does not stop the others."""

    def results(location: str) -> Iterator[T]:
        try:
            yield from work(location)
        except SourceError as error:
            observer.failed(error)

    with threadpool_limits(1):  # the products are small, and idle threads would spin
        for are_stills, locations in groupby(_locations(media, observer), is_still):
            for some in (
                mapped(list, map(results, locations), threads(), 2 * threads())
                if are_stills
                else map(results, locations)
            ):
                yield from some
    observer.finished()
