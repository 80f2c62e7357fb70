"""Spell a word in another script: a beam search over how it may sound and how each sound may be written."""

from collections.abc import Hashable, Iterable
from functools import cache, lru_cache
from heapq import nsmallest
from math import inf, log
from operator import attrgetter, itemgetter
from typing import NamedTuple, Protocol

from ....core.text import fold
from ..word_list import WordList
from . import abugidas, alphabets
from .sounds import START, Choices, Step, Steps, Writing

MOST_LISTED, MOST_GENERATED = 3, 160
_LISTED_BEAM, _MOST_WRITINGS, _WIDEST_COST = 50, 16, 9.0
_SLACK = 1.0  # the likeliest next step may itself cost this much
_COMMONNESS = 0.25  # how much a word's frequency counts, beside its sound
_LISTED_MARGIN, _ABJAD_MARGIN = 2.5, 3.5
_folded = lru_cache(10_000)(fold)

type _Beam = dict[tuple[str, str], float]
"""The cost of each spelling so far, with the last sound that it wrote."""


class Writer(Hashable, Protocol):
    """A script, as one language uses it."""

    has_vowels: bool

    def write(self, last: str, sound: str) -> list[Writing]:
        """Each way to write `sound` after the sound `last`."""

    def finished(self, text: str, last: str) -> Choices:
        """The ways to end a word."""


class _Move(NamedTuple):
    """A way to hear the next letters, up to the place `end`, and to write what is heard."""

    cost: float
    end: int
    letters: str
    last: str


@cache
def writer_for(script: str, language: str) -> Writer | None:
    if script in abugidas.BLOCKS:
        return abugidas.Abugida(script)
    return alphabets.Alphabet(script, language) if script in alphabets.SCRIPTS else None


def generated(pronunciations: list[Steps], writer: Writer, most: int = MOST_GENERATED) -> Choices:
    """Likely spellings, cheapest first. A short word gets few, as its far-fetched spellings are other words."""
    margin = min(1.5 + 0.7 * len(pronunciations[0]), 7.5)
    width = most // len(pronunciations) + 8
    spellings = _merged(_search(steps, writer, None, margin, width) for steps in pronunciations)
    return _cheapest(spellings, most, margin)


def from_list(pronunciations: list[Steps], writer: Writer, words: WordList) -> Choices:
    """The listed words that sound most like the word, best first, each with the cost of its sound."""
    found = _merged(_search(steps, writer, words, _WIDEST_COST, _LISTED_BEAM) for steps in pronunciations)
    ranks = {word: cost - _COMMONNESS * log(words.frequency(word)) for word, cost in found.items()}
    margin = _ABJAD_MARGIN
    if pronunciations and writer.has_vowels:  # there a short word's second-best match is seldom the same word
        margin = min(_LISTED_MARGIN, 0.3 * len(pronunciations[0]) + 0.2)
    return {words.spelling(word): found[word] for word in _cheapest(ranks, MOST_LISTED, margin)}


def _search(steps: Steps, writer: Writer, words: WordList | None, margin: float, width: int) -> Choices:
    """With a list, spellings are folded, and one that starts no listed word is dropped at once."""
    beams: list[_Beam] = [{} for _ in range(len(steps) + 1)]  # one for each place in the word
    beams[0]["", START] = 0.0
    for beam, onward in zip(beams, steps, strict=False):
        greatest_cost = min(beam.values(), default=0) + margin + _SLACK
        moves: dict[str, list[_Move]] = {}
        for (text, last), so_far in sorted(beam.items(), key=itemgetter(1))[:width]:
            if last not in moves:
                moves[last] = _moves(writer, last, onward, folded=words is not None)
            for extra, end, letters, now in moves[last]:
                cost, longer = so_far + extra, text + letters
                if cost > greatest_cost:
                    break
                # A word's last letter may change as it is finished, so the list is asked about it afterwards.
                is_possible = words is None or end == len(steps) or words.has_start(longer)
                if is_possible and cost < beams[end].get((longer, now), inf):
                    beams[end][longer, now] = cost
    return _finished(beams[-1], writer, words, width)


def _finished(beam: _Beam, writer: Writer, words: WordList | None, width: int) -> Choices:
    cheapest_first = sorted(beam.items(), key=itemgetter(1))
    spellings: Choices = {}
    for (text, last), so_far in cheapest_first if words else cheapest_first[: 2 * width]:
        for spelling, cost in writer.finished(text, last).items():
            if words:  # all but the ending is folded already
                spelling = spelling[:-2] + _folded(spelling[-2:])
            if spelling and (words is None or spelling in words):
                spellings[spelling] = min(so_far + cost, spellings.get(spelling, inf))
    return spellings


def _moves(writer: Writer, last: str, steps: list[Step], folded: bool) -> list[_Move]:
    """Cheapest first."""
    return sorted(
        _Move(step.cost + writing.cost, step.end, writing.letters, writing.last)
        for step in steps
        for writing in _writings(writer, last, step.sounds, folded)
    )


@lru_cache(50_000)
def _writings(writer: Writer, last: str, sounds: str, folded: bool) -> list[Writing]:
    """The likeliest ways to write several sounds in a row."""
    writings = [Writing("", last, 0.0)]
    for sound in sounds:
        longer = [
            Writing(start.letters + more.letters, more.last, start.cost + more.cost)
            for start in writings
            for more in writer.write(start.last, sound)
        ]
        writings = nsmallest(_MOST_WRITINGS, longer, key=attrgetter("cost"))
    return [one._replace(letters=_folded(one.letters)) for one in writings] if folded else writings


def _merged(found: Iterable[Choices]) -> Choices:
    """Each spelling at its lowest cost."""
    entries = [entry for costs in found for entry in costs.items()]
    entries.sort(key=itemgetter(1), reverse=True)  # a dict keeps a key's last value
    return dict(entries)


def _cheapest(costs: Choices, most: int, margin: float) -> Choices:
    """Those that cost at most `margin` more than the best."""
    best = nsmallest(most, costs.items(), key=itemgetter(1))
    return {spelling: cost for spelling, cost in best if cost <= best[0][1] + margin}
