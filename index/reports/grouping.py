"""Group wordings that tell one story, by the names and telling words that they share and by nearness in time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from math import exp, inf, log, sqrt
from typing import NamedTuple

from ...core.records.samples import Span
from ...query.forms.inflection.stems import snowball
from ..store.abandoning import stop_if_abandoned
from .phrases import Phrase
from .wordings import Wording, tokens_of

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
        self.length = 0.0

    @classmethod
    def of(cls, wording: Wording, weights: dict[str, float], names: dict[str, float]) -> Group:
        group = cls()
        length = sqrt(sum(weight * weight for weight in weights.values()))
        group.wordings, group.names = [wording], names
        group.weights = {term: weight / length for term, weight in weights.items()}
        group.aired = Span(wording.airings[0].start, wording.airings[-1].end)
        group.length = 1.0
        return group

    def take_in(self, other: Group) -> None:
        self.wordings += other.wordings
        self.names |= other.names
        self.aired = Span(min(self.aired.start, other.aired.start), max(self.aired.end, other.aired.end))
        squared_length = self.length**2
        for term, weight in other.weights.items():
            own = self.weights.get(term, 0.0)
            squared_length += weight * (2 * own + weight)
            self.weights[term] = own + weight
        self.length = sqrt(squared_length)

    def likeness(self, other: Group) -> float:
        """The cosine of the two, less for those that aired far apart or share only one term."""
        shared = self.weights.keys() & other.weights.keys()
        # A village is in one story, and a president or a plain word in many.
        trust = 1.0 if len(shared) != 1 else self.names.get(min(shared), 0.0) ** 2
        if not trust:
            return 0.0
        product = sum([self.weights[term] * other.weights[term] for term in sorted(shared)])
        cosine = trust * product / (self.length * other.length)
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
        self.names = {phrase.folded[-1]: phrase.tokens[-1].rarity for phrase in named}
        self._next_in_name: dict[str, set[str]] = defaultdict(set)
        for phrase in named:
            for word, following in pairwise(phrase.folded) if phrase.capitalised > 0 else ():
                self._next_in_name[word].add(following)
        self.telling = {one: terms for one in wordings if len(terms := self.terms_of(one)) >= _FEWEST_TERMS}
        """The wordings that have enough terms, with those."""
        holders = Counter(term for terms in self.telling.values() for term in terms)
        self._scales = {term: log(2 + len(self.telling) / count) for term, count in holders.items() if count > 1}
        self._lone_scale = _LONE_TERM_WEIGHT * log(2 + len(self.telling))  # it joins nothing, and is often misread

    def terms_of(self, wording: Wording) -> dict[str, float]:
        """A name of several words is one term: its last word."""
        stem, tokens = _stemmer(wording.airings[0].languages), wording.tokens
        terms = {}
        for following, token in enumerate(tokens, 1):
            if not token.is_telling:
                continue
            folded = token.folded
            next_in_name = self._next_in_name.get(folded)
            if next_in_name and following < len(tokens) and tokens[following].folded in next_in_name:
                continue
            if folded in self.names:
                terms[folded] = 1 + _NAME_WEIGHT * token.rarity
            else:
                terms[stem(folded)] = 1 + token.rarity
        return terms

    def group_of(self, wording: Wording, terms: dict[str, float]) -> Group:
        weights = {term: weight * self._scales.get(term, self._lone_scale) for term, weight in terms.items()}
        return Group.of(wording, weights, {term: self.names[term] for term in terms if term in self.names})


class _Groups:
    def __init__(self, parts: Iterable[Group], least: float) -> None:
        """Each part joins the group that it is most like, or begins one."""
        self.all: list[Group] = []
        self.by_term: dict[str, dict[Group, None]] = defaultdict(dict)
        for part in parts:
            stop_if_abandoned()
            group = self.nearest(part, least)
            if group is None:
                group = Group()
                self.all.append(group)
            group.take_in(part)
            for term in part.weights:
                self.by_term[term][group] = None

    def suggested_by(self, term: str) -> Collection[Group]:
        """The groups that a part with this term may join."""
        holders = self.by_term.get(term, {})
        return holders if len(holders) <= _MOST_GROUPS_A_TERM else ()

    def nearest(self, part: Group, least: float) -> Group | None:
        products: dict[Group, float] = {}
        common_terms = []
        for term, weight in part.weights.items():
            suggested = self.suggested_by(term)
            for group in suggested:
                products[group] = products.get(group, 0.0) + weight * group.weights[term]
            if not suggested and term in self.by_term:
                common_terms.append(term)
        for term in common_terms:
            for group in self.by_term[term].keys() & products.keys():
                products[group] += part.weights[term] * group.weights[term]
        # No likeness is greater than its cosine, which leaves few to work out.
        least_product = 0.999 * least * part.length
        candidates = [group for group, product in products.items() if product >= least_product * group.length]
        likenesses = list(map(part.likeness, candidates))
        best = max(likenesses, default=0.0)
        return candidates[likenesses.index(best)] if best >= least else None


class _Holders(NamedTuple):
    """Of one term. Each number is a set of groups, with a bit for each."""

    groups: int
    suggested: int
    """Those that it suggests."""
    named: int
    """All that have it, if it is a name."""


class Grouping:
    """Leads and their phrases make groups, and mentions join those."""

    def __init__(self, leads: Sequence[Wording], phrases: Iterable[Phrase]) -> None:
        self._weighing = weighing = _Weighing(leads, phrases)
        self._singles = {wording: weighing.group_of(wording, terms) for wording, terms in weighing.telling.items()}
        self._groups = _Groups(self._singles.values(), _JOINS)
        # A story's first wordings may have too little in common. Its later ones show that the parts belong together.
        for _ in range(2):
            self._groups = _Groups(sorted(self._groups.all, key=lambda group: -len(group.wordings)), _MERGES)
        self._bits = {group: 1 << number for number, group in enumerate(self._groups.all)}
        self._holders_by_piece = cache(lambda languages: cache(partial(self._holders_in, languages=languages)))

    def may_be_mention(self, text: str, languages: tuple[str, ...]) -> bool:
        """Whether some group has two of its terms, or one of its names. This costs a fraction of making its wording."""
        met = likely = suggested = 0
        for some in filter(None, map(self._holders_by_piece(languages), text.lower().removesuffix(".").split())):
            for holders in some:
                likely |= holders.named or holders.groups & met
                suggested |= holders.suggested
                met |= holders.groups
        return bool(likely & suggested)

    def _holders_in(self, piece: str, languages: tuple[str, ...]) -> tuple[_Holders, ...]:
        """Of the terms in what stands between two spaces."""
        by_term, names, stem = self._groups.by_term, self._weighing.names, _stemmer(languages)
        bare = piece.rstrip(",.?!")
        if bare.isascii() and bare.isalpha() and bare not in by_term and stem(bare) not in by_term:
            return ()
        found = []
        for word in (token.folded for token in tokens_of(piece, languages) if token.is_telling):
            term = word if word in names else stem(word)
            if term in by_term:
                groups, suggested = self._as_bits(by_term[term]), self._as_bits(self._groups.suggested_by(term))
                found.append(_Holders(groups, suggested, named=groups if word in names else 0))
        return tuple(found)

    def _as_bits(self, groups: Iterable[Group]) -> int:
        return sum(map(self._bits.__getitem__, groups))

    def add_mention(self, wording: Wording) -> None:
        terms = self._weighing.terms_of(wording)
        if len(terms) < _FEWEST_TERMS:
            return
        single = self._weighing.group_of(wording, terms)
        if group := self._groups.nearest(single, _MENTIONS):
            self._singles[wording] = single
            group.wordings.append(wording)

    def stories(self) -> list[list[Wording]]:
        """Each story's wordings, the most typical first."""

        def typicality(wording: Wording, group: Group) -> float:
            repeats = sqrt(sqrt(len(wording.airings)))  # a misreading seldom repeats
            return self._singles[wording].likeness(group) * repeats

        return [sorted(one.wordings, key=partial(typicality, group=one), reverse=True) for one in self._groups.all]
