"""The letters of a language that has no word list, from Unicode's names for countries and languages in it."""

from collections import Counter

from ...core.text import WORD
from .tags import locale_of


def words_of_names(language: str) -> list[str]:
    """In small letters, and with their repeats. Empty if the language has no such names."""
    locale = locale_of(language)
    if locale is None:
        return []
    names = [*locale.territories.values(), *locale.languages.values(), *locale.currencies.values()]
    return WORD.findall(" ".join(names).lower())


def letter_shares(language: str) -> dict[str, float]:
    """Each small letter or mark, with the share of words that has it."""
    words = words_of_names(language)
    counts = Counter(letter for word in words for letter in set(word))
    return {letter: count / len(words) for letter, count in counts.items()}
