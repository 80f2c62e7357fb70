"""A part of the postings: one segment of a Whoosh index, packed into one checked file that never changes.

Whoosh's codec is used directly. Its writer would take five times as long, for scores and columns that are not needed.
"""

import io
import json
import secrets
import tempfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from whoosh import fields
from whoosh.codec.whoosh3 import W3Codec, W3Segment
from whoosh.filedb.filestore import FileStorage, Storage
from whoosh.filedb.structfile import StructFile

from . import checked_files
from .checked_files import CheckedFile

WIDEST_RANGE = 2**31
"""A part's numbers differ by less than this, since Whoosh numbers documents with 32 bits."""

_FIELD_NAME, _FIELD = "keys", fields.IDLIST()
_CODEC = W3Codec(blocklimit=512)
_SEGMENT = W3Segment(_CODEC, "postings", segid="part")


def build(folder: Path, rows: Sequence[tuple[int, str]]) -> str:
    """Index rising numbers under their keys, which are parted by spaces.

    Returns the new file's name, which no other part will ever have.
    """
    first = rows[0][0]
    documents_by_key: dict[str, list[int]] = defaultdict(list)
    for number, keys in rows:
        document = number - first
        for key in set(keys.split()):
            documents_by_key[key].append(document)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        _write_segment(FileStorage(scratch), documents_by_key)
        files = {path.name: path.read_bytes() for path in Path(scratch).iterdir()}
    # The packed form is the length of a listing, the listing in JSON, and then the files.
    listing = json.dumps({"first": first, "sizes": {name: len(content) for name, content in files.items()}}).encode()
    name = secrets.token_hex(12)
    checked_files.write(folder / name, b"".join([len(listing).to_bytes(4), listing, *files.values()]))
    return name


def _write_segment(storage: Storage, documents_by_key: dict[str, list[int]]) -> None:
    with closing(_CODEC.field_writer(storage, _SEGMENT)) as writer:
        writer.start_field(_FIELD_NAME, _FIELD)
        for key in sorted(documents_by_key):
            writer.start_term(key.encode())
            for document in documents_by_key[key]:
                writer.add(document, 1.0, b"", None)
            writer.finish_term()
        writer.finish_field()


class _PackedStorage(Storage):  # type: ignore[misc]
    readonly = True

    def __init__(self, packed: CheckedFile) -> None:
        self._packed = packed
        opening = io.BufferedReader(packed.stretch(0, packed.size))
        listing = json.loads(opening.read(int.from_bytes(opening.read(4))))
        self.first_number: int = listing["first"]
        self._places: dict[str, tuple[int, int]] = {}
        start = opening.tell()
        for name, size in listing["sizes"].items():
            self._places[name] = start, size
            start += size

    def file_length(self, name: str) -> int:
        return self._places[name][1]

    def open_file(self, name: str, **options: object) -> StructFile:
        stretch = self._packed.stretch(*self._places[name])
        return StructFile(io.BufferedReader(stretch, checked_files.BLOCK), name=name)


def search(path: Path, key_sets: Collection[frozenset[str]]) -> list[int]:
    """The numbers that have all the keys of any one set."""
    with checked_files.opened(path) as packed:
        storage = _PackedStorage(packed)
        with closing(_CODEC.terms_reader(storage, _SEGMENT)) as reader:
            return [storage.first_number + document for document in sorted(_documents_with(reader, key_sets))]


def _documents_with(reader: Any, key_sets: Collection[frozenset[str]]) -> set[int]:
    @cache
    def frequency(key: str) -> int:
        term = _FIELD_NAME, key.encode()
        return int(reader.doc_frequency(*term)) if term in reader else 0

    def postings(key: str) -> Any:
        return reader.matcher(_FIELD_NAME, key.encode(), _FIELD.format)

    documents: set[int] = set()
    for keys in key_sets:
        if all(map(frequency, keys)):
            rarest, *others = sorted(keys, key=frequency)
            having = set(postings(rarest).all_ids())
            for key in others:
                having = _also_having(postings(key), having)
            documents |= having
    return documents


def _also_having(postings: Any, documents: set[int]) -> set[int]:
    kept = set()
    for document in sorted(documents):
        if postings.is_active() and postings.id() < document:
            postings.skip_to(document)
        if postings.is_active() and postings.id() == document:
            kept.add(document)
    return kept
