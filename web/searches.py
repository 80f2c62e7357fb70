"""Search, and the timeline beside it."""

from collections import defaultdict
from dataclasses import replace
from math import isfinite
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Response

from ..app.exports import HIT_COLUMNS, as_csv, as_subtitles
from ..app.searching import Order, Request
from ..core.errors import UsageError
from ..core.live import WATCHED
from ..index.coverage import coverage
from ..index.sources import united
from .context import Filters, Opened, download

router = APIRouter(tags=["search"])

MOST_EXPORTED, _MOST_CHARTED, _BINS = 50_000, 2000, 96


@router.get("/search")
def search(
    archive: Opened,
    filters: Filters,
    q: str,
    order: Order = "newest",
    limit: Annotated[int, Query(ge=1, le=500)] = 20,
    offset: Annotated[int, Query(ge=0, le=10_000)] = 0,
) -> dict[str, Any]:
    """A page of `hits`, whether there are `more`, and what was `searched` of each channel."""
    request = Request([q], scope=filters.scope, order=order, limit=limit + 1, offset=offset).exactly(filters.exact)
    hits = request.hits(archive)
    searched = [str(channel) for channel in coverage(archive, request.scope)]
    return {"hits": [hit.to_json() for hit in hits[:limit]], "more": len(hits) > limit, "searched": searched}


@router.get("/export", response_class=Response)
def export(archive: Opened, filters: Filters, q: str, format: Literal["csv", "vtt", "srt"] = "csv") -> Response:
    """Every hit, as a file. More than 50,000 are refused."""
    hits = Request([q], scope=filters.scope, limit=MOST_EXPORTED + 1).exactly(filters.exact).hits(archive)
    if len(hits) > MOST_EXPORTED:
        raise UsageError(f"more than {MOST_EXPORTED:,} hits; shorten the period, or use `newsspot search --format csv`")
    if format == "csv":
        return download(as_csv(HIT_COLUMNS, (hit.to_json() for hit in hits)), "hits.csv", "text/csv")
    return download(as_subtitles(hits, format), f"hits.{format}", "text/vtt" if format == "vtt" else "text/plain")


@router.get("/timeline")
def timeline(archive: Opened, filters: Filters, q: str) -> dict[str, Any]:
    """Each channel's hits in 96 equal bins, and its gaps, in Unix time. It reaches back over 2,000 hits at most."""
    request = Request([q], scope=filters.scope, limit=_MOST_CHARTED, with_text=False).exactly(filters.exact)
    hits, scope = request.hits(archive), request.scope
    times: dict[str, list[float]] = defaultdict(list)
    for hit in hits:
        if hit.at:
            times[hit.channel].append(hit.at.timestamp())
    if is_cut := len(hits) == _MOST_CHARTED and bool(times):
        scope = replace(scope, since=max(scope.since, min(map(min, times.values()))))
    channels = coverage(archive, scope, dated_only=True)
    edges = [edge for channel in channels for spans in channel.periods.values() for span in spans for edge in span]
    if not edges:
        return {"channels": []}
    since = scope.since if isfinite(scope.since) else min(edges)
    until = max(min(scope.until, max(edges)), since + 1)
    whole = {one.channel: one for one in coverage(archive, replace(scope, since=since, until=until), dated_only=True)}
    rows = [
        {
            "channel": name,
            "hits": np.histogram(np.clip(times[name], since, until), _BINS, (since, until))[0].tolist(),
            "gaps": [
                {"state": state, "start": start, "end": end}
                for state, spans in channel.periods.items()
                if state != WATCHED
                for start, end in united(spans, (until - since) / 500)
            ],
        }
        for name, channel in whole.items()
    ]
    return {"since": since, "until": until, "is_cut": is_cut, "channels": rows}


@router.get("/channels")
def channels(archive: Opened) -> dict[str, list[str]]:
    """The names of the archive's channels."""
    return {"channels": archive.channels()}
