"""The texts of passages without their readings and pictures, which is all that counting words needs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from math import isfinite
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa

from ...core.records.passages import SHOWN_KINDS, Kind
from ...query.scope import Scope
from .abandoning import stop_if_abandoned
from .database import Condition
from .passages.scanning import in_time_index
from .schema import passages, sources

if TYPE_CHECKING:
    from . import Store

type TextFilter = Callable[[str, tuple[str, ...]], bool]
"""Is given a text and its languages."""

_ROWS_AT_ONCE = 2000
_MOST_COUNTED_EXACTLY, _MOST_TEXTS = 20_000, 40_000
_AIRING = passages.c["id", "source", "kind", "aired_start", "aired_end", "programme", "text", "reader"]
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

    def airings(self, scope: Scope, said_every: int = 1, is_wanted: TextFilter | None = None) -> list[Airing]:
        """Oldest first. Of the sentences that were said, an even sample of one in `said_every`."""
        conditions = [passages.c.kind.in_(SHOWN_KINDS) | _is_sampled(said_every)] if said_every > 1 else []
        languages = cache(self._languages)
        with self._store.reading():
            if is_wanted:  # few are, so at first nothing else is fetched
                texts = self._streamed(_select(scope, passages.c["id", "text", "reader"], conditions))
                wanted = [number for number, text, reader in texts if is_wanted(text, languages(reader))]
                query: sa.Executable = sa.select(*_AIRING).where(self._store.among(passages.c.id, wanted))
            else:
                query = _select(scope, _AIRING, conditions)
            origins = {row[0]: row[1:] for row in self._store.rows(sa.select(*sources.c["id", "channel", "is_dated"]))}
            airings = []
            for number, source, kind, start, end, programme, text, reader in self._streamed(query):
                channel, is_dated = origins[source]
                airings.append(Airing(number, channel, kind, start, end, is_dated, programme, text, languages(reader)))
        return sorted(airings, key=attrgetter("start", "id"))

    def count(self, scope: Scope) -> int:
        """Of a long period, an estimate."""
        # The index on time alone gives this count. To tell kinds apart, a sample of the passages must be read.
        counting = sa.select(sa.func.count()).select_from(passages)
        nearby = sum(int(self._store.value(counting.where(one))) for one in in_time_index(scope))
        every = 1 + nearby // _MOST_COUNTED_EXACTLY
        if every > 1 and not scope.kinds:
            return nearby
        sample = _select(scope, [passages.c.id], [_is_sampled(every)]).subquery()
        return every * int(self._store.value(sa.select(sa.func.count()).select_from(sample)))

    def sampling_step(self, scope: Scope) -> int:
        """One passage in so many is enough to count a period's texts by."""
        return 1 + self.count(scope) // _MOST_TEXTS

    def text_counts(self, scope: Scope, every: int) -> Iterator[TextCount]:
        """Estimated from an even sample of one passage in `every`."""
        sample = _select(scope, passages.c["id", "text", "reader"], [_is_sampled(every)]).subquery()
        query = sa.select(*sample.c["text", "reader"], sa.func.count(), sa.func.max(sample.c.id))
        languages = cache(self._languages)
        for text, reader, count, number in self._streamed(query.group_by(sample.c.text, sample.c.reader)):
            yield TextCount(text, languages(reader), count * every, number)

    def last_aired(self, scope: Scope) -> float | None:
        """When the last passage ended."""
        latest = sa.select(passages.c.aired_end).where(*_conditions(scope)).order_by(passages.c.aired_end.desc())
        ends = [self._store.value(latest.where(one).limit(1)) for one in in_time_index(scope)]
        return max((end for end in ends if end is not None), default=None)

    def _languages(self, reader: int) -> tuple[str, ...]:
        return self._store.readers.get(reader).vocabulary.languages

    def _streamed(self, query: sa.Executable) -> Iterator[sa.Row[*tuple[Any, ...]]]:
        with self._store.streaming() as connection:
            for rows in connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
                stop_if_abandoned()
                yield from rows


def _is_sampled(every: int) -> Condition:
    """Ids are scattered first, or a looping ticker could keep step with the sample."""
    return passages.c.id % _PRIME * _SCATTER % _PRIME % every == 0


def _select(scope: Scope, columns: Iterable[Any], more: Sequence[Condition]) -> sa.CompoundSelect[*tuple[Any, ...]]:
    query = sa.select(*columns).where(*more, *_conditions(scope))
    return sa.union_all(*map(query.where, in_time_index(scope)))


def _conditions(scope: Scope) -> Iterator[Condition]:
    yield passages.c.text != ""
    if scope.kinds:
        yield passages.c.kind.in_(scope.kinds)
    if isfinite(scope.since):
        yield passages.c.aired_start >= scope.since
    if isfinite(scope.until):
        yield passages.c.aired_start < scope.until
