"""The words and names that are on air more than usual."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf

from ...query.scope import Scope
from ..search import search
from ..store import Store
from .phrases import Phrase, distinct, phrases_in
from .wordings import earlier, of_kinds, settled, surprise, tokens_of, watched_ratio, wordings_in

RISING_COLUMNS = "hits", "expected", "id", "word"

_EARLIER_PERIODS = 7
_MOST_SAID = 20_000
"""Nearly every sentence is new, so each costs time. A sample of so many is enough to rank words by."""
_FEWEST_HITS, _FEWEST_FOR_A_PLAIN_WORD = 2, 3


@dataclass(frozen=True, slots=True)
class RisingWord:
    word: str
    query: str
    """With `--exact`, it finds the hits that were counted."""
    id: str | None
    """Of its newest hit."""
    hits: int
    expected: float
    """At its rate in the seven periods before."""


def hits_of(store: Store, scope: Scope, queries: Iterable[str]) -> tuple[Counter[str], dict[str, str | None]]:
    """How many hits each query has, and the id of its newest. A count that is shown must be a search's own."""
    counts: Counter[str] = Counter()
    newest: dict[str, str | None] = {}
    scope = replace(scope, queries=tuple(queries)).exactly()
    for found in search(store, scope) if scope.queries else ():
        counts[found.hit.keyword] += 1
        newest.setdefault(found.hit.keyword, found.hit.id)
    return counts, newest


def _counts_before(store: Store, before: Scope, every: int, phrases: list[Phrase]) -> Counter[Phrase]:
    longer: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for phrase in phrases:
        if len(phrase.tokens) > 1:
            longer[phrase.folded[0]].append(phrase.folded)
    counts: dict[str | tuple[str, ...], int] = defaultdict(int)
    for text, languages, count, _ in store.words.text_counts(before, every):
        words = tuple([token.folded for token in tokens_of(text, languages)])
        for place, word in enumerate(words):
            counts[word] += count
            if word in longer:
                for folded in longer[word]:
                    counts[folded] += count * (words[place : place + len(folded)] == folded)
    return Counter({one: counts[one.folded if len(one.tokens) > 1 else one.folded[0]] for one in phrases})


def _is_frequent(phrase: Phrase) -> bool:
    return phrase.airings >= (_FEWEST_HITS if phrase.is_name else _FEWEST_FOR_A_PLAIN_WORD)


def rising(store: Store, scope: Scope, most: int = 20) -> list[RisingWord]:
    """Those most above their rate in the seven periods before. The period is the archive's last day by default."""
    now = settled(store, scope)
    before = earlier(now, _EARLIER_PERIODS)
    said = of_kinds(now, is_shown=False)
    said_every = 1 + store.words.count(said) // _MOST_SAID if said else 1
    phrases = [one for one in phrases_in(wordings_in(store, now, said_every)) if _is_frequent(one)]
    before_every = store.words.sampling_step(before)
    counts_before = _counts_before(store, before, before_every, phrases)
    ratio = watched_ratio(store, now, before)

    def rise(phrase: Phrase, most_airings: float = inf) -> float:
        # A word that the sample lacks may still have aired, so it is given half of one sampled passage.
        expected = (counts_before[phrase] + before_every / 2) * (ratio or 1)
        return surprise(min(phrase.airings, most_airings), expected) * (0.5 + phrase.rarity + phrase.is_name)

    spare = most // 2 if said_every > 1 else 0  # a sample overrates some words, which their real counts then show
    chosen = distinct(sorted(filter(rise, phrases), key=rise, reverse=True), most + spare)
    lone_names = {one.folded[0]: one for one in phrases if len(one.tokens) == 1 and one.is_name}
    queries = {}
    for phrase in chosen:  # a name's count takes in its surname standing alone
        forms = dict.fromkeys([phrase, lone_names.get(phrase.folded[-1], phrase)])
        queries[phrase] = " OR ".join(f'"{form.text}"' for form in forms)
    hits, newest = hits_of(store, now, queries.values())
    if spare:
        chosen = sorted(chosen, key=lambda phrase: rise(phrase, hits[queries[phrase]]), reverse=True)[:most]
        queries = {phrase: queries[phrase] for phrase in chosen}
    return [
        RisingWord(phrase.text, query, newest[query], hits[query], round(counts_before[phrase] * ratio, 1))
        for phrase, query in queries.items()
        if hits[query] >= _FEWEST_HITS
    ]
