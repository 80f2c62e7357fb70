"""The archive's sources, and the time that each one covers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..core.records import Span
from .archive import Archive

_TOUCHING = 1.5


class Origin(NamedTuple):
    """A row of `sources`, as the schema describes it."""

    channel: str
    identity: str
    programme: int
    name: str
    path: str | None
    size: int | None
    reader: int
    zero: float
    dated: bool
    live: bool


def add_source(archive: Archive, origin: Origin) -> int:
    """A source that is already there keeps its captions, and takes the new place and any new date."""
    return int(
        archive.value(
            f"""INSERT INTO sources ({", ".join(Origin._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET name = excluded.name, path = excluded.path,
                zero = iif(excluded.dated, excluded.zero, zero), dated = dated OR excluded.dated
            RETURNING id""",
            *origin,
        )
    )


def cover(archive: Archive, source: int, state: str, spans: Iterable[Span]) -> Span:
    """Periods of one state that overlap or touch become one. Returns what the last one became."""
    whole = Span(0, 0)
    with archive.transaction():
        for start, end in spans:
            met = archive.rows(
                "DELETE FROM coverage WHERE source = ? AND state = ? AND start <= ? AND end >= ? RETURNING start, end",
                *(source, state, end + _TOUCHING, start - _TOUCHING),
            )
            whole = Span(min([start, *(row[0] for row in met)]), max([end, *(row[1] for row in met)]))
            archive.rows("INSERT INTO coverage VALUES (?, ?, ?, ?)", source, state, *whole)
    return whole


def united(spans: Iterable[Span], touching: float = 0.0) -> list[Span]:
    whole: list[Span] = []
    for span in sorted(spans):
        if whole and span.start <= whole[-1].end + touching:
            whole[-1] = Span(whole[-1].start, max(whole[-1].end, span.end))
        else:
            whole.append(span)
    return whole


def without(spans: Sequence[Span], holes: Iterable[Span]) -> list[Span]:
    """What is left of ordered, separate spans."""
    left: list[Span] = []
    cuts, place = united(holes), 0
    for start, end in spans:
        while place < len(cuts) and cuts[place].start < end:
            left += [Span(start, cuts[place].start)] * (cuts[place].start > start)
            start = max(start, cuts[place].end)
            if cuts[place].end > end:
                break
            place += 1
        left += [Span(start, end)] * (start < end)
    return left
