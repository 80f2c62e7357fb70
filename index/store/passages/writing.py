"""Write batches. Each step takes all the batches at once, so that many channels cost few statements."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import TYPE_CHECKING

import sqlalchemy as sa

from ....core.errors import ArchiveError
from ....core.records.passages import Origin, Passage
from ....core.records.samples import Span
from ....core.spans import united
from ..database import Row
from ..schema import coverage, passages, sources
from ..sources import TOUCHING, coverage_row, live_identity
from . import rows
from .replays import is_better, merged, place_of_replayed
from .statements import statements_of

if TYPE_CHECKING:
    from ...batch import Batch
    from .. import Store

_INSERT_PASSAGES = passages.insert().returning(passages.c.key, passages.c.id)


def write_all(store: Store, batches: Sequence[Batch]) -> list[list[Passage]]:
    if not batches:
        return []
    with store.transaction() as connection:
        origins = _stored_origins(store, connection, [batch.origin for batch in batches])
        batches = [replace(batch, origin=origin) for batch, origin in zip(batches, origins, strict=True)]
        written = _PassageWriter(store, connection).write(batches)
        withdrawn = _withdraw(store, connection, batches)
        _write_coverage(store, connection, batches)
        _write_snapshots(store, connection, batches)
        _write_faces(store, connection, batches)
        stopped = [batch for batch in batches if batch.done_until is not None]
        if stopped:
            progress = [{"number": one.origin.id, "until": one.done_until} for one in stopped]
            connection.execute(statements_of(store).note_progress, progress)
    return [[passage for passage in some if passage.id not in withdrawn] for some in written]


def _withdraw(store: Store, connection: sa.Connection, batches: Sequence[Batch]) -> set[int]:
    """Delete captions that turned out to be parts of other passages, unless a replay has made more of them since."""
    keys = [rows.row_key(batch.origin.id, key) for batch in batches for key in batch.withdrawn]
    if not keys:
        return set()
    return set(connection.scalars(statements_of(store).delete_fragments, {"keys": keys}))


def _id_of(origin: Origin) -> int:
    assert origin.id is not None
    return origin.id


def _stored_origins(store: Store, connection: sa.Connection, given: list[Origin]) -> list[Origin]:
    """With the ids, channels and zeros of their sources, which no other writer can touch until the transaction ends."""
    numbers = list({origin.id for origin in given if origin.id is not None})
    unnumbered = {_connection_name(origin): origin for origin in given if origin.id is None}
    numbered = connection.execute(statements_of(store).sources_by_id, {"numbers": numbers}).all() if numbers else []
    by_number = {row.id: row for row in numbered}
    by_name = _live_sources(store, connection, unnumbered) if unnumbered else {}
    origins = []
    for origin in given:
        row = by_name[_connection_name(origin)] if origin.id is None else by_number.get(origin.id)
        if row is None:
            raise ArchiveError(f"{origin.source}: was removed from the archive while it was being indexed")
        origins.append(replace(origin, id=row.id, channel=row.channel, zero=row.zero, is_dated=row.is_dated))
    return origins


def _connection_name(origin: Origin) -> tuple[str, str]:
    return origin.channel, live_identity(origin)


def _live_sources(
    store: Store, connection: sa.Connection, wanted: dict[tuple[str, str], Origin]
) -> dict[tuple[str, str], Row]:
    def found() -> dict[tuple[str, str], Row]:
        names = {"channels": [channel for channel, _ in wanted], "identities": [identity for _, identity in wanted]}
        held = connection.execute(statements_of(store).sources_by_identity, names)
        return {(row.channel, row.identity): row for row in held}

    known = found()
    if known.keys() >= wanted.keys():
        return known
    store.lock("new live sources")
    for channel, identity in sorted(wanted.keys() - found().keys()):
        store.sources.add(wanted[channel, identity], identity)
    return found()


def _by_minute(earliest: dict[int, float]) -> Iterator[tuple[list[int], float]]:
    """Group sources by the Unix time from which their rows are needed. Channels that keep pace share one query."""
    groups: dict[float, list[int]] = defaultdict(list)
    for source, time in earliest.items():
        groups[time // 60].append(source)
    for group in groups.values():
        yield group, min(earliest[source] for source in group)


@dataclass
class _Entry:
    """A passage that is stored, or is about to be."""

    now: Passage
    before: Passage | None
    """As the database has it, without its keys, lattices and pictures."""
    has_new_reading: bool = False
    has_reading: bool = False
    """Whether `now` has the keys, lattices and pictures."""


class _PassageWriter:
    def __init__(self, store: Store, connection: sa.Connection) -> None:
        self._store, self._connection, self._statements = store, connection, statements_of(store)
        self._entries: dict[str, _Entry] = {}
        self._neighbours: dict[int | None, list[Row]] = defaultdict(list)
        self._added: dict[int | None, list[_Entry]] = defaultdict(list)

    def write(self, batches: Sequence[Batch]) -> list[list[Passage]]:
        given = [[_from_origin(passage, batch.origin) for passage in batch.passages] for batch in batches]
        self._fetch([passage for some in given for passage in some])
        taken = [[self._take(passage) for passage in some] for some in given]
        entries = list({id(entry): entry for some in taken for entry in some}.values())
        self._save(entries)
        self._complete([entry for entry in entries if not entry.has_reading])
        return [list({entry.now.id: entry.now for entry in some}.values()) for some in taken]

    def _fetch(self, given: list[Passage]) -> None:
        """Get the stored passages that have these keys, and those that the others may be replays of."""
        by_key = {rows.row_key(passage.origin.id, passage.key): passage for passage in given}
        if not by_key:
            return
        for row in self._connection.execute(self._statements.passages_by_key, {"keys": list(by_key)}).all():
            self._entry_in(row, by_key[row.key].origin)
        unknown = [passage for passage in given if rows.row_key(passage.origin.id, passage.key) not in self._entries]
        earliest: dict[int, float] = {}
        latest = -inf
        for passage in unknown:
            source, aired = _id_of(passage.origin), passage.aired
            earliest[source] = min(aired.start, earliest.get(source, inf))
            latest = max(aired.end, latest)
        for group, since in _by_minute(earliest):
            place = {"sources": group, "since": float(since), "until": float(latest)}
            for row in self._connection.execute(self._statements.passages_nearby, place):
                self._neighbours[row.source].append(row)

    def _entry_in(self, row: Row, origin: Origin) -> _Entry:
        if row.key not in self._entries:
            stored = rows.passage_in(row, origin, self._store.readers.get(row.reader))
            self._entries[row.key] = _Entry(stored, stored)
        return self._entries[row.key]

    def _take(self, given: Passage) -> _Entry:
        key = rows.row_key(given.origin.id, given.key)
        entry = self._entries.get(key) or self._replayed_by(given)
        if entry is None:
            entry = _Entry(given, None, has_new_reading=True, has_reading=True)
            self._entries[key] = entry
            self._added[given.origin.id].append(entry)
            return entry
        if is_better(given, entry.now):
            entry.has_new_reading = entry.has_reading = True
        elif not entry.has_reading and _reads_alike(given, entry.now):  # which spares fetching what was just given
            entry.now = replace(entry.now, reading=given.reading, pictures=given.pictures)
            entry.has_reading = True
        entry.now = merged(given, entry.now)
        return entry

    def _replayed_by(self, given: Passage) -> _Entry | None:
        neighbours = self._neighbours[given.origin.id]
        overlapping = [row for row in neighbours if row.start <= given.end and given.start <= row.end]
        stored = [self._entry_in(row, given.origin) for row in sorted(overlapping, key=lambda row: row.id)]
        entries = stored + [
            one for one in self._added[given.origin.id] if one.now.end >= given.start and one.now.start <= given.end
        ]
        place = place_of_replayed(given, [entry.now for entry in entries]) if entries else None
        return None if place is None else entries[place]

    def _save(self, entries: list[_Entry]) -> None:
        added = [entry for entry in entries if entry.before is None]
        revised = [entry.now for entry in entries if entry.before and entry.has_new_reading]
        wanted = {rows.reader_of(entry.now) for entry in entries if entry.has_new_reading}
        self._store.readers.add(wanted - {rows.reader_of(entry.before) for entry in entries if entry.before})
        for entry, numbered in zip(added, insert_passages(self._connection, [one.now for one in added]), strict=True):
            entry.now = numbered
        write_readings(self._store, self._connection, [entry.now for entry in added], revised)
        self._save_times([(entry.before, entry.now) for entry in entries if entry.before and not entry.has_new_reading])

    def _save_times(self, pairs: list[tuple[Passage, Passage]]) -> None:
        lengthened, refiled = [], []
        for before, now in pairs:
            if _times_of(before) != _times_of(now):
                changes = rows.times_row(now) | {"layout": rows.layout_of(now), "programme": now.programme}
                lengthened.append({"number": now.id, **changes})
            if rows.period_of(before) != rows.period_of(now):
                refiled.append({"refiled": now.id, "period": rows.period_of(now)})
        if lengthened:
            self._connection.execute(self._statements.update_passage, lengthened)
        if refiled:
            self._connection.execute(self._statements.update_period, refiled)

    def _complete(self, entries: list[_Entry]) -> None:
        """Fetch the readings that were kept in place of the given ones."""
        numbers = [entry.now.id for entry in entries if entry.now.id is not None]
        if numbers:
            whole = self._store.passages.load(self._connection, numbers, with_pictures=True)
            for entry, passage in zip(entries, whole, strict=True):
                entry.now = passage


def _from_origin(passage: Passage, origin: Origin) -> Passage:
    return passage if passage.origin == origin else replace(passage, origin=origin)


def _times_of(passage: Passage) -> tuple[object, ...]:
    return passage.start, passage.end, passage.is_whole, passage.programme


def _reads_alike(given: Passage, stored: Passage) -> bool:
    is_same_revision = (given.key, given.revision) == (stored.key, stored.revision)
    return is_same_revision and given.text == stored.text and rows.reader_of(given) == rows.reader_of(stored)


def insert_passages(connection: sa.Connection, new: Sequence[Passage]) -> list[Passage]:
    """Returns them with their ids. `write_readings` must follow."""
    if not new:
        return []
    added = [rows.passage_row(passage) for passage in new]
    numbers: dict[str, int] = dict(connection.execute(_INSERT_PASSAGES, added).all())
    return [replace(passage, id=numbers[row["key"]]) for passage, row in zip(new, added, strict=True)]


def write_readings(
    store: Store, connection: sa.Connection, added: Sequence[Passage], revised: Sequence[Passage]
) -> None:
    """Write the keys, lattices and pictures of passages that have just been added, and the whole of revised ones."""
    statements = statements_of(store)
    if revised:
        connection.execute(statements.update_passage, [{"number": one.id, **rows.passage_row(one)} for one in revised])
        numbers = {"numbers": [passage.id for passage in revised]}
        connection.execute(statements.delete_keys, numbers)
        connection.execute(statements.delete_data, numbers)
    if added or revised:
        connection.execute(statements.insert_keys, [rows.keys_row(passage) for passage in [*added, *revised]])
    seen = [passage for passage in [*added, *revised] if passage.pictures or passage.reading.lattices]
    if seen:
        connection.execute(statements.insert_data, [rows.data_row(passage) for passage in seen])


def _write_coverage(store: Store, connection: sa.Connection, batches: Sequence[Batch]) -> None:
    """Periods of one state that overlap or touch become one."""
    given: dict[tuple[int, str], list[Span]] = defaultdict(list)
    zeros: dict[int, float] = {}
    earliest: dict[int, float] = {}
    for batch in batches:
        source = _id_of(batch.origin)
        zeros[source] = batch.origin.zero
        for state, span in batch.coverage:
            given[source, state].append(span)
            since = float(batch.origin.zero + span.start - TOUCHING - 1)
            earliest[source] = min(since, earliest.get(source, since))
    stored: dict[tuple[int, str], list[Row]] = defaultdict(list)
    for group, since in _by_minute(earliest):
        for row in connection.execute(statements_of(store).coverage_since, {"sources": group, "since": since}):
            stored[row.source, row.state].append(row)

    added, changed, swallowed = [], [], []
    for (source, state), spans in given.items():
        old = stored[source, state]
        for whole in united([*spans, *(Span(row.start, row.end) for row in old)], TOUCHING):
            parts = [row for row in old if whole.start <= row.start <= whole.end]
            values = coverage_row(source, zeros[source], state, whole)
            if not parts:
                added.append(values)
            elif (parts[0].start, parts[0].end) != whole:
                changed.append(
                    {"number": parts[0].id, **{name: values[name] for name in ("start", "end", "aired_end")}}
                )
            swallowed += [row.id for row in parts[1:]]
    if added:
        connection.execute(coverage.insert(), added)
    if changed:
        connection.execute(statements_of(store).update_coverage, changed)
    if swallowed:
        connection.execute(coverage.delete().where(store.among(coverage.c.id, swallowed)))


def _write_faces(store: Store, connection: sa.Connection, batches: Sequence[Batch]) -> None:
    with_faces = [batch for batch in batches if batch.faces]
    for batch in with_faces:
        store.faces.write(_id_of(batch.origin), batch.faces)
    live = {_id_of(batch.origin) for batch in with_faces if batch.origin.is_live}
    if live:
        is_unmarked = store.among(sources.c.id, live) & ~sources.c.with_faces
        connection.execute(sources.update().where(is_unmarked).values(with_faces=True))


def _write_snapshots(store: Store, connection: sa.Connection, batches: Sequence[Batch]) -> None:
    added = [
        {"source": batch.origin.id, "page": one.page or 0, "time": float(one.time), "picture": one.picture}
        for batch in batches
        for one in batch.snapshots
    ]
    if added:
        connection.execute(statements_of(store).insert_snapshot, added)
