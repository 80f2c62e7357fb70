"""Reports from Python, as `report` gives them. Each list of records can be handed to a data frame as it is."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from .archive import DEFAULT_DATA, Location, Names, Time, Zone, listed, opened, scope_of, zone_of
from .core.errors import UsageError
from .core.records.results import Hit
from .query.scope import Scope

if TYPE_CHECKING:
    from .index.reports.counts import Tally
    from .index.reports.rising import RisingWord
    from .index.reports.stories import Story

_GROUPINGS = "hour", "day", "programme", "channel"


def _asking(scope: Scope, queries: Names, keywords: Names, exact: bool) -> Scope:
    scope = replace(scope, queries=listed(queries), keywords=listed(keywords))
    if bool(scope.queries) == bool(scope.keywords):
        raise UsageError("give one of queries and keywords")
    return scope.exactly(exact)


def report(
    queries: Names = (),
    *,
    keywords: Names = (),
    by: Literal["hour", "day", "programme", "channel"] = "day",
    data: Location = DEFAULT_DATA,
    exact: bool = False,
    channel: Names = (),
    since: Time = None,
    until: Time = None,
    zone: Zone = None,
) -> list[Tally]:
    """Each query's appearances, screen time and mentions, with a row for each period that a channel was watched."""
    from .index.reports.counts import counted

    if by not in _GROUPINGS:
        raise UsageError(f"by is one of {', '.join(_GROUPINGS)}")
    scope = _asking(scope_of(channel, since, until, zone), queries, keywords, exact)
    with opened(data) as store:
        return counted(store, scope, by, zone_of(zone)).tallies()


def firsts(
    queries: Names = (),
    *,
    keywords: Names = (),
    data: Location = DEFAULT_DATA,
    exact: bool = False,
    channel: Names = (),
    since: Time = None,
    until: Time = None,
    zone: Zone = None,
) -> list[Hit]:
    """Each channel's first hit of each query, earliest first."""
    from .index.reports.counts import counted

    scope = _asking(scope_of(channel, since, until, zone), queries, keywords, exact)
    with opened(data) as store:
        return [found.hit for found in counted(store, scope, "channel", None).firsts()]


def html_report(
    queries: Names = (),
    *,
    keywords: Names = (),
    title: str | None = None,
    link: str | None = None,
    data: Location = DEFAULT_DATA,
    exact: bool = False,
    channel: Names = (),
    since: Time = None,
    until: Time = None,
    zone: Zone = None,
) -> str:
    """One self-contained page to send on. `link` is the console's address, for the links to clips."""
    from .index.reports.html import html_report

    scope = _asking(scope_of(channel, since, until, zone), queries, keywords, exact)
    with opened(data) as store:
        return html_report(store, scope, zone_of(zone), title, link)


def rising(
    *, data: Location = DEFAULT_DATA, channel: Names = (), since: Time = None, until: Time = None, zone: Zone = None
) -> list[RisingWord]:
    """The words and names that are on air more than usual, by default in the archive's last day."""
    from .index.reports.rising import rising

    with opened(data) as store:
        return rising(store, scope_of(channel, since, until, zone))


def stories(
    *,
    data: Location = DEFAULT_DATA,
    channel: Names = (),
    since: Time = None,
    until: Time = None,
    zone: Zone = None,
    limit: int | None = 30,
) -> list[Story]:
    """What was in the news, by default in the archive's last day. Those that rose most come first."""
    from .index.reports.stories import stories

    with opened(data) as store:
        return stories(store, scope_of(channel, since, until, zone), limit or None)
