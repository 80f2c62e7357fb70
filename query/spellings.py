"""All the ways in which a term of a query may be written: its aliases, inflections and forms in other languages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..core.errors import KeywordError
from ..core.records.terms import Term
from ..core.text import fold
from ..match.term_sets import check_terms
from .questions import Question


class Spellings:
    def __init__(self, aliases: Iterable[Sequence[str]] = ()) -> None:
        """Each name in a group of `aliases` stands for all the others."""
        self._aliases: dict[str, list[str]] = defaultdict(list)
        for group in aliases:
            for name in group:
                self._aliases[fold(name)] += [other for other in group if other != name and _is_usable(other)]

    def of(self, term: Term, question: Question, languages: tuple[str, ...], own_words: tuple[str, ...]) -> list[Term]:
        """The term itself comes first. One that asks for its case, or for any ending, has no other spelling."""
        if term.match_case:
            return [term]
        names = [term.text]
        if not term.text.endswith("*"):
            if question.aliases and self._aliases:
                names += self._aliases.get(fold(term.text), ())
            names += _other_forms(names, question, languages, own_words)
        return [replace(term, text=name, is_loose=question.translate) for name in dict.fromkeys(names)]


def _other_forms(
    names: Sequence[str], question: Question, languages: tuple[str, ...], own_words: tuple[str, ...]
) -> list[str]:
    if not (question.stems or question.translate):
        return []
    from .forms import Vocabulary, other_forms

    vocabulary = Vocabulary(languages, own_words)
    forms = [form for name in names for form in other_forms(name, vocabulary, question.stems, question.translate)]
    return list(filter(_is_usable, forms))


def _is_usable(form: str) -> bool:
    """A form that the user did not type must not make the query fail."""
    try:
        check_terms([form])
    except KeywordError:
        return False
    return True
