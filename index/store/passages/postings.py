"""Postings say which passages have which keys. They are all that differs between the two databases' searches."""

import bisect
import logging
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, Protocol

import sqlalchemy as sa

from ....core.runtime.observer import Observer
from ...postings import checked_files
from ..database import Condition, Database, Row
from ..schema import KEY_ARRAY, LARGEST_ID, STRETCH_BITS, passage_keys, passages, postings_parts
from .keys import KeySets

log = logging.getLogger(__name__)

type Lookup = Callable[[int, int, int | None], list[int]]
"""From a first and a last period to the wanted passages that are filed under them: exactly those.

Where the third number is given and there are more than that, it gives any so many of them.
"""

type Effort = Literal["routine", "thorough", "afresh"]
"""A thorough update checks every part, takes in the newest rows however few, and waits for any other update."""

SMALLEST_PART = 5_000
"""Fewer passages than this are searched quickly without postings."""
LARGEST_PART = 100_000
_PARTS_A_MERGE = 8
_MOST_SETS_IN_SQL = 200
_MOST_FINE_STRETCHES, _MOST_STRETCHES = 8, 64
_BLOCK_BITS = 10
_MANY_POSTINGS, _ROWS_A_POSTING = 2000, 10  # placing so many rows takes as long as following one posting
_KEYS = sa.ARRAY(sa.Text)
_HELD = sa.literal_column(KEY_ARRAY, _KEYS)
_IS_IN_PERIODS = passage_keys.c.period.between(sa.bindparam("first"), sa.bindparam("last"))
# In a subquery, so that the planner does not take a limit as a reason to leave the index for the table.
_MOST = sa.select(sa.bindparam("most", type_=sa.BigInteger)).scalar_subquery()
_IS_IN_STRETCHES = _HELD.bool_op("&&")(sa.bindparam("stretches", type_=_KEYS))


class Postings(Protocol):
    newest_tried: int
    """A common word is met among so many of the newest passages sooner than its postings could be read."""

    def lookup(self, connection: sa.Connection, wanted: KeySets, nearby: Sequence[Condition] = ()) -> Lookup:
        """If `nearby` is given, a passage that meets none of its conditions may be left out."""

    def update(self, effort: Effort = "routine", observer: Observer | None = None) -> None:
        """Take in what is new, and mend what is damaged. No search's result depends on it."""


def postings_of(database: Database) -> Postings:
    return WhooshPostings(database) if database.is_embedded else PostgresPostings(database)


class PostgresPostings:
    """A GIN index, which the server keeps true in each transaction."""

    newest_tried = 100

    def __init__(self, database: Database) -> None:
        self._database = database

    def lookup(self, connection: sa.Connection, wanted: KeySets, nearby: Sequence[Condition] = ()) -> Lookup:
        def has_any(keys: Iterable[str]) -> sa.ColumnElement[bool]:
            return _HELD.bool_op("&&")(sa.literal(sorted(keys), _KEYS))

        query: sa.Select[*tuple[Any, ...]]
        products = wanted.as_products()
        is_exact = len(products) <= _MOST_SETS_IN_SQL
        if is_exact:  # each product is a scan of the index
            conditions = (sa.and_(sa.true(), *map(has_any, product)) for product in products)
            query = sa.select(passage_keys.c.passage).where(sa.or_(sa.false(), *conditions))
        else:
            query = sa.select(passage_keys.c.passage, passage_keys.c["keys"].label("held"))
            query = query.where(has_any(wanted.longest_keys))

        in_periods = query.where(_IS_IN_PERIODS).limit(_MOST)
        in_stretches = in_periods.where(_IS_IN_STRETCHES)

        def passages_in(first: int, last: int, most: int | None) -> list[int]:
            stretches = _stretch_keys(first, last)
            window = {"first": first, "last": last, "stretches": stretches, "most": most if is_exact else None}
            found = connection.execute(in_stretches if stretches else in_periods, window).all()
            return [row[0] for row in found if is_exact or wanted.admits(row.held)][:most]

        return passages_in

    def update(self, effort: Effort = "routine", observer: Observer | None = None) -> None:
        """There is nothing to do."""


def _stretch_keys(first: int, last: int) -> list[str]:
    """The keys of the shortest stretches that cover some periods. Empty where that would take too many."""
    for bits, most in zip(STRETCH_BITS, (_MOST_FINE_STRETCHES, _MOST_STRETCHES), strict=True):
        if (last >> bits) - (first >> bits) < most:
            return [f"@{bits}:{stretch}" for stretch in range(first >> bits, (last >> bits) + 1)]
    return []


class WhooshPostings:
    """Each part is a Whoosh index of one range of `passage_keys`, and never changes.

    The database lists the parts, so one that was made for another history of it is never opened. Rows that no sound
    part holds are searched directly.
    """

    newest_tried = 400

    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.folder / "postings"
        self._soundness: dict[str, bool] = {}
        self._updates = 0

    def lookup(self, connection: sa.Connection, wanted: KeySets, nearby: Sequence[Condition] = ()) -> Lookup:
        found = sorted(self._wanted_rows(connection, wanted, _Nearby(connection, nearby)))
        periods = [period for period, _ in found]

        def passages_in(first: int, last: int, most: int | None) -> list[int]:
            within = found[bisect.bisect_left(periods, first) : bisect.bisect_right(periods, last)]
            return [passage for _, passage in within[:most]]

        return passages_in

    def _wanted_rows(self, connection: sa.Connection, wanted: KeySets, nearby: _Nearby) -> Iterator[tuple[int, int]]:
        numbers: list[int] = []
        searched_until = 0
        for part in connection.execute(sa.select(postings_parts).order_by(postings_parts.c.first)).all():
            in_part = self._numbers_in(part, wanted) if nearby.may_be_in(part) else []
            if in_part is not None:
                numbers += in_part
                nearby.consider(len(numbers))
                yield from _searched_directly(connection, wanted, searched_until + 1, part.first - 1)
                searched_until = part.last
        yield from _searched_directly(connection, wanted, searched_until + 1, LARGEST_ID)
        if numbers:  # rows that have since been replaced or pruned are no longer found
            still_there = self._database.among(passage_keys.c.number, nearby.among(numbers))
            rows = connection.execute(sa.select(passage_keys.c.period, passage_keys.c.passage).where(still_there))
            yield from ((period, passage) for period, passage in rows.all())

    def _numbers_in(self, part: Row, wanted: KeySets) -> list[int] | None:
        from ...postings import whoosh_parts

        try:
            return whoosh_parts.search(self._folder / part.name, wanted.sets)
        except (OSError, checked_files.DamagedError) as error:
            log.debug("searching without a part of the postings: %s", error)
            self._soundness[part.name] = False
            return None

    def update(self, effort: Effort = "routine", observer: Observer | None = None) -> None:
        from filelock import FileLock, Timeout

        if self._database.is_read_only:
            return
        try:
            self._folder.mkdir(exist_ok=True)
            with FileLock(self._database.folder / "postings.lock", timeout=0 if effort == "routine" else -1):
                self._drop_unsound(effort)
                self._fill_gaps(SMALLEST_PART if effort == "routine" else 1, observer or Observer())
                self._merge()
                self._remove_unlisted()
        except Timeout:
            log.debug("another process is updating the postings")
        except OSError as error:
            log.warning("%s: %s; searches are slower, and miss nothing", self._folder, error.strerror)

    def _parts(self) -> list[Row]:
        return list(self._database.rows(sa.select(postings_parts).order_by(postings_parts.c.first)))

    def _drop_unsound(self, effort: Effort) -> None:
        """Drop parts that are damaged, or are mostly of rows that have gone."""
        parts = self._parts()
        self._updates += 1
        if effort != "routine":
            self._soundness.clear()
        for place, part in enumerate(parts):
            # Counting every part's rows each time would be slow. Pruning mostly empties the oldest.
            is_counted = effort == "thorough" or place in (0, self._updates % len(parts))
            is_hollow = is_counted and self._count(part.first, part.last, most=part.size // 2 + 1) < part.size / 2
            if effort == "afresh" or is_hollow or not self._is_sound(part.name):
                with self._database.transaction() as connection:
                    connection.execute(postings_parts.delete().where(postings_parts.c.name == part.name))

    def _is_sound(self, name: str) -> bool:
        """A file is read whole only once. After that, searches report what damage they meet."""
        if name not in self._soundness:
            self._soundness[name] = checked_files.is_sound(self._folder / name)
        return self._soundness[name] and (self._folder / name).exists()

    def _count(self, first: int, last: int, most: int) -> int:
        rows = sa.select(passage_keys.c.number).where(passage_keys.c.number.between(first, last)).limit(most)
        return int(self._database.value(sa.select(sa.func.count()).select_from(rows.subquery())))

    def _fill_gaps(self, smallest: int, observer: Observer) -> None:
        first = 1
        for part in self._parts():
            self._index(first, part.first - 1, 1, observer)
            first = part.last + 1
        self._index(first, LARGEST_ID, smallest, observer)

    def _index(self, first: int, last: int, smallest: int, observer: Observer) -> None:
        while self._count(first, last, most=smallest) >= smallest:
            observer.progress("search index", first, self._database.value(sa.func.max(passage_keys.c.number).select()))
            first = self._add_part(first, last) + 1

    def _add_part(self, first: int, last: int) -> int:
        """Index the first rows of a range, in place of any parts that hold them. Returns the last one's number."""
        from ...postings import whoosh_parts

        in_range = sa.select(passage_keys.c.number, passage_keys.c["keys"]).where(
            passage_keys.c.number.between(first, last)
        )
        rows = self._database.rows(in_range.order_by(passage_keys.c.number).limit(LARGEST_PART))
        if not rows:
            return last
        beyond = rows[0].number + whoosh_parts.WIDEST_RANGE
        keyed: list[tuple[int, str]] = [(number, keys) for number, keys in rows if number < beyond]
        name = whoosh_parts.build(self._folder, keyed)
        self._soundness[name] = True
        last = keyed[-1][0]
        with self._database.transaction() as connection:
            connection.execute(postings_parts.delete().where(postings_parts.c.first.between(first, last)))
            connection.execute(postings_parts.insert().values(name=name, first=first, last=last, size=len(keyed)))
        return last

    def _merge(self) -> None:
        """Each part costs a search a little, so a run of small ones is indexed again as one."""
        run: list[Row] = []
        for part in self._parts():
            run = [*run, part] if part.size < LARGEST_PART / _PARTS_A_MERGE else []
            if len(run) == _PARTS_A_MERGE:
                self._add_part(run[0].first, run[-1].last)
                run = []

    def _remove_unlisted(self) -> None:
        listed = {part.name for part in self._parts()}
        for path in self._folder.iterdir():
            if path.is_dir():  # of a build that was killed
                shutil.rmtree(path)
            elif path.name not in listed:
                path.unlink()


class _Nearby:
    """Which blocks of `passage_keys` hold the passages of a period, which spares following the postings of all others.

    Finding that out takes time too, so it is done only once a search has met many postings.
    """

    def __init__(self, connection: sa.Connection, conditions: Sequence[Condition]) -> None:
        self._connection, self._conditions = connection, conditions
        self._blocks: set[int] | None = None

    def consider(self, postings: int) -> None:
        is_open = self._conditions and self._blocks is None
        if is_open and postings >= _MANY_POSTINGS and postings * _ROWS_A_POSTING >= self._count:
            blocks = sa.select(passage_keys.c.number.bitwise_rshift(_BLOCK_BITS)).join(passages).distinct()
            self._blocks = {block for one in self._conditions for block in self._connection.scalars(blocks.where(one))}

    def may_be_in(self, part: Row) -> bool:
        first, last = part.first >> _BLOCK_BITS, part.last >> _BLOCK_BITS
        return self._blocks is None or any(first <= block <= last for block in self._blocks)

    def among(self, numbers: list[int]) -> list[int]:
        return numbers if self._blocks is None else [one for one in numbers if one >> _BLOCK_BITS in self._blocks]

    @cached_property
    def _count(self) -> int:
        counting = sa.select(sa.func.count()).select_from(passages)
        return sum(self._connection.scalar(counting.where(one)) or 0 for one in self._conditions)


def _searched_directly(connection: sa.Connection, wanted: KeySets, first: int, last: int) -> Iterator[tuple[int, int]]:
    if first > last:
        return
    keys = passage_keys.c["keys"]
    query = sa.select(passage_keys.c.period, passage_keys.c.passage, keys).where(
        passage_keys.c.number.between(first, last)
    )
    if len(wanted.longest_keys) <= _MOST_SETS_IN_SQL:
        query = query.where(sa.or_(sa.false(), *(sa.func.instr(keys, key) > 0 for key in wanted.longest_keys)))
    for period, passage, held in connection.execute(query):
        if wanted.admits(held):
            yield period, passage
