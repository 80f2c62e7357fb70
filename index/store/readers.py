"""Vocabularies and readers. Each one's id is a hash of its content, so what is known of an id is true for ever."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sa

from .database import Database, number_for
from .schema import readers, vocabularies


class Vocabulary(NamedTuple):
    languages: tuple[str, ...]
    own_words: tuple[str, ...]

    @property
    def id(self) -> int:
        return _id_of(self)


class Reader(NamedTuple):
    """All that a reading depends on besides its pictures."""

    model: str
    vocabulary: Vocabulary

    @property
    def id(self) -> int:
        return _id_of((self.model, self.vocabulary.id))


@lru_cache(4096)
def _id_of(content: tuple[object, ...]) -> int:
    return number_for(json.dumps(content))


class Readers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._vocabularies: dict[int, Vocabulary] = {}
        self._readers: dict[int, Reader] = {}

    def add_vocabularies(self, wanted: Iterable[Vocabulary]) -> None:
        by_id = {vocabulary.id: vocabulary for vocabulary in wanted}
        rows = [{"id": number, **by_id[number]._asdict()} for number in self._missing(vocabularies, by_id)]
        self._database.upsert(vocabularies, rows, update=())

    def add(self, wanted: Iterable[Reader]) -> None:
        by_id = {reader.id: reader for reader in wanted}
        new = [by_id[number] for number in self._missing(readers, by_id)]
        self.add_vocabularies(reader.vocabulary for reader in new)
        rows = [{"id": reader.id, "model": reader.model, "vocabulary": reader.vocabulary.id} for reader in new]
        self._database.upsert(readers, rows, update=())

    def _missing(self, table: sa.Table, ids: Iterable[int]) -> list[int]:
        wanted = set(ids)
        if not wanted:
            return []
        known = self._database.rows(sa.select(table.c.id).where(table.c.id.in_(wanted)))
        return sorted(wanted - {row.id for row in known})

    def vocabulary(self, number: int) -> Vocabulary:
        if number not in self._vocabularies:
            (row,) = self._database.rows(sa.select(vocabularies).where(vocabularies.c.id == number))
            self._vocabularies[number] = Vocabulary(tuple(row.languages), tuple(row.own_words))
        return self._vocabularies[number]

    def get(self, number: int) -> Reader:
        if number not in self._readers:
            (row,) = self._database.rows(sa.select(readers).where(readers.c.id == number))
            self._readers[number] = Reader(row.model, self.vocabulary(row.vocabulary))
        return self._readers[number]
