"""Read recorded sources into captions."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, groupby
from math import inf
from pathlib import Path
from typing import NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

from ..core.errors import SourceError
from ..core.observer import Observer
from ..core.parallel import Crew, threads
from ..core.records import Box, Caption, Sample, Span
from ..core.secrets import is_url, redacted
from ..detect.lines import find_lines
from ..detect.pages import page_captions
from ..detect.standing import SameText
from ..detect.tracker import Tracker
from ..faces.following import FaceTrack
from ..faces.tracker import FaceTracker
from ..ingest.files.folders import media_at, size_of
from ..ingest.files.programme import Programme
from ..ingest.files.source import Source, Still, is_still

CHECKPOINT_SECONDS = 60.0
_SAMPLES_AHEAD, _SOURCES_AHEAD = 8, 4  # for each thread
_SHORT_BYTES = 128_000_000
T = TypeVar("T")
_Detected = tuple[Programme, Sample, list[Box], list[Caption]]
"""A frame's lines, which are yet to be tracked, or a page's captions."""


@dataclass
class Batch[T]:
    """All that was seen since the last batch and up to `until`, with the captions that are still on screen."""

    programme: Programme
    found: list[T]
    faces: list[FaceTrack]
    until: float

    @property
    def covered(self) -> list[Span]:
        """Decoding runs ahead of what has been looked at."""
        return [Span(start, min(end, self.until)) for start, end in self.programme.covered[:] if start <= self.until]


class _Step(NamedTuple):
    """What one sample brought to an end. At a checkpoint, which has an `until`, also what is still on screen."""

    programme: Programme
    captions: list[Caption]
    faces: list[FaceTrack]
    until: float | None = None


def batches[T](
    source: Source,
    same_text: SameText,
    look_at: Callable[[Caption], Iterable[T]],
    observer: Observer,
    resume_at: Mapping[int, float] | None = None,
    faces: bool = False,
) -> Generator[Batch[T]]:
    """What `look_at`, on any thread, finds in the captions. Each programme's last batch has an infinite `until`.

    This must be closed before the source is.
    """

    def detect(item: tuple[Programme, Sample]) -> _Detected:
        programme, sample = item
        if sample.page:
            return programme, sample, [], page_captions(sample)
        return programme, sample, find_lines(sample.picture, sample.interlaced), []

    def look(step: _Step) -> tuple[_Step, list[T]]:
        return step, [one for caption in step.captions for one in look_at(caption)]

    found: dict[Programme, list[T]] = defaultdict(list)
    seen: dict[Programme, list[FaceTrack]] = defaultdict(list)
    depth = 1 if isinstance(source, Still) else _SAMPLES_AHEAD  # a page may be huge
    with Crew(threads()) as crew:
        detected = crew.in_order(detect, source.samples(resume_at, crew), depth)
        steps = _tracked(source, detected, same_text, observer, faces)
        for (programme, _, tracks, until), more in crew.in_order(look, steps, depth):
            found[programme] += more
            seen[programme] += tracks
            if until is not None:
                yield Batch(programme, found.pop(programme), seen.pop(programme), until)


def _tracked(
    source: Source, detected: Iterable[_Detected], same_text: SameText, observer: Observer, faces: bool
) -> Iterator[_Step]:
    trackers: dict[Programme, Tracker] = defaultdict(lambda: Tracker(same_text))
    face_trackers: dict[Programme, FaceTracker] = defaultdict(FaceTracker)
    settled: dict[Programme, float] = {}
    for programme, sample, lines, printed in detected:
        tracker, face_tracker = trackers[programme], face_trackers[programme]
        over = printed if sample.page else tracker.update(sample, lines)
        gone = face_tracker.update(sample) if faces else []
        observer.progress(source.name, sample.time, source.expected_seconds)
        if sample.page or sample.time >= settled.setdefault(programme, sample.time) + CHECKPOINT_SECONDS:
            settled[programme] = sample.time
            yield _Step(programme, over + tracker.open_captions(), gone + face_tracker.open_tracks(), sample.time)
        else:
            yield _Step(programme, over, gone)
    for programme in source.programmes:
        yield _Step(programme, trackers[programme].close(), face_trackers[programme].close(), inf)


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


def for_each_source[T](media: Iterable[str], work: Callable[[str], Iterable[T]], observer: Observer) -> Iterator[T]:
    """In order. A source that fails does not stop the others.

    A long video is shared among the threads. Stills and short videos would end too soon, so each has one thread.
    """

    def results(location: str) -> Iterator[T]:
        try:
            yield from work(location)
        except SourceError as error:
            observer.failed(error)

    sizes = [(location, size_of(location)) for location in _locations(media, observer)]
    short = min(_SHORT_BYTES, sum(size for _, size in sizes if size < inf) / (2 * threads()))
    with threadpool_limits(1), Crew(threads()) as crew:  # the products are small, and idle threads would spin
        for are_short, run in groupby(sizes, lambda one: one[1] <= short or (len(sizes) > 1 and is_still(one[0]))):
            each = (results(location) for location, _ in run)
            yield from chain.from_iterable(crew.in_order(list, each, _SOURCES_AHEAD) if are_short else each)
    observer.finished()
