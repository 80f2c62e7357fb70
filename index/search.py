"""Find queries in an archive: shortlist segments, then captions, then warp the rendered words as `spot` does."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf
from typing import NamedTuple

from ..core.appearances import LONGEST_BREAK, joined
from ..core.errors import UsageError
from ..core.records import Hit
from ..core.times import utc
from ..match.learned.reader import Reading, model_name
from ..match.learned.watchlist import folded_keywords
from ..match.looks import name_of
from ..match.queries import Answer
from ..match.widening import Widening
from ..query.grammar import Query, terms_in
from .archive import Archive
from .captions import SEGMENT_SECONDS, caption_from, reading_of
from .places import Place
from .plan import Plan, union
from .ranking import idf, relevance
from .second_looks import SecondLooks
from .shortlist import Lookup, lookup

MOST_RANKED = 2000
_LISTED = 500  # segments, past which it is quicker to walk back in time and stop early


@dataclass(frozen=True)
class Scope:
    """Channels, or all; and Unix times. A source with no date counts from when it was indexed."""

    channels: Sequence[str] = ()
    since: float = -inf
    until: float = inf

    def checked(self, archive: Archive) -> Scope:
        """With each channel named as the archive names it."""
        known = archive.channels() if self.channels else []
        for channel in self.channels:
            if not any(_is_called(name, channel) for name in known):
                raise UsageError(f"the archive has no channel {channel!r}; it has {', '.join(known[:20]) or 'none'}")
        if self.since > self.until:
            raise UsageError("the period ends before it begins")
        return replace(self, channels=[name for name in known if any(_is_called(name, c) for c in self.channels)])

    @property
    def sql(self) -> tuple[str, str]:
        """A condition on `sources`, and its one value."""
        condition = "+channel IN (SELECT value FROM json_each(?))" if self.channels else "? IS NOT NULL"
        return condition, json.dumps(list(self.channels))


def _is_called(name: str, asked: str) -> bool:
    return asked.casefold() in (name.casefold(), name.casefold().rpartition("#")[0] or None)


class _Found(NamedTuple):
    hit: Hit
    segment: int
    answer: Answer
    reading: Reading


def search(
    archive: Archive,
    queries: Mapping[str, Query],
    scope: Scope,
    limit: int | None = None,
    widening: Widening | None = None,
    by_relevance: bool = False,
    with_text: bool = True,
) -> list[Hit]:
    """Appearances, the one that ended last first. A hit's `keyword` is its query's name.

    By relevance, the newest `MOST_RANKED` are ranked.
    """
    folded_keywords([term for query in queries.values() for term in terms_in(query)])
    scope, widening = scope.checked(archive), widening or Widening()
    readers = archive.rows(f"SELECT DISTINCT reader FROM sources WHERE {scope.sql[0]}", scope.sql[1])
    plans = {reader: Plan(queries, archive.reader(reader), widening) for (reader,) in readers}
    with lookup(archive) as segments_with, SecondLooks(archive) as looks:
        members = cache(segments_with)
        hits, found = _newest(archive, looks, plans, scope, members, MOST_RANKED if by_relevance else limit, with_text)
        if by_relevance:
            hits = _ranked(archive, hits, found, plans, members)[:limit]

    def text(one: _Found) -> str:
        return one.reading.text(*one.answer.item, one.answer.label, widening.lessons.names(one.hit.channel))

    return [replace(hit, caption=text(found[hit.keyword, hit.id])) for hit in hits] if with_text else hits


def _newest(
    archive: Archive,
    looks: SecondLooks,
    plans: Mapping[int, Plan],
    scope: Scope,
    members: Lookup,
    limit: int | None,
    keep: bool,
) -> tuple[list[Hit], dict[object, _Found]]:
    source_of = cache(lambda number: archive.rows("SELECT * FROM sources WHERE id = ?", number)[0])
    parts: dict[int, list[Hit]] = defaultdict(list)
    found: dict[object, _Found] = {}

    def newest() -> list[tuple[float, Hit]]:
        hits = [(source_of(number)["zero"], hit) for number, some in parts.items() for hit in joined(some)]
        return sorted(hits, key=lambda pair: (-pair[0] - pair[1].end, pair[1].page or 0))[:limit]

    horizon, count, enough = -inf, 0, limit or inf
    for segment, number, last_moment in _segments(archive, plans, scope, members):
        if last_moment + LONGEST_BREAK < horizon:
            break
        source = source_of(number)
        for one in _found_in(archive, looks, plans[source["reader"]], source, segment):
            if scope.since <= source["zero"] + one.hit.end and source["zero"] + one.hit.start <= scope.until:
                parts[number].append(one.hit)
                found |= {(one.hit.keyword, one.hit.id): one} if keep else {}
                count += 1
        if limit and count >= enough:
            hits = newest()
            horizon = min(zero + hit.start for zero, hit in hits) if len(hits) == limit else horizon
            enough = count + max(limit - len(hits), limit // 4, 1)
    return [hit for _, hit in newest()], found


def _ranked(
    archive: Archive, hits: list[Hit], found: Mapping[object, _Found], plans: Mapping[int, Plan], members: Lookup
) -> list[Hit]:
    segments, terms = archive.value("SELECT count(*) FROM segments"), defaultdict(list)
    for one in found.values():
        terms[one.segment].append(one.answer.sighting.keyword)

    @cache
    def idf_of(term: str) -> float:
        holding = union([plan.holding(term, members) for plan in plans.values()])
        return idf(segments if holding is None else len(holding), segments)

    weights = {segment: relevance(some, idf_of) for segment, some in terms.items()}
    return sorted(hits, key=lambda hit: -weights[found[hit.keyword, hit.id].segment] * hit.score)


def _segments(archive: Archive, plans: Mapping[int, Plan], scope: Scope, members: Lookup) -> Iterator[sqlite3.Row]:
    """Each with its source and its last moment, newest first."""
    stale = "SELECT DISTINCT segment FROM readings WHERE model < ?1 UNION SELECT segment FROM readings WHERE model > ?1"
    parts = [plan.candidates(members, plan.queries) for plan in plans.values()]
    listed = {row[0] for row in archive.rows(stale, model_name())}.union(*filter(None, parts))
    is_all = None in parts
    is_short = not is_all and len(listed) <= _LISTED
    way = (
        "json_each(?) CROSS JOIN segments ON segments.id = value"
        if is_short
        else "segments INDEXED BY segments_by_time"
    )
    with archive.errors_named():
        rows = archive.db.execute(
            f"""SELECT segments.id, source, last FROM {way} CROSS JOIN sources ON sources.id = source
            WHERE {scope.sql[0]} AND last >= ? AND zero + minute * {SEGMENT_SECONDS} <= ? ORDER BY last DESC""",
            (*[json.dumps(list(listed))] * is_short, scope.sql[1], scope.since, scope.until),
        )
        yield from (row for row in rows if is_all or row[0] in listed)


def _found_in(archive: Archive, looks: SecondLooks, plan: Plan, source: sqlite3.Row, segment: int) -> Iterator[_Found]:
    rows = archive.rows("SELECT caption, model, signatures, number FROM readings WHERE segment = ?", segment)
    everything = b"".join([row[2] for row in rows])

    def captions_with(signature: int) -> set[int]:
        """A chance match across two signatures only costs a look at the lattice."""
        needle = signature.to_bytes(4, "little", signed=True)
        return {number for number, _, own, _ in rows if needle in own} if needle in everything else set()

    within = plan.candidates(captions_with, plan.within)
    beyond = plan.candidates(captions_with, plan.beyond) if plan.beyond else None
    for number, model, _, first_reading in rows:
        stale, readings = model != model_name(), []
        if plan.beyond and (stale or beyond is None or number in beyond):
            reader, queries = plan.on_pictures
            readings.append((queries, looks.reading(number, first_reading, reader)))
        if plan.within and (stale or within is None or number in within):
            readings.append(
                (plan.on_stale_pictures if stale else plan.on_lattices, reading_of(archive, number, plan.reader))
            )
        for queries, reading in readings:
            caption = caption_from(archive.rows("SELECT * FROM captions WHERE id = ?", number)[0])
            for answer in queries.answers(caption, reading, source["channel"]):
                yield _Found(_hit(answer, source, number, caption.page), segment, answer, reading)


def _hit(answer: Answer, source: sqlite3.Row, caption: int, page: int | None) -> Hit:
    term, left, right, score = answer.sighting
    return Hit(
        *(source["name"], source["channel"], answer.name, *answer.span, score, answer.box),
        at=utc(source["zero"] + answer.span.start) if source["dated"] else None,
        page=page,
        matched=name_of(term) if name_of(term) != answer.name.strip('"') else None,
        id=str(Place(caption, max(round(left), 0), round(right))),
    )
