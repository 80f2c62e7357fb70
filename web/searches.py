"""Search, and the timeline beside it."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from ..core.errors import UsageError
from ..index.coverage import coverage
from ..index.evidence.exports import MEDIA_TYPES, FileFormat, hits_as
from ..index.reports.timeline import timeline_of
from .cards import hit_cards
from .context import ABANDONABLE, Asked, Filters, Opened, closed, download, period_of

router = APIRouter(tags=["search"], dependencies=[ABANDONABLE])

MOST_EXPORTED, _MOST_CHARTED, _BINS = 50_000, 2000, 96

Limit = Annotated[int, Query(ge=1, le=500)]
Offset = Annotated[int, Query(ge=0, le=10_000)]


@router.get("/search")
def search(store: Opened, asked: Asked, limit: Limit = 20, offset: Offset = 0) -> dict[str, Any]:
    """A page of `hits`, whether there are `more`, what was `searched`, and the `parameters` that ask for the same."""
    pinned = replace(asked, scope=closed(store, asked.scope))
    hits = list(islice(pinned.hits(store), offset, offset + limit + 1))
    return {
        "hits": hit_cards(store, hits[:limit]),
        "more": len(hits) > limit,
        "searched": [str(channel) for channel in coverage(store, asked.scope)],
        "period": period_of(asked.scope),
        "parameters": pinned.parameters,
    }


@router.get("/export", response_class=Response)
def export(store: Opened, filters: Filters, asked: Asked, format: FileFormat = "csv") -> Response:
    """Every hit, as a file, in the order asked for and with times in `zone`. More than 50,000 are refused."""
    hits = [found.hit for found in islice(asked.hits(store), MOST_EXPORTED + 1)]
    if len(hits) > MOST_EXPORTED:
        raise UsageError(f"more than {MOST_EXPORTED:,} hits; shorten the period, or use `newsspot search --format csv`")
    return download(hits_as(format, hits, filters.tz), f"hits.{format}", MEDIA_TYPES[format])


@router.get("/timeline")
def timeline(store: Opened, filters: Filters, asked: Asked) -> dict[str, Any]:
    """Each channel's gaps, and its `hits` in bins between `edges`, in Unix time. It reaches back over 2,000 hits."""
    scope = replace(asked.scope, by_start=True, order="newest")
    hits = list(islice(replace(asked, scope=scope).hits(store), _MOST_CHARTED + 1))
    is_cut = len(hits) > _MOST_CHARTED
    if is_cut:  # hits come by their ends, so each one that begins after this one's end is here
        scope = replace(scope, since=min(float(int(hits[-1].aired.end) + 1), scope.until))
    scope, dated = replace(scope, dated_only=True), [found for found in hits if found.hit.at]
    starts: dict[str, list[float]] = defaultdict(list)
    for found in dated:
        starts[found.hit.channel].append(found.aired.start)
    channels = [one for one in coverage(store, scope) if one.periods or one.still_times or starts[one.channel]]
    axis = timeline_of(scope, channels, (found.aired.start for found in dated), filters.tz, _BINS)
    if axis is None:
        return {"channels": []}

    rows = []
    for channel in channels:
        counts = axis.histogram(starts[channel.channel])
        scopes = (replace(scope, channels=(channel.channel,), since=start, until=end) for start, end in axis.bins)
        links = [replace(asked, scope=one).link if count else None for one, count in zip(scopes, counts, strict=True)]
        whole = replace(scope, channels=(channel.channel,), since=axis.span.start, until=axis.span.end)
        gaps = [{"state": state, "start": start, "end": end} for state, (start, end) in axis.gaps(channel)]
        link = replace(asked, scope=whole).link
        rows.append({"channel": channel.channel, "hits": counts, "links": links, "link": link, "gaps": gaps})
    return {
        "since": axis.span.start,
        "until": axis.span.end,
        "edges": axis.edges,
        "is_cut": is_cut,
        "has_undated": len(dated) < len(hits),
        "channels": rows,
    }


@router.get("/channels")
def channels(store: Opened) -> dict[str, Any]:
    """The names of the archive's channels, and whether any is being watched now."""
    return {"channels": store.sources.channels(), "is_live": store.live.is_running()}
