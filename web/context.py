"""What most requests share: the archive, the filters as a user types them, and the links that lead back to hits."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from itertools import chain, islice
from math import isfinite
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import Depends, Query, Request, Response
from fastapi.responses import StreamingResponse

from ..core.records.passages import Kind
from ..core.times import period_in, utc, zone_named
from ..index.reports.counts import is_said
from ..index.search import search
from ..index.store import Store
from ..index.store.abandoning import abandoned
from ..query.evaluator import Found
from ..query.scope import Order, Scope

type Only = Literal["shown", "said"]


async def _noting_departure(request: Request) -> AsyncIterator[None]:
    has_left = threading.Event()

    async def wait_for_departure() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        has_left.set()

    abandoned.set(has_left)
    waiting = asyncio.create_task(wait_for_departure())
    try:
        yield
    finally:
        waiting.cancel()


ABANDONABLE = Depends(_noting_departure, scope="function")
"""For requests that only read. Their work stops when the client leaves, as a browser does for another page."""


def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


@dataclass
class _Filters:
    channel: Annotated[list[str] | None, Query(max_length=1000)] = None
    kind: Annotated[list[Kind | Literal[""]] | None, Query(max_length=4)] = None
    since: Annotated[str, Query(description="Such as 2027-01-03 18:00, yesterday or 2h.")] = ""
    until: str = ""
    zone: Annotated[str, Query(description="Such as Asia/Kolkata. The default is the server's.")] = ""
    exact: Annotated[bool, Query(description="No stems, aliases or other languages.")] = False
    by_start: Annotated[bool, Query(description="Only what begins in the period, as counts take it.")] = False
    dated_only: Annotated[bool, Query(description="Leave out footage that has no date.")] = False

    @property
    def tz(self) -> tzinfo | None:
        return zone_named(self.zone)

    @cached_property
    def scope(self) -> Scope:
        """Worked out once, so that `2h` is one instant all through a request."""
        since, until = period_in(self.since, self.until, self.tz)
        return Scope(
            channels=tuple(name for name in self.channel or () if name),
            kinds=tuple(kind for kind in self.kind or () if kind),
            since=since,
            until=until,
            by_start=self.by_start,
            dated_only=self.dated_only,
        ).exactly(self.exact)


Opened = Annotated[Store, Depends(_store)]
Filters = Annotated[_Filters, Depends()]


@dataclass(frozen=True)
class Search:
    """One query's scope, with the two further choices that a count may have been made by."""

    scope: Scope
    only: Only | None = None
    programme: str | None = None

    def hits(self, store: Store) -> Iterator[Found]:
        for found in search(store, self.scope):
            is_of_kind = self.only is None or is_said(found.hit) == (self.only == "said")
            if is_of_kind and self.programme in (None, found.hit.programme):
                yield found

    @property
    def parameters(self) -> str:
        """A query string that means the same in every zone, and at any later time."""
        scope = self.scope
        pairs = [
            *(("q", query) for query in scope.queries),
            *(("channel", channel) for channel in scope.channels),
            *(("kind", kind) for kind in scope.kinds),
            *period_of(scope).items(),
            ("exact", None if scope.stems else "true"),
            ("by_start", "true" if scope.by_start else None),
            ("dated_only", "true" if scope.dated_only else None),
            ("order", None if scope.order == "newest" else scope.order),
            ("only", self.only),
            ("programme", self.programme),
        ]
        return urlencode([(name, value) for name, value in pairs if value is not None])

    @property
    def link(self) -> str:
        return f"/?{self.parameters}"


def _search(
    filters: Filters,
    q: str,
    order: Order = "newest",
    only: Annotated[Only | None, Query(description="What was on screen, or what was said.")] = None,
    programme: Annotated[str | None, Query(description="A programme's whole title.")] = None,
) -> Search:
    return Search(replace(filters.scope, queries=(q,), order=order), only, programme)


Asked = Annotated[Search, Depends(_search)]


def instant(moment: float) -> str | None:
    return utc(moment).isoformat().replace("+00:00", "Z") if isfinite(moment) else None


def period_of(scope: Scope) -> dict[str, str | None]:
    return {"since": instant(scope.since), "until": instant(scope.until)}


def closed(store: Store, scope: Scope) -> Scope:
    """With an end, so that a link does not go on to open hits that aired after it was made."""
    if isfinite(scope.until):
        return scope
    latest = max(time.time(), store.words.last_aired(Scope()) or 0, scope.since)
    return replace(scope, until=float(int(latest) + 1))


def download(parts: Iterator[bytes], name: str, media_type: str) -> Response:
    """It streams. The first parts are made now, while an error can still be the answer."""
    first = list(islice(parts, 2))
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(_in_blocks(chain(first, parts)), headers=headers, media_type=media_type)


def _in_blocks(parts: Iterator[bytes]) -> Iterator[bytes]:
    """Each part that is sent costs a change of threads."""
    while block := b"".join(islice(parts, 500)):
        yield block
