"""Counts, rising words, stories, and the report to send on."""

from dataclasses import asdict, replace
from datetime import tzinfo
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from ..core.errors import UsageError
from ..index.coverage import coverage
from ..index.evidence.exports import as_csv, exported
from ..index.evidence.media import snapshot_of
from ..index.reports.counts import Counts, Grouping, Tally, period_at, tally_columns
from ..index.reports.html import html_report, html_stories
from ..index.reports.rising import rising
from ..index.reports.stories import STORY_COLUMNS, Told, told_stories
from ..index.reports.wordings import settled, stale_warning
from ..index.search import search
from ..index.store import Store
from ..query.scope import Scope
from .context import ABANDONABLE, Filters, Only, Opened, Search, closed, download, instant, period_of

router = APIRouter(tags=["reports"], dependencies=[ABANDONABLE])

_MOST_COMPARED, _MOST_REPORTED = 6, 100


def _with_links(tally: Tally, scope: Scope, by: Grouping, zone: tzinfo | None) -> dict[str, object]:
    """Each link opens the hits that a count was made from. No scope names only the undated, or the untitled."""
    scope = replace(scope, queries=(tally.query,), channels=(tally.channel,))
    row = tally.to_json()
    if tally.period:
        start, end = period_at(tally.period.timestamp(), by, zone)
        row["until"] = instant(end)
        if tally.appearances or tally.mentions:
            scope = replace(scope, since=max(start, scope.since), until=min(end, scope.until), dated_only=True)
    elif by != "channel" and not tally.programme:
        return row
    if tally.appearances:
        row["shown_link"] = Search(scope, "shown", tally.programme).link
    if tally.mentions:
        row["said_link"] = Search(scope, "said", tally.programme).link
    return row


@router.get("/trends")
def trends(
    store: Opened,
    filters: Filters,
    q: Annotated[list[str], Query()],
    by: Grouping = "hour",
    format: Literal["json", "csv"] = "json",
) -> Any:
    """Each query's `tallies` by channel and period, its `totals` by channel, and its `first` hit on each channel."""
    if len(q) > _MOST_COMPARED:
        raise UsageError(f"compare at most {_MOST_COMPARED} queries at once; `newsspot report` takes more")
    asked = replace(filters.scope, queries=tuple(q), by_start=True)
    scope, channels = closed(store, asked), coverage(store, asked)
    counts, totals = Counts(q, scope, channels, by, filters.tz), Counts(q, scope, channels, "channel", filters.tz)
    for found in search(store, replace(scope, by_start=False)):
        counts.add(found)
        totals.add(found)
    if format == "csv":
        rows = (tally.to_json() for tally in counts.tallies())
        return download(as_csv(tally_columns(by), rows), "trends.csv", "text/csv")
    return {
        "tallies": [_with_links(tally, scope, by, filters.tz) for tally in counts.tallies()],
        "totals": [_with_links(tally, scope, "channel", filters.tz) for tally in totals.tallies()],
        "first": [exported(found.hit) for found in counts.firsts()],
        "searched": [str(channel) for channel in channels],
        "period": period_of(asked),
        "parameters": Search(scope).parameters,
    }


def _console_address(request: Request) -> str:
    return str(request.app.state.link or request.base_url)


def _page(html: str, name: str) -> Response:
    return download(iter([html.encode("utf-8", "backslashreplace")]), name, "text/html")


@router.get("/report", response_class=Response)
def report(
    request: Request,
    store: Opened,
    filters: Filters,
    q: Annotated[list[str], Query(max_length=_MOST_REPORTED)],
    title: Annotated[str | None, Query(max_length=200)] = None,
    only: Only | None = None,
    programme: str | None = None,
) -> Response:
    """One self-contained HTML file to send on, of the hits that a search with these parameters has."""
    asked = Search(replace(filters.scope, queries=tuple(q)), only, programme)
    page = html_report(store, asked.scope, filters.tz, title, _console_address(request), asked.hits(store))
    return _page(page, "report.html")


@router.get("/rising")
def rising_words(store: Opened, filters: Filters) -> dict[str, Any]:
    """The words and names that are on air more than usual, by default in the archive's last day."""
    scope = settled(store, filters.scope).exactly()
    words = [asdict(one) | {"link": Search(replace(scope, queries=(one.query,))).link} for one in rising(store, scope)]
    return {"words": words, "period": period_of(scope), "warning": stale_warning(store)}


def _story(store: Store, told: Told) -> dict[str, object]:
    """With each of its texts on each channel, which together make up its counts."""
    texts: dict[tuple[str, str, str], dict[str, Any]] = {}
    for airing in told.airings:
        first = {"id": airing.hit_id, "at": instant(airing.start) if airing.is_dated else None, "count": 0}
        facts = {"channel": airing.channel, "kind": airing.kind, "text": airing.text}
        texts.setdefault((airing.channel, airing.kind, airing.text), facts | first)["count"] += 1
    has_snapshot = snapshot_of(store, told.headline_id) is not None
    shown = {"headline_id": told.headline_id, "has_snapshot": has_snapshot, "texts": list(texts.values())}
    return told.story.to_json() | shown


@router.get("/stories")
def stories(request: Request, store: Opened, filters: Filters, format: Literal["json", "csv", "html"] = "json") -> Any:
    """What was in the news, by default in the archive's last day. Those that rose most come first."""
    scope = settled(store, filters.scope)
    if format == "html":
        return _page(html_stories(store, scope, filters.tz, link=_console_address(request)), "stories.html")
    found = told_stories(store, scope)
    if format == "csv":
        rows = (told.story.to_json(filters.tz) for told in found)
        return download(as_csv(STORY_COLUMNS, rows), "stories.csv", "text/csv")
    return {
        "stories": [_story(store, told) for told in found],
        "searched": [str(channel) for channel in coverage(store, scope)],
        "period": period_of(scope),
        "warning": stale_warning(store),
    }
