"""Read a recorded source into captions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from math import inf
from pathlib import Path
from typing import NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

from ..core.errors import SourceError
from ..core.records import Caption
from ..core.secrets import is_url, redacted
from ..detect.face_following import FaceTrack
from ..detect.face_tracker import FaceTracker
from ..detect.standing import SameText
from ..detect.tracker import Tracker
from ..ingest.folders import media_at
from ..ingest.programme import Programme
from ..ingest.source import Source
from .observer import Observer

CHECKPOINT_SECONDS = 60.0
T = TypeVar("T")


class Batch(NamedTuple):
    """All that was seen since the last batch and up to `until`, with the captions that are still on screen."""

    programme: Programme
    captions: list[Caption]
    until: float
    faces: list[FaceTrack]


def batches(
    source: Source,
    same_text: SameText,
    observer: Observer,
    resume_at: Mapping[int, float] | None = None,
    faces: bool = False,
) -> Iterator[Batch]:
    """Each programme's last batch has an infinite `until`."""
    trackers: dict[Programme, Tracker] = defaultdict(lambda: Tracker(same_text))
    waiting: dict[Programme, list[Caption]] = defaultdict(list)
    face_trackers: dict[Programme, FaceTracker] = defaultdict(FaceTracker)
    gone: dict[Programme, list[FaceTrack]] = defaultdict(list)
    settled: dict[Programme, float] = {}
    for programme, sample in source.samples(resume_at):
        waiting[programme] += trackers[programme].update(sample)
        gone[programme] += face_trackers[programme].update(sample) if faces else []
        observer.progress(source.name, sample.time, source.expected_seconds)
        if sample.page or sample.time >= settled.setdefault(programme, sample.time) + CHECKPOINT_SECONDS:
            settled[programme] = sample.time
            captions = waiting.pop(programme) + trackers[programme].open_captions()
            yield Batch(programme, captions, sample.time, gone.pop(programme) + face_trackers[programme].open_tracks())
    for programme in source.programmes:
        captions = waiting[programme] + trackers[programme].close()
        yield Batch(programme, captions, inf, gone[programme] + face_trackers[programme].close())


def channel_name(location: str, source: Source, programme: Programme, given: str | None = None) -> str:
    path = Path(location).absolute()
    own = path.parent.name if path.suffix == ".m3u8" else path.stem
    name = given or (redacted(location).split("/")[2] if is_url(location) else own)
    return f"{name}#{programme.number}" if len(source.programmes) > 1 else name


def for_each_source(media: Iterable[str], work: Callable[[str], Iterable[T]], observer: Observer) -> Iterator[T]:
    """A source that fails does not stop the others."""
    for place in media:
        try:
            locations = media_at(place)
        except SourceError as error:
            observer.failed(error)
            continue
        for location in locations:
            try:
                with threadpool_limits(1):  # the products are small, and idle threads would spin
                    yield from work(location)
            except SourceError as error:
                observer.failed(error)
    observer.finished()
