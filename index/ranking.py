"""TF-IDF, with a segment for a document: one minute of one channel."""

from collections import Counter
from collections.abc import Callable, Iterable
from math import log, log2

STOP_IDF = 2.0
"""A word below this, which is one in a quarter of all segments, is a stop word."""

_FEWEST_SEGMENTS = 100  # for telling a stop word from the story of the day


def idf(holding: int, segments: int) -> float:
    """Zero for a stop word."""
    rarity = log2(max(segments, _FEWEST_SEGMENTS) / max(holding, 1))
    return rarity if rarity >= STOP_IDF else 0.0


def relevance(terms: Iterable[str], idf_of: Callable[[str], float]) -> float:
    """Of a segment, given the term of each sighting in it."""
    return sum((1 + log(count)) * idf_of(term) for term, count in Counter(terms).items())
