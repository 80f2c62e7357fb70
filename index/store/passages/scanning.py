"""Stream the passages of a scope in time order, reading few that are not wanted.

Each way of finding passages gives light entries in the scan's order. They are merged, and only then loaded.
"""

import heapq
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import islice
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa

from ....core.records.passages import Origin, Passage
from ..abandoning import stop_if_abandoned
from ..database import Condition, among_parameter
from ..readers import Vocabulary
from ..schema import LONG_SECONDS, passage_keys, passages, sources
from .keys import KeySets
from .postings import Lookup
from .rows import ANY_PERIOD, PERIOD_SECONDS

if TYPE_CHECKING:
    from ....query.scope import Scope
    from .. import Store

type Wanted = Callable[[tuple[str, ...], tuple[str, ...]], Iterable[frozenset[str]]]
type LetterSets = set[frozenset[str]]

_ROWS_AT_ONCE = 400
_LONGEST_SHORT = LONG_SECONDS + 1  # with room for rounding
_FIRST_PAGE, _LARGEST_PAGE = 24, 400
_LEAST_COMMON_SHARE = 0.05  # of passages
_FIRST_WINDOW, _NARROWEST_WINDOW = 24, 8  # periods
_THIN_WINDOW, _CROWDED_WINDOW, _FULL_WINDOW = 60, 500, 2000  # passages
_MOST_SETS_WITH_LETTERS = 500  # each set is tried on each subtitle
_HELD_KEYS = sa.select(passage_keys.c["keys"]).where(passage_keys.c.passage == passages.c.id).scalar_subquery()
_SUBTITLE_WORDING = sa.case((passages.c.kind == "subtitle", passages.c.wording))
_A_SHORT_END = sa.select(passages.c.aired_end).where(passages.c.is_long == sa.false()).limit(1)
_FIRST_AND_LAST_END = sa.select(
    _A_SHORT_END.order_by(passages.c.aired_end).scalar_subquery(),
    _A_SHORT_END.order_by(passages.c.aired_end.desc()).scalar_subquery(),
)


class Entry(NamedTuple):
    """Entries sort in the scan's order, so both numbers are negated where the newest comes first."""

    time: float
    number: int


class Scan:
    def __init__(self, store: Store, connection: sa.Connection, scope: Scope, newest_first: bool) -> None:
        self._store, self._connection, self._scope = store, connection, scope
        self._newest_first = newest_first
        self._sign = -1 if newest_first else 1
        self._time = passages.c.aired_end if newest_first else passages.c.aired_start
        self._open_results = ExitStack()

    def passages(self, wanted: Wanted | None, also: Collection[int], letters: Wanted | None) -> Generator[Passage]:
        with self._open_results:
            entries = self._all() if wanted is None else self._wanted(wanted, also, letters)
            origins: dict[int, Origin] = {}
            size = _FIRST_PAGE
            while page := [entry.number * self._sign for entry in islice(entries, size)]:
                stop_if_abandoned()
                yield from self._store.passages.load(self._connection, page, origins=origins)
                size = min(size * 3 // 2, _LARGEST_PAGE)

    @cached_property
    def _conditions(self) -> list[sa.ColumnElement[bool]]:
        """All that the scope asks, but for its period."""
        conditions: list[sa.ColumnElement[bool]] = []
        if self._scope.kinds:
            conditions.append(passages.c.kind.in_(self._scope.kinds))
        if (chosen := _sources_in(self._scope)) is not None:
            # Without the + 0, SQLite would sort all of a channel's passages before it gave the newest.
            source = passages.c.source + 0 if self._store.is_embedded else passages.c.source
            conditions.append(source.in_(chosen))
        return conditions

    def _walk(self, query: sa.Select[*tuple[Any, ...]], most: int | None = None) -> Iterator[tuple[Any, ...]]:
        """Follow the index by time. The query's first columns make an entry, and it is given with the others.

        Where the newest comes first, `most` spares opening cursors. At least so many are given, if there are as many.
        """
        scope = self._scope
        query = query.where(passages.c.aired_end >= scope.since, passages.c.aired_start <= scope.until)
        order = (self._time.desc(), passages.c.id.desc()) if self._newest_first else (self._time, passages.c.id)
        query = query.where(*self._conditions)
        query = query.execution_options(yield_per=_ROWS_AT_ONCE) if most is None else query.limit(most)
        short = query.where(passages.c.is_long == sa.false(), passages.c.aired_end <= scope.until + _LONGEST_SHORT)
        long = self._streamed(query.where(passages.c.is_long == sa.true()).order_by(*order))
        if self._newest_first:
            return heapq.merge(self._streamed(short.order_by(*order)), long)
        by_end = short.add_columns(passages.c.aired_end.label("ended")).order_by(passages.c.aired_end)
        return heapq.merge(_in_order_of_start(self._streamed(by_end)), long)

    def _streamed(self, query: sa.Select[*tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        for time, number, *others in self._open_results.enter_context(self._connection.execute(query)):
            yield Entry(time * self._sign, number * self._sign), *others

    def _all(self, *conditions: sa.ColumnElement[bool]) -> Iterator[Entry]:
        return (entry for (entry,) in self._walk(sa.select(self._time, passages.c.id).where(*conditions)))

    def _wanted(self, wanted: Wanted, also: Collection[int], letters: Wanted | None) -> Iterator[Entry]:
        keys, unfiltered, vocabularies = self._keys_and_readers(wanted)
        last: Entry | None = None
        tried = self._store.postings.newest_tried if self._newest_first else 0
        while tried:
            newest = self._newest(tried)
            met = [
                one for one, reader, held in newest if reader in unfiltered or -one.number in also or keys.admits(held)
            ]
            yield from (entry for entry in met if last is None or entry > last)
            if len(newest) < tried:
                return
            last = newest[-1][0]
            # A word that is common enough is sought among as many more as should give the first page.
            is_common = tried * _LEAST_COMMON_SHARE <= len(met) < _FIRST_PAGE
            tried = 2 * _FIRST_PAGE * tried // len(met) if is_common else 0
        streams: list[Iterable[Entry]] = [self._entries_of(also)]
        if unfiltered:
            streams.append(self._all(passages.c.reader.in_(unfiltered)))
        if keys.sets:
            nearby = in_time_index(self._scope) if isfinite(self._scope.since) else []
            lookup = self._store.postings.lookup(self._connection, keys, nearby)
            is_narrow = len(keys.sets) <= _MOST_SETS_WITH_LETTERS
            needed = {one for read_in in vocabularies for one in letters(*read_in)} if letters and is_narrow else None
            streams += [self._entries_of(lookup(ANY_PERIOD, ANY_PERIOD, None)), self._by_period(lookup, needed)]
        for entry in heapq.merge(*streams):
            if last is None or entry > last:
                last = entry
                yield entry

    def _newest(self, count: int) -> list[tuple[Any, ...]]:
        """The entry, the reader and the keys of each."""
        with_keys = sa.select(self._time, passages.c.id, passages.c.reader, _HELD_KEYS)
        newest = list(islice(self._walk(with_keys, count), count))
        self._open_results.close()
        return newest

    def _keys_and_readers(self, wanted: Wanted) -> tuple[KeySets, set[int], set[Vocabulary]]:
        """The keys, the readers that they do not filter, as those of another model, and the others' vocabularies."""
        from ....match.readings import current_models

        sets: set[frozenset[str]] = set()
        unfiltered, vocabularies = set(), set()
        for number in self._store.passages.readers_in_use(self._connection, self._scope.since):
            reader = self._store.readers.get(number)
            if reader.model not in current_models():
                self._store.offer_reindex()
                unfiltered.add(number)
            elif frozenset() in (own_sets := set(wanted(*reader.vocabulary))):
                unfiltered.add(number)
            else:
                sets |= own_sets
                vocabularies.add(reader.vocabulary)
        return KeySets(sets), unfiltered, vocabularies

    @cached_property
    def _times_by_id(self) -> sa.Executable:
        is_asked = among_parameter(passages.c.id, sa.bindparam("numbers"), self._store.is_embedded)
        query = sa.select(passages.c.id, passages.c.aired_start, passages.c.aired_end, _SUBTITLE_WORDING)
        return query.where(is_asked, *self._conditions)

    def _entries_of(self, numbers: Collection[int], letters: LetterSets | None = None) -> list[Entry]:
        """Those of these passages that are in the scope, in order."""
        if not numbers:
            return []
        since, until = self._scope.since, self._scope.until
        return sorted(
            Entry(-end, -number) if self._newest_first else Entry(start, number)
            for number, start, end, wording in self._connection.execute(
                self._times_by_id, {"numbers": list(numbers)}
            ).all()
            if since <= end and start <= until and (letters is None or wording is None or _holds(wording, letters))
        )

    def _by_period(self, lookup: Lookup, letters: LetterSets | None) -> Iterator[Entry]:
        """Ask the postings for ever wider windows of periods, so that the first hits come soon.

        After a quiet time, a wide window may hold far more than is wanted. It is then given up for a narrower one.
        """
        first, last = self._periods()
        waiting: list[Entry] = []
        width, most, fastest_growth = _FIRST_WINDOW, _CROWDED_WINDOW, 6
        while first <= last:
            width = min(width, last - first + 1)
            window = (last - width + 1, last) if self._newest_first else (first, first + width - 1)
            may_narrow = width > _NARROWEST_WINDOW
            found = lookup(*window, most if may_narrow else None)
            if may_narrow and len(found) == most:
                width, fastest_growth = max(width // 6, _NARROWEST_WINDOW), 2
                continue
            most += 4 * len(found)
            if self._newest_first:
                last -= width
                # A passage of an earlier period may end later than some of these.
                safe_until = -((last + 1) * PERIOD_SECONDS + _LONGEST_SHORT)
            else:
                first += width
                safe_until = first * PERIOD_SECONDS
            waiting = sorted(waiting + self._entries_of(found, letters))
            ready = [entry for entry in waiting if entry.time < safe_until]
            waiting = waiting[len(ready) :]
            yield from ready
            if len(found) < _FULL_WINDOW:
                width *= fastest_growth if len(found) < _THIN_WINDOW else 2
        yield from waiting

    def _periods(self) -> tuple[int, int]:
        """The first and last periods in which a short passage of the scope may begin."""
        earliest, latest = self._connection.execute(_FIRST_AND_LAST_END).one()
        if earliest is None or self._scope.since > latest or self._scope.until < earliest - _LONGEST_SHORT:
            return 1, 0
        since, until = max(earliest, self._scope.since) - _LONGEST_SHORT, min(latest, self._scope.until)
        return int(since // PERIOD_SECONDS), int(until // PERIOD_SECONDS)


def in_time_index(scope: Scope) -> list[Condition]:
    """What the index on time can tell of a scope: a condition for its short passages, and one for its long ones."""
    shared = [passages.c.aired_end >= scope.since] if isfinite(scope.since) else []
    if (chosen := _sources_in(scope)) is not None:
        shared.append(passages.c.source.in_(chosen))
    short = passages.c.is_long == sa.false()
    if isfinite(scope.until):
        short &= passages.c.aired_end <= scope.until + _LONGEST_SHORT
    return [sa.and_(short, *shared), sa.and_(passages.c.is_long == sa.true(), *shared)]


def _sources_in(scope: Scope) -> sa.Select[int] | None:
    """None if it takes them all."""
    chosen = sa.select(sources.c.id)
    if scope.channels:
        chosen = chosen.where(sources.c.channel.in_(scope.channels))
    if scope.dated_only:
        chosen = chosen.where(sources.c.is_dated)
    return None if chosen.whereclause is None else chosen


def _holds(wording: str, letters: LetterSets) -> bool:
    from ....core.wording import plain_letters

    held = plain_letters(wording)
    return any(all(map(held.__contains__, needed)) for needed in letters)


def _in_order_of_start(by_end: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Short passages' rows, less their last column, which is their end.

    No index is by start, so the database would sort the whole scope before it gave the first row.
    """
    waiting: list[tuple[Any, ...]] = []
    for *row, end in by_end:
        heapq.heappush(waiting, tuple(row))
        while waiting and waiting[0][0].time < end - _LONGEST_SHORT:
            yield heapq.heappop(waiting)
    yield from sorted(waiting)
