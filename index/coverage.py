"""What was really seen, so that no hits is never mistaken for 'it was not on air'."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from math import inf, isfinite

from ..core.live import WATCHED
from ..core.records import Span
from ..core.times import clock
from .archive import Archive
from .search import Scope
from .sources import united, without

UNWATCHED = "not watched"
_SHORTEST_GAP = 3.0
_STORING_DELAY = 15.0


@dataclass
class Coverage:
    """One channel's periods in Unix time, by state."""

    channel: str
    periods: dict[str, list[Span]] = field(default_factory=dict)
    stills: int = 0
    unfinished: int = 0
    """Files whose indexing was stopped."""

    def seconds(self, state: str = WATCHED) -> float:
        return sum(end - start for start, end in self.periods.get(state, ()))

    @property
    def is_whole(self) -> bool:
        return not self.unfinished and set(self.periods) <= {WATCHED} and bool(self.stills or self.periods)

    def __str__(self) -> str:
        parts = [f"{clock(self.seconds(state))} {state}" for state in self.periods]
        parts += [f"{self.stills} still{'s' * (self.stills > 1)}"] * (self.stills > 0)
        parts += [f"{self.unfinished} not indexed to the end"] * (self.unfinished > 0)
        return f"{self.channel}: {', '.join(parts) or 'nothing in this period'}"


def coverage(archive: Archive, scope: Scope, dated_only: bool = False) -> list[Coverage]:
    scope = scope.checked(archive)
    channels = {name: Coverage(name) for name in scope.channels or archive.channels()}
    periods: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    expected: dict[str, dict[int | None, Span]] = defaultdict(dict)
    rows = archive.rows(
        f"""SELECT channel, state, zero + start, zero + end, iif(live, NULL, id), dated
        FROM coverage JOIN sources ON id = source WHERE {scope.sql[0]} AND dated >= ?""",
        *(scope.sql[1], dated_only),
    )
    for channel, state, start, end, file, dated in rows:
        # A file should be whole from end to end, and a live channel from when it was first watched until now.
        before = expected[channel].get(file, Span(inf, time.time() - _STORING_DELAY if file is None else -inf))
        expected[channel][file] = Span(min(before.start, start), max(before.end, end))
        if start <= scope.until and scope.since <= end:
            channels[channel].stills += start == end and file is not None
            periods[channel][state] += [Span(max(start, scope.since), min(end, scope.until))] * (start < end)
        if dated and isfinite(scope.since):
            expected[channel][-1] = Span(scope.since, min(scope.until, time.time() - _STORING_DELAY))
    for name, channel in channels.items():
        channel.periods = {state: sorted(spans) for state, spans in periods[name].items() if spans}
        wanted = (Span(max(start, scope.since), min(end, scope.until)) for start, end in expected[name].values())
        known = [span for spans in channel.periods.values() for span in spans]
        gaps = without(united(span for span in wanted if span.start < span.end), known)
        if gaps := [gap for gap in gaps if gap.end - gap.start > _SHORTEST_GAP]:
            channel.periods[UNWATCHED] = gaps
    for (name,) in archive.rows("SELECT channel FROM sources WHERE NOT live AND done_until < ?", inf):
        channels.get(name, Coverage(name)).unfinished += 1
    return list(channels.values())
