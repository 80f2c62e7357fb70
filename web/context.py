"""What most requests share: the archive, and filters as a user types them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from typing import Annotated

from fastapi import Depends, Query, Request, Response

from ..app.searching import scope_of
from ..core.times import moment_in, zone_named
from ..index.archive import Archive
from ..index.search import Scope


def _archive(request: Request) -> Iterator[Archive]:
    with Archive(request.app.state.data) as archive:
        yield archive


@dataclass
class _Filters:
    channel: Annotated[list[str] | None, Query(max_length=1000)] = None
    since: Annotated[str, Query(description="Such as 2027-01-03 18:00, yesterday or 2h.")] = ""
    until: str = ""
    zone: Annotated[str, Query(description="Such as Asia/Kolkata. The default is the server's.")] = ""
    exact: Annotated[bool, Query(description="No stems, aliases or other languages.")] = False

    @property
    def tz(self) -> tzinfo | None:
        return zone_named(self.zone)

    @property
    def scope(self) -> Scope:
        zone = self.tz
        since, until = (moment_in(text, zone) if text.strip() else None for text in (self.since, self.until))
        return scope_of(list(filter(None, self.channel or ())), since, until)


Opened = Annotated[Archive, Depends(_archive, scope="function")]
Filters = Annotated[_Filters, Depends()]


def download(content: bytes, name: str, kind: str) -> Response:
    return Response(content, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})
