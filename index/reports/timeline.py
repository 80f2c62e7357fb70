"""Hits and gaps on one time axis, for the console's timeline and the report's chart."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from itertools import pairwise
from math import ceil, isfinite

from ...core.records.samples import Span
from ...core.spans import united, within
from ...core.times import utc
from ...query.scope import Scope
from ..coverage import Coverage
from ..store.live import UNWATCHED

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_STEPS = 1, 2, 5, 10, 30, _MINUTE, 2 * _MINUTE, 5 * _MINUTE, 15 * _MINUTE, 30 * _MINUTE, _HOUR, 3 * _HOUR, 6 * _HOUR


@dataclass(frozen=True)
class Timeline:
    edges: list[float]
    """Unix times. Each bin holds its start and not its end. The first and the last may be shorter than `step`."""
    step: int

    @property
    def span(self) -> Span:
        return Span(self.edges[0], self.edges[-1])

    @property
    def bins(self) -> list[Span]:
        return [Span(start, end) for start, end in pairwise(self.edges)]

    def histogram(self, starts: Iterable[float]) -> list[int]:
        counts = [0] * (len(self.edges) - 1)
        for start in starts:
            if self.edges[0] <= start < self.edges[-1]:
                counts[bisect_right(self.edges, start) - 1] += 1
        return counts

    def gaps(self, channel: Coverage) -> list[tuple[str, Span]]:
        """Where the channel was not watched, or was in trouble. Gaps too close to tell apart are joined."""
        too_close = (self.edges[-1] - self.edges[0]) / 500
        by_state: dict[str, list[Span]] = defaultdict(list)
        for state, span in channel.gaps:
            by_state[state] += within([span], self.span)
        by_state[UNWATCHED] = channel.unwatched_in(self.span)
        return [(state, span) for state, spans in by_state.items() for span in united(spans, too_close)]


def timeline_of(
    scope: Scope, channels: Sequence[Coverage], starts: Iterable[float], zone: tzinfo | None, most_bins: int
) -> Timeline | None:
    """Over the scope's period, or the dated footage where that is open. Bins begin at round times of the zone."""
    times = [*starts, *(time for one in channels for time in one.still_times)]
    times += (edge for one in channels for spans in one.periods.values() for span in spans for edge in span)
    if not times:
        return None
    since = scope.since if isfinite(scope.since) else float(int(min(times)))
    until = min(scope.until, float(int(max(times)) + 1))
    if until <= since:
        return None
    shortest = (until - since) / (most_bins - 1)
    step = next((step for step in _STEPS if step >= shortest), ceil(shortest / _DAY) * _DAY)
    offset = utc(since).astimezone(zone).utcoffset()
    behind = (int(since) + (int(offset.total_seconds()) if offset else 0)) % min(step, _DAY)
    inner = range(int(since) - behind + step, ceil(until), step)
    return Timeline([since, *map(float, inner), until], step)
