"""What a reading is asked for, and what it answers."""

from dataclasses import dataclass
from typing import NamedTuple

from .passages import Extent

THRESHOLD = 0.5
"""The least score of a hit, unless the user sets another."""

LONGEST_TERM, MOST_TERMS = 200, 100_000


@dataclass(frozen=True, slots=True)
class Term:
    """A word or a phrase as it was typed, with its signs. After a closing *, its last word may go on."""

    text: str
    match_case: bool = False
    is_loose: bool = False
    """Whether it is also met with or without accents, and in speech by a spelling that sounds the same."""


class Match(NamedTuple):
    """A term in one passage. A phrase that wraps has an extent on each of its lines."""

    term: Term
    extents: tuple[Extent, ...]
    score: float


class Word(NamedTuple):
    """One word of a reading's text, as it is written there."""

    text: str
    extent: Extent
    is_listed: bool
    """Whether a lexicon has it. A number is listed."""
