"""Group wordings that tell one story, by the telling words that they share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import log, sqrt

from ...query.forms.stems import snowball
from .wordings import Wording

type Vector = dict[str, float]

_FEWEST_TERMS = 2
_JOINS, _MERGES, _MENTIONS = 0.3, 0.35, 0.4
"""Cosines: for a wording to join a group, for two groups to become one, and for a spoken sentence to count."""
_MOST_GROUPS_A_TERM = 60
"""A term that more groups have suggests none of them. It keeps the work in step with the number of wordings."""
_STEM_LETTERS = 6


@lru_cache(16)
def _stemmer(languages: tuple[str, ...]) -> Callable[[str], str]:
    stemmers = filter(None, map(snowball, languages))
    return next(stemmers, lambda word: word[:_STEM_LETTERS])


def _terms_of(wording: Wording) -> Vector:
    stem = _stemmer(wording.airings[0].languages)
    return {stem(token.folded): 1 + token.rarity for token in wording.tokens if token.is_telling}


def _unit(vector: Vector) -> Vector:
    length = sqrt(sum(weight * weight for weight in vector.values())) or 1
    return {term: weight / length for term, weight in vector.items()}


def vectors_of(wordings: Sequence[Wording]) -> dict[Wording, Vector]:
    """Unit vectors of those that have enough telling words. A word weighs more the fewer wordings have it."""
    terms = {wording: _terms_of(wording) for wording in wordings}
    terms = {wording: some for wording, some in terms.items() if len(some) >= _FEWEST_TERMS}
    holders = Counter(term for some in terms.values() for term in some)
    # A term that no other wording has joins nothing, and is often a misreading.
    weights = {term: log(2 + len(terms) / count) * (1 if count > 1 else 0.5) for term, count in holders.items()}
    return {
        wording: _unit({term: rarity * weights[term] for term, rarity in some.items()})
        for wording, some in terms.items()
    }


class Group:
    def __init__(self) -> None:
        self.wordings: list[Wording] = []
        self.total: Vector = defaultdict(float)
        """The sum of its members' vectors."""
        self._squared_length = 0.0

    def add(self, wordings: Iterable[Wording], vector: Vector) -> None:
        self.wordings += wordings
        for term, weight in vector.items():
            self._squared_length += weight * (2 * self.total[term] + weight)
            self.total[term] += weight

    def cosine(self, unit: Vector) -> float:
        """0 unless two terms are shared: one name alone may be in several stories."""
        shared = [weight * self.total[term] for term, weight in unit.items() if term in self.total]
        return sum(shared) / sqrt(self._squared_length) if len(shared) >= _FEWEST_TERMS else 0.0


class _Groups:
    def __init__(self) -> None:
        self.all: list[Group] = []
        self._by_term: dict[str, dict[Group, None]] = defaultdict(dict)

    def nearest(self, unit: Vector, least: float) -> Group | None:
        candidates: dict[Group, None] = {}
        for term in unit:
            if len(self._by_term[term]) <= _MOST_GROUPS_A_TERM:
                candidates |= self._by_term[term]
        best = max(candidates, key=lambda group: group.cosine(unit), default=None)
        return best if best and best.cosine(unit) >= least else None

    def place(self, wordings: Iterable[Wording], vector: Vector, least: float) -> None:
        group = self.nearest(_unit(vector), least)
        if group is None:
            group = Group()
            self.all.append(group)
        group.add(wordings, vector)
        for term in vector:
            self._by_term[term][group] = None


def grouped(wordings: Sequence[Wording]) -> list[Group]:
    """What was shown makes the groups, and what was said joins them. With nothing shown, what was said makes them."""
    vectors = vectors_of(wordings)
    leads = {wording: vector for wording, vector in vectors.items() if wording.is_shown} or vectors
    drafts = _Groups()
    for wording, vector in leads.items():
        drafts.place([wording], vector, _JOINS)
    # A story's first wordings may have too little in common. Its later ones show that the parts belong together.
    groups = _Groups()
    for draft in sorted(drafts.all, key=lambda draft: -len(draft.wordings)):
        groups.place(draft.wordings, draft.total, _MERGES)
    for wording, vector in vectors.items():
        group = None if wording in leads else groups.nearest(vector, _MENTIONS)
        if group:
            group.wordings.append(wording)
    for group in groups.all:
        group.wordings.sort(key=lambda wording: -group.cosine(vectors[wording]))
    return groups.all
