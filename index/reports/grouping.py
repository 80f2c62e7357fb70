"""Group wordings that tell one story, by the names and telling words that they share and by nearness in time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import pairwise, zip_longest
from math import exp, inf, log, sqrt

from ...core.records.samples import Span
from ...query.forms.inflection.stems import snowball
from .phrases import Phrase
from .wordings import Wording

# These were chosen with bench/stories.py.
_NAME_WEIGHT = 4.0
_LONE_TERM_WEIGHT = 0.5
_JOINS, _MERGES, _MENTIONS = 0.4, 0.2, 0.3
"""The least likeness for a wording to join a group, for two groups to become one, and for a sentence to count."""
_FADING_SECONDS, _FADED = 3 * 3600.0, 0.25

_FEWEST_TERMS = 2
_MOST_GROUPS_A_TERM = 60
"""A term that more groups have suggests none of them. It keeps the work in step with the number of wordings."""
_STEM_LETTERS = 6


class Group:
    """Wordings, with the sum of their unit vectors of terms."""

    def __init__(self) -> None:
        self.wordings: list[Wording] = []
        self.weights: dict[str, float] = {}
        self.names: dict[str, float] = {}
        """The terms that are names, each with its rarity."""
        self.aired = Span(inf, -inf)
        self._squared_length = 0.0

    @classmethod
    def of(cls, wording: Wording, weights: dict[str, float], names: dict[str, float]) -> Group:
        group = cls()
        length = sqrt(sum(weight * weight for weight in weights.values()))
        group.wordings, group.names = [wording], names
        group.weights = {term: weight / length for term, weight in weights.items()}
        group.aired = Span(wording.airings[0].start, wording.airings[-1].end)
        group._squared_length = 1.0
        return group

    def take_in(self, other: Group) -> None:
        self.wordings += other.wordings
        self.names |= other.names
        self.aired = Span(min(self.aired.start, other.aired.start), max(self.aired.end, other.aired.end))
        for term, weight in other.weights.items():
            own = self.weights.get(term, 0.0)
            self._squared_length += weight * (2 * own + weight)
            self.weights[term] = own + weight

    def likeness(self, other: Group) -> float:
        """The cosine of the two, less for those that aired far apart or share only one term."""
        shared = self.weights.keys() & other.weights.keys()
        # A village is in one story, and a president or a plain word in many.
        trust = 1.0 if len(shared) != 1 else self.names.get(min(shared), 0.0) ** 2
        if not trust:
            return 0.0
        product = sum([self.weights[term] * other.weights[term] for term in sorted(shared)])
        cosine = trust * product / sqrt(self._squared_length * other._squared_length)
        nearness = exp(-max(self.aired.gap_to(other.aired), 0) / _FADING_SECONDS)
        return cosine * (_FADED + (1 - _FADED) * nearness)


@lru_cache(16)
def _stemmer(languages: tuple[str, ...]) -> Callable[[str], str]:
    stemmers = filter(None, map(snowball, languages))
    return lru_cache(100_000)(next(stemmers, lambda word: word[:_STEM_LETTERS]))


def could_be_a_story(wording: Wording) -> bool:
    return sum(token.is_telling for token in wording.tokens) >= _FEWEST_TERMS


class _Weighing:
    """The weights of terms, as some wordings suggest them. A term weighs more the fewer of those have it."""

    def __init__(self, wordings: Sequence[Wording], phrases: Iterable[Phrase]) -> None:
        named = [phrase for phrase in phrases if phrase.is_name and len(phrase.wordings) > 1]
        self._names = {phrase.folded[-1]: phrase.tokens[-1].rarity for phrase in named}
        self._full_names = {pair for phrase in named if phrase.capitalised > 0 for pair in pairwise(phrase.folded)}
        telling = [terms for terms in map(self._terms_of, wordings) if len(terms) >= _FEWEST_TERMS]
        holders = Counter(term for terms in telling for term in terms)
        self._scales = {term: log(2 + len(telling) / count) for term, count in holders.items() if count > 1}
        self._lone_scale = _LONE_TERM_WEIGHT * log(2 + len(telling))  # it joins nothing, and is often a misreading

    def _terms_of(self, wording: Wording) -> dict[str, float]:
        """A name of several words is one term: its last word."""
        stem = _stemmer(wording.airings[0].languages)
        terms = {}
        for token, following in zip_longest(wording.tokens, wording.tokens[1:]):
            if not token.is_telling or (following and (token.folded, following.folded) in self._full_names):
                continue
            if token.folded in self._names:
                terms[token.folded] = 1 + _NAME_WEIGHT * token.rarity
            else:
                terms[stem(token.folded)] = 1 + token.rarity
        return terms

    def group_of(self, wording: Wording) -> Group | None:
        """None if it has too few telling words."""
        terms = self._terms_of(wording)
        if len(terms) < _FEWEST_TERMS:
            return None
        weights = {term: weight * self._scales.get(term, self._lone_scale) for term, weight in terms.items()}
        return Group.of(wording, weights, {term: self._names[term] for term in terms if term in self._names})


class _Groups:
    def __init__(self, parts: Iterable[Group], least: float) -> None:
        """Each part joins the group that it is most like, or begins one."""
        self.all: list[Group] = []
        self._by_term: dict[str, dict[Group, None]] = defaultdict(dict)
        for part in parts:
            group = self.nearest(part, least)
            if group is None:
                group = Group()
                self.all.append(group)
            group.take_in(part)
            for term in part.weights:
                self._by_term[term][group] = None

    def nearest(self, part: Group, least: float) -> Group | None:
        candidates: dict[Group, None] = {}
        for term in part.weights:
            holders = self._by_term.get(term)
            if holders and len(holders) <= _MOST_GROUPS_A_TERM:
                candidates |= holders
        best = max(candidates, key=part.likeness, default=None)
        return best if best and part.likeness(best) >= least else None


def grouped(leads: Sequence[Wording], phrases: Iterable[Phrase], mentions: Iterable[Wording]) -> list[list[Wording]]:
    """Each story's wordings, the most typical first. Leads and their phrases make groups, and mentions join."""
    weighing = _Weighing(leads, phrases)
    singles = {wording: single for wording in leads if (single := weighing.group_of(wording))}
    groups = _Groups(singles.values(), _JOINS)
    # A story's first wordings may have too little in common. Its later ones show that the parts belong together.
    for _ in range(2):
        groups = _Groups(sorted(groups.all, key=lambda group: -len(group.wordings)), _MERGES)
    for wording in mentions:
        single = weighing.group_of(wording)
        if single and (group := groups.nearest(single, _MENTIONS)):
            singles[wording] = single
            group.wordings.append(wording)

    def typicality(wording: Wording, group: Group) -> float:
        return singles[wording].likeness(group) * sqrt(sqrt(len(wording.airings)))  # a misreading seldom repeats

    return [sorted(group.wordings, key=partial(typicality, group=group), reverse=True) for group in groups.all]
