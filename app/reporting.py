"""Reports as a user asks for them."""

import logging
from dataclasses import replace
from datetime import tzinfo

from ..core.records import Hit
from ..index.archive import Archive
from ..index.coverage import coverage
from ..index.reports import Period, Tally, tallies
from .searching import Request

log = logging.getLogger(__name__)

TALLY_COLUMNS = "channel", "period", "appearances", "screen_seconds", "watched_seconds", "per_hour", "query"


def dated_hits(archive: Archive, request: Request) -> list[Hit]:
    if undated := archive.value(
        f"SELECT count(*) FROM sources WHERE NOT dated AND {request.scope.sql[0]}", request.scope.sql[1]
    ):
        log.warning("%d sources have no date and are left out; index them with --start", undated)
    return [hit for hit in replace(request, with_text=False).hits(archive) if hit.at]


def counted(archive: Archive, request: Request, hits: list[Hit], by: Period, zone: tzinfo | None) -> list[Tally]:
    channels = coverage(archive, request.scope, dated_only=True)
    return tallies([*request.queries, *request.keywords], hits, channels, by, zone)
