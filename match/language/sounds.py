"""Tell whether a speech recogniser may have spelt a name by ear."""

import re
from functools import lru_cache

from anyascii import anyascii

_FEWEST_CONSONANTS = 3
_DOUBLED = re.compile(r"(.)\1+")
_VOWELS = re.compile(r"[aeiouy]+(?<!e$)")  # a final e is mostly silent


@lru_cache(20_000)
def sound_of(folded: str) -> str:
    """A word's Metaphone code and its number of syllables. Empty where too many words would sound the same."""
    import jellyfish

    letters = _DOUBLED.sub(r"\1", anyascii(folded).lower())
    code = jellyfish.metaphone(letters) if letters.isalpha() else ""
    return f"{code}{len(_VOWELS.findall(letters))}" if len(code) >= _FEWEST_CONSONANTS else ""
