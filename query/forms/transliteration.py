"""Spell a word in another script: a beam search over how it may sound and how each sound may be written."""

from collections.abc import Hashable, Iterable
from functools import cache, lru_cache
from heapq import nsmallest
from math import inf, log
from operator import itemgetter
from typing import Protocol

from ...core.text import fold
from . import abugidas, alphabets
from .sounds import START, Choices, Step, Steps
from .word_list import WordList

MOST_LISTED, MOST_GENERATED = 3, 160
_LISTED_BEAM, _MOST_WAYS, _WIDEST_COST = 50, 16, 9.0
_SLACK = 1.0  # the likeliest next step may itself cost this much
_COMMONNESS = 0.25  # how much a word's frequency counts, beside its sound
_LISTED_MARGIN, _ABJAD_MARGIN = 2.5, 3.5
_Way = tuple[str, str, float]  # letters, the sound that is then last, cost
_Move = tuple[float, int, str, str]  # cost, the place reached in the word, letters, the sound that is then last
_folded = lru_cache(10_000)(fold)


class Writer(Hashable, Protocol):
    has_vowels: bool

    def write(self, last: str, sound: str) -> list[_Way]: ...
    def finished(self, text: str, last: str) -> Choices: ...


@cache
def writer_for(script: str, language: str) -> Writer | None:
    if script in abugidas.BLOCKS:
        return abugidas.Abugida(script)
    return alphabets.Alphabet(script, language) if script in alphabets.SCRIPTS else None


def generated(readings: list[Steps], writer: Writer, most: int = MOST_GENERATED) -> Choices:
    """Likely spellings, cheapest first. A short word gets few, as its far-fetched spellings are other words."""
    margin = min(1.5 + 0.7 * len(readings[0]), 7.5)
    spellings = _merged(_search(steps, writer, None, margin, most // len(readings) + 8) for steps in readings)
    return _cheapest(spellings, most, margin)


def from_list(readings: list[Steps], writer: Writer, words: WordList) -> Choices:
    """The listed words that sound most like a reading, best first, each with the cost of its sound."""
    found = _merged(_search(steps, writer, words, _WIDEST_COST, _LISTED_BEAM) for steps in readings)
    ranks = {word: cost - _COMMONNESS * log(words.frequency(word)) for word, cost in found.items()}
    # In a script with vowels, a short word's second-best match is seldom the same word.
    margin = min(_LISTED_MARGIN, 0.3 * len(readings[0]) + 0.2) if readings and writer.has_vowels else _ABJAD_MARGIN
    return {words.spelling(word): found[word] for word in _cheapest(ranks, MOST_LISTED, margin)}


def _search(steps: Steps, writer: Writer, words: WordList | None, margin: float, width: int) -> Choices:
    """With a list, spellings are folded, and one that starts no listed word is dropped at once."""
    beams: list[dict[tuple[str, str], float]] = [{("", START): 0.0}, *({} for _ in steps)]
    for beam, onward in zip(beams, steps, strict=False):
        dearest = min(beam.values(), default=0) + margin + _SLACK
        moves: dict[str, list[_Move]] = {}
        for (text, last), so_far in sorted(beam.items(), key=itemgetter(1))[:width]:
            if last not in moves:
                moves[last] = _moves(writer, last, onward, folded=words is not None)
            for extra, end, letters, now in moves[last]:
                cost, state = so_far + extra, (text + letters, now)
                if cost > dearest:
                    break
                # A word's last letter may change as it is finished, so the list is asked about it afterwards.
                is_possible = words is None or end == len(steps) or words.has_start(state[0])
                if is_possible and cost < beams[end].get(state, inf):
                    beams[end][state] = cost
    spellings: Choices = {}
    for (text, last), so_far in sorted(beams[-1].items(), key=itemgetter(1))[: None if words else 2 * width]:
        for spelling, cost in writer.finished(text, last).items():
            spelling = spelling[:-2] + _folded(spelling[-2:]) if words else spelling
            if spelling and (words is None or spelling in words):
                spellings[spelling] = min(so_far + cost, spellings.get(spelling, inf))
    return spellings


def _moves(writer: Writer, last: str, steps: list[Step], folded: bool) -> list[_Move]:
    """Every way to hear and write what comes next, cheapest first."""
    return sorted(
        (heard + written, end, letters, now)
        for end, sounds, heard in steps
        for letters, now, written in _ways(writer, last, sounds, folded)
    )


@lru_cache(50_000)
def _ways(writer: Writer, last: str, sounds: str, folded: bool) -> list[_Way]:
    ways = [("", last, 0.0)]
    for sound in sounds:
        ways = [
            (text + letters, now, cost + extra)
            for text, before, cost in ways
            for letters, now, extra in writer.write(before, sound)
        ]
        ways = nsmallest(_MOST_WAYS, ways, key=itemgetter(2))
    return [(_folded(text) if folded else text, now, cost) for text, now, cost in ways]


def _merged(found: Iterable[Choices]) -> Choices:
    """Each spelling at its lowest cost."""
    return dict(sorted((entry for costs in found for entry in costs.items()), key=itemgetter(1), reverse=True))


def _cheapest(costs: Choices, most: int, margin: float) -> Choices:
    best = nsmallest(most, costs.items(), key=itemgetter(1))
    return {spelling: cost for spelling, cost in best if cost <= best[0][1] + margin}
