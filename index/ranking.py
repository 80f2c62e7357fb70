"""TF-IDF, with one minute of one source for a document."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from math import log, log2

from ..query.questions import Found

STOP_SHARE = 0.25
"""A word in more than this share of all minutes is a stop word."""

_LEAST_SHARE = 1e-9


def idf(share: float) -> float:
    """Of a word that is in this share of all minutes. Zero for a stop word."""
    return -log2(max(share, _LEAST_SHARE)) if share <= STOP_SHARE else 0.0


def ranked(hits: Sequence[Found], share_of: Callable[[str], float]) -> list[Found]:
    """The most relevant first. Hits of equal weight keep their order."""
    idf_of = cache(lambda term: idf(share_of(term)))
    counts: dict[object, Counter[str]] = defaultdict(Counter)
    for found in hits:
        term = found.hit.matched or found.hit.keyword.strip('"')
        counts[_minute_of(found)][term] += max(len(found.extents), 1)
    weights = {
        minute: sum((1 + log(count)) * idf_of(term) for term, count in terms.items())
        for minute, terms in counts.items()
    }
    return sorted(hits, key=lambda found: -weights[_minute_of(found)] * found.hit.score)


def _minute_of(found: Found) -> object:
    return found.origin.id, found.hit.start // 60
