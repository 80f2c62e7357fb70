"""Tell whether a speech recogniser may have spelt a name by ear."""

import re
from functools import lru_cache

from anyascii import anyascii

_FEWEST_LETTERS, _FEWEST_CONSONANTS = 4, 3
_DOUBLED = re.compile(r"(.)\1+")
_VOWELS = re.compile(r"[aeiouy]+(?<!e$)")  # a final e is mostly silent


@lru_cache(20_000)
def sound_of(folded: str) -> str:
    """A word's Metaphone code with its number of syllables, or with its vowels if the code is short."""
    import jellyfish

    letters = _DOUBLED.sub(r"\1", anyascii(folded).lower())
    if not letters.isalpha() or len(letters) < _FEWEST_LETTERS:
        return ""
    code, vowels = jellyfish.metaphone(letters), _VOWELS.findall(letters)
    return f"{code}{len(vowels)}" if len(code) >= _FEWEST_CONSONANTS else code + "".join(vowels)
