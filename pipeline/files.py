"""Run extractors over recorded sources."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain, groupby
from math import inf

from threadpoolctl import threadpool_limits

from ..core.errors import SourceError
from ..core.records.cues import Cue, Sound
from ..core.records.live import WATCHED
from ..core.records.passages import Origin
from ..core.records.samples import Sample, Span
from ..core.runtime.observer import Observer
from ..core.runtime.parallel import in_order, prefetched, threads
from ..index.batch import Batch
from ..ingest.files.folders import media_at, size_of
from ..ingest.files.programme import Programme
from ..ingest.files.source import Source, is_still
from .extractor import Extractor, ExtractorSettings
from .screen import Detected, detected

CHECKPOINT_SECONDS = 120.0
_SAMPLES_AHEAD, _SOURCES_AHEAD = 6, 4  # for each thread
_MOST_IN_A_GROUP = 100
_SHORT_BYTES = 128_000_000

type _Decoded = tuple[Programme, Sample | Cue | Sound]


class _Progress:
    """One programme's extractor, and what it has given since its last checkpoint."""

    def __init__(self, programme: Programme, origin: Origin, settings: ExtractorSettings) -> None:
        self._programme, self._extractor, self._batch = programme, Extractor(origin, settings), Batch(origin)
        self._next_checkpoint: float | None = None
        self.time = 0.0

    def feed(self, item: Detected | Cue | Sound, with_open: bool) -> Iterator[Batch]:
        """Gives a batch if a checkpoint is due."""
        time, page = (item.sample.time, item.sample.page) if isinstance(item, Detected) else (item.time, None)
        # Subtitles and sound run ahead of the pictures, or behind them.
        if isinstance(item, Detected) or not self._programme.has_picture:
            self.time = max(self.time, time)
        self._batch.extend(self._extractor.feed(item, self._programme.title_at(time)))
        if self._next_checkpoint is None:
            self._next_checkpoint = time + CHECKPOINT_SECONDS
        if page or self.time >= self._next_checkpoint:
            self._next_checkpoint = self.time + CHECKPOINT_SECONDS
            if with_open:
                self._batch.extend(self._extractor.open())
            yield self._checkpoint(self.time)

    def close(self, done_until: float) -> Batch:
        self._batch.extend(self._extractor.close())
        return self._checkpoint(done_until)

    def _checkpoint(self, time: float) -> Batch:
        batch, self._batch = self._batch, Batch(self._batch.origin)
        # Decoding runs ahead of what has been looked at.
        covered = [Span(start, min(end, time)) for start, end in self._programme.covered[:] if start <= time]
        batch.coverage += [(WATCHED, span) for span in covered]
        batch.done_until = min(time, self._extractor.done_until)
        return batch


def batches(
    source: Source,
    origins: Mapping[Programme, Origin],
    settings: ExtractorSettings,
    observer: Observer,
    resume_at: Mapping[int, float] | None = None,
    with_open: bool = True,
) -> Generator[Batch]:
    """One for every two minutes, or each page, of each programme. A programme's last has an infinite `done_until`.

    `with_open` adds what is still on air to each, so that a stopped run loses nothing. Close this before the source.
    """
    progress = {programme: _Progress(programme, origin, settings) for programme, origin in origins.items()}
    ahead = 1 if is_still(source.name) else _SAMPLES_AHEAD * threads()  # a page may be huge
    try:
        with (
            closing(prefetched(_in_groups(source.samples(resume_at)), ahead)) as decoded,
            closing(in_order(_with_lines, decoded, threads(), ahead)) as groups,
        ):
            for group in groups:
                for programme, item in group:
                    if programme in progress:
                        yield from progress[programme].feed(item, with_open)
                if programme in progress:
                    observer.progress(source.name, progress[programme].time, source.expected_seconds)
    except SourceError:  # a download that breaks off keeps what has arrived, and is not marked as done
        yield from (own.close(own.time) for own in progress.values())
        raise
    yield from (own.close(inf) for own in progress.values())


def _in_groups(decoded: Iterable[_Decoded]) -> Iterator[list[_Decoded]]:
    """Cues go with the next picture, since passing each between threads would cost more than the rest of its work."""
    group: list[_Decoded] = []
    try:
        for programme, item in decoded:
            group.append((programme, item))
            if not (isinstance(item, Cue) and programme.has_picture) or len(group) == _MOST_IN_A_GROUP:
                yield group
                group = []
    except SourceError:
        if group:
            yield group
        raise
    if group:
        yield group


def _with_lines(group: list[_Decoded]) -> list[tuple[Programme, Detected | Cue | Sound]]:
    return [(programme, detected(item) if isinstance(item, Sample) else item) for programme, item in group]


def for_each_source[T](media: Iterable[str], work: Callable[[str], Iterable[T]], observer: Observer) -> Iterator[T]:
    """In order. A source that fails does not stop the others.

    A long video is shared among the threads. Stills and short videos would end too soon, so each has one thread.
    """

    with closing(_outcomes(list(_locations(media, observer)), work)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, SourceError):
                observer.failed(outcome)
            else:
                yield outcome
    observer.finished()


def _outcomes[T](locations: list[str], work: Callable[[str], Iterable[T]]) -> Generator[T | SourceError]:
    """A failure keeps its source's place among the results, whichever thread met it first."""

    def outcomes_of(location: str) -> Iterator[T | SourceError]:
        try:
            yield from work(location)
        except SourceError as error:
            yield error

    sizes = [(location, size_of(location)) for location in locations]
    short_size = min(_SHORT_BYTES, sum(size for _, size in sizes if size < inf) / (2 * threads()))

    def is_short(source: tuple[str, float]) -> bool:
        location, size = source
        return size <= short_size or (len(sizes) > 1 and is_still(location))

    with threadpool_limits(1):  # the matrix products are small, and idle threads would spin
        for are_short, sources in groupby(sizes, is_short):
            outcomes = (outcomes_of(location) for location, _ in sources)
            if are_short:
                ahead = _SOURCES_AHEAD * threads()
                with closing(in_order(list[T | SourceError], outcomes, threads(), ahead)) as finished:
                    yield from chain.from_iterable(finished)
            else:
                yield from chain.from_iterable(outcomes)


def _locations(media: Iterable[str], observer: Observer) -> Iterator[str]:
    for place in media:
        try:
            yield from media_at(place)
        except SourceError as error:
            observer.failed(error)
