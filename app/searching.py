"""A search as a user asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from math import inf

from ..core.errors import UsageError
from ..core.query import Query, Term, parse
from ..core.records import Hit
from ..index.archive import Archive
from ..index.search import Scope, search


def scope_of(channels: Sequence[str], since: datetime | None, until: datetime | None) -> Scope:
    return Scope(channels, since.timestamp() if since else -inf, until.timestamp() if until else inf)


@dataclass(frozen=True)
class Request:
    query: str | None
    keywords: Sequence[str]
    exact: bool
    scope: Scope
    limit: int | None = None

    def hits(self, archive: Archive) -> list[Hit]:
        if (self.query is None) == (not self.keywords):
            raise UsageError("give either a query or keywords")
        queries: dict[str, Query] = {keyword: Term(keyword) for keyword in self.keywords}
        if self.query is not None:
            queries[self.query] = parse(self.query)
        return search(archive, queries, self.scope, self.limit)
