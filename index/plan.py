"""How queries are put to the captions that one reader has read."""

import logging
from collections.abc import Callable, Mapping
from functools import cache, cached_property

from ..core.text import scripts_in
from ..match.language.tags import scripts_of
from ..match.learned.keys import signatures_of
from ..match.learned.reader import Reader
from ..match.learned.watchlist import keyword_words, reader_for
from ..match.looks import look_words
from ..match.queries import Queries
from ..match.widening import Widening
from ..query.grammar import All, Any, Query, Term, terms_in

log = logging.getLogger(__name__)

Members = Callable[[int], set[int] | None]
"""The segments or captions that have a signature. None stands for all."""


class Plan:
    """Queries `within` the reader's glyphs are answered from stored lattices, and those `beyond` from pictures."""

    def __init__(self, queries: Mapping[str, Query], reader: Reader, widening: Widening) -> None:
        self.reader, self._lessons = reader, widening.lessons
        self.queries = queries = {name: widening.of(query, reader) for name, query in queries.items()}
        self.within = {name: query for name, query in queries.items() if self._is_within(query)}
        self.beyond = {name: query for name, query in queries.items() if name not in self.within}
        self._signatures = cache(lambda term: signatures_of(term, reader))

    def _is_within(self, query: Query) -> bool:
        """A look that this reader could not have seen is simply never found."""
        return all(look_words(term) or self.reader.can_see(keyword_words(term)) for term in terms_in(query))

    def holding(self, term: str, members: Members) -> set[int] | None:
        return self._candidates(members, Term(term))

    @cached_property
    def on_lattices(self) -> Queries:
        return Queries(self.within, self.reader.lexicon, self._lessons)

    @cached_property
    def on_stale_pictures(self) -> Queries:
        log.warning("some captions were read by another model, and are slow to search; run `newsspot reindex`")
        return self.on_lattices

    @cached_property
    def on_pictures(self) -> tuple[Reader, Queries]:
        terms = [term for query in self.beyond.values() for term in terms_in(query)]
        scripts = scripts_in("".join(terms))
        reader = reader_for(terms, [language for language in self.reader.languages if scripts_of(language) & scripts])
        return reader, Queries(self.beyond, reader.lexicon, self._lessons)

    def candidates(self, members: Members, queries: Mapping[str, Query]) -> set[int] | None:
        """Where one of the queries may be true."""
        return self._candidates(members, Any(tuple(queries.values())))

    def _candidates(self, members: Members, query: Query) -> set[int] | None:
        match query:
            case Term(text) if "≈" in text and not self.reader.can_see(look_words(text)):
                return set()
            case Term(text):
                return union([_all(list(map(members, some))) for some in self._signatures(text)])
            case All(queries):
                return _all([self._candidates(members, part) for part in queries])
            case Any(queries):
                return union([self._candidates(members, part) for part in queries])
        return None


def _all(parts: list[set[int] | None]) -> set[int] | None:
    known = [part for part in parts if part is not None]
    return set.intersection(*known) if known else None


def union(parts: list[set[int] | None]) -> set[int] | None:
    return None if None in parts else set[int]().union(*filter(None, parts))
