"""An archive is a folder. Its SQLite database is the record, and all else in it can be made again or done without."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from ..core.errors import ArchiveError

if TYPE_CHECKING:
    from ..match.learned.reader import Reader

FORMAT_VERSION = 1
DATABASE, ALIASES = "archive.db", "aliases.csv"


class Archive:
    """One connection, for one thread at a time. Any number of them may read and write the same folder."""

    def __init__(self, folder: str | Path, create: bool = False, patience: float = 60) -> None:
        """`patience` is how many seconds to wait for another writer."""
        self.folder = Path(folder)
        path = self.folder / DATABASE
        with self.errors_named():
            if create:
                self.folder.mkdir(parents=True, exist_ok=True)
            elif not path.is_file():
                raise ArchiveError(f"{folder}: no archive is here; make one with `newsspot index`, or give --data")
            self.db = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)
            self.db.row_factory = sqlite3.Row
            self.db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")
            if create and not self.value("PRAGMA user_version"):
                self._create()
            version = self.value("PRAGMA user_version")
        if version != FORMAT_VERSION:
            self.db.close()
            newer = f"has format {version}, and this newsspot reads up to {FORMAT_VERSION}; upgrade newsspot"
            raise ArchiveError(f"{path}: {newer if version else 'is not a newsspot archive'}")

    def _create(self) -> None:
        from filelock import FileLock

        with FileLock(self.folder / "create.lock"):
            if not self.value("SELECT count(*) FROM sqlite_schema"):
                schema = "\n".join(path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.sql")))
                self.db.executescript(
                    "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"
                )
                self.db.executescript(f"BEGIN; {schema}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT")

    @contextmanager
    def errors_named(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError, sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise ArchiveError(f"{self.folder}: {getattr(error, 'strerror', None) or error}") from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when it ends. An inner one is part of the outer."""
        if self.db.in_transaction:
            yield
            return
        with self.errors_named(), self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self.errors_named():
            return self.db.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(sql, *values)), None)

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def note(self, name: str, value: object) -> None:
        self.rows("REPLACE INTO facts VALUES (?, ?)", name, value)

    def edited(self) -> None:
        """Tell a running service that a user has changed its rules or taught it something."""
        self.note("edits", (self.fact("edits") or 0) + 1)

    def aliases(self) -> tuple[tuple[str, ...], ...]:
        """Each line of the user's file holds names for one thing."""
        if not (self.folder / ALIASES).exists():
            return ()
        from ..core.word_files import read_rows

        return tuple(read_rows(self.folder / ALIASES))

    def readers(self) -> list[Reader]:
        return [self.reader(row[0]) for row in self.rows("SELECT DISTINCT reader FROM sources")]

    def reader_id(self, languages: tuple[str, ...], own_words: tuple[str, ...]) -> int:
        lists = _as_json(languages), _as_json(own_words)
        with self.transaction():
            known = self.value("SELECT id FROM readers WHERE languages = ? AND own_words = ?", *lists)
            return int(known or self.value("INSERT INTO readers VALUES (NULL, ?, ?) RETURNING id", *lists))

    def reader(self, number: int) -> Reader:
        return _reader(*self.rows("SELECT languages, own_words FROM readers WHERE id = ?", number)[0])

    def channels(self) -> list[str]:
        return [row[0] for row in self.rows("SELECT DISTINCT channel FROM sources ORDER BY 1")]

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()


_as_json = lru_cache(256)(json.dumps)


@lru_cache(32)
def _reader(languages: str, own_words: str) -> Reader:
    from ..match.learned.reader import Reader

    return Reader(json.loads(languages), json.loads(own_words))
