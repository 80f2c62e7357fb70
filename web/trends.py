"""Words over time."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query

from ..app.exports import as_csv
from ..app.reporting import TALLY_COLUMNS, counted, dated_hits
from ..app.searching import Request
from ..index import vocabulary
from ..index.reports import Period, firsts
from .context import Filters, Opened, download

router = APIRouter(tags=["trends"])


@router.get("/trends")
def trends(
    archive: Opened,
    filters: Filters,
    q: Annotated[list[str], Query(max_length=6)],
    by: Period = "hour",
    format: Literal["json", "csv"] = "json",
) -> Any:
    """Each query's `tallies` by channel and period, and the `first` showing on each channel."""
    request = Request(q, scope=filters.scope).exactly(filters.exact)
    hits = dated_hits(archive, request)
    rows = [tally.to_json() for tally in counted(archive, request, hits, by, filters.tz)]
    if format == "csv":
        return download(as_csv(TALLY_COLUMNS, rows), "trends.csv", "text/csv")
    return {"tallies": rows, "first": [hit.to_json() for hit in firsts(hits)]}


@router.get("/rising")
def rising(archive: Opened, filters: Filters) -> dict[str, Any]:
    """The words that are shown more than usual."""
    return {"words": [asdict(cluster) for cluster in vocabulary.rising(archive, filters.scope)]}
