"""Count hits against the time that was really watched, and find who aired a query first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

from ...core.errors import UsageError
from ...core.records.live import WATCHED
from ...core.records.results import Hit
from ...core.records.samples import Span
from ...core.spans import seconds_covered, within
from ...query.evaluator import Found
from ...query.scope import Scope
from ..coverage import Coverage, coverage
from ..search import search
from ..store import Store

type Grouping = Literal["hour", "day", "programme", "channel"]

MOST_ROWS = 200_000
_COUNT_COLUMNS = "appearances", "screen_seconds", "mentions", "watched_seconds", "per_hour", "query"


@dataclass(frozen=True, slots=True)
class Tally:
    """One query on one channel, in one hour, day or programme. A hit counts where it begins."""

    query: str
    channel: str
    period: datetime | None
    """Where the hour or day begins. None for footage that has no date, and in the other groupings."""
    programme: str | None
    appearances: int
    """Hits that were shown: in a caption, in a ticker or as a face."""
    screen_seconds: float
    """Each moment counts once, however many hits it has."""
    mentions: int
    """Hits that were said: in subtitles or in speech."""
    watched_seconds: float | None
    """None by programme, since the archive does not know where a programme's silent stretches lie."""
    per_hour: float | None
    """Appearances for each hour watched."""

    def to_json(self) -> dict[str, object]:
        return {
            "query": self.query,
            "channel": self.channel,
            "period": self.period and self.period.isoformat(),
            "programme": self.programme,
            "appearances": self.appearances,
            "screen_seconds": round(self.screen_seconds, 1),
            "mentions": self.mentions,
            "watched_seconds": self.watched_seconds and round(self.watched_seconds, 1),
            "per_hour": self.per_hour and round(self.per_hour, 2),
        }


def tally_columns(by: Grouping) -> tuple[str, ...]:
    if by == "channel":
        return "channel", *_COUNT_COLUMNS
    return "channel", "programme" if by == "programme" else "period", *_COUNT_COLUMNS


def is_said(hit: Hit) -> bool:
    return hit.kind in ("subtitle", "speech")


def period_at(time: float, by: Grouping, zone: tzinfo | None) -> Span:
    """The hour or the day of a zone that holds a Unix time."""
    hour = datetime.fromtimestamp(time, zone).replace(minute=0, second=0, microsecond=0)
    if by == "hour":
        return Span(hour.timestamp(), hour.timestamp() + 3600)
    day = hour.replace(hour=0, fold=0)
    return Span(day.timestamp(), (day + timedelta(days=1)).timestamp())


def periods_in(span: Span, by: Grouping, zone: tzinfo | None) -> Iterator[Span]:
    """The hours or days that a span touches."""
    period = period_at(span.start, by, zone)
    yield period
    while period.end < span.end:
        # Where clocks go back by half an hour, the next hour of the wall clock has begun already.
        following = period_at(period.end, by, zone)
        period = Span(period.end, max(following.end, period.end + 1))
        yield period


class _Group(NamedTuple):
    channel: str
    period: Span | None = None
    programme: str | None = None


@dataclass(slots=True)
class _Count:
    appearances: int = 0
    mentions: int = 0
    shown: dict[int | None, list[Span]] = field(default_factory=lambda: defaultdict(list))
    """By clock: dated sources share one, and each other source has its own."""

    @property
    def screen_seconds(self) -> float:
        return sum(map(seconds_covered, self.shown.values()))


class Counts:
    """Takes the hits that touch a scope's period one by one, and keeps only each channel's first."""

    def __init__(
        self, names: Sequence[str], scope: Scope, channels: Sequence[Coverage], by: Grouping, zone: tzinfo | None
    ) -> None:
        self._names = list(dict.fromkeys(names))
        self._scope, self._by, self._zone = scope, by, zone
        self._watched = _watched_seconds(channels, by, zone)
        self._check_size()
        self._counts: dict[tuple[str, _Group], _Count] = defaultdict(_Count)
        self._firsts: dict[tuple[str, str], Found] = {}

    def _check_size(self) -> None:
        if len(self._watched) * len(self._names) > MOST_ROWS:
            raise UsageError(f"the report would have more than {MOST_ROWS:,} rows; count by day, or shorten the period")

    def add(self, found: Found) -> None:
        """If the scope counts by start, a hit that began before its period adds only its seconds on screen."""
        hit, scope = found.hit, self._scope
        inside = Span(max(found.aired.start, scope.since), min(found.aired.end, scope.until))
        groups = self._groups_of(hit, inside)
        if not is_said(hit) and inside.start < inside.end:
            clock = None if hit.at else found.origin.id
            for group in groups:
                self._counts[hit.keyword, group].shown[clock] += within([inside], group.period or inside)
        if not scope.covers(found.aired):
            return
        self._watched.setdefault(groups[0], 0.0)
        count = self._counts[hit.keyword, groups[0]]
        if is_said(hit):
            count.mentions += 1
        else:
            count.appearances += 1
        first = self._firsts.get((hit.keyword, hit.channel))
        if hit.at and (first is None or found.aired < first.aired):
            self._firsts[hit.keyword, hit.channel] = found

    def _groups_of(self, hit: Hit, aired: Span) -> list[_Group]:
        """The one in which it begins, and any that it stays on into."""
        if self._by == "programme":
            return [_Group(hit.channel, programme=hit.programme)]
        if self._by == "channel" or not hit.at:
            return [_Group(hit.channel)]
        return [_Group(hit.channel, period) for period in periods_in(aired, self._by, self._zone)]

    def tallies(self) -> list[Tally]:
        """A row for each period that was watched, so that a zero means that the query was not on air."""
        self._check_size()
        groups = sorted(self._watched, key=lambda one: (one.channel, one.period or (), one.programme or ""))
        return [self._tally(name, group) for name in self._names for group in groups]

    def _tally(self, name: str, group: _Group) -> Tally:
        count = self._counts.get((name, group), _Count())
        watched = None if self._by == "programme" else self._watched[group]
        period = datetime.fromtimestamp(group.period.start, self._zone).astimezone(self._zone) if group.period else None
        return Tally(
            query=name,
            channel=group.channel,
            period=period,
            programme=group.programme,
            appearances=count.appearances,
            screen_seconds=count.screen_seconds,
            mentions=count.mentions,
            watched_seconds=watched,
            per_hour=count.appearances * 3600 / watched if watched else None,
        )

    def screen_seconds(self, channel: str) -> float:
        """Of all the queries together. A moment that shows two of them counts once."""
        whole = _Count()
        for (_, group), count in self._counts.items():
            for clock, spans in count.shown.items() if group.channel == channel else ():
                whole.shown[clock] += spans
        return whole.screen_seconds

    def firsts(self) -> list[Found]:
        """Each channel's first hit of each query, earliest first. Footage with no date cannot be first."""
        return sorted(self._firsts.values(), key=lambda found: found.aired)


def _watched_seconds(channels: Iterable[Coverage], by: Grouping, zone: tzinfo | None) -> dict[_Group, float]:
    watched: dict[_Group, float] = defaultdict(float)
    if by == "programme":
        return watched
    for one in channels:
        if by == "channel":
            if one.seconds() or one.stills:
                watched[_Group(one.channel)] = one.seconds()
            continue
        if one.undated_seconds or one.stills > len(one.still_times):
            watched[_Group(one.channel)] = one.undated_seconds
        stills = [Span(time, time) for time in one.still_times]
        for span in [*one.periods.get(WATCHED, ()), *stills]:
            for period in periods_in(span, by, zone):
                watched[_Group(one.channel, period)] += min(span.end, period.end) - max(span.start, period.start)
    return watched


def counted(store: Store, scope: Scope, by: Grouping, zone: tzinfo | None) -> Counts:
    """Of the hits that begin in the scope's period."""
    scope = replace(scope, by_start=True, order="newest")
    counts = Counts([*scope.queries, *scope.keywords], scope, coverage(store, scope), by, zone)
    for found in search(store, replace(scope, by_start=False)):
        counts.add(found)
    return counts
