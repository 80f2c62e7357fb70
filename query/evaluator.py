"""The one place where queries meet passages: for `spot`, `search`, reports, a rule's Test and live alerts."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice
from math import inf
from typing import NamedTuple

from ..core.records.corrections import Correction
from ..core.records.passages import Passage
from ..core.records.terms import THRESHOLD, Term
from ..match.readings import Reading, reading_of
from ..match.term_sets import check_terms
from .corrections import Corrections
from .finder import Finder, Sighting, Sightings
from .grammar import All, Any, Field, Not, Person, Query, parts_in, spans_passages, terms_in
from .hits import hits_from
from .logic import KeySets, evidence
from .mutes import Mutes
from .nearness import combined, leaves_of, reach_of
from .questions import Found, Question
from .scope import is_called
from .spellings import Spellings

__all__ = ["Evaluator", "Faces", "Found", "Mutes", "Question"]

type Faces = Mapping[tuple[str, str], Sequence[Found]]
"""The hits of faces, by the name of the question and the name after its `person:`."""

_FIRST_COMBINATION = 50  # passages with a part of an answer, before nearness is first worked out
_LONGEST_RUN, _RUN_SHARE = 64, 1 / 8  # the share is of the passages that were taken before


class _Leaf(NamedTuple):
    """A question, or a part of one, that a single passage can answer."""

    question: Question
    is_whole_question: bool
    is_word_list: bool
    """Any one term is enough, so a list of thousands need not be gone through."""
    needs_all: bool
    needs_whole_passage: bool


class Evaluator:
    """`read` gives a passage's reading. Mutes are by channel."""

    def __init__(
        self,
        questions: Iterable[Question],
        aliases: Iterable[Sequence[str]] = (),
        corrections: Iterable[Correction] = (),
        mutes: Mapping[str, Mutes] | None = None,
        read: Callable[[Passage], Reading] = reading_of,
        threshold: float = THRESHOLD,
    ) -> None:
        self.questions = list(questions)
        check_terms(dict.fromkeys(term.text for one in self.questions for term in terms_in(one.query)))
        self._spellings, self._corrections = Spellings(aliases), Corrections(corrections)
        self._mutes, self._read, self._threshold = mutes or {}, read, threshold
        self._spanning = [question for question in self.questions if spans_passages(question.query)]
        self._leaves = [leaf for question in self.questions for leaf in _leaves_of(question)]
        self._finders: dict[tuple[tuple[str, ...], tuple[str, ...]], Finder] = {}

    @property
    def reach(self) -> float | None:
        """The seconds across which passages bear on each other's hits. None if each is judged alone."""
        return max((reach_of(question.query) for question in self._spanning), default=None)

    def evaluate(self, passages: Iterable[Passage], faces: Faces | None = None) -> list[Found]:
        """Every hit. In a passage that is not whole, what may yet change is held back."""
        hits: list[Found] = []
        parts: dict[Question, list[Found]] = defaultdict(list)
        for _, own_hits in self._with_hits(passages):
            for leaf, found in own_hits:
                (hits if leaf.is_whole_question else parts[leaf.question]).append(found)
        return hits + self._combined(parts, faces or {})

    def newest_first(self, passages: Iterable[Passage], faces: Faces | None = None) -> Iterator[Found]:
        """The same hits, the one that ended last first. Passages come in that order, and are taken only as needed."""
        waiting: list[tuple[float, int, Found]] = []
        arrival = count()
        parts: dict[Question, list[Found]] = defaultdict(list)
        part_count, next_combination = 0, _FIRST_COMBINATION
        settled_from = inf  # every hit that ends after this is known

        def settle(moment: float) -> Iterator[Found]:
            for found in self._combined(parts, faces or {}):
                if moment < found.aired.end <= settled_from:
                    heapq.heappush(waiting, (-found.aired.end, next(arrival), found))
            while waiting and -waiting[0][0] > moment:
                yield heapq.heappop(waiting)[2]

        for passage, own_hits in self._with_hits(passages):
            if not self._spanning:
                yield from settle(passage.aired.end)
            elif part_count >= next_combination:
                moment = min(passage.aired.end + self._margin(parts, faces or {}), settled_from)
                yield from settle(moment)
                settled_from, next_combination = moment, 2 * part_count
            for leaf, found in own_hits:
                if leaf.is_whole_question:
                    heapq.heappush(waiting, (-found.aired.end, next(arrival), found))
                else:
                    parts[leaf.question].append(found)
                    part_count += 1
        yield from settle(-inf)

    def text_of(self, passage: Passage) -> str:
        """With the names that users have taught."""
        if not self._corrections.may_rename_in(passage.text):
            return passage.text
        return self._corrections.text_of(passage, self._read(passage))

    def forms_of(self, question: Question, languages: tuple[str, ...], own_words: tuple[str, ...]) -> list[str]:
        """All that is looked for in passages of these languages."""
        each = (self._spellings.of(term, question, languages, own_words) for term in terms_in(question.query))
        return list(dict.fromkeys(spelling.text for spellings in each for spelling in spellings))

    def key_sets(self, languages: tuple[str, ...], own_words: tuple[str, ...]) -> KeySets:
        """What a search index must shortlist among passages of these languages."""
        return self._finder(languages, own_words).key_sets()

    def letter_sets(self, languages: tuple[str, ...], own_words: tuple[str, ...]) -> KeySets:
        """A subtitle in these languages has no hit unless its `plain_letters` hold all of one set."""
        return self._finder(languages, own_words).letter_sets()

    def _finder(self, languages: tuple[str, ...], own_words: tuple[str, ...]) -> Finder:
        finder = self._finders.get((languages, own_words))
        if finder is None:
            questions = [leaf.question for leaf in self._leaves]
            finder = self._finders[languages, own_words] = Finder(
                questions, languages, own_words, self._spellings, self._corrections, self._mutes, self._threshold
            )
        return finder

    def _with_hits(self, passages: Iterable[Passage]) -> Iterator[tuple[Passage, list[tuple[_Leaf, Found]]]]:
        """Each step is done for a run of passages, which is quicker: its code stays in the processor's caches."""
        for run in _runs_of(passages) if self._leaves else ():
            readings = list(map(self._read, run))
            sightings = list(map(self._sightings_in, run, readings, strict=True))
            hits = [list(found) for found in map(self._hits_in, run, readings, sightings, strict=True)]
            yield from zip(run, hits, strict=True)

    def _sightings_in(self, passage: Passage, reading: Reading) -> Sightings:
        return self._finder(reading.languages, passage.origin.own_words).sightings(passage, reading)

    def _hits_in(self, passage: Passage, reading: Reading, by_leaf: Sightings) -> Iterator[tuple[_Leaf, Found]]:
        text = None
        for number, seen in by_leaf.items():
            leaf = self._leaves[number]
            sightings = _evidence_for(leaf, seen, passage, reading)
            if sightings:
                text = text or self._corrections.text_of(passage, reading)
                for found in hits_from(leaf.question.name, sightings, leaf.needs_all, passage, text):
                    yield leaf, found

    def _combined(self, parts: Mapping[Question, Sequence[Found]], faces: Faces) -> list[Found]:
        hits: list[Found] = []
        for question in self._spanning:

            def hits_of(leaf: Query, question: Question = question) -> Sequence[Found]:
                if isinstance(leaf, Person):
                    return self._faces_for(question, leaf.name, faces.get((question.name, leaf.name), ()))
                return parts.get(replace(question, query=leaf), ())

            hits += combined(question.query, hits_of)
        return hits

    def _faces_for(self, question: Question, name: str, faces: Sequence[Found]) -> list[Found]:
        kept = []
        for found in faces:
            mutes = self._mutes.get(found.hit.channel)
            if _is_on_channel(question, found.hit.channel) and not (mutes and mutes.covers(found.hit.box, found.frame)):
                hit = replace(found.hit, keyword=question.name, matched=found.hit.matched or name, term=name)
                kept.append(found._replace(hit=hit, terms=(name,)))
        return kept

    def _margin(self, parts: Mapping[Question, Sequence[Found]], faces: Faces) -> float:
        """How long after a passage's end a hit may end that depends on it: a stay may lie between each two links."""
        stays = (found.aired for some in (*parts.values(), *faces.values()) for found in some)
        longest_stay = max((end - start for start, end in stays), default=0)
        links = max(len(list(leaves_of(question.query))) for question in self._spanning)
        return (self.reach or 0) + links * longest_stay


def _runs_of(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """Runs begin short, so that a search which wants only its first hits does little needless work."""
    remaining, taken = iter(passages), 0
    while run := list(islice(remaining, min(1 + int(_RUN_SHARE * taken), _LONGEST_RUN))):
        taken += len(run)
        yield run


def _leaves_of(question: Question) -> Iterator[_Leaf]:
    if isinstance(question.query, Term):  # the usual case, of which there may be a hundred thousand
        yield _Leaf(question, is_whole_question=True, is_word_list=True, needs_all=False, needs_whole_passage=False)
        return
    for query in dict.fromkeys(leaves_of(question.query)):
        if isinstance(query, Person):
            continue
        parts = list(parts_in(query))
        yield _Leaf(
            replace(question, query=query),
            is_whole_question=query is question.query,
            is_word_list=all(isinstance(part, Term | Any) for part in parts),
            needs_all=any(isinstance(part, All) and len(terms_in(part)) > 1 for part in parts),
            needs_whole_passage=any(isinstance(part, Not) and terms_in(part) for part in parts),
        )


def _is_on_channel(question: Question, channel: str) -> bool:
    return not question.channels or any(is_called(channel, name) for name in question.channels)


def _evidence_for(
    leaf: _Leaf, seen: Mapping[Term, Sequence[Sighting]], passage: Passage, reading: Reading
) -> list[Sighting] | None:
    channel = passage.origin.channel
    if not _is_on_channel(leaf.question, channel):
        return None
    if not passage.is_whole:
        if leaf.needs_whole_passage:
            return None
        if passage.kind == "caption":
            if not leaf.is_word_list and _asks_for_kind(leaf.question.query):  # it may turn out to be a crawl
                return None
            seen = {term: [one for one in some if not _may_grow(one, reading)] for term, some in seen.items()}
    if leaf.is_word_list:
        return [sighting for sightings in seen.values() for sighting in sightings]
    return evidence(leaf.question.query, seen, channel, passage.kind, passage.programme)


def _asks_for_kind(query: Query) -> bool:
    return any(isinstance(part, Field) and part.name == "kind" for part in parts_in(query))


def _may_grow(sighting: Sighting, reading: Reading) -> bool:
    """The last word of a caption that is typing in may be the beginning of a longer one."""
    if not reading.words:
        return False
    last, own = reading.words[-1].extent, sighting.match.extents[-1]
    return (
        own.line == last.line and min(own.right, last.right) - max(own.left, last.left) > (last.right - last.left) / 2
    )
