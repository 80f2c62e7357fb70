"""Whoosh maps the signatures of words to the segments that show them: one minute of one channel each.

It only shortlists. What it has not taken in yet is searched without it, so losing it costs time and never a hit.
"""

import logging
import shutil
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock
from whoosh import columns, fields, index, reading
from whoosh.filedb.filestore import FileStorage

from .archive import Archive

log = logging.getLogger(__name__)
warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*whoosh")

_READINGS_A_COMMIT = 100_000
_TOO_COMMON = 0.25  # of all documents, past which passing over the segments is quicker than listing them
Lookup = Callable[[int], set[int] | None]
"""The segments that may hold a signature. None stands for all."""


def _folder(archive: Archive) -> Path:
    """Named for its archive, so that one from another database is never believed."""
    return archive.folder / f"whoosh-{archive.fact('archive')}"


def _storage(archive: Archive) -> FileStorage:
    """With mmap, Whoosh would copy the whole of each file that it opens."""
    return FileStorage(str(_folder(archive)), supports_mmap=False)


def _held_until(reader: reading.IndexReader) -> int:
    return max(map(int, reader.lexicon("until")), default=0)


def update(archive: Archive, afresh: bool = False) -> None:
    """Take in the readings that are new."""
    with archive.errors_named(), FileLock(archive.folder / "whoosh.lock"):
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
    with whoosh.reader() as reader:
        until = _held_until(reader)
    if until > (archive.value("SELECT seq FROM sqlite_sequence WHERE name = 'readings'") or 0):
        raise ValueError("the database is older than the search index")
    new = "SELECT number, segment, signatures FROM readings WHERE number > ? ORDER BY number LIMIT ?"
    while rows := archive.rows(new, until, _READINGS_A_COMMIT):
        segments: dict[int, bytearray] = defaultdict(bytearray)
        for until, segment, signatures in rows:  # noqa: B007
            segments[segment] += signatures
        with whoosh.writer() as writer:
            for segment, signatures in segments.items():
                terms = [f"{signature:x}" for signature in np.unique(np.frombuffer(signatures, "<i4")).tolist()]
                writer.add_document(segment=segment, signatures=terms)
            writer.add_document(segment=0, until=str(until))


@contextmanager
def lookup(archive: Archive) -> Iterator[Lookup]:
    try:
        reader = _storage(archive).open_index().reader()
    except Exception as error:
        log.debug("searching without the index: %r", error)
        yield lambda signature: None
        return
    with reader:
        until = _held_until(reader)
        newer = {row[0] for row in archive.rows("SELECT segment FROM readings WHERE number > ?", until)}
        restored = until > (archive.value("SELECT seq FROM sqlite_sequence WHERE name = 'readings'") or 0)
        parts = [(part, part.column_reader("segment")) for part, _ in reader.leaf_readers() if part.doc_count_all()]

        def segments_with(signature: int) -> set[int] | None:
            term = "signatures", f"{signature:x}"
            try:
                if restored or reader.doc_frequency(*term) > max(_TOO_COMMON * reader.doc_count_all(), 100):
                    return None
                holding = ((part.postings(*term).all_ids(), column) for part, column in parts if term in part)
                return newer | {column[document] for documents, column in holding for document in documents}
            except Exception as error:
                log.debug("searching without the index: %r", error)
                return None

        yield segments_with
