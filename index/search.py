"""Find queries in an archive: shortlist segments, then captions, then warp the rendered words as `spot` does."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf

import numpy as np

from ..core.appearances import LONGEST_BREAK, joined
from ..core.errors import UsageError
from ..core.query import Query, terms_in
from ..core.records import Hit
from ..core.times import utc
from ..match.lattice import Lattice
from ..match.queries import Answer
from ..match.reader import Reading, model_name
from ..match.watchlist import folded_keywords
from .archive import Archive
from .captions import SEGMENT_SECONDS, caption_from, picture_of
from .plan import Plan
from .shortlist import lookup


@dataclass(frozen=True)
class Scope:
    """Channels, or all; and Unix times. A source with no date counts from when it was indexed."""

    channels: Sequence[str] = ()
    since: float = -inf
    until: float = inf

    def checked(self, archive: Archive) -> "Scope":
        """With each channel named as the archive names it."""
        known = archive.channels()
        for channel in self.channels:
            if not any(_is_called(name, channel) for name in known):
                raise UsageError(f"the archive has no channel {channel!r}; it has {', '.join(known[:20]) or 'none'}")
        if self.since > self.until:
            raise UsageError("the period ends before it begins")
        return replace(self, channels=[name for name in known if any(_is_called(name, c) for c in self.channels)])

    @property
    def sql(self) -> tuple[str, str]:
        """A condition on `sources`, and its one value."""
        condition = "channel IN (SELECT value FROM json_each(?))" if self.channels else "? IS NOT NULL"
        return condition, json.dumps(list(self.channels))


def _is_called(name: str, asked: str) -> bool:
    return asked.casefold() in (name.casefold(), name.casefold().rpartition("#")[0] or None)


def search(archive: Archive, queries: Mapping[str, Query], scope: Scope, limit: int | None = None) -> list[Hit]:
    """Appearances, the one that ended last first. A hit's `keyword` is its query's name."""
    folded_keywords([term for query in queries.values() for term in terms_in(query)])
    scope = scope.checked(archive)
    sources = {row["id"]: row for row in archive.rows(f"SELECT * FROM sources WHERE {scope.sql[0]}", scope.sql[1])}
    readers = {source["reader"] for source in sources.values()}
    plans = {reader: Plan(queries, archive.reader(reader)) for reader in readers}
    found: dict[int, list[Hit]] = defaultdict(list)
    texts: dict[str | None, Callable[[], str]] = {}

    def newest() -> list[tuple[float, Hit]]:
        hits = [(sources[source]["zero"], hit) for source, parts in found.items() for hit in joined(parts)]
        return sorted(hits, key=lambda pair: (-pair[0] - pair[1].end, pair[1].page or 0))[:limit]

    horizon, count = -inf, 0
    for segment, source, last_moment in _segments(archive, plans, scope):
        if last_moment + LONGEST_BREAK < horizon:
            break
        before = count
        for hit, text in _hits(archive, plans[sources[source]["reader"]], sources[source], segment):
            if scope.since <= sources[source]["zero"] + hit.end and sources[source]["zero"] + hit.start <= scope.until:
                found[source].append(hit)
                texts[hit.id], count = text, count + 1
        if limit and count > before and count >= limit and len(hits := newest()) == limit:
            horizon = min(zero + hit.start for zero, hit in hits)
    return [replace(hit, caption=texts[hit.id]()) for _, hit in newest()]


def _segments(archive: Archive, plans: Mapping[int, Plan], scope: Scope) -> list[sqlite3.Row]:
    """Each with its source and its last moment, newest first."""
    stale = "SELECT DISTINCT segment FROM readings WHERE model < ?1 UNION SELECT segment FROM readings WHERE model > ?1"
    with lookup(archive) as segments_with:
        members = cache(segments_with)
        parts = [plan.candidates(members, plan.queries) for plan in plans.values()]
    listed = {row[0] for row in archive.rows(stale, model_name())}.union(*filter(None, parts))
    chosen = "? IS NOT NULL" if None in parts else "segments.id IN (SELECT value FROM json_each(?))"
    return archive.rows(
        f"""SELECT segments.id, source, zero + end AS last FROM segments JOIN sources ON sources.id = source
        WHERE {chosen} AND {scope.sql[0]} AND last >= ? AND zero + minute * {SEGMENT_SECONDS} <= ?
        ORDER BY last DESC""",
        *(json.dumps(list(listed)), scope.sql[1], scope.since, scope.until),
    )


def _hits(archive: Archive, plan: Plan, source: sqlite3.Row, segment: int) -> Iterator[tuple[Hit, Callable[[], str]]]:
    """Each with a way to get its caption's text, which only the hits that are kept need."""
    rows = archive.rows("SELECT caption, model, signatures FROM readings WHERE segment = ?", segment)
    signatures = np.frombuffer(b"".join(row[2] for row in rows), "<i4")
    owners = np.repeat([row[0] for row in rows], [len(row[2]) // 4 for row in rows])
    present = set(signatures.tolist())

    def captions_with(signature: int) -> set[int]:
        return set(owners[signatures == signature].tolist()) if signature in present else set()

    within, beyond = plan.candidates(captions_with, plan.within), plan.candidates(captions_with, plan.beyond)
    for number, model, _ in rows:
        stale, readings = model != model_name(), []
        if plan.beyond and (stale or beyond is None or number in beyond):
            reader, queries = plan.on_pictures
            readings.append((queries, reader.read(picture_of(archive, number))))
        if plan.within and stale:
            readings.append((plan.on_stale_pictures, plan.reader.read(picture_of(archive, number))))
        elif plan.within and (within is None or number in within):
            lattice = Lattice.from_bytes(archive.value("SELECT lattice FROM lattices WHERE caption = ?", number))
            readings.append((plan.on_lattices, Reading(lattice, plan.reader.lexicon)))
        for queries, reading in readings:
            caption = caption_from(archive.rows("SELECT * FROM captions WHERE id = ?", number)[0])
            for answer in queries.answers(caption, reading, source["channel"]):
                yield _hit(answer, source, number, caption.page), lambda r=reading, a=answer: r.text(*a.item, a.label)  # type: ignore[misc]


def _hit(answer: Answer, source: sqlite3.Row, caption: int, page: int | None) -> Hit:
    term, left, right, score = answer.sighting
    return Hit(
        *(source["name"], source["channel"], answer.name, *answer.span, score, answer.box),
        at=utc(source["zero"] + answer.span.start) if source["dated"] else None,
        page=page,
        matched=term if term != answer.name.strip('"') else None,
        id=f"{caption}-{max(round(left), 0)}-{round(right)}",
    )
