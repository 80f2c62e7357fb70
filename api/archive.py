"""Read an archive from Python, as `search`, `captions` and `clip` do."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from .core.errors import UsageError
from .core.records.passages import KINDS, Kind
from .core.records.results import Hit
from .core.times import period_in, zone_named
from .query.scope import Scope

if TYPE_CHECKING:
    from .index.captions import Caption
    from .index.coverage import CoveredPeriod
    from .index.store import Store

type Location = str | os.PathLike[str]
type Names = str | Iterable[str]
type Time = str | date | None
type Zone = str | tzinfo | None

DEFAULT_DATA = "archive"


def listed(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def zone_of(zone: Zone) -> tzinfo | None:
    return zone_named(zone) if isinstance(zone, str) else zone


def scope_of(channel: Names, since: Time, until: Time, zone: Zone, kind: Names = ()) -> Scope:
    asked_kinds = listed(kind)
    for name in asked_kinds:
        if name not in KINDS:
            raise UsageError(f"{name!r} is not a kind; the kinds are {', '.join(KINDS)}")
    kinds = tuple(one for one in KINDS if one in asked_kinds)
    start, end = period_in(since, until, zone_of(zone))
    return Scope(channels=listed(channel), kinds=kinds, since=start, until=end)


def opened(data: Location) -> Store:
    from .index.store import Store

    return Store.open(os.fspath(data))


def search(
    query: str | None = None,
    *,
    keywords: Names = (),
    picture: Location | None = None,
    data: Location = DEFAULT_DATA,
    exact: bool = False,
    channel: Names = (),
    since: Time = None,
    until: Time = None,
    zone: Zone = None,
    order: Literal["newest", "relevance"] = "newest",
    limit: int | None = None,
    offset: int = 0,
) -> list[Hit]:
    """Search an archive for a query, for each of a list of words and phrases, or for a cropped picture of a word.

    Times are datetimes, dates, or text as the command takes it. Those with no zone are in `zone`, or else local.
    """
    from .index.search import search

    scope = replace(
        scope_of(channel, since, until, zone),
        queries=() if query is None else (query,),
        keywords=listed(keywords),
        picture=os.fspath(picture) if picture else None,
        order=order,
    )
    if sum(map(bool, (scope.queries, scope.keywords, scope.picture))) != 1:
        raise UsageError("give one of a query, keywords and a picture")
    with opened(data) as store:
        return [found.hit for found in search(store, scope.exactly(exact), limit or None, offset)]


def captions(
    *,
    data: Location = DEFAULT_DATA,
    channel: Names = (),
    kind: Kind | Iterable[Kind] = (),
    since: Time = None,
    until: Time = None,
    zone: Zone = None,
    everything: bool = False,
) -> Iterator[Caption]:
    """Yield what was shown and said, in time order. Clocks and repeats are folded away, unless `everything`."""
    from .index.captions import captions

    with opened(data) as store:
        yield from captions(store, scope_of(channel, since, until, zone, kind), everything)


def coverage(
    *, data: Location = DEFAULT_DATA, channel: Names = (), since: Time = None, until: Time = None, zone: Zone = None
) -> list[CoveredPeriod]:
    """Each period in which a channel was watched, was not, or was in trouble."""
    from .index.coverage import coverage

    with opened(data) as store:
        channels = coverage(store, scope_of(channel, since, until, zone))
    return [period for one in channels for period in one.records()]


def _id_of(hit: Hit | Caption | str) -> str:
    if isinstance(hit, str):
        return hit
    if hit.id is None:
        raise UsageError("a hit from `spot` is in no archive; use one from `search` or `captions`")
    return hit.id


def clip(
    hit: Hit | Caption | str,
    output: Location | None = None,
    *,
    data: Location = DEFAULT_DATA,
    before: float = 5,
    after: float = 15,
) -> Path:
    """Cut an MP4 round a hit, a caption or the id of either or of an alert. It is written to ID.mp4 by default."""
    from .index.evidence.clips import cut_clip

    target = Path(output or f"{_id_of(hit)}.mp4")
    if target.exists():
        raise UsageError(f"{target} exists already")
    with opened(data) as store:
        cut_clip(store, _id_of(hit), before, after, target)
    return target


def picture(hit: Hit | Caption | str, *, data: Location = DEFAULT_DATA) -> bytes | None:
    """A PNG of the passage's lines with the hit marked, or a JPEG of a face. None for subtitles and speech."""
    from .index.evidence.media import picture_of

    with opened(data) as store:
        return picture_of(store, _id_of(hit))


def snapshot(hit: Hit | Caption | str, *, data: Location = DEFAULT_DATA) -> bytes | None:
    """A small WebP of the whole frame at that moment, in colour, if one was kept."""
    from .index.evidence.media import snapshot_of

    with opened(data) as store:
        return snapshot_of(store, _id_of(hit))
