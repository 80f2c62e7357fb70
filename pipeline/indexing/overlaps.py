"""Where two recordings of one channel overlap, what both show is stored once."""

from dataclasses import replace

from ...core.passages import Origin, Passage
from ...core.records import Span
from ...core.wording import is_same_passage
from ...index.batch import Batch
from ...index.store import Store
from ...index.store.replays import is_better
from ...query.scope import Scope

_SLACK = 2.0  # two recordings are seldom dated to the second
_LONGEST_LEAD = 60.0


def write_once(store: Store, batch: Batch) -> None:
    """A passage that another recording holds at the same time is merged into that one.

    The overlap is read rather than skipped, so that a wrong start can double a passage but never lose one.
    """
    with store.transaction():
        store.lock(f"indexing {batch.origin.channel}")
        stored = _stored_by_others(store, batch)
        own = []
        for passage in batch.passages:
            twin = next((one for one in stored if _is_twin(passage, one)), None)
            if twin:
                store.write(Batch(twin.origin, [_as_part_of(twin, passage)]))
            else:
                own.append(passage)
        store.write(replace(batch, passages=own))


def _stored_by_others(store: Store, batch: Batch) -> list[Passage]:
    origin = batch.origin
    if not origin.is_dated or not batch.passages or batch.passages[0].page:
        return []
    since = min(passage.aired.start for passage in batch.passages) - _SLACK
    until = max(passage.aired.end for passage in batch.passages) + _SLACK
    covered = store.sources.coverage([origin.channel], since, until)
    others = [one.span for one in covered if one.source != origin.id and one.is_dated]
    if not any(span.gap_to(Span(since, until)) < -_SLACK for span in others):  # one that only adjoins is no overlap
        return []
    scope = Scope(channels=(origin.channel,), since=since, until=until, dated_only=True)
    return [passage for passage in store.scan(scope) if passage.origin.id != origin.id and not passage.page]


def _is_twin(passage: Passage, stored: Passage) -> bool:
    """What began long before the other recording, such as a logo, stays with the footage that shows its beginning."""
    is_near = passage.aired.gap_to(stored.aired) <= _SLACK and passage.aired.start > stored.origin.zero - _LONGEST_LEAD
    return is_near and passage.kind == stored.kind and is_same_passage(passage, stored)


def _as_part_of(twin: Passage, passage: Passage) -> Passage:
    moved = _on_clock_of(twin.origin, passage)
    revision = twin.revision + 1 if is_better(moved, twin) else twin.revision
    return replace(moved, key=twin.key, revision=revision)


def _on_clock_of(origin: Origin, passage: Passage) -> Passage:
    shift = passage.origin.zero - origin.zero
    word_times = tuple((place, time + shift) for place, time in passage.word_times)
    return replace(passage, origin=origin, start=passage.start + shift, end=passage.end + shift, word_times=word_times)
