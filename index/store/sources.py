"""The archive's sources, and the time that each one covers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from math import inf
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...core.errors import NotFoundError
from ...core.records.live import WATCHED
from ...core.records.passages import Origin
from ...core.records.samples import Span
from ...core.spans import without
from .database import Database, Row, among_parameter
from .passages.rows import ANY_PERIOD, PERIOD_SECONDS
from .readers import Reader, Readers, Vocabulary
from .schema import LARGEST_ID, coverage, passage_keys, passages, snapshots, sources

TOUCHING = 1.5
"""Periods of one state that lie at most this many seconds apart are stored as one."""
OUTDATED = ""
"""The model of a reading that was made with other languages than its source now has."""
_CHANNELS = sa.select(sources.c.channel).distinct()
_ROWS_A_STEP = 500


@dataclass(frozen=True, kw_only=True)
class SourceRecord:
    """One programme of a file, or one unbroken connection to a live channel."""

    id: int
    channel: str
    name: str
    """As it is shown, with no secrets."""
    zero: float
    is_dated: bool
    is_live: bool
    languages: tuple[str, ...]
    own_words: tuple[str, ...] = field(repr=False)
    identity: str
    """A hash by which a file is known again, or the moment at which a connection began."""
    programme: int
    path: str | None
    """Absolute, for a file."""
    size: int | None
    done_until: float
    """Where a stopped run resumes. Infinite once a file is read to its end."""
    with_faces: bool
    details: dict[str, Any]
    """Whatever else indexing notes about it, as JSON."""

    @property
    def origin(self) -> Origin:
        return Origin(
            self.channel, self.name, self.zero, self.is_dated, self.is_live, self.languages, self.own_words, self.id
        )


class Summary(NamedTuple):
    first: float
    last: float
    """The first and last covered times, from the source's zero."""
    seconds: float
    """Watched."""
    passages: int


class Covered(NamedTuple):
    source: int
    channel: str
    state: str
    span: Span
    """In Unix time. A still's has no length."""
    is_live: bool
    is_dated: bool


def live_identity(origin: Origin) -> str:
    return f"{origin.zero:.3f}"


class Sources:
    def __init__(self, database: Database, readers: Readers) -> None:
        self._database, self._readers = database, readers

    def channels(self) -> list[str]:
        return sorted(channel for (channel,) in self._database.rows(_CHANNELS))

    def all(self, channels: Collection[str] = ()) -> list[SourceRecord]:
        """In the order in which they were added. No channels stand for all."""
        query = sa.select(sources).order_by(sources.c.id)
        if channels:
            query = query.where(self._database.among(sources.c.channel, channels))
        return [self.record_in(row) for row in self._database.rows(query)]

    def find(self, **columns: object) -> list[SourceRecord]:
        """Those that have these values, such as a `path` or an `identity`."""
        query = sa.select(sources).filter_by(**columns).order_by(sources.c.id)
        return [self.record_in(row) for row in self._database.rows(query)]

    def get(self, number: int) -> SourceRecord:
        if abs(number) <= LARGEST_ID:
            for row in self._database.rows(sa.select(sources).where(sources.c.id == number)):
                return self.record_in(row)
        raise NotFoundError(f"the archive has no source {number}")

    def record_in(self, row: Row) -> SourceRecord:
        languages, own_words = self._readers.vocabulary(row.vocabulary)
        return SourceRecord(
            id=row.id,
            channel=row.channel,
            name=row.name,
            zero=row.zero,
            is_dated=row.is_dated,
            is_live=row.is_live,
            languages=languages,
            own_words=own_words,
            identity=row.identity,
            programme=row.programme,
            path=row.path,
            size=row.size,
            done_until=row.done_until,
            with_faces=row.with_faces,
            details=row.details,
        )

    def add(
        self,
        origin: Origin,
        identity: str = "",
        programme: int = 1,
        path: str | None = None,
        size: int | None = None,
        with_faces: bool = False,
        details: dict[str, Any] | None = None,
    ) -> SourceRecord:
        vocabulary = Vocabulary(origin.languages, origin.own_words)
        row = {
            "channel": origin.channel,
            "identity": identity,
            "programme": programme,
            "name": origin.source,
            "path": path,
            "size": size,
            "vocabulary": vocabulary.id,
            "zero": origin.zero,
            "is_dated": origin.is_dated,
            "is_live": origin.is_live,
            "done_until": 0.0,
            "with_faces": with_faces,
            "details": details or {},
        }
        with self._database.transaction() as connection:
            self._readers.add_vocabularies([vocabulary])
            added = connection.execute(sources.insert().returning(sources), row).one()
            return self.record_in(added)

    def update(self, number: int, **changes: Any) -> SourceRecord:
        """Change fields of the record.

        A new `zero` moves all that the source holds. New `languages` or `own_words` make its readings stale.
        """
        with self._database.transaction() as connection:
            self.hold(connection, [self.get(number).id])
            old = self.get(number)
            languages = tuple(changes.pop("languages", old.languages))
            vocabulary = Vocabulary(languages, tuple(changes.pop("own_words", old.own_words)))
            if vocabulary != (old.languages, old.own_words):
                reader = Reader(OUTDATED, vocabulary)
                self._readers.add([reader])
                connection.execute(passages.update().where(passages.c.source == number).values(reader=reader.id))
            if changes.get("zero", old.zero) != old.zero:
                _move(connection, number, changes["zero"])
            changes["vocabulary"] = vocabulary.id
            connection.execute(sources.update().where(sources.c.id == number).values(changes))
            return self.get(number)

    def remove(self, number: int) -> None:
        """With its passages, coverage, snapshots and faces. Corrections and alerts stay."""
        with self._database.transaction() as connection:
            self.get(number)
            # Coverage goes first, so that a removal that is cut short does not pass for footage with nothing in it.
            connection.execute(coverage.delete().where(coverage.c.source == number))
            connection.execute(sources.update().where(sources.c.id == number).values(done_until=0.0))
        delete_in_steps(self._database, passages, passages.c.source == number)
        with self._database.transaction() as connection:
            connection.execute(sources.delete().where(sources.c.id == number))

    def remove_span(self, number: int, span: Span) -> None:
        """Remove the coverage of a period, counted from the source's zero, with the passages and snapshots in it."""
        with self._database.transaction() as connection:
            self.hold(connection, [self.get(number).id])
            zero = self.get(number).zero
            is_inside = (passages.c.start >= span.start) & (passages.c.end <= span.end)
            connection.execute(passages.delete().where(passages.c.source == number, is_inside))
            connection.execute(snapshots.delete().where(snapshots.c.source == number, snapshots.c.time.between(*span)))
            touches = (coverage.c.source == number) & (coverage.c.start < span.end) & (coverage.c.end > span.start)
            for row in connection.execute(coverage.delete().where(touches).returning(coverage)).all():
                for left in without([Span(row.start, row.end)], [span]):
                    connection.execute(coverage.insert(), coverage_row(number, zero, row.state, left))

    def hold(self, connection: sa.Connection, numbers: Iterable[int]) -> None:
        """Keep other writers from these sources until the transaction ends."""
        held = sa.select(sources.c.id).where(self._database.among(sources.c.id, numbers))
        connection.execute(held.order_by(sources.c.id).with_for_update(key_share=True))

    def summaries(self, numbers: Collection[int] | None = None) -> dict[int, Summary]:
        """By id, of these sources or of all. One that covers nothing is left out."""
        watched = sa.case((coverage.c.state == WATCHED, coverage.c.end - coverage.c.start), else_=0.0)
        count = sa.select(sa.func.count()).where(passages.c.source == coverage.c.source).correlate(coverage)
        columns = sa.func.min(coverage.c.start), sa.func.max(coverage.c.end), sa.func.sum(watched)
        query = sa.select(coverage.c.source, *columns, count.scalar_subquery()).group_by(coverage.c.source)
        if numbers is not None:
            query = query.where(self._database.among(coverage.c.source, numbers))
        return {source: Summary(*figures) for source, *figures in self._database.rows(query)}

    def coverage(self, channels: Collection[str] = (), since: float = -inf, until: float = inf) -> list[Covered]:
        """The whole of each period that touches the given one, by start. No channels stand for all."""
        start = (sources.c.zero + coverage.c.start).label("aired_start")
        columns = coverage.c.source, sources.c.channel, coverage.c.state, start, coverage.c.aired_end
        query = sa.select(*columns, sources.c.is_live, sources.c.is_dated).join_from(sources, coverage)
        query = query.where(coverage.c.aired_end >= since, start <= until)
        if channels:
            query = query.where(self._database.among(sources.c.channel, channels))
        return [
            Covered(row.source, row.channel, row.state, Span(row.aired_start, row.aired_end), row.is_live, row.is_dated)
            for row in self._database.rows(query.order_by(start, coverage.c.id))
        ]

    def covering(self, origin: Origin, state: str, time: float) -> Span | None:
        """The stored period of this state that holds a time. Both count from the origin's zero."""
        is_live_origin = (sources.c.identity == live_identity(origin)) & (sources.c.channel == origin.channel)
        query = sa.select(coverage.c.start, coverage.c.end).join_from(sources, coverage)
        query = query.where(is_live_origin if origin.id is None else sources.c.id == origin.id)
        query = query.where(coverage.c.state == state, coverage.c.aired_end >= origin.zero + time - TOUCHING)
        for start, end in self._database.rows(query.where(coverage.c.start <= time).order_by(coverage.c.start.desc())):
            return Span(start, end)
        return None

    def origins(self, connection: sa.Connection, numbers: Iterable[int]) -> dict[int, Origin]:
        rows = connection.execute(_sources_by_id(self._database.is_embedded), {"numbers": list(numbers)}).all()
        return {row.id: self.record_in(row).origin for row in rows}


@cache
def _sources_by_id(is_embedded: bool) -> sa.Executable:
    return sa.select(sources).where(among_parameter(sources.c.id, sa.bindparam("numbers"), is_embedded))


def coverage_row(source: int | None, zero: float, state: str, span: Span) -> dict[str, Any]:
    start, end = float(span.start), float(span.end)
    return {"source": source, "state": state, "start": start, "end": end, "aired_end": zero + end}


def delete_in_steps(database: Database, table: sa.Table, condition: sa.ColumnElement[bool]) -> int:
    """Each step is a short transaction, so that other writers are not kept waiting. Returns how many rows went."""
    key = sa.tuple_(*table.primary_key)
    step = table.delete().where(key.in_(sa.select(*table.primary_key).where(condition).limit(_ROWS_A_STEP)))
    total = 0
    while True:
        with database.transaction() as connection:
            count = connection.execute(step).rowcount
        total += count
        if count < _ROWS_A_STEP:
            return total
        database.give_way()


def _move(connection: sa.Connection, source: int, zero: float) -> None:
    is_own = passages.c.source == source
    moved = {"aired_start": passages.c.start + zero, "aired_end": passages.c.end + zero}
    connection.execute(passages.update().where(is_own).values(moved))
    connection.execute(coverage.update().where(coverage.c.source == source).values(aired_end=coverage.c.end + zero))
    starts = connection.execute(sa.select(passages.c.id, passages.c.aired_start).where(is_own)).all()
    periods = [{"moved": number, "period": int(start // PERIOD_SECONDS)} for number, start in starts]
    if periods:
        is_moved = (passage_keys.c.passage == sa.bindparam("moved")) & (passage_keys.c.period != ANY_PERIOD)
        connection.execute(passage_keys.update().where(is_moved), periods)
