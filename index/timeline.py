"""Queries that reach beyond one caption: nearness in time, and people."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from ..core.appearances import joined
from ..core.records import Hit
from ..match.widening import Widening
from ..query.grammar import All, Any, Field, Near, Person, Query, spans_captions
from .archive import Archive
from .search import Scope, search

_FIRST_TRY = 4  # times the hits that are wanted


@dataclass
class Timeline:
    archive: Archive
    name: str
    widening: Widening

    def hits(self, query: Query, scope: Scope, limit: int | None = None) -> list[Hit]:
        """Newest first."""
        match query:
            case Near(first, second, seconds):
                return self._near(first, second, seconds, scope, limit)
            case Person(name):
                from .people import person_hits

                hits = person_hits(self.archive, self.widening.names_of(name, self.archive.readers()), scope)
                return self._newest([replace(hit, keyword=self.name, matched=name) for hit in hits], limit)
            case Any(parts) if spans_captions(query):
                return self._newest(joined(hit for part in parts for hit in self.hits(part, scope, limit)), limit)
            case All(parts) if spans_captions(query):
                return self._together(parts, scope, limit)
        return search(self.archive, {self.name: query}, scope, limit, self.widening)

    def _together(self, parts: Sequence[Query], scope: Scope, limit: int | None) -> list[Hit]:
        """`channel:` narrows the scope, and the rest must be on screen at the same time."""
        rest = []
        for part in parts:
            if isinstance(part, Field) and part.name == "channel":
                named = Scope([part.value]).checked(self.archive).channels
                allowed = scope.checked(self.archive).channels or named
                scope = replace(scope, channels=[name for name in named if name in allowed])
                if not scope.channels:
                    return []
            else:
                rest.append(part)
        first = next(filter(spans_captions, rest))
        rest.remove(first)
        return self._near(first, All(tuple(rest)), 0, scope, limit) if rest else self.hits(first, scope, limit)

    def _near(self, first: Query, second: Query, seconds: float, scope: Scope, limit: int | None) -> list[Hit]:
        """The hits of `first` that have one of `second` close by, in the same source."""
        tried = limit and limit * _FIRST_TRY
        while hits := self.hits(first, scope, tried):
            earliest = min(hit.at.timestamp() if hit.at else scope.since for hit in hits)
            around = replace(
                scope, since=max(earliest, scope.since - _length(hits)) - seconds, until=scope.until + seconds
            )
            kept = _with_neighbours(hits, self.hits(second, around), seconds)
            if not tried or len(hits) < tried or len(kept) >= (limit or 0):
                return kept[:limit]
            tried *= _FIRST_TRY
        return []

    def _newest(self, hits: list[Hit], limit: int | None) -> list[Hit]:
        return sorted(hits, key=lambda hit: -_period(hit)[1])[:limit]


def _length(hits: Sequence[Hit]) -> float:
    return max(hit.end - hit.start for hit in hits)


def _period(hit: Hit) -> tuple[float, float]:
    start = hit.at.timestamp() if hit.at else hit.start
    return start, start + hit.end - hit.start


def _with_neighbours(hits: Sequence[Hit], others: Sequence[Hit], seconds: float) -> list[Hit]:
    periods: dict[object, list[tuple[float, float]]] = defaultdict(list)
    for other in sorted(others, key=_period):
        periods[other.source, other.channel, other.page].append(_period(other))
    latest = {key: list(accumulate((end for _, end in some), max)) for key, some in periods.items()}

    def has_neighbour(hit: Hit) -> bool:
        key, (start, end) = (hit.source, hit.channel, hit.page), _period(hit)
        begun = bisect_right(periods[key], end + seconds, key=lambda period: period[0])
        return begun > 0 and latest[key][begun - 1] >= start - seconds

    return list(filter(has_neighbour, hits))
