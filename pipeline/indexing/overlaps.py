"""Where two recordings of one channel overlap, what both show is stored once."""

from dataclasses import replace

from ...core.records.live import WATCHED
from ...core.records.passages import Origin, Passage
from ...core.records.samples import Span
from ...core.wording import is_same_passage
from ...faces.tracks import FaceTrack
from ...index.batch import Batch
from ...index.store import Store
from ...index.store.passages.replays import is_better
from ...index.store.sources import Covered
from ...query.scope import Scope

_SLACK = 2.0  # two recordings are seldom dated to the second
_EDGE = 0.5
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
        store.write(replace(batch, passages=own, faces=_unseen_faces(store, batch)))


def _overlaps(store: Store, origin: Origin, aired: list[Span]) -> list[Covered]:
    """What the channel's other recordings have watched of these times. One that only adjoins them does not count."""
    if not origin.is_dated or not aired:
        return []
    whole = Span(min(span.start for span in aired), max(span.end for span in aired))
    covered = store.sources.coverage([origin.channel], whole.start, whole.end)
    others = [one for one in covered if one.source != origin.id and one.is_dated and one.state == WATCHED]
    return [one for one in others if one.span.end - _EDGE > whole.start and one.span.start + _EDGE < whole.end]


def _stored_by_others(store: Store, batch: Batch) -> list[Passage]:
    origin, aired = batch.origin, [passage.aired for passage in batch.passages if not passage.page]
    if not _overlaps(store, origin, aired):
        return []
    since, until = min(span.start for span in aired) - _SLACK, max(span.end for span in aired) + _SLACK
    scope = Scope(channels=(origin.channel,), since=since, until=until, dated_only=True)
    return [passage for passage in store.scan(scope) if passage.origin.id != origin.id and not passage.page]


def _unseen_faces(store: Store, batch: Batch) -> list[FaceTrack]:
    """Less those that lie wholly in a time for which another recording has its faces stored."""
    zero = batch.origin.zero
    overlaps = _overlaps(store, batch.origin, [Span(zero + face.start, zero + face.end) for face in batch.faces])
    seen = [one.span for one in overlaps if store.sources.get(one.source).with_faces]
    return [
        face
        for face in batch.faces
        if not any(span.start <= zero + face.start and zero + face.end <= span.end for span in seen)
    ]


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
