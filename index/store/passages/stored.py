"""Single passages, and facts about all of them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from math import ceil, inf
from typing import TYPE_CHECKING

import sqlalchemy as sa

from ....core.errors import NotFoundError
from ....core.records.live import WATCHED
from ....core.records.passages import Origin, Passage
from ....core.records.samples import Span
from ..database import among_parameter
from ..readers import Vocabulary
from ..schema import LARGEST_ID, coverage, passage_data, passage_keys, passages, readers, snapshots
from . import rows
from .keys import KeySets

if TYPE_CHECKING:
    from .. import Store

_LAST_READ = sa.select(sa.func.max(passages.c.aired_end)).where(passages.c.reader == readers.c.id).scalar_subquery()
_READERS_SINCE = sa.select(readers.c.id).where(sa.bindparam("since") <= _LAST_READ).order_by(readers.c.id)
_SNAPSHOT_REACH = 60.0
_FEWEST_MINUTES = 100  # so that a rare word does not seem common in a small archive
_PASSAGES_A_STEP = 200
_SNAPSHOTS = (
    sa.select(snapshots.c.picture)
    .filter_by(source=sa.bindparam("source"), page=sa.bindparam("page"))
    .where(snapshots.c.time.between(sa.bindparam("since"), sa.bindparam("until")))
    .limit(1)
)
_FIRST_SNAPSHOT, _LAST_SNAPSHOT = _SNAPSHOTS.order_by(snapshots.c.time), _SNAPSHOTS.order_by(snapshots.c.time.desc())


@cache  # building a statement costs several times as much as running it
def _passages_by_id(is_embedded: bool, with_pictures: bool) -> sa.Executable:
    pictures = passage_data.c.pictures if with_pictures else sa.null()
    query = sa.select(passages, passage_keys.c["keys"], passage_data.c.lattices, pictures)
    query = query.join_from(passages, passage_keys).outerjoin_from(passages, passage_data)
    return query.where(among_parameter(passages.c.id, sa.bindparam("numbers"), is_embedded))


class Passages:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, number: int) -> Passage:
        """With its pictures."""
        if abs(number) <= LARGEST_ID:
            for passage in self.get_all([number], with_pictures=True):
                return passage
        raise NotFoundError(f"the archive has no passage {number}; it may have been pruned")

    def get_all(self, numbers: Sequence[int], with_pictures: bool = False) -> list[Passage]:
        """In the given order. Those that have gone are left out."""
        with self._store.reading() as connection:
            return self.load(connection, numbers, with_pictures)

    def load(
        self,
        connection: sa.Connection,
        numbers: Sequence[int],
        with_pictures: bool = False,
        origins: dict[int, Origin] | None = None,
    ) -> list[Passage]:
        """`origins` is a cache by source, which this adds to."""
        query = _passages_by_id(self._store.is_embedded, with_pictures)
        found = connection.execute(query, {"numbers": list(numbers)}).all()
        origins = {} if origins is None else origins
        unknown = {row.source for row in found} - origins.keys()
        if unknown:
            origins |= self._store.sources.origins(connection, unknown)
        loaded = {}
        for row in found:
            keys, lattices, packed_pictures = row[-3:]
            pictures = rows.pictures_in(packed_pictures) if packed_pictures else ()
            reader = self._store.readers.get(row.reader)
            passage = rows.passage_in(row, origins[row.source], reader, keys, lattices or b"", pictures)
            loaded[passage.id] = passage
        return [loaded[number] for number in numbers if number in loaded]

    def pictures(self, number: int) -> tuple[bytes, ...]:
        return self.get(number).pictures

    def snapshot(self, origin_id: int, span: Span, page: int | None = None) -> bytes | None:
        """The first one taken within a span, or else the last one shortly before it. Times count from the zero."""
        place = {"source": origin_id, "page": page or 0}
        within = {**place, "since": span.start, "until": span.end}
        before = {**place, "since": span.start - _SNAPSHOT_REACH, "until": span.start}
        with self._store.reading() as connection:
            picture: bytes | None = connection.scalar(_FIRST_SNAPSHOT, within)
            return picture or connection.scalar(_LAST_SNAPSHOT, before)

    def share_with(self, keys: Iterable[str]) -> float:
        """The share of all minutes in which a passage begins that has all these keys."""
        wanted = KeySets([keys])
        if wanted.wants_all:
            return 1.0
        with self._store.reading() as connection:
            numbers = self._store.postings.lookup(connection, wanted)(rows.ANY_PERIOD, LARGEST_ID, None)
            starts = sa.select(passages.c.source, passages.c.start).where(self._store.among(passages.c.id, numbers))
            with_keys = {(source, start // 60) for source, start in connection.execute(starts)}
            seconds = sa.select(sa.func.sum(coverage.c.end - coverage.c.start)).where(coverage.c.state == WATCHED)
            minutes = sum(max(ceil(one / 60), 1) for one in connection.scalars(seconds.group_by(coverage.c.source)))
        return len(with_keys) / max(minutes, len(with_keys), _FEWEST_MINUTES)

    def readers_in_use(self, connection: sa.Connection, since: float = -inf) -> list[int]:
        return list(connection.scalars(_READERS_SINCE, {"since": since}))

    def languages(self) -> list[Vocabulary]:
        """Each pair of languages and own words that some passage was read with."""
        with self._store.reading() as connection:
            used = self.readers_in_use(connection)
            return sorted({self._store.readers.get(number).vocabulary for number in used})

    def count(self) -> int:
        return int(self._store.value(sa.select(sa.func.count()).select_from(passages)))

    def _is_stale(self, current_models: Collection[str]) -> sa.ColumnElement[bool]:
        return passages.c.reader.in_(sa.select(readers.c.id).where(readers.c.model.not_in(current_models)))

    def count_stale(self, current_models: Collection[str]) -> int:
        with self._store.reading() as connection:
            used = self.readers_in_use(connection)
            stale = [number for number in used if self._store.readers.get(number).model not in current_models]
            return connection.scalar(sa.select(sa.func.count()).where(passages.c.reader.in_(stale))) or 0

    def to_reread(self, source: int, current_models: Collection[str]) -> Iterator[list[Passage]]:
        """A source's passages that none of these models read, with their pictures, a few at a time.

        Those that begin together, on one page, come in the same list.
        """
        order = passages.c.start, passages.c.page, passages.c.id
        stale = sa.select(*order).where(passages.c.source == source)
        stale = stale.where(self._is_stale(current_models)).order_by(*order)
        numbers: list[int] = []
        for _, together in groupby(self._store.rows(stale), key=lambda row: (row.start, row.page)):
            numbers += [row.id for row in together]
            if len(numbers) >= _PASSAGES_A_STEP:
                yield self.get_all(numbers, with_pictures=True)
                numbers = []
        yield self.get_all(numbers, with_pictures=True)

    def regroup(self, old: Sequence[Passage], new: Sequence[Passage], successors: Mapping[int, int]) -> list[Passage]:
        """Put new passages in the place of old ones. A new one that has an id takes that row.

        `successors` maps an old id to the one that takes over its ties to faces. Returns the new passages with their
        ids, or none if another process has changed the old ones meanwhile.
        """
        from ..faces import face_ties
        from .writing import insert_passages, write_readings

        numbers = [one.id for one in old if one.id is not None]
        with self._store.transaction() as connection:
            self._store.sources.hold(connection, {one.origin.id for one in old if one.origin.id is not None})
            if self.load(connection, numbers, with_pictures=True) != list(old):
                return []
            gone = set(numbers) - {one.id for one in new}
            ties = connection.execute(sa.select(face_ties).where(self._store.among(face_ties.c.passage, gone))).all()
            moved = [
                {"face": tie.face, "passage": successors[tie.passage]} for tie in ties if tie.passage in successors
            ]
            self._store.upsert(face_ties, moved, update=())
            connection.execute(passages.delete().where(self._store.among(passages.c.id, gone)))
            self._store.readers.add(map(rows.reader_of, new))
            added = insert_passages(connection, [one for one in new if one.id is None])
            write_readings(self._store, connection, added, [one for one in new if one.id is not None])
        numbered = iter(added)
        return [next(numbered) if one.id is None else one for one in new]

    def replace_readings(self, reread: Sequence[Passage]) -> None:
        """Store new readings of stored passages. One that a writer has revised meanwhile is left as it is."""
        from .writing import write_readings

        if not reread:
            return
        fresh = {passage.id: passage for passage in reread if passage.id is not None}
        with self._store.transaction() as connection:
            self._store.sources.hold(connection, {one.origin.id for one in reread if one.origin.id is not None})
            revised = []
            for stored in self.load(connection, list(fresh), with_pictures=True):
                given = fresh[stored.id or 0]
                if (stored.revision, stored.pictures) == (given.revision, given.pictures):
                    origin = replace(stored.origin, own_words=given.origin.own_words)
                    revised.append(replace(stored, origin=origin, reading=given.reading))
            self._store.readers.add(map(rows.reader_of, revised))
            write_readings(self._store, connection, [], revised)
