"""The frequent words that no lexicon has. They are the likeliest to be misread, and so the ones worth teaching."""

from collections import Counter
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ...core.records.passages import SHOWN_KINDS
from ...core.text import WORD, fold
from ...match.readings import reading_of
from ...query.hit_ids import id_of
from ...query.scope import Scope
from ..corrections import corrections_in
from ..store import Store
from .rising import hits_of
from .wordings import DAY, settled, tokens_of

_PERIODS, _ENOUGH_PASSAGES = (DAY / 4, DAY, 7 * DAY), 5000
_MOST_CLUSTERED = 1000
_SHORTEST_WITH_VARIANTS, _MOST_SPELLINGS = 5, 4


class Spelling(NamedTuple):
    text: str
    id: str
    """The place of one word that was read so."""


@dataclass(frozen=True)
class Cluster:
    """Near spellings, commonest first, which may all be readings of one word."""

    spellings: list[Spelling]
    query: str
    hits: int


@dataclass
class _Candidate:
    text: str
    passage: int
    count: int = 0
    variants: list[_Candidate] = field(default_factory=list)


def _candidates(store: Store, scope: Scope) -> dict[str, _Candidate]:
    """By folded spelling, commonest first."""
    candidates: dict[str, _Candidate] = {}
    counts: Counter[str] = Counter()
    for text, languages, count, passage in store.words.text_counts(scope, store.words.sampling_step(scope)):
        for token in tokens_of(text, languages):
            if token.is_telling and not token.frequency and WORD.fullmatch(token.text):
                candidates.setdefault(token.folded, _Candidate(token.text, passage))
                counts[token.folded] += count
    for correction in corrections_in(store):
        if correction.is_right:
            del counts[fold(correction.shown)], counts[fold(correction.word)]
    for folded, count in counts.items():
        candidates[folded].count = count
    return {folded: candidates[folded] for folded, _ in counts.most_common(_MOST_CLUSTERED)}


def _clustered(candidates: dict[str, _Candidate]) -> list[_Candidate]:
    """Each spelling joins a commoner one that is near, or heads a cluster. So no chain of near misses can form."""
    heads: dict[str, _Candidate] = {}
    for folded, candidate in candidates.items():
        most_edits = len(folded) // _SHORTEST_WITH_VARIANTS
        near = (one for name, one in heads.items() if Levenshtein.distance(folded, name) <= min(most_edits, 2))
        head = next(near, None)
        if head:
            head.variants.append(candidate)
            head.count += candidate.count
        else:
            heads[folded] = candidate
    return sorted(heads.values(), key=lambda head: -head.count)


def _spelling(store: Store, candidate: _Candidate) -> Spelling | None:
    passage = store.passages.get(candidate.passage)
    for word in reading_of(passage).words:
        if fold(word.text) == fold(candidate.text) and not word.is_listed:
            return Spelling(word.text, id_of(passage, word.extent) or "")
    return None


def unlisted_scope(store: Store) -> Scope:
    """What was shown in the archive's last hours, day or week, whichever is enough, since every hit is counted.

    All of it, if that week is thin: recordings may be years apart.
    """
    for length in _PERIODS:
        scope = settled(store, Scope(kinds=SHOWN_KINDS), length)
        if store.words.count(scope) >= _ENOUGH_PASSAGES:
            return scope
    return replace(scope, since=-inf)


def unlisted_words(store: Store, scope: Scope, most: int = 30) -> list[Cluster]:
    """The commonest in an `unlisted_scope` that no user has named yet."""
    found: dict[str, list[Spelling]] = {}
    for head in _clustered(_candidates(store, scope)):
        placed = (_spelling(store, one) for one in [head, *head.variants][:_MOST_SPELLINGS])
        spellings = [spelling for spelling in placed if spelling]
        if spellings:
            found[" OR ".join(f'"{spelling.text}"' for spelling in spellings)] = spellings
        if len(found) == most:
            break
    hits, _ = hits_of(store, scope, found)
    return [Cluster(spellings, query, hits[query]) for query, spellings in found.items() if hits[query]]
