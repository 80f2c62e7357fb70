"""Transactions, locks and upserts that work alike on SQLite and PostgreSQL."""

import hashlib
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Table, exc
from sqlalchemy.dialects import sqlite

from ...core.errors import ArchiveError
from .schema import facts

log = logging.getLogger(__name__)

type Row = sa.Row[*tuple[Any, ...]]
type Condition = sa.ColumnElement[bool]
type Values = Mapping[str, Any]
type Changes = Callable[[sa.ColumnCollection[str, Any]], Mapping[str, Any]]


def number_for(text: str) -> int:
    """A hash that fits a 64-bit column."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8]) >> 1


class Backend:
    """What the two databases do differently."""

    engine: sa.Engine
    name: str
    folder: Path
    is_embedded: bool
    is_read_only: bool = False

    def begin(self, connection: Connection, is_writing: bool) -> None:
        """A reader must see the database as it stands at one moment."""
        raise NotImplementedError

    def write_lock(self) -> AbstractContextManager[object]:
        """Held round each writing transaction, with its commit."""
        return nullcontext()

    def explain(self, error: BaseException) -> str:
        """One line, with no secrets."""
        return str(error).strip().partition("\n")[0]

    def empty_log(self) -> bool:
        return True

    def shrink(self) -> None:
        """A server vacuums by itself."""

    def close(self) -> None:
        self.engine.dispose()


class _ThreadState(threading.local):
    writing: Connection | None = None
    reading: Connection | None = None


class Database:
    """One object serves many threads. Each thread has a transaction of its own."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._thread = _ThreadState()

    @property
    def name(self) -> str:
        """For messages: it holds no password."""
        return self.backend.name

    @property
    def folder(self) -> Path:
        """This machine's place for recordings, clips and caches. It may not exist yet."""
        return self.backend.folder

    @property
    def is_embedded(self) -> bool:
        return self.backend.is_embedded

    @property
    def is_read_only(self) -> bool:
        """Whether writing is known to fail, as in a read-only folder or on a full disk."""
        return self.backend.is_read_only

    @contextmanager
    def errors_named(self) -> Iterator[None]:
        """Turn faults of the database or its disk into ArchiveError. A broken constraint is left to the caller."""
        try:
            yield
        except exc.IntegrityError:
            raise
        except sqlite3.DatabaseError as error:
            raise ArchiveError(f"{self.name}: {error}") from None
        except exc.DBAPIError as error:
            log.debug("the database refused %s", error.statement)
            raise ArchiveError(f"{self.name}: {self.backend.explain(error.orig or error)}") from None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All or nothing, and on disk when it ends. An inner one is part of the thread's outer one."""
        if self._thread.writing is not None:
            with self.errors_named():
                yield self._thread.writing
            return
        with self.errors_named(), self.backend.write_lock(), self.backend.engine.connect() as connection:
            self.backend.begin(connection, is_writing=True)
            self._thread.writing = connection
            try:
                yield connection
                connection.commit()
            finally:
                self._thread.writing = None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """The database at one moment, which inner readers share. A generator uses `streaming` instead."""
        outer = self._thread.reading
        with self.streaming() as connection:
            if self._thread.writing is None:
                self._thread.reading = connection
            try:
                yield connection
            finally:
                self._thread.reading = outer

    @contextmanager
    def streaming(self) -> Iterator[Connection]:
        """As `reading`, but inner readers do not join it. So it may stay open across a `yield`, on any thread."""
        outer = self._thread.writing or self._thread.reading
        with self.errors_named():
            if outer is not None:
                yield outer
                return
            with self.backend.engine.connect() as connection:
                self.backend.begin(connection, is_writing=False)
                yield connection

    def rows(self, query: sa.Executable) -> Sequence[Row]:
        with self.streaming() as connection:
            return connection.execute(query).all()

    def value(self, query: sa.Executable) -> Any:
        """The first column of the first row, or None."""
        with self.streaming() as connection:
            return connection.execute(query).scalar()

    def among(self, column: sa.ColumnElement[Any], values: Iterable[int] | Iterable[str]) -> sa.ColumnElement[bool]:
        """As `column.in_`, for any number of values: they travel as one parameter."""
        return among_parameter(column, sa.bindparam(None, list(values)), self.is_embedded)

    def lock(self, name: str, wait: bool = True) -> bool:
        """Hold a lock, across all machines, until the thread's transaction ends. Returns whether it was had.

        On PostgreSQL writers run side by side, so one that reads and then writes needs this. SQLite has one writer.
        """
        connection = self._thread.writing
        if connection is None:
            raise RuntimeError("a lock needs a transaction")
        if self.is_embedded:
            return True
        number = sa.literal(number_for(name), sa.BigInteger)
        if wait:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(number)))
            return True
        return bool(connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(number))))

    def insert(self, table: Table) -> sqlite.Insert:
        """An INSERT with `on_conflict_do_update`, `on_conflict_do_nothing` and `excluded`, alike in both dialects."""
        if self.is_embedded:
            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)  # type: ignore[return-value]

    def upsert(
        self,
        table: Table,
        rows: Values | Sequence[Values],
        on: Sequence[str] = (),
        update: Sequence[str] | Changes | None = None,
    ) -> None:
        """Insert rows, or update those that have the same values in the columns `on`: by default, the primary key.

        `update` names the columns to overwrite: by default all that are given, and `()` for none. Or it is a function
        from the new row's columns to the expressions to set.
        """
        rows = [rows] if isinstance(rows, Mapping) else rows
        if not rows:
            return
        on = on or [column.name for column in table.primary_key]
        insert = self.insert(table)
        if callable(update):
            changes = update(insert.excluded)
        else:
            names = [name for name in rows[0] if name not in on] if update is None else update
            changes = {name: insert.excluded[name] for name in names}
        if changes:
            statement = insert.on_conflict_do_update(index_elements=on, set_=changes)
        else:
            statement = insert.on_conflict_do_nothing(index_elements=on)
        with self.transaction() as connection:
            connection.execute(statement, rows)

    def fact(self, name: str) -> Any:
        """What `note` stored under this name, or None."""
        return self.value(sa.select(facts.c.value).where(facts.c.name == name))

    def note(self, name: str, value: object) -> None:
        """Keep a small value that JSON can hold."""
        self.upsert(facts, {"name": name, "value": value})

    def give_way(self) -> None:
        """Between the steps of a long job. Another process's writer only looks for its turn now and then."""
        if self.is_embedded and self._thread.writing is None:
            time.sleep(0.03)

    def empty_log(self) -> bool:
        """Leave nothing that was deleted in SQLite's write-ahead log. False if a reader still needs the log."""
        with self.errors_named():
            return self.backend.empty_log()

    def shrink(self) -> None:
        with self.errors_named():
            self.backend.shrink()

    def close(self) -> None:
        self.backend.close()


def among_parameter(
    column: sa.ColumnElement[Any], parameter: sa.BindParameter[Any], is_embedded: bool
) -> sa.ColumnElement[bool]:
    """The parameter's value is a list. A statement that is built once may be given another list each time."""
    if is_embedded:
        listed = sa.func.json_each(sa.type_coerce(parameter, sa.JSON)).table_valued("value")
        return column.in_(sa.select(listed.c.value))
    return column == sa.any_(sa.type_coerce(parameter, sa.ARRAY(column.type)))


def greatest(one: Any, other: Any) -> sa.ColumnElement[Any]:
    """The two databases have different names for this."""
    return sa.case((one >= other, one), else_=other)


def least(one: Any, other: Any) -> sa.ColumnElement[Any]:
    return sa.case((one <= other, one), else_=other)
