"""Put recorded media into an archive."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from math import inf
from pathlib import Path

from ..core.errors import SourceError
from ..core.live import WATCHED
from ..core.observer import Observer
from ..core.records import Caption, Indexed
from ..core.secrets import is_url
from ..index import clusters, shortlist
from ..index.archive import Archive
from ..index.captions import Entry, entry_of, reread, store
from ..index.face_links import name_faces
from ..index.faces import store_faces
from ..index.sources import Origin, add_source, cover
from ..ingest.files.folders import parts_of_playlist
from ..ingest.files.programme import Programme
from ..ingest.files.source import Source, open_source
from ..match.learned.reader import Reader
from .captioning import Batch, batches, channel_name

_CHUNK = 1 << 20


def identity_of(location: str, size: int | None = None) -> str:
    """A hash of a file's content, or of its first `size` bytes. A URL stands for whatever it first gave."""
    if is_url(location):
        return hashlib.sha256(location.encode()).hexdigest()
    digest, left = hashlib.sha256(), inf if size is None else size
    try:
        for path in filter(Path.is_file, [Path(location), *parts_of_playlist(Path(location))]):
            with path.open("rb") as file:
                while chunk := file.read(int(min(_CHUNK, left))):
                    digest.update(chunk)
                    left -= len(chunk)
    except OSError as error:
        raise SourceError(f"{error.filename}: {error.strerror}") from None
    return digest.hexdigest()


@dataclass
class Indexer:
    archive: Archive
    reader: Reader
    observer: Observer
    channel: str | None = None
    start: datetime | None = None
    programme: int | None = None
    faces: bool = False

    def index(self, location: str) -> Iterator[Indexed]:
        with open_source(location, self.programme) as source:
            path = None if is_url(location) else Path(location).absolute()
            size = path.stat().st_size if path and path.is_file() else None
            identity = identity_of(location, size if path and not parts_of_playlist(path) else None)
            if path and size is None:  # a pipe, which never gives the same twice
                identity = f"pipe {time.time()}"
            rows = {one: self._source_row(location, source, one, identity, path, size) for one in source.programmes}
            done = {p.number: self.archive.value("SELECT done_until FROM sources WHERE id = ?", rows[p]) for p in rows}
            try:
                if min(done.values()) < inf:
                    self._read(source, rows, {number: until for number, until in done.items() if until})
            finally:  # a source that gave no picture must not pass for one in which nothing was said
                for row in rows.values():
                    self.archive.rows(
                        "DELETE FROM sources WHERE id = ? AND id NOT IN (SELECT source FROM coverage)", row
                    )
        for programme, row in rows.items():
            yield Indexed(
                source.name,
                channel_name(location, source, programme, self.channel),
                self.archive.value("SELECT total(end - start) FROM coverage WHERE source = ?", row),
                self.archive.value("SELECT count(*) FROM captions WHERE source = ?", row),
                is_new=done[programme.number] < inf,
            )

    def _source_row(
        self, location: str, source: Source, programme: Programme, identity: str, path: Path | None, size: int | None
    ) -> int:
        archive, channel = self.archive, channel_name(location, source, programme, self.channel)
        shorter = "SELECT id, identity, size FROM sources WHERE (channel, programme, path) = (?, ?, ?) AND size < ?"
        for row, old, old_size in archive.rows(shorter, channel, programme.number, str(path), size):
            if identity_of(location, old_size) == old:  # a recording that has grown goes on from where it ended
                grown = """UPDATE OR IGNORE sources SET identity = ?, size = ?,
                    done_until = min(done_until, (SELECT max(max(end) - 2, 0) FROM coverage WHERE source = id))
                    WHERE id = ?"""
                archive.rows(grown, identity, size, row)
        reader, zero = (
            archive.reader_id(self.reader.languages, self.reader.own_words),
            self.start.timestamp() if self.start else time.time(),
        )
        moved = "SELECT zero != ? FROM sources WHERE (channel, identity, programme) = (?, ?, ?)"
        if self.start and archive.value(moved, zero, channel, identity, programme.number):
            clusters.forget(archive)  # they are counted by the hour
        place = source.name, str(path) if path else None, size
        row = add_source(
            archive, Origin(channel, identity, programme.number, *place, reader, zero, bool(self.start), False)
        )
        with archive.transaction():  # other languages than last time: what was read is stale until read again
            if archive.rows("UPDATE sources SET reader = ?1 WHERE id = ?2 AND reader != ?1 RETURNING id", reader, row):
                archive.rows(
                    "UPDATE readings SET model = '' WHERE segment IN (SELECT id FROM segments WHERE source = ?)", row
                )
                clusters.forget(archive)
        if self.faces:  # captions that are read again merge with those that are there
            archive.rows("UPDATE sources SET with_faces = TRUE, done_until = 0 WHERE id = ? AND NOT with_faces", row)
        sum(reread(archive, row, reader, everything=False))
        return row

    def _read(self, source: Source, rows: dict[Programme, int], resume_at: dict[int, float]) -> None:
        with closing(
            batches(source, self.reader.same_text, self._entries, self.observer, resume_at, self.faces)
        ) as read:
            for batch in read:
                self._store(batch, rows[batch.programme])

    def _entries(self, caption: Caption) -> list[Entry]:
        return [entry_of(caption, self.reader)] if self.reader.read(caption.picture).has_text else []

    def _store(self, batch: Batch[Entry], row: int) -> None:
        with self.archive.transaction():
            store(self.archive, row, batch.found)
            if self.faces:
                store_faces(self.archive, row, batch.faces)
            cover(self.archive, row, WATCHED, batch.covered)
            done = "UPDATE sources SET done_until = max(done_until, ?), with_faces = with_faces AND ? WHERE id = ?"
            self.archive.rows(done, batch.until, self.faces, row)
        if self.faces:
            name_faces(self.archive)


def reindex(archive: Archive, everything: bool, observer: Observer) -> int:
    """Read stored pictures again, and make the search index afresh. Returns how many captions were read."""
    count, total = 0, archive.value("SELECT count(*) FROM captions")
    for source, reader in archive.rows("SELECT id, reader FROM sources"):
        for done in reread(archive, source, reader, everything):
            count += done
            observer.progress("captions", count, total)
    shortlist.update(archive, afresh=True)
    clusters.forget(archive)
    clusters.update(archive)
    return count
