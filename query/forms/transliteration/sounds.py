"""The sounds that every transliteration passes through. They are written as Devanagari letters, vowels in full."""

from typing import NamedTuple

VOWELS = "अआइईउऊऋऎएऐऒओऔऍऑ"
"""ऎ and ऒ are the short e and o of the south; ऍ and ऑ are the vowels of English cat and cot."""
NASAL = "ं"
START = "^"
# Sounds that Devanagari writes with a dot below, as single characters.
Z, F, FLAP = "\u095b", "\u095e", "\u095c"
_NAMED = str.maketrans({"Z": Z, "F": F, "R": FLAP, "-": None})

Choices = dict[str, float]
"""Spellings or sounds, each with its cost: about the negative logarithm of its odds against the likeliest."""


class Step(NamedTuple):
    """One way to read the letters from some place in a word up to `end`."""

    end: int
    sounds: str
    cost: float


Steps = list[list[Step]]
"""The steps that start at each place in a word."""


class Writing(NamedTuple):
    """One way to write a sound. `last` is the sound that the next one then follows."""

    letters: str
    last: str
    cost: float


def choices(text: str) -> Choices:
    """Read a table's cell, such as "क ख:2 -:3". A cost of 0 is left out, and "-" is nothing."""
    parts = (part.partition(":") for part in text.split())
    return {choice.translate(_NAMED): float(cost or 0) for choice, _, cost in parts}


def table(text: str) -> dict[str, Choices]:
    """Read rows such as "कख=k c:1", parted by bars or lines. Each sound on the left has the choices on the right."""
    rows = (row.strip().split("=") for row in text.replace("\n", "|").split("|") if row.strip())
    return {sound: choices(cell) for sounds, cell in rows for sound in sounds.translate(_NAMED)}


def is_consonant(sound: str) -> bool:
    return sound not in VOWELS + NASAL + START
