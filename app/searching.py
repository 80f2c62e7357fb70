"""A search as a user asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from math import inf
from typing import Literal

from ..core.errors import UsageError
from ..core.records import Hit
from ..index.archive import Archive
from ..index.search import Scope, search
from ..index.teaching import lessons_in
from ..index.timeline import Timeline
from ..match.lessons import Lessons
from ..match.widening import Widening
from ..query.grammar import Any, Query, Term, parse, spans_captions

Order = Literal["newest", "relevance"]


def scope_of(channels: Sequence[str], since: datetime | None, until: datetime | None) -> Scope:
    return Scope(channels, since.timestamp() if since else -inf, until.timestamp() if until else inf)


@dataclass(frozen=True)
class Request:
    """Keywords are taken as they stand, and `picture` names a file that shows one word."""

    queries: Sequence[str] = ()
    keywords: Sequence[str] = ()
    picture: str | None = None
    stems: bool = True
    translate: bool = True
    aliases: bool = True
    scope: Scope = field(default_factory=Scope)
    order: Order = "newest"
    limit: int | None = None
    offset: int = 0
    with_text: bool = True

    def exactly(self, exact: bool) -> Request:
        return replace(self, stems=False, translate=False, aliases=False) if exact else self

    def widening(self, archive: Archive) -> Widening:
        lessons = Lessons(lessons_in(archive).values())
        return Widening(self.stems, self.translate, archive.aliases() if self.aliases else (), lessons)

    def hits(self, archive: Archive) -> list[Hit]:
        if sum(map(bool, (self.queries, self.keywords, self.picture))) != 1:
            raise UsageError("give one of a query, keywords and a picture")
        queries: dict[str, Query] = {keyword: Term(keyword) for keyword in self.keywords}
        queries |= {query: parse(query) for query in self.queries}
        if self.picture:
            from .pictured import looks_in

            queries[self.picture] = Any(tuple(map(Term, looks_in(self.picture, archive.readers()))))
        widening, most = self.widening(archive), self.limit and self.offset + self.limit
        plain = {name: query for name, query in queries.items() if not spans_captions(query)}
        hits = (
            search(archive, plain, self.scope, most, widening, self.order == "relevance", self.with_text)
            if plain
            else []
        )
        for name in (name for name in queries if name not in plain):
            hits += Timeline(archive, name, widening).hits(queries[name], self.scope, most)
        return hits[self.offset : most]
