"""What was shown and said, with no query."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query

from ..core.errors import UsageError
from ..index.captions import Caption, captions, latest_captions
from ..index.coverage import coverage
from ..index.evidence.exports import MEDIA_TYPES, captions_as
from .cards import caption_card
from .context import Filters, Opened, Search, closed, download, period_of
from .searches import MOST_EXPORTED, Limit, Offset

router = APIRouter(tags=["captions"])


@router.get("/captions")
def listed(
    store: Opened,
    filters: Filters,
    everything: Annotated[bool, Query(alias="all", description="Clocks, stray marks and every repeat too.")] = False,
    latest: Annotated[bool, Query(description="The newest `limit`, newest first, for a live feed.")] = False,
    limit: Limit = 50,
    offset: Offset = 0,
    format: Literal["json", "csv", "vtt", "srt"] = "json",
) -> Any:
    """A page of `captions` in time order, and whether there are `more`. Any other format is a file of them all."""
    scope = closed(store, filters.scope)
    if format != "json":
        every = captions(store, scope, everything)
        parts = captions_as(format, every, filters.tz)
        if format != "csv":  # a second recording is refused, and may be met late
            parts = iter(list(captions_as(format, _at_most(every, MOST_EXPORTED), filters.tz)))
        return download(parts, f"captions.{format}", MEDIA_TYPES[format])
    if latest:
        page = latest_captions(store, scope, limit, everything)
    else:
        page = list(islice(captions(store, scope, everything), offset, offset + limit + 1))
    return {
        "captions": [caption_card(store, caption) for caption in page[:limit]],
        "more": len(page) > limit,
        "searched": [] if latest else [str(channel) for channel in coverage(store, filters.scope)],
        "period": period_of(filters.scope),
        "parameters": Search(replace(scope, stems=True)).parameters,
    }


def _at_most(some: Iterator[Caption], most: int) -> Iterator[Caption]:
    yield from islice(some, most)
    if next(some, None):
        raise UsageError(f"more than {most:,} captions; shorten the period, or use `newsspot captions`")
