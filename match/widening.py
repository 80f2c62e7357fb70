"""Let each term of a query be met by its other forms too."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from ..core.errors import KeywordError
from ..core.text import fold
from ..query.grammar import Query, Term, widened
from .learned.reader import Reader
from .learned.watchlist import LONGEST_KEYWORD, keyword_words
from .lessons import Lessons
from .looks import look_words


@dataclass(frozen=True)
class Widening:
    """Each name in a group of `aliases` stands for all the others."""

    stems: bool = False
    translate: bool = False
    aliases: Sequence[Sequence[str]] = ()
    lessons: Lessons = field(default_factory=Lessons)

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        others: dict[str, list[str]] = {}
        for group in self.aliases:
            for name in group:
                others.setdefault(fold(name), []).extend(other for other in group if other != name)
        return others

    def of(self, query: Query, reader: Reader) -> Query:
        def forms(term: str) -> list[Query]:
            if term.endswith("*") or look_words(term):
                return []
            names = [term, *self._aliases.get(fold(term), ())]
            names += [form for name in names for form in self._other_forms(name, reader)]
            return [*map(Term, names), *(look for name in names for look in self.lessons.looks_of(name))]

        return widened(query, forms)

    def names_of(self, name: str, readers: Sequence[Reader]) -> list[str]:
        names = [name, *self._aliases.get(fold(name), ())]
        return list(dict.fromkeys([*names, *(form for one in readers for form in self._other_forms(name, one))]))

    def _other_forms(self, name: str, reader: Reader) -> list[str]:
        """Only those that the reader has the glyphs for."""
        if not (self.stems or self.translate):
            return []
        from ..query.forms import Vocabulary, other_forms

        forms = []
        for form in other_forms(name, Vocabulary(reader.languages, reader.own_words), self.stems, self.translate):
            with suppress(KeywordError):
                if 0 < len(fold(form)) <= len(form) <= LONGEST_KEYWORD and reader.can_see(keyword_words(form)):
                    forms.append(form)
        return forms
