"""Aliases and saved clips. An embedded archive keeps them in its folder, and PostgreSQL in a table for all machines."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from ...core.errors import ArchiveError
from ...core.records.samples import Span
from ...ingest.recording import recordings
from .database import Database
from .schema import shared_files

ALIASES = "aliases.csv"
_IS_ALIASES = (shared_files.c.folder == "") & (shared_files.c.name == ALIASES)
_TIME_OF_ALIASES = sa.select(shared_files.c.time).where(_IS_ALIASES)
_LONGEST_PIECE = 60.0


def write_whole(path: Path, content: bytes) -> None:
    """No reader sees half of the file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{time.time_ns()}")
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise ArchiveError(f"{path}: {error.strerror}") from None


class Aliases:
    """The user's file, each line of which holds names for one thing."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._path = database.folder / ALIASES
        self._parsed: tuple[object, tuple[tuple[str, ...], ...]] = None, ()

    def stamp(self) -> object:
        """Changes when the file does. None if there is no file."""
        if not self._database.is_embedded:
            return self._database.value(_TIME_OF_ALIASES)
        try:
            status = self._path.stat()
        except FileNotFoundError:
            return None
        return status.st_mtime_ns, status.st_size

    def content(self) -> bytes | None:
        if self._database.is_embedded:
            return self._path.read_bytes() if self._path.exists() else None
        content: bytes | None = self._database.value(sa.select(shared_files.c.content).where(_IS_ALIASES))
        return content

    def set(self, content: bytes) -> None:
        if self._database.is_embedded:
            write_whole(self._path, content)
        else:
            row = {"folder": "", "name": ALIASES, "time": time.time(), "size": len(content), "content": content}
            self._database.upsert(shared_files, row)

    def rows(self) -> tuple[tuple[str, ...], ...]:
        stamp = self.stamp()
        if stamp is None:
            return ()
        if stamp != self._parsed[0]:
            self._parsed = stamp, self._parse()
        return self._parsed[1]

    def _parse(self) -> tuple[tuple[str, ...], ...]:
        from ...core.word_files import read_rows

        if self._database.is_embedded:
            return tuple(read_rows(self._path))
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, ALIASES)
            copy.write_bytes(self.content() or b"")
            return tuple(read_rows(copy))


class Clips:
    """The pieces of recordings that alerts keep. On an embedded archive there is nothing to publish or to fetch."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _folder_of(self, channel: str) -> Path:
        return recordings.folder_of(self._database.folder, recordings.SAVED, channel)

    def publish_piece(self, piece: Path) -> None:
        """A piece that has grown since it was shared is shared again."""
        if self._database.is_embedded:
            return
        key = {"folder": piece.parent.name, "name": piece.name}
        shared_size = self._database.value(sa.select(shared_files.c.size).filter_by(**key)) or 0
        try:
            content = piece.read_bytes() if piece.stat().st_size > shared_size else b""
        except FileNotFoundError:  # it has just been pruned
            return
        if content:
            row = {**key, "time": recordings.began(piece), "size": len(content), "content": content}
            self._database.upsert(shared_files, row)

    def fetch(self, channel: str, span: Span) -> None:
        """Copy the shared pieces of a period into this machine's folder."""
        is_near = shared_files.c.time.between(span.start - _LONGEST_PIECE, span.end)
        self._copy(self._database.folder, is_near & (shared_files.c.folder == self._folder_of(channel).name))

    def copy_all(self, folder: Path) -> None:
        """Copy every shared piece into an archive's folder."""
        self._copy(folder, shared_files.c.folder != "")

    def _copy(self, folder: Path, condition: sa.ColumnElement[bool]) -> None:
        if self._database.is_embedded:
            return
        listed = sa.select(shared_files.c.folder, shared_files.c.name, shared_files.c.size).where(condition)
        for channel_folder, name, size in self._database.rows(listed):
            if not recordings.PIECE_NAME.fullmatch(name):
                continue
            path = folder / recordings.SAVED / Path(channel_folder).name / name
            if not path.exists() or path.stat().st_size < size:
                shared = sa.select(shared_files.c.content).filter_by(folder=channel_folder, name=name)
                write_whole(path, self._database.value(shared) or b"")

    def local_pieces(self) -> Iterator[Path]:
        for path in sorted(self._database.folder.glob(f"{recordings.SAVED}/*/*")):
            if recordings.PIECE_NAME.fullmatch(path.name):
                yield path
