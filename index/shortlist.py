"""Map the signatures of words to the segments that show them: one minute of one channel each.

Whoosh holds the lexicon's words, and sorted runs hold the rest. They only shortlist. What they have not taken in yet
is searched without them, so losing them costs time and never a hit.
"""

import json
import logging
import shutil
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from whoosh import columns, fields, index, reading, writing
from whoosh.filedb.filestore import FileStorage

from ..core.arrays import Ints
from .archive import Archive
from .row_runs import RowRuns

log = logging.getLogger(__name__)
warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*whoosh")

_READINGS_A_COMMIT = 100_000
_LAST_READING = 10**18 - 1  # each commit notes how far it is from this, so that the newest note sorts first
_TOO_COMMON = 0.1  # of all documents, past which passing over the segments is quicker than listing them
Lookup = Callable[[int], set[int] | None]
"""The segments that may hold a signature. None stands for all."""


def _folder(archive: Archive) -> Path:
    """Named for its archive, so that one from another database is never believed."""
    return archive.folder / f"whoosh-{archive.fact('archive')}"


def _storage(archive: Archive) -> FileStorage:
    """With mmap, Whoosh would copy the whole of each file that it opens."""
    return FileStorage(str(_folder(archive)), supports_mmap=False)


def _term(signature: int) -> str:
    return f"{-signature:x}"


def _held_until(archive: Archive, words: reading.IndexReader, rows: RowRuns) -> tuple[int, int]:
    held = _LAST_READING - int(next(iter(words.lexicon("until")), _LAST_READING)), rows.until
    if max(held) > (archive.value("SELECT seq FROM sqlite_sequence WHERE name = 'readings'") or 0):
        raise ValueError("the database is older than the search index")
    return held


@contextmanager
def _writing(archive: Archive) -> Iterator[None]:
    from filelock import FileLock

    with archive.errors_named(), FileLock(archive.folder / "whoosh.lock"):
        yield


def update(archive: Archive, afresh: bool = False) -> None:
    """Take in the readings that are new."""
    with _writing(archive):
        try:
            if not afresh:
                return _take_in(archive, _storage(archive).open_index())
        except Exception as error:  # Whoosh does not sync its files, and fails in many ways on a torn one
            log.debug("rebuilding the search index: %r", error)
        shutil.rmtree(_folder(archive), ignore_errors=True)
        _folder(archive).mkdir()
        schema = fields.Schema(
            signatures=fields.IDLIST(), segment=fields.COLUMN(columns.NumericColumn("q")), until=fields.ID()
        )
        return _take_in(archive, _storage(archive).create_index(schema))


def _take_in(archive: Archive, whoosh: index.FileIndex) -> None:
    runs = RowRuns(_folder(archive))
    with whoosh.reader() as reader:
        words_until, rows_until = _held_until(archive, reader, runs)
    for until, segments in _signatures_after(archive, words_until):
        with whoosh.writer() as writer:
            for segment, signatures in segments.items():
                writer.add_document(segment=segment, signatures=list(map(_term, signatures[signatures < 0].tolist())))
            writer.add_document(segment=0, until=str(_LAST_READING - until))
    for until, segments in _signatures_after(archive, rows_until):
        rows = [signatures[signatures >= 0] for signatures in segments.values()]
        runs.add(until, np.concatenate(rows), np.repeat(list(segments), list(map(len, rows))))


def shed(archive: Archive) -> None:
    """Write again each part of the index that is mostly of segments that have been pruned."""

    def pruned(segments: np.ndarray) -> np.ndarray:
        held = "SELECT id FROM segments WHERE id BETWEEN ? AND ?"
        kept = [row[0] for row in archive.rows(held, int(segments.min()), int(segments.max()))]
        return ~np.isin(segments, kept)

    def is_stale(segments: np.ndarray) -> bool:
        sample = segments[:: len(segments) // 200 + 1].tolist()
        gone = "SELECT avg(value NOT IN (SELECT id FROM segments)) > 0.5 FROM json_each(?) WHERE value"
        return bool(archive.value(gone, json.dumps(sample)))

    def rewrite(writer: writing.SegmentWriter, parts: list[Any]) -> list[Any]:
        for part in filter(lambda part: part.has_deletions(), parts):
            with reading.SegmentReader(writer.storage, writer.schema, part) as reader:
                writer.add_reader(reader)
        return [part for part in parts if not part.has_deletions()]

    with _writing(archive):
        RowRuns(_folder(archive)).shed(is_stale, pruned)
        whoosh, documents = _storage(archive).open_index(), []
        with whoosh.reader() as reader:
            for part, first in reader.leaf_readers():
                if part.doc_count_all() and is_stale(segments := np.array(_segments_of(part))):
                    documents += (first + np.flatnonzero(pruned(segments) & (segments > 0))).tolist()
        if documents:
            writer = whoosh.writer()
            for document in documents:
                writer.delete_document(document)
            writer.commit(mergetype=rewrite)


def _signatures_after(archive: Archive, until: int) -> Iterator[tuple[int, dict[int, Ints]]]:
    """In batches, each with its last reading and by segment."""
    new = "SELECT number, segment, signatures FROM readings WHERE number > ? ORDER BY number LIMIT ?"
    while rows := archive.rows(new, until, _READINGS_A_COMMIT):
        segments: dict[int, bytearray] = defaultdict(bytearray)
        for until, segment, signatures in rows:  # noqa: B007
            segments[segment] += signatures
        yield until, {segment: np.unique(np.frombuffer(some, "<i4")) for segment, some in segments.items()}


@cached(LRUCache(64), key=lambda part: part.segment().segment_id(), lock=threading.Lock())
def _segments_of(part: reading.SegmentReader) -> list[int]:
    """By document. A part of the index never changes."""
    return list(part.column_reader("segment", translate=False))


@contextmanager
def lookup(archive: Archive) -> Iterator[Lookup]:
    with ExitStack() as stack:
        try:
            words, rows = stack.enter_context(_storage(archive).open_index().reader()), RowRuns(_folder(archive))
            until = min(_held_until(archive, words, rows))
        except Exception as error:
            log.debug("searching without the index: %r", error)
            yield lambda signature: None
            return
        newer = {row[0] for row in archive.rows("SELECT segment FROM readings WHERE number > ?", until)}
        most = max(_TOO_COMMON * words.doc_count_all(), 100)

        def segments_with(signature: int) -> set[int] | None:
            if signature >= 0:
                return newer.union(rows.segments_with(signature).tolist())
            term = "signatures", _term(signature)
            try:
                parts = [(part, part.doc_frequency(*term)) for part, _ in words.leaf_readers()]
                if sum(count for _, count in parts) > most:
                    return None
                found = (
                    map(_segments_of(part).__getitem__, part.postings(*term).all_ids())
                    for part, count in parts
                    if count
                )
                return newer.union(*found)
            except Exception as error:
                log.debug("searching without the index: %r", error)
                return None

        yield segments_with
