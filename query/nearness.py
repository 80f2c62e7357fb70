"""Queries that reach beyond one passage: nearness in time, and people."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from ..core.records.samples import Span
from .grammar import All, Any, Near, Query, is_source_filter, parts_in, spans_passages
from .logic import evidence
from .questions import Found


def reach_of(query: Query) -> float:
    """The most seconds that may lie between the things that together answer it."""
    return sum(part.seconds for part in parts_in(query) if isinstance(part, Near))


def leaves_of(query: Query) -> Iterator[Query]:
    """The largest parts of a query that one passage, or one face, can answer."""
    match query:
        case Near(first, second):
            yield from leaves_of(first)
            yield from leaves_of(second)
        case Any(parts) if spans_passages(query):
            for part in parts:
                yield from leaves_of(part)
        case All(parts) if spans_passages(query):
            for part in _together(parts):
                yield from leaves_of(part)
        case _:
            yield query


def combined(query: Query, hits_of: Callable[[Query], Sequence[Found]]) -> Sequence[Found]:
    """The query's hits, given those of its leaves."""
    match query:
        case Near(first, second, seconds):
            return _with_neighbours(combined(first, hits_of), combined(second, hits_of), seconds)
        case Any(parts) if spans_passages(query):
            return _each_once([found for part in parts for found in combined(part, hits_of)])
        case All(parts) if spans_passages(query):
            first, *others = _together(parts)
            hits = combined(first, hits_of)
            for other in others:
                hits = _with_neighbours(hits, combined(other, hits_of), 0)
            filters = All(tuple(filter(is_source_filter, parts)))
            return [found for found in hits if _passes(filters, found)]
    return hits_of(query)


def _together(parts: Sequence[Query]) -> list[Query]:
    """What must be on air at the same time. The words beside `person:` or NEAR must all be in one passage."""
    words = [part for part in parts if not spans_passages(part) and not is_source_filter(part)]
    spanning = list(filter(spans_passages, parts))
    return [*spanning, All(tuple(words))] if words else spanning


def _passes(filters: Query, found: Found) -> bool:
    return evidence(filters, {}, found.hit.channel, found.hit.kind, found.hit.programme) is not None


def _each_once(hits: Sequence[Found]) -> list[Found]:
    """A passage that answers both sides of an OR is one hit."""
    first_hits: dict[object, Found] = {}
    for found in hits:
        identity = (found.origin.id, found.passage.key) if found.passage else found.hit.id
        first_hits.setdefault(identity, found)
    return list(first_hits.values())


def _timeline_of(found: Found) -> object:
    """Dated sources of a channel share one clock. Any other source, or page, has only its own."""
    origin = found.origin
    return origin.channel if origin.is_dated else (origin.channel, origin.source, origin.id, found.hit.page)


def _with_neighbours(hits: Sequence[Found], others: Sequence[Found], seconds: float) -> list[Found]:
    periods: dict[object, list[Span]] = defaultdict(list)
    for other in sorted(others, key=lambda found: found.aired):
        periods[_timeline_of(other)].append(other.aired)
    latest_ends = {key: list(accumulate((span.end for span in spans), max)) for key, spans in periods.items()}

    def has_neighbour(found: Found) -> bool:
        timeline = _timeline_of(found)
        begun = bisect_right(periods[timeline], found.aired.end + seconds, key=lambda span: span.start)
        return begun > 0 and latest_ends[timeline][begun - 1] >= found.aired.start - seconds

    return list(filter(has_neighbour, hits))
