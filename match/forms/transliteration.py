"""Spell a word in another script: a beam search over how it may sound and how each sound may be written."""

from collections.abc import Hashable
from functools import cache, lru_cache
from heapq import nsmallest
from math import inf, log
from typing import Protocol

from ...core.text import fold
from . import abugidas, alphabets
from .sounds import START, Choices, Steps
from .word_list import WordList

MOST_LISTED, MOST_GENERATED = 3, 160
_BEAM, _MOST_WAYS, _WIDEST_COST = 200, 16, 10.0
_SLACK = 1.0  # the likeliest next step may itself cost this much
_COMMONNESS = 0.25  # how much a word's frequency counts, beside its sound
_LISTED_MARGIN = 2.5
_Way = tuple[str, str, float]


class Writer(Hashable, Protocol):
    def write(self, last: str, sound: str) -> list[_Way]: ...
    def finished(self, text: str, last: str) -> Choices: ...


@cache
def writer_for(script: str, language: str) -> Writer | None:
    if script in abugidas.BLOCKS:
        return abugidas.Abugida(script)
    return alphabets.Alphabet(script, language) if script in alphabets.SCRIPTS else None


def generated(steps: Steps, writer: Writer) -> Choices:
    """Likely spellings, cheapest first. A short word gets few, as its far-fetched spellings are other words."""
    margin = min(1.5 + 0.7 * len(steps), 7.5)
    spellings = _search(steps, writer, None, margin)
    return _cheapest(spellings, MOST_GENERATED, margin)


def from_list(steps: Steps, writer: Writer, words: WordList) -> Choices:
    """The listed words that sound most like the steps, best first, each with the cost of its sound."""
    found = _search(steps, writer, words, _WIDEST_COST)
    ranks = {word: cost - _COMMONNESS * log(words.frequency(word)) for word, cost in found.items()}
    return {words.spelling(word): found[word] for word in _cheapest(ranks, MOST_LISTED, _LISTED_MARGIN)}


def _search(steps: Steps, writer: Writer, words: WordList | None, margin: float) -> Choices:
    """With a list, spellings are folded, and one that starts no listed word is dropped at once."""
    beams: list[dict[tuple[str, str], float]] = [{("", START): 0.0}, *({} for _ in steps)]
    for beam, onward in zip(beams, steps, strict=False):
        dearest = min(beam.values(), default=0) + margin
        for (text, last), so_far in nsmallest(_BEAM, beam.items(), key=lambda entry: entry[1]):
            for end, sounds, heard in onward:
                for letters, now, written in _ways(writer, last, sounds, words is not None):
                    cost, state = so_far + heard + written, (text + letters, now)
                    if cost > dearest + _SLACK:
                        break
                    if cost < beams[end].get(state, inf) and (words is None or _may_start(state[0], end, steps, words)):
                        beams[end][state] = cost
    spellings: Choices = {}
    for (text, last), so_far in beams[-1].items():
        for spelling, cost in writer.finished(text, last).items():
            spelling = fold(spelling) if words else spelling
            if spelling and (words is None or spelling in words):
                spellings[spelling] = min(so_far + cost, spellings.get(spelling, inf))
    return spellings


def _may_start(text: str, end: int, steps: Steps, words: WordList) -> bool:
    return end == len(steps) or words.has_start(text)  # a last letter may change as the word is finished


@lru_cache(50_000)
def _ways(writer: Writer, last: str, sounds: str, folded: bool) -> list[_Way]:
    ways = [("", last, 0.0)]
    for sound in sounds:
        ways = [
            (text + letters, now, cost + extra)
            for text, before, cost in ways
            for letters, now, extra in writer.write(before, sound)
        ]
        ways = nsmallest(_MOST_WAYS, ways, key=lambda way: way[2])
    return [(fold(text) if folded else text, now, cost) for text, now, cost in ways]


def _cheapest(costs: Choices, most: int, margin: float) -> Choices:
    best = nsmallest(most, costs.items(), key=lambda entry: entry[1])
    return {spelling: cost for spelling, cost in best if cost <= best[0][1] + margin}
