"""Count appearances against the time that was really watched, and find who aired a word first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Literal

from ..core.errors import UsageError
from ..core.live import WATCHED
from ..core.records import Hit, Span
from .coverage import Coverage
from .sources import united

Period = Literal["hour", "day"]
MOST_ROWS = 200_000


@dataclass
class Tally:
    """One query on one channel in one hour or day. An appearance counts where it begins."""

    query: str
    channel: str
    period: datetime
    appearances: int = 0
    screen_seconds: float = 0.0
    watched_seconds: float = 0.0

    @property
    def per_hour(self) -> float | None:
        return self.appearances * 3600 / self.watched_seconds if self.watched_seconds else None

    def to_json(self) -> dict[str, object]:
        return vars(self) | {
            "period": self.period.isoformat(),
            "screen_seconds": round(self.screen_seconds, 1),
            "watched_seconds": round(self.watched_seconds, 1),
            "per_hour": self.per_hour and round(self.per_hour, 2),
        }


def _parts(span: Span, by: Period, zone: tzinfo | None) -> Iterator[tuple[float, float]]:
    """The start of each hour or day that a period touches, and the seconds that lie in it."""
    time = span.start
    while True:
        begins = datetime.fromtimestamp(time, zone).replace(minute=0, second=0, microsecond=0)
        begins = begins.replace(hour=0, fold=0) if by == "day" else begins
        ends = (begins + timedelta(days=1)).timestamp() if by == "day" else begins.timestamp() + 3600
        yield begins.timestamp(), min(ends, span.end) - time
        if span.end <= (time := max(ends, time + 1)):
            return


def aired(hit: Hit) -> Span:
    assert hit.at
    return Span(hit.at.timestamp(), hit.at.timestamp() + hit.end - hit.start)


def tallies(
    queries: Sequence[str], hits: Sequence[Hit], channels: Sequence[Coverage], by: Period, zone: tzinfo | None
) -> list[Tally]:
    """A row for each period that was watched, so that a zero means that the word was not on air."""
    watched: dict[tuple[str, float], float] = defaultdict(float)
    for channel in channels:
        for span in united(channel.periods.get(WATCHED, ())):
            for period, seconds in _parts(span, by, zone):
                watched[channel.channel, period] += seconds
    if len(watched) * len(queries) > MOST_ROWS:
        raise UsageError(f"the report would have more than {MOST_ROWS:,} rows; count by day, or shorten the period")
    rows = {
        (query, channel, period): Tally(
            query, channel, datetime.fromtimestamp(period, zone).astimezone(zone), watched_seconds=seconds
        )
        for query in queries
        for (channel, period), seconds in sorted(watched.items())
    }
    for hit in (hit for hit in hits if hit.at):
        parts = [
            (rows.get((hit.keyword, hit.channel, period)), seconds) for period, seconds in _parts(aired(hit), by, zone)
        ]
        for place, (row, seconds) in enumerate((row, seconds) for row, seconds in parts if row):
            row.appearances += not place
            row.screen_seconds += seconds
    return list(rows.values())


def firsts(hits: Sequence[Hit]) -> list[Hit]:
    """Each channel's first showing of each query, earliest first."""
    earliest: dict[tuple[str, str], Hit] = {}
    for hit in sorted((hit for hit in hits if hit.at), key=aired):
        earliest.setdefault((hit.keyword, hit.channel), hit)
    return list(earliest.values())
