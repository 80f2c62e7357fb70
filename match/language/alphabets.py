"""The letters of a language that has no word list, from Unicode's names for countries and languages in it."""

from collections import Counter

from ...core.text import WORD
from .tags import locale_of


def letter_shares(language: str) -> dict[str, float]:
    """Each small letter or mark, with the share of words that has it. Empty if the language has no such names."""
    locale = locale_of(language)
    if locale is None:
        return {}
    names = [*locale.territories.values(), *locale.languages.values(), *locale.currencies.values()]
    words = WORD.findall(" ".join(names).lower())
    counts = Counter(letter for word in words for letter in set(word))
    return {letter: count / len(words) for letter, count in counts.items()}
