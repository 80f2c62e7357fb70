"""Put queries to an archive: the search index shortlists passages, and the evaluator judges each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from ..core.errors import UsageError
from ..core.records.passages import Passage
from ..core.records.terms import Term
from ..match.readings import Reading, current_models, reading_of
from ..match.term_sets import TermSet
from ..query.evaluator import Evaluator, Faces, Found, Mutes, Question
from ..query.grammar import channels_in, keywords_query, parse, people_in, terms_in
from ..query.logic import may_be_on
from ..query.scope import Scope, channels_called
from .corrections import corrections_in
from .ranking import ranked
from .store import Store

MOST_RANKED = 2000
_LONGEST_USUAL_STAY = 120.0  # a hit that touches the period may begin this long before it, and need a neighbour there


def search(
    store: Store, scope: Scope, limit: int | None = None, offset: int = 0, mutes: Mapping[str, Mutes] | None = None
) -> Iterator[Found]:
    """The hit that ended last comes first. By relevance, the newest `MOST_RANKED` are ranked."""
    hits = answers(store, questions_of(store, scope), scope, mutes)
    if scope.order == "relevance":
        hits = iter(ranked(list(islice(hits, MOST_RANKED)), partial(_share_of_minutes, store)))
    return islice(hits, offset, offset + limit if limit else None)


def answers(
    store: Store, questions: Sequence[Question], scope: Scope, mutes: Mapping[str, Mutes] | None = None
) -> Iterator[Found]:
    """The questions' hits in the scope's channels and period, newest first. An unknown channel is refused."""
    with store.reading():
        known, corrections, aliases = store.sources.channels(), corrections_in(store), store.aliases()
    for question in questions:
        if not isinstance(question.query, Term):
            channels_called(channels_in(question.query), known)
    scope = replace(scope, channels=channels_called(scope.channels, known))
    evaluator = Evaluator(questions, aliases, corrections, mutes, partial(_reading_in, store))
    around = _with_neighbours(scope, evaluator.reach)
    confirmed = {correction.passage for correction in corrections if correction.is_right}
    has_terms = any(terms_in(question.query) for question in questions)
    passages = store.scan(around, evaluator.key_sets, confirmed, letters=evaluator.letter_sets) if has_terms else ()
    hits = evaluator.newest_first(passages, _faces_for(store, evaluator, around))
    return (found for found in hits if _is_in(scope, found))


def evaluator_for(store: Store, questions: Iterable[Question], mutes: Mapping[str, Mutes] | None = None) -> Evaluator:
    """With the archive's aliases and corrections."""
    return Evaluator(questions, store.aliases(), corrections_in(store), mutes, partial(_reading_in, store))


def scanned(store: Store, scope: Scope, newest_first: bool = True) -> Iterator[Passage]:
    """Every passage in the scope, as the present model reads it and with the names that users have taught."""
    scope = replace(scope, channels=channels_called(scope.channels, store.sources.channels()))
    evaluator, current = evaluator_for(store, ()), current_models()

    def passages() -> Iterator[Passage]:
        for passage in store.scan(scope, newest_first=newest_first):
            if not scope.covers(passage.aired) or (scope.dated_only and not passage.origin.is_dated):
                continue
            if passage.reading.model not in current:
                passage = replace(passage, reading=_reading_in(store, passage).stored())
            text = evaluator.text_of(passage)
            yield passage if text == passage.text else replace(passage, reading=replace(passage.reading, text=text))

    return passages()


def questions_of(store: Store, scope: Scope) -> list[Question]:
    if sum(map(bool, (scope.queries, scope.keywords, scope.picture))) != 1:
        raise UsageError("give one of a query, keywords and a picture")
    question = partial(Question, stems=scope.stems, translate=scope.translate, aliases=scope.aliases)
    if scope.picture:
        from .picture_queries import words_in_picture

        words = words_in_picture(scope.picture, store.passages.languages())
        return [Question(scope.picture, keywords_query(words), aliases=False)]
    if scope.keywords:
        return [question(keyword, Term(keyword)) for keyword in dict.fromkeys(scope.keywords)]
    return [question(query, parse(query)) for query in dict.fromkeys(scope.queries)]


def channels_asked(store: Store, scope: Scope) -> tuple[str, ...]:
    """The channels on which a scope could have hits, after any `channel:` in its queries."""
    known = store.sources.channels()
    channels = channels_called(scope.channels, known) if scope.channels else known
    queries = [parse(query) for query in scope.queries]
    return tuple(name for name in channels if not queries or any(may_be_on(query, name) for query in queries))


def names_of(store: Store, name: str, question: Question | None = None) -> list[str]:
    """A person's name, with its aliases and its spellings in the archive's languages.

    Not with its inflections: a caption that names someone in the genitive is about their lawyer or their spokesman.
    """
    question = replace(question or Question(name, Term(name), translate=True), query=Term(name), stems=False)
    evaluator = Evaluator([question], store.aliases())
    forms = [form for read_in in store.passages.languages() for form in evaluator.forms_of(question, *read_in)]
    return list(dict.fromkeys([name, *evaluator.forms_of(question, (), ()), *forms]))


def _reading_in(store: Store, passage: Passage) -> Reading:
    return reading_of(passage, lambda: store.passages.pictures(passage.id) if passage.id else ())


def _with_neighbours(scope: Scope, reach: float | None) -> Scope:
    """What must be looked at to judge the hits in a scope."""
    if reach is None:
        return replace(scope, by_start=False)
    margin = reach + _LONGEST_USUAL_STAY
    return replace(scope, since=scope.since - margin, until=scope.until + margin, kinds=(), by_start=False)


def _is_in(scope: Scope, found: Found) -> bool:
    is_of_kind = not scope.kinds or found.hit.kind in scope.kinds
    return is_of_kind and scope.covers(found.aired) and (found.origin.is_dated or not scope.dated_only)


def _faces_for(store: Store, evaluator: Evaluator, scope: Scope) -> Faces:
    if evaluator.reach is None:
        return {}
    asked = [(question, name) for question in evaluator.questions for name in people_in(question.query)]
    if not asked:
        return {}
    from .people import person_hits

    return {(one.name, name): person_hits(store, names_of(store, name, one), scope) for one, name in asked}


def _share_of_minutes(store: Store, text: str) -> float:
    term = Term(text)
    terms = TermSet([term])
    key_sets = {keys for read_in in store.passages.languages() for keys in terms.keys_for(term, *read_in)}
    return min(sum(store.passages.share_with(keys) for keys in key_sets if keys), 1.0)
