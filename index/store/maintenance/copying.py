"""Copy all that one archive's database holds into another's, whichever kind each is."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from ....core.errors import ArchiveError
from ..database import Database, Row
from ..schema import COPYING, alembic_version, facts, postings_parts, shared_files
from .versions import all_tables

_ROWS_A_STEP = 1000
_SQLITE_SEQUENCES = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def _copied_tables() -> list[sa.Table]:
    """Each comes after those that it refers to. Postings and files take another form in the other kind of archive."""
    return [one for one in all_tables().sorted_tables if one not in (alembic_version, postings_parts, shared_files)]


def copy_rows(source: Database, target: Database, stamp: object, progress: Callable[[int, int], None]) -> None:
    """Copy the source as it stands at one moment, in steps. The target stays marked as unfinished.

    `stamp` stands for the source's present state. A copy that was stopped goes on if the stamp is the same, and
    otherwise begins again.
    """
    tables = _copied_tables()
    with source.reading() as reading:
        place = _resumed_or_begun(target, tables, stamp)
        total = sum(reading.scalar(sa.select(sa.func.count()).select_from(table)) or 0 for table in tables)
        for number, table in enumerate(tables):
            if number < place["table"]:
                continue
            for rows in _rows_after(reading, table, place["after"] if number == place["table"] else None):
                last_key = [rows[-1]._mapping[column] for column in table.primary_key]
                later = {"stamp": stamp, "table": number, "after": last_key, "rows": place["rows"] + len(rows)}
                with target.transaction() as writing:
                    target.lock(COPYING)
                    if target.fact(COPYING) != place:
                        raise ArchiveError(f"{target.name}: another copy into it is running")
                    writing.execute(table.insert(), [_portable(row) for row in rows])
                    target.note(COPYING, later)
                place = later
                progress(place["rows"], total)
        with target.transaction() as writing:
            for table in tables:
                _carry_numbering(reading, writing, table)


def finish(target: Database) -> None:
    with target.transaction() as connection:
        if not target.is_embedded:  # or else the first searches would be planned for empty tables
            connection.exec_driver_sql("ANALYZE")
        connection.execute(facts.delete().where(facts.c.name == COPYING))


def _resumed_or_begun(target: Database, tables: list[sa.Table], stamp: object) -> dict[str, Any]:
    with target.transaction() as connection:
        target.lock(COPYING)
        place: dict[str, Any] | None = target.fact(COPYING)
        if place and place["stamp"] == stamp:
            return place
        if not place and any(connection.scalar(sa.select(sa.exists().select_from(table))) for table in tables):
            raise ArchiveError(f"{target.name}: holds an archive already; name an empty database")
        for table in reversed(tables):
            connection.execute(table.delete())
        place = {"stamp": stamp, "table": 0, "after": None, "rows": 0}
        target.note(COPYING, place)
        return place


def _rows_after(connection: sa.Connection, table: sa.Table, key: list[Any] | None) -> Iterator[Sequence[Row]]:
    query = sa.select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_A_STEP)
    if key is not None:
        query = query.where(sa.tuple_(*table.primary_key) > tuple(key))
    with connection.execute(query) as result:
        yield from result.partitions()


def _portable(row: Row) -> dict[str, Any]:
    """SQLite takes a NUL in text, and PostgreSQL does not."""
    values = row._asdict().items()
    return {name: value.replace("\0", "\ufffd") if isinstance(value, str) else value for name, value in values}


def _carry_numbering(source: sa.Connection, target: sa.Connection, table: sa.Table) -> None:
    """New rows must not take the numbers of copied ones, nor of deleted ones that a link may still name."""
    column = table.autoincrement_column
    if column is None:
        return
    is_own = _SQLITE_SEQUENCES.c.name == table.name
    sequence = sa.cast(sa.func.pg_get_serial_sequence(table.name, column.name), sa.Text)
    if source.dialect.name == "sqlite":
        used = source.scalar(sa.select(_SQLITE_SEQUENCES.c.seq).where(is_own))
    else:
        used = source.scalar(sa.select(sa.func.pg_sequence_last_value(sequence)))
    last = max(used or 0, source.scalar(sa.select(sa.func.max(column))) or 0)
    if not last:
        return
    if target.dialect.name == "sqlite":
        target.execute(_SQLITE_SEQUENCES.delete().where(is_own))
        target.execute(_SQLITE_SEQUENCES.insert().values(name=table.name, seq=last))
    else:
        target.execute(sa.select(sa.func.setval(sequence, sa.literal(last, sa.BigInteger))))
