"""The texts of passages without their readings and pictures, which is all that counting words needs."""

from collections.abc import Iterator
from functools import cache
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa

from ...core.records.passages import SHOWN_KINDS, Kind
from ...query.scope import Scope
from .schema import LONG_SECONDS, passages, sources

if TYPE_CHECKING:
    from . import Store

_ROWS_AT_ONCE = 2000
_MOST_COUNTED = 100_000
_PRIME, _SCATTER = 1_000_003, 618_033


class Airing(NamedTuple):
    """One passage. `start` and `end` are Unix times."""

    id: int
    channel: str
    kind: Kind
    start: float
    end: float
    is_dated: bool
    programme: str | None
    text: str
    languages: tuple[str, ...]

    @property
    def hit_id(self) -> str:
        return f"{self.id}-0-0"


class TextCount(NamedTuple):
    text: str
    languages: tuple[str, ...]
    airings: int
    passage: int
    """The id of one passage that has the text."""


class Words:
    """Each method takes the passages that begin in a scope's period, on its channels (exact names), of its kinds."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def airings(self, scope: Scope, said_every: int = 1) -> Iterator[Airing]:
        """Oldest first. Of the sentences that were said, an even sample of one in `said_every`."""
        query = _select(
            scope,
            passages.c.id,
            sources.c.channel,
            passages.c["kind", "aired_start", "aired_end"],
            sources.c.is_dated,
            passages.c["programme", "text", "reader"],
        )
        if said_every > 1:
            query = query.where(passages.c.kind.in_(SHOWN_KINDS) | _is_sampled(said_every))
        languages = cache(self._languages)
        for *columns, reader in self._streamed(query.order_by(passages.c.aired_start, passages.c.id)):
            yield Airing._make((*columns, languages(reader)))

    def count(self, scope: Scope) -> int:
        return int(self._store.value(_select(scope, sa.func.count())))

    def text_counts(self, scope: Scope) -> Iterator[TextCount]:
        """Of a long period, estimated from an even sample of its passages."""
        every = 1 + self.count(scope) // _MOST_COUNTED
        query = _select(scope, passages.c["text", "reader"], sa.func.count(), sa.func.max(passages.c.id))
        if every > 1:
            query = query.where(_is_sampled(every))
        for text, reader, count, number in self._streamed(query.group_by(passages.c.text, passages.c.reader)):
            yield TextCount(text, self._languages(reader), count * every, number)

    def last_aired(self, scope: Scope) -> float | None:
        """When the last passage ended."""
        ends = []
        for is_long in (False, True):  # the index on time begins with this column
            query = _select(scope, passages.c.aired_end).where(passages.c.is_long == is_long)
            ends.append(self._store.value(query.order_by(passages.c.aired_end.desc()).limit(1)))
        return max((end for end in ends if end is not None), default=None)

    def _languages(self, reader: int) -> tuple[str, ...]:
        return self._store.readers.get(reader).vocabulary.languages

    def _streamed(self, query: sa.Select[*tuple[Any, ...]]) -> Iterator[sa.Row[*tuple[Any, ...]]]:
        with self._store.streaming() as connection:
            for rows in connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
                yield from rows


def _is_sampled(every: int) -> sa.ColumnElement[bool]:
    """Ids are scattered first, or a looping ticker could keep step with the sample."""
    return passages.c.id % _PRIME * _SCATTER % _PRIME % every == 0


def _select(scope: Scope, *columns: Any) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(*columns).select_from(passages.join(sources)).where(passages.c.text != "")
    if scope.channels:
        query = query.where(sources.c.channel.in_(scope.channels))
    if scope.kinds:
        query = query.where(passages.c.kind.in_(scope.kinds))
    if scope.dated_only:
        query = query.where(sources.c.is_dated)
    start, end = passages.c.aired_start, passages.c.aired_end
    if isfinite(scope.until):
        query = query.where(start < scope.until)
    if isfinite(scope.since):
        # These bounds on the end add nothing to those on the start, but the index on time can serve them.
        short = sa.and_(passages.c.is_long == sa.false(), end >= scope.since)
        if isfinite(scope.until):
            short &= end <= scope.until + LONG_SECONDS
        long = sa.and_(passages.c.is_long == sa.true(), end >= scope.since)
        query = query.where(start >= scope.since, short | long)
    return query
