"""An archive in a folder, on SQLite."""

import os
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

from ....core.errors import ArchiveError
from ..database import Backend

DATABASE = "archive.db"
PATIENCE = 60.0
"""Seconds to wait for another writer."""

# Before this version, a checkpoint that races with another connection's write can damage the database.
# See "The WAL-Reset Bug" at sqlite.org/wal.html.
HAS_WAL_FAULT = sqlite3.sqlite_version_info < (3, 51, 3)

UNWRITABLE = "cannot be written: it is read-only, or its disk is full"
_FAILED_WRITES = {sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL}


class Embedded(Backend):
    is_embedded = True

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder, self.name = folder, str(folder)
        self.path = folder.absolute() / DATABASE
        self._options = "mode=rwc" if create else "mode=rw"
        self._checks_references = True
        self._threads = threading.Lock()
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        try:
            if create:
                folder.mkdir(parents=True, exist_ok=True)
            elif not self.path.is_file():
                raise ArchiveError(f"{folder}: no archive is here; make one with `newsspot index`, or give --data")
            self._choose_options(create)
        except (OSError, sqlite3.Error) as error:
            raise ArchiveError(f"{folder}: {getattr(error, 'strerror', None) or error}") from None
        self.engine = sa.create_engine(
            "sqlite://", creator=self.connect, poolclass=sa.QueuePool, pool_size=4, max_overflow=-1
        )

    def _choose_options(self, must_write: bool) -> None:
        """Even a reader writes a file beside a database in WAL mode. Where it cannot, it does without."""
        try:
            with closing(self.connect()) as probe:
                probe.execute("SELECT count(*) FROM sqlite_schema")
            self.is_read_only = not os.access(self.path, os.W_OK) or not os.access(self.folder, os.W_OK)
        except sqlite3.OperationalError as error:
            if must_write or error.sqlite_errorcode & 0xFF not in _FAILED_WRITES:
                raise
            self.is_read_only = True
            log = self.path.with_name(f"{DATABASE}-wal")
            has_log = log.exists() and log.stat().st_size > 0
            # "Immutable" would ignore commits that are still in the log. Without locks, the log's index is in memory.
            self._options = "mode=ro&vfs=unix-none" if has_log else "immutable=1"

    def connect(self) -> sqlite3.Connection:
        address = f"file://{quote(os.fsencode(self.path))}?{self._options}"  # `as_uri` loads an HTTP client
        connection = sqlite3.connect(address, timeout=PATIENCE, uri=True, isolation_level=None, check_same_thread=False)
        try:
            if "unix-none" in self._options:
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute(f"PRAGMA foreign_keys = {self._checks_references}")
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA secure_delete = ON")  # a forgotten face must not linger in a free page
            connection.execute("PRAGMA journal_size_limit = 16000000")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def begin(self, connection: sa.Connection, is_writing: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if is_writing else "BEGIN")

    def explain(self, error: BaseException) -> str:
        is_refusal = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_READONLY
        return UNWRITABLE if is_refusal else super().explain(error)

    def prepare_new_file(self) -> None:
        """These cannot be set in a transaction, and two processes that set them at once do not wait for each other."""
        with self._file_lock("create.lock"), closing(self.connect()) as connection:
            if not connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]:
                connection.execute("PRAGMA page_size = 2048")
                connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
                connection.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def changing_tables(self) -> Iterator[None]:
        """Meanwhile, dropping a table deletes no rows of others, and other processes wait however long it takes."""
        with self._file_lock("create.lock"):
            self._checks_references = False
            self.engine.dispose()
            try:
                yield
            finally:
                self._checks_references = True
                self.engine.dispose()

    @contextmanager
    def temporary_copy(self) -> Iterator[None]:
        """From now on use a copy of the database. It can be written only within this block, since it will be lost."""
        self._scratch = tempfile.TemporaryDirectory(prefix="newsspot-")
        copy = Path(self._scratch.name, DATABASE)
        self.copy_file(copy)
        self.engine.dispose()
        self.path, self._options, self.is_read_only = copy, "mode=rw", True
        yield
        self._options = "mode=ro"
        self.engine.dispose()

    def close(self) -> None:
        super().close()
        if self._scratch:
            self._scratch.cleanup()

    def shrink(self) -> None:
        """Hand some of the pages that pruning has freed back to the disk."""
        with self.write_lock(), closing(self.connect()) as connection:
            connection.executescript("PRAGMA incremental_vacuum(10000)")

    def copy_file(self, target: Path) -> None:
        """Copy the database as it stands at one moment."""
        with closing(self.connect()) as connection, closing(sqlite3.connect(target)) as copy:
            connection.backup(copy)

    def stamp(self) -> list[int]:
        """Changes with every commit."""
        files = (self.path, self.path.with_name(f"{DATABASE}-wal"))
        written = [path.stat() for path in files if path.exists() and path.stat().st_size]
        return [number for status in written for number in (status.st_size, status.st_mtime_ns)]

    def empty_log(self) -> bool:
        with self.write_lock(), closing(self.connect()) as connection:
            connection.execute("PRAGMA busy_timeout = 5000")
            is_busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy

    @contextmanager
    def write_lock(self) -> Iterator[None]:
        """Threads queue here, since SQLite's own waiting is by sleeping, and is not fair."""
        if not self._threads.acquire(timeout=PATIENCE):
            raise ArchiveError(f"{self.name}: database is locked")
        try:
            # SQLite checkpoints within a commit, so under this lock no checkpoint meets another process's write.
            with self._file_lock("write.lock", PATIENCE) if HAS_WAL_FAULT else nullcontext():
                yield
        finally:
            self._threads.release()

    @contextmanager
    def _file_lock(self, name: str, timeout: float = -1) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(self.path.with_name(name), timeout=timeout)
        try:
            lock.acquire(poll_interval=0.005)
        except Timeout:
            raise ArchiveError(f"{self.name}: database is locked") from None
        except OSError as error:
            raise ArchiveError(f"{self.name}: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()
