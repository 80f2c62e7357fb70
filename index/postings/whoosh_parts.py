"""A part of the postings: one Whoosh index, packed into one checked file that never changes."""

import io
import json
import secrets
import tempfile
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from whoosh import columns, fields
from whoosh.filedb.filestore import FileStorage, Storage
from whoosh.filedb.structfile import StructFile

from . import checked_files
from .checked_files import CheckedFile


def build(folder: Path, rows: Iterable[tuple[int, list[str]]]) -> str:
    """Index each number under its keys. Returns the new file's name, which no other part will ever have."""
    schema = fields.Schema(keys=fields.IDLIST(), number=fields.COLUMN(columns.NumericColumn("q")))
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        with FileStorage(scratch).create_index(schema).writer(compound=False, limitmb=256) as writer:
            for number, keys in rows:
                writer.add_document(number=number, keys=keys)
        files = {path.name: path.read_bytes() for path in Path(scratch).iterdir() if path.is_file()}
    # The packed form is the length of a listing, the listing of names and sizes in JSON, and then the files.
    listing = json.dumps({name: len(content) for name, content in files.items()}).encode()
    name = secrets.token_hex(12)
    checked_files.write(folder / name, b"".join([len(listing).to_bytes(4), listing, *files.values()]))
    return name


class _PackedStorage(Storage):  # type: ignore[misc]
    readonly = True

    def __init__(self, packed: CheckedFile) -> None:
        self._packed = packed
        opening = io.BufferedReader(packed.stretch(0, packed.size))
        sizes: dict[str, int] = json.loads(opening.read(int.from_bytes(opening.read(4))))
        self._places: dict[str, tuple[int, int]] = {}
        start = opening.tell()
        for name, size in sizes.items():
            self._places[name] = start, size
            start += size

    def list(self) -> Any:
        return [*self._places]

    def file_exists(self, name: str) -> bool:
        return name in self._places

    def file_length(self, name: str) -> int:
        return self._places[name][1]

    def open_file(self, name: str, **options: object) -> StructFile:
        stretch = self._packed.stretch(*self._places[name])
        return StructFile(io.BufferedReader(stretch, checked_files.BLOCK), name=name)


def search(path: Path, key_sets: Collection[frozenset[str]]) -> list[int]:
    """The numbers that have all the keys of any one set."""
    with checked_files.opened(path) as packed, _PackedStorage(packed).open_index().reader() as reader:

        @cache
        def frequency(key: str) -> int:
            return int(reader.doc_frequency("keys", key))

        documents: set[int] = set()
        for keys in key_sets:
            if all(map(frequency, keys)):
                rarest, *others = sorted(keys, key=frequency)
                having = set(reader.postings("keys", rarest).all_ids())
                for key in others:
                    having = _also_having(reader.postings("keys", key), having)
                documents |= having
        if not documents:
            return []
        numbers = reader.column_reader("number", translate=False)
        return [numbers[document] for document in sorted(documents)]


def _also_having(postings: Any, documents: set[int]) -> set[int]:
    kept = set()
    for document in sorted(documents):
        if postings.is_active() and postings.id() < document:
            postings.skip_to(document)
        if postings.is_active() and postings.id() == document:
            kept.add(document)
    return kept
