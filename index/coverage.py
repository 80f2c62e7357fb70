"""What was really seen, so that no hits is never mistaken for 'it was not on air'."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import inf, isfinite

from ..core.records.cues import HEARD, SPOKEN_STATES, SUBTITLED
from ..core.records.live import WATCHED
from ..core.records.samples import Span
from ..core.spans import seconds_covered, united, within, without
from ..core.times import utc
from ..query.grammar import Field, parse, parts_in, people_in, terms_in
from ..query.scope import Scope
from .search import channels_asked
from .store import Store
from .store.live import UNWATCHED

FACELESS = "with no faces stored"

_SHORTEST_GAP = 3.0
_STORING_DELAY = 15.0
_MOST_LISTED = 8
_WELL = {WATCHED, SUBTITLED, HEARD}
_STATE_OF_KIND = {"subtitle": SUBTITLED, "speech": HEARD}
_UNITS = ("d", 86_400), ("h", 3600), ("min", 60), ("s", 1)


def duration(seconds: float) -> str:
    """In its two largest units, such as 2 min 15 s. Written as 2:15, it would read as hours."""
    parts: list[tuple[int, str]] = []
    rest = round(seconds)
    for unit, size in _UNITS:
        count, rest = divmod(rest, size)
        if count or parts:
            parts.append((count, unit))
    return " ".join(f"{count} {unit}" for count, unit in parts[:2] if count) or "0 s"


@dataclass(frozen=True, slots=True)
class CoveredPeriod:
    """A channel in one state. Footage that has no date has one record for each state, with no start or end."""

    channel: str
    state: str
    start: datetime | None
    end: datetime | None
    seconds: float


@dataclass
class Coverage:
    """One channel in one scope."""

    channel: str
    periods: dict[str, list[Span]] = field(default_factory=dict)
    """By state, in Unix time, in order and apart."""
    undated: dict[str, float] = field(default_factory=dict)
    """By state, the seconds of the sources that have no date."""
    stills: int = 0
    still_times: list[float] = field(default_factory=list)
    """Of the stills that have a date."""
    faceless_stills: int = 0
    unfinished: int = 0
    """Files whose indexing was stopped."""
    absent: list[str] = field(default_factory=list)
    """The states, such as `subtitled`, that the scope asks for and the channel never had."""

    def seconds(self, state: str = WATCHED) -> float:
        return seconds_covered(self.periods.get(state, ())) + self.undated.get(state, 0.0)

    @property
    def undated_seconds(self) -> float:
        return self.undated.get(WATCHED, 0.0)

    @property
    def states(self) -> list[str]:
        """What was taken in comes first."""
        order = {WATCHED: 0, SUBTITLED: 1, HEARD: 1}
        return sorted({*self.periods, *self.undated}, key=lambda state: (order.get(state, 2), state))

    @property
    def gaps(self) -> list[tuple[str, Span]]:
        """The dated periods in which something was amiss, each with its state."""
        return [(state, span) for state, spans in self.periods.items() if state not in _WELL for span in spans]

    def unwatched_in(self, period: Span) -> list[Span]:
        """Also before its first footage and after its last, which an open scope does not count as gaps."""
        return _gaps(period, [span for state, spans in self.periods.items() if state != UNWATCHED for span in spans])

    @property
    def was_watched(self) -> bool:
        """Whether anything at all was taken in."""
        return bool(self.stills) or not _WELL.isdisjoint(self.states)

    @property
    def is_whole(self) -> bool:
        has_faults = self.unfinished or self.absent or self.faceless_stills
        return not has_faults and set(self.states) <= _WELL and self.was_watched

    @property
    def account(self) -> str:
        seconds = {state: self.seconds(state) for state in self.states}
        if SUBTITLED in seconds:  # a recording's last subtitle may be meant to stand beyond its end
            seconds[SUBTITLED] = min(seconds[SUBTITLED], self.seconds() or inf)
        parts = [f"{duration(some)} {state}" for state, some in seconds.items()]
        if self.stills:
            faceless = f" ({self.faceless_stills} {FACELESS})" if self.faceless_stills else ""
            parts.append(f"{self.stills} {'still' if self.stills == 1 else 'stills'}{faceless}")
        if parts:
            parts += [f"nothing {state}" for state in self.absent]
        if self.unfinished:
            parts.append(f"{self.unfinished} not indexed to the end")
        return ", ".join(parts) or "nothing in this period"

    def __str__(self) -> str:
        return f"{self.channel}: {self.account}"

    def records(self) -> Iterator[CoveredPeriod]:
        dated = sorted((span, state) for state, spans in self.periods.items() for span in spans)
        for (start, end), state in dated:
            yield CoveredPeriod(self.channel, state, utc(start), utc(end), end - start)
        for state, seconds in self.undated.items():
            yield CoveredPeriod(self.channel, state, None, None, seconds)


def summary(channels: Sequence[Coverage]) -> list[str]:
    """Every channel if they are few, or else a total and those with something amiss."""
    if 0 < len(channels) <= _MOST_LISTED:
        return [str(one) for one in channels]
    seconds, stills = sum(one.seconds() for one in channels), sum(one.stills for one in channels)
    total = f"{len(channels)} channels: {duration(seconds)} watched, {stills} stills"
    return [total, *(str(one) for one in channels if not one.is_whole)]


@dataclass
class _Needs:
    """What a scope's queries cannot be answered without."""

    faces: bool
    text: bool
    states: list[str]

    @classmethod
    def of(cls, scope: Scope) -> _Needs:
        queries = [parse(query) for query in scope.queries]
        fields = (part for query in queries for part in parts_in(query) if isinstance(part, Field))
        kinds = {*scope.kinds, *(part.value for part in fields if part.name == "kind")}
        return cls(
            faces=any(map(people_in, queries)),
            text=not queries or any(map(terms_in, queries)),
            states=[state for kind, state in _STATE_OF_KIND.items() if kind in kinds],
        )

    def states_for(self, state: str, has_faces: bool) -> list[str]:
        if state != WATCHED or has_faces or not self.faces:
            return [state]
        return [WATCHED, FACELESS] if self.text else [FACELESS]


type _Periods = dict[str, list[Span]]


def coverage(store: Store, scope: Scope) -> list[Coverage]:
    """Of each channel on which the scope could have hits."""
    channels = {name: Coverage(name) for name in channels_asked(store, scope)}
    if not channels:
        return []
    needs, period = _Needs.of(scope), Span(scope.since, scope.until)
    sources = {source.id: source for source in store.sources.all(tuple(channels))}
    # The dated sources of a channel share a clock. Each other source has one of its own.
    clocks: dict[tuple[str, int | None], _Periods] = defaultdict(lambda: defaultdict(list))
    for row in store.sources.coverage(tuple(channels), scope.since, scope.until):
        source = sources.get(row.source)
        if source is None or (scope.dated_only and not source.is_dated):
            continue
        if row.span.start == row.span.end and not source.is_live and row.state not in SPOKEN_STATES:
            if scope.covers(row.span):
                _add_still(channels[row.channel], row.span, source.is_dated, needs.faces and not source.with_faces)
            continue
        for state in needs.states_for(row.state, source.with_faces):
            clocks[row.channel, None if source.is_dated else source.id][state] += within([row.span], period)

    for (name, undated_source), periods in clocks.items():
        if undated_source is None:
            channels[name].periods = {state: united(spans) for state, spans in periods.items() if spans}
        else:
            _add_undated(channels[name], periods)
    live = {source.channel for source in sources.values() if source.is_live}
    dated = {source.channel for source in sources.values() if source.is_dated}
    for name, channel in channels.items():
        if name in dated:
            _add_gaps(channel, period, name in live)
        channel.absent = [state for state in needs.states if state not in channel.states]
    for source in sources.values():
        if not source.is_live and isfinite(source.done_until) and source.zero <= scope.until:
            channels[source.channel].unfinished += 1
    return list(channels.values())


def _add_still(channel: Coverage, span: Span, is_dated: bool, is_faceless: bool) -> None:
    channel.stills += 1
    channel.faceless_stills += is_faceless
    if is_dated:
        channel.still_times.append(span.start)


def _gaps(expected: Span, known: Sequence[Span]) -> list[Span]:
    return [gap for gap in without([expected], known) if gap.end - gap.start > _SHORTEST_GAP]


def _add_undated(channel: Coverage, periods: _Periods) -> None:
    """A file should be whole from end to end."""
    known = [span for spans in periods.values() for span in spans]
    if known:
        periods[UNWATCHED] = _gaps(Span(min(known).start, max(end for _, end in known)), known)
    for state, spans in periods.items():
        if spans:
            channel.undated[state] = channel.undated.get(state, 0.0) + seconds_covered(spans)


def _add_gaps(channel: Coverage, period: Span, is_live: bool) -> None:
    """An open period runs from the channel's first footage to its last, or until now if it is live or has a start."""
    known = [span for spans in channel.periods.values() for span in spans]
    if not known and not isfinite(period.start):
        return
    start = period.start if isfinite(period.start) else min(known).start
    runs_on = is_live or isfinite(period.start) or isfinite(period.end)
    end = min(period.end, time.time() - _STORING_DELAY) if runs_on else max(end for _, end in known)
    gaps = _gaps(Span(start, end), known)
    if gaps:
        channel.periods[UNWATCHED] = gaps
