"""The one test of whether two passages say the same, for tracking, replays, cooldowns and corrections.

A wording is a passage's folded letters and digits without spaces. A letter that was hard to read is followed by `?`.
"""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from math import inf
from typing import NamedTuple

import regex
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from .records.passages import Passage
from .text import without_accents

DOUBT = "?"
_SIGNS = regex.compile(r"[\p{Sc}%.]")
_DOUBTFUL_COST, _MARK_COST, _LETTER_COST = 0.15, 0.5, 1.0
_LEAST_ALLOWANCE, _ALLOWANCE_A_LETTER = 0.6, 1 / 120  # so a clear letter may differ only in a long passage
_ALLOWANCE_A_DOUBT = 0.2
_MOST_CHANGED_SHARE = 0.3
_FEWEST_TO_TRIM = 5
_FEWEST_IN_AN_OVERLAP = 8
_LEAST_UNWIPED_SHARE, _JUMBLED_SHARE = 0.35, 0.2


class _Letters(NamedTuple):
    text: str
    costs: tuple[float, ...]
    """What it costs to change or drop each letter."""

    def between(self, start: int, end: int) -> _Letters:
        return _Letters(self.text[start:end], self.costs[start:end])


def is_same_passage(one: Passage, other: Passage) -> bool:
    """Whether they have the same wording, as far as each has been seen."""
    return could_be_same(
        one.reading.wording, one.is_cut or not one.is_whole, other.reading.wording, other.is_cut or not other.is_whole
    )


def could_be_same(one: str, is_one_partial: bool, other: str, is_other_partial: bool) -> bool:
    """A partial wording may lack its beginning or its end."""
    if is_same_wording(one, other):
        return True
    if is_one_partial and is_part_of(one, other):
        return True
    if is_other_partial and is_part_of(other, one):
        return True
    return is_one_partial and is_other_partial and (_runs_into(one, other) or _runs_into(other, one))


def is_same_wording(one: str, other: str) -> bool:
    return one == other or _agree(_letters_of(one), _letters_of(other))


def near_wordings(wording: str, others: Iterable[str]) -> list[int]:
    """The places of those others that are worth giving to `is_same_wording`. It would refuse all the rest."""
    texts = [other.replace(DOUBT, "") for other in others]
    near = process.extract_iter(
        wording.replace(DOUBT, ""),
        texts,
        scorer=Levenshtein.normalized_distance,
        score_cutoff=_MOST_CHANGED_SHARE + 0.01,  # with room for rounding
    )
    return [place for _, _, place in near]


def is_part_of(part: str, whole: str) -> bool:
    """Whether `part` could be `whole` with some of it hidden, as while it slides, scrolls, types in or is wiped."""
    own, other = _letters_of(part), _letters_of(whole)
    return _lies_in(own, other) or _lacks_a_middle(own.text, other.text) or _is_half_wiped(own, other)


def plain_letters(wording: str) -> str:
    """Without signs and accents."""
    return without_accents(wording if wording.isalnum() else _SIGNS.sub("", wording))


def clear_letters(wording: str) -> int:
    """How many of its letters are not in doubt."""
    return len(wording) - 2 * wording.count(DOUBT)


@lru_cache(4096)
def _letters_of(wording: str) -> _Letters:
    text, costs = wording.replace(DOUBT, ""), list[float]()
    for character in wording:
        if character != DOUBT:
            costs.append(_cost_of(character))
        elif costs:
            costs[-1] = _DOUBTFUL_COST
    return _Letters(text, tuple(costs))


def _cost_of(character: str) -> float:
    category = unicodedata.category(character)
    if category in ("Nd", "Sc"):  # "5 dead" and "6 dead" are different news, however long the headline
        return inf
    return _MARK_COST if category.startswith("M") or character in ":," else _LETTER_COST


def _agree(one: _Letters, other: _Letters) -> bool:
    length = max(len(one.text), len(other.text))
    most_changes = int(_MOST_CHANGED_SHARE * length)
    if Levenshtein.distance(one.text, other.text, score_cutoff=most_changes) > most_changes:
        return False
    cost = 0.0
    for edit in Levenshtein.editops(one.text, other.text):
        dropped = inf if edit.tag == "insert" else one.costs[edit.src_pos]
        added = inf if edit.tag == "delete" else other.costs[edit.dest_pos]
        is_doubtful = min(dropped, added) == _DOUBTFUL_COST
        cost += max(dropped, added) if edit.tag == "replace" and not is_doubtful else min(dropped, added)
    # Where many letters are in doubt, some were not seen at all.
    doubts = min(one.costs.count(_DOUBTFUL_COST), other.costs.count(_DOUBTFUL_COST))
    return cost <= _LEAST_ALLOWANCE + _ALLOWANCE_A_LETTER * length + _ALLOWANCE_A_DOUBT * doubts


def _lies_in(part: _Letters, whole: _Letters) -> bool:
    if len(part.text) >= _FEWEST_TO_TRIM:  # a letter that is half hidden is often misread
        part = part.between(1, -1)
    if not part.text or len(part.text) > len(whole.text):
        return False
    if part.text in whole.text:
        return True
    place = fuzz.partial_ratio_alignment(part.text, whole.text, score_cutoff=100 * (1 - _MOST_CHANGED_SHARE))
    if place is None:
        return False
    # The alignment is as long as the part, so a letter more or less within it shifts one of its ends.
    starts = range(max(place.dest_start - 1, 0), place.dest_start + 2)
    ends = range(place.dest_end - 1, place.dest_end + 2)
    return any(_agree(part, whole.between(start, end)) for start in starts for end in ends)


def _lacks_a_middle(part: str, whole: str) -> bool:
    if not _FEWEST_IN_AN_OVERLAP <= len(part) < len(whole) - 1:
        return False
    return Prefix.similarity(part, whole) + Postfix.similarity(part, whole) >= len(part)


def _is_half_wiped(part: _Letters, whole: _Letters) -> bool:
    """Whether one end of it is the whole's, and the rest is a jumble."""
    for kept in (Prefix.similarity(part.text, whole.text), -Postfix.similarity(part.text, whole.text)):
        rest = part.costs[kept:] if kept >= 0 else part.costs[:kept]
        is_long = abs(kept) >= max(_FEWEST_IN_AN_OVERLAP, _LEAST_UNWIPED_SHARE * len(part.text))
        if is_long and rest and rest.count(_DOUBTFUL_COST) >= _JUMBLED_SHARE * len(rest):
            return True
    return False


def _runs_into(earlier: str, later: str) -> bool:
    """Whether the end of one is the beginning of the other."""
    first, second = _letters_of(earlier), _letters_of(later)
    overlap = max(min(len(first.text), len(second.text)) // 2, _FEWEST_IN_AN_OVERLAP)
    if overlap > min(len(first.text), len(second.text)):
        return False
    ending = first.between(len(first.text) - overlap, len(first.text))
    return _lies_in(ending, second) and _lies_in(second.between(0, overlap), first)
