"""Many terms, arranged so that a reading looks only at those that it may hold."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from ..core.errors import KeywordError
from ..core.records.terms import LONGEST_TERM, MOST_TERMS, THRESHOLD, Term
from ..core.text import fold
from .keys import key_sets, needs_of
from .render.fonts import reference_fonts
from .render.order import rows_of
from .spellings import Spelling, spellings_of

if TYPE_CHECKING:
    from .learned.warping.tree import Tree

_NO_KEY = ""
_MOST_FORMS = 5 * MOST_TERMS  # a keyword comes with its inflections and its spellings in other scripts


def check_terms(texts: Iterable[str]) -> None:
    """Raises KeywordError for too many terms, or for one that is too long, has no letter or cannot be drawn."""
    texts = list(texts)
    if len(texts) > MOST_TERMS:
        raise KeywordError(f"{len(texts):,} keywords are more than the limit of {MOST_TERMS:,}")
    _check_each(texts)


def _check_each(texts: Iterable[str]) -> None:
    characters: set[str] = set()
    for text in texts:
        if len(text) > LONGEST_TERM:
            raise KeywordError(f"{text[:30]!r}… is longer than the limit of {LONGEST_TERM} characters")
        folded = fold(text)
        if not folded:
            raise KeywordError(f"the keyword {text!r} has no letter or digit")
        if not folded.isascii():
            characters.update(folded)
    for character in sorted(characters):
        if unicodedata.category(character) != "Zs":
            reference_fonts().font_for(character)


class TermSet:
    """A term's score does not depend on the other terms."""

    def __init__(self, terms: Iterable[Term], threshold: float = THRESHOLD) -> None:
        self.terms = tuple(dict.fromkeys(terms))
        self.threshold = threshold
        if len(self.terms) > _MOST_FORMS:
            count = f"{len(self.terms):,} forms, and the limit is {_MOST_FORMS:,}"
            raise KeywordError(f"the keywords have {count}; give fewer, or leave out stems and other languages")
        _check_each(dict.fromkeys(term.text for term in self.terms))
        self._spellings_of = {term: spellings_of(term) for term in self.terms}
        self._spellings = [spelling for some in self._spellings_of.values() for spelling in some]

    def keys_for(self, term: Term, languages: tuple[str, ...], own_words: tuple[str, ...]) -> list[frozenset[str]]:
        """A reading in which `find` meets the term has all the keys of one of these sets. An empty set means any.

        Keys are the same whatever the reading's lexicon.
        """
        if self.threshold < THRESHOLD:
            return [frozenset()]
        spellings = self._spellings_of.get(term) or spellings_of(term)
        needs = [needs_of(spelling) for spelling in spellings]
        if term.is_loose:
            needs += [needs_of(spelling, by_sound=True) for spelling in spellings]
        return list(dict.fromkeys(keys for some in needs for keys in key_sets(some)))

    def filed_under(self, keys: frozenset[str], by_sound: bool = False) -> Iterator[Spelling]:
        """The spellings whose needs these keys meet. One may come twice."""
        by_key = self._by_sound_key if by_sound else self._by_key
        for key in (_NO_KEY, *sorted(by_key.keys() & keys)):
            for spelling in by_key.get(key, ()):
                if not any(map(keys.isdisjoint, needs_of(spelling, by_sound))):
                    yield spelling

    def beginning_with(self, words: Collection[str]) -> Iterator[Spelling]:
        for word in words:
            yield from self._by_first_word.get(word, ())

    @cached_property
    def tree(self) -> Tree:
        """The rendered words of all terms."""
        from .learned.warping.tree import tree_of

        return tree_of(self.rows)

    @cached_property
    def rows(self) -> list[str]:
        """The rows of the tree's words, by their numbers."""
        return sorted(self.words_by_row)

    @cached_property
    def words_by_row(self) -> dict[str, tuple[str, ...]]:
        by_row: dict[str, tuple[str, ...]] = {}
        for word in {word for spelling in self._spellings for word in spelling.words}:
            for row in rows_of(word):
                by_row[row] = (*by_row.get(row, ()), word)
        return by_row

    @cached_property
    def _by_key(self) -> dict[str, list[Spelling]]:
        return _by_first_key(self._spellings, by_sound=False)

    @cached_property
    def _by_sound_key(self) -> dict[str, list[Spelling]]:
        return _by_first_key((spelling for spelling in self._spellings if spelling.term.is_loose), by_sound=True)

    @cached_property
    def _by_first_word(self) -> dict[str, list[Spelling]]:
        by_word = defaultdict(list)
        for spelling in self._spellings:
            by_word[spelling.words[0]].append(spelling)
        return by_word


def _by_first_key(spellings: Iterable[Spelling], by_sound: bool) -> dict[str, list[Spelling]]:
    by_key = defaultdict(list)
    for spelling in spellings:
        for key in next(needs_of(spelling, by_sound), (_NO_KEY,)):
            by_key[key].append(spelling)
    return by_key
