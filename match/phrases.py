"""Judge whether words that were found in a text make up a term: their order, signs, numbers and case."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from ..core.text import WORD
from .language.numbers import number_signs
from .spellings import Spelling, signs_in

_IN_NUMBER = regex.compile(r"(?<=\d)[.,:٫٬](?=\d)")
_BEFORE_BARE_FRACTION = regex.compile(r"(?<![\w.])\.(?=\d)")  # .5%
_IN_SPACED_NUMBER = regex.compile(r"(?<=(?<![\d\p{L}]|\d[.,:])\d{1,3}(?:\s\d{3})*)\s(?=\d{3}(?!\d))")  # 10 000
_SIGNS_BEFORE = regex.compile(r"[^\p{L}\p{M}\p{N}]*", regex.REVERSE)
_SIGNS_AFTER = regex.compile(r"[^\p{L}\p{M}\p{N}]*")


class Place(NamedTuple):
    """Characters of a text that may be a word or a term."""

    start: int
    end: int
    score: float


def phrases(
    spelling: Spelling,
    places: Sequence[Sequence[Place]],
    text: str,
    line_starts: Sequence[int],
    languages: Sequence[str],
) -> list[Place]:
    """Where a spelling stands, given the places of each of its words. Its score is that of its weakest word."""
    begun: list[Place] = []
    for number, (typed, candidates) in enumerate(zip(spelling.cased, places, strict=True)):
        fitting = [place for place in candidates if not typed or _has_case(typed, place, text, line_starts)]
        signs = spelling.signs[number]
        if number == 0:
            begun = [place for place in fitting if _may_begin(text, place.start, signs, languages)]
        else:
            begun = without_overlaps(list(_continued(begun, fitting, text, signs)), by_end=True)
    return [place for place in begun if _may_end(text, place.end, spelling, languages)]


def without_overlaps(places: Sequence[Place], by_end: bool = False) -> list[Place]:
    """Of places that overlap, or that end together if `by_end`, the surest. They come in the order of the text."""
    kept: list[Place] = []
    for place in sorted(places, key=lambda place: -place.score):
        if by_end:
            is_free = all(place.end != other.end for other in kept)
        else:
            is_free = all(place.end <= other.start or other.end <= place.start for other in kept)
        if is_free:
            kept.append(place)
    return sorted(kept)


def _continued(begun: Sequence[Place], following: Sequence[Place], text: str, signs: str) -> Iterator[Place]:
    for before in begun:
        for after in following:
            if before.end <= after.start and _may_join(text, before.end, after.start, signs):
                yield Place(before.start, after.end, min(before.score, after.score))


def _may_join(text: str, end: int, start: int, signs: str) -> bool:
    if WORD.search(text, end, start):
        return False
    if not signs:
        return not _IN_NUMBER.match(text, end)
    between = text[end:start]
    if signs in ".,:" and text[end - 1].isdigit() and text[start].isdigit():
        return len(between) == 1 and signs_in(between.replace("٫", ".")) == signs
    return signs in signs_in(between)


def _is_in_number(text: str, place: int, languages: Sequence[str]) -> bool:
    """Whether the character at this place stands between two parts of one number."""
    if _IN_SPACED_NUMBER.match(text, place):
        return any(number_signs(language)[0] == " " for language in languages)
    return _IN_NUMBER.match(text, place) is not None


def _may_begin(text: str, start: int, signs: str, languages: Sequence[str]) -> bool:
    if start and _is_in_number(text, start - 1, languages):
        return False
    if start and _BEFORE_BARE_FRACTION.match(text, start - 1) and not signs:
        return False
    before = _SIGNS_BEFORE.match(text, 0, start) if signs else None
    return before is None or signs_in(before[0]).endswith(signs)


def _may_end(text: str, end: int, spelling: Spelling, languages: Sequence[str]) -> bool:
    if not spelling.is_prefix and _is_in_number(text, end, languages):
        return False
    signs = spelling.signs[-1]
    after = _SIGNS_AFTER.match(text, end) if signs else None
    return after is None or signs_in(after[0]).startswith(signs)


def _has_case(typed: str, place: Place, text: str, line_starts: Sequence[int]) -> bool:
    """A line that is all capitals does not show case."""
    line_start = max(start for start in line_starts if start <= place.start)
    line_end = min((start for start in line_starts if start > place.start), default=len(text))
    if text[line_start:line_end].replace("ß", "").isupper():
        return True
    shown = "".join(WORD.findall(text, place.start, place.end))
    return all(one.isupper() == other.isupper() for one, other in zip(typed, shown, strict=False))
