"""Find the terms of many questions in one passage at once, with their other spellings, mutes and corrections."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ..core.records.passages import Passage
from ..core.records.terms import Match, Term
from ..core.text import fold
from ..match.readings import Reading
from ..match.term_sets import TermSet
from ..match.text_reading import letters_needed
from .corrections import Corrections
from .grammar import terms_in
from .logic import KeySets, key_sets
from .mutes import Mutes
from .questions import Question
from .spellings import Spellings


class Sighting(NamedTuple):
    """A term of a question, and a match of one of its spellings."""

    asked: Term
    match: Match


type Sightings = dict[int, dict[Term, list[Sighting]]]
"""By the number of the question, and then by its term."""


class Finder:
    """For passages in one set of languages, since those decide a term's other spellings."""

    def __init__(
        self,
        questions: Sequence[Question],
        languages: tuple[str, ...],
        own_words: tuple[str, ...],
        spellings: Spellings,
        corrections: Corrections,
        mutes: Mapping[str, Mutes],
        threshold: float,
    ) -> None:
        self._questions, self._languages, self._own_words = questions, languages, own_words
        self._corrections, self._mutes = corrections, mutes
        self._spellings: dict[tuple[int, Term], list[Term]] = {}
        self._asked_by: dict[Term, list[tuple[int, Term]]] = defaultdict(list)
        for number, question in enumerate(questions):
            for term in dict.fromkeys(terms_in(question.query)):
                self._spellings[number, term] = spellings.of(term, question, languages, own_words)
                for spelling in self._spellings[number, term]:
                    self._asked_by[spelling].append((number, term))
        muted = [Term(phrase) for one in mutes.values() for phrase in one.phrases]
        self._terms = TermSet(dict.fromkeys([*self._asked_by, *muted]), threshold)
        self._confirmations = [
            (spelling, correction)
            for spelling in self._asked_by
            for correction in corrections.confirmations_of(spelling.text)
        ]

    def sightings(self, passage: Passage, reading: Reading) -> Sightings:
        seen: Sightings = defaultdict(lambda: defaultdict(list))
        for match in self._unmuted([*reading.find(self._terms), *self._confirmed(passage, reading)], passage):
            if self._corrections.rejects(match.term.text, passage, reading, match.extents[0]):
                continue
            for number, asked in self._asked_by.get(match.term, ()):
                # Rejecting राजू as a hit for राज leaves it a hit for राजू.
                if not self._corrections.rejects(asked.text, passage, reading, match.extents[0]):
                    seen[number][asked].append(Sighting(asked, match))
        return seen

    def key_sets(self) -> KeySets:
        """What a search index must shortlist for all the questions."""
        return self._sets_by(self._key_sets_of)

    def letter_sets(self) -> KeySets:
        """A subtitle that answers a question has all of one set in its `plain_letters`."""
        return self._sets_by(self._letter_sets_of)

    def keys_of(self, spelling: Term) -> KeySets:
        return self._terms.keys_for(spelling, self._languages, self._own_words)

    def _sets_by(self, sets_of: Callable[[int, Term], Iterable[frozenset[str]]]) -> KeySets:
        wanted: KeySets = []
        for number, question in enumerate(self._questions):
            wanted += key_sets(question.query, partial(sets_of, number))
        return list(dict.fromkeys(wanted))

    def _key_sets_of(self, number: int, term: Term) -> Iterator[frozenset[str]]:
        for spelling in self._spellings[number, term]:
            yield from self.keys_of(spelling)
            for correction in self._corrections.confirmations_of(spelling.text):
                if fold(correction.shown):
                    yield frozenset(fold(correction.shown).split())

    def _letter_sets_of(self, number: int, term: Term) -> Iterator[frozenset[str]]:
        for spelling in self._spellings[number, term]:
            yield from (frozenset([letters]) for letters in letters_needed(spelling))
            if self._corrections.confirmations_of(spelling.text):  # it may be spelt in any way
                yield frozenset()

    def _confirmed(self, passage: Passage, reading: Reading) -> Iterator[Match]:
        for spelling, correction in self._confirmations:
            for extent in dict.fromkeys(self._corrections.places_of(correction, passage, reading)):
                yield Match(spelling, (extent,), 1.0)

    def _unmuted(self, matches: list[Match], passage: Passage) -> Iterable[Match]:
        mutes = self._mutes.get(passage.origin.channel)
        if not mutes:
            return matches
        return mutes.unmuted(matches, [match for match in matches if match.term.text in mutes.phrases], passage)
