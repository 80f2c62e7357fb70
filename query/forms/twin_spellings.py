"""Spellings of one word that are both in use: Müller and Mueller, हिंदी and हिन्दी, عبد الله and عبدالله."""

import re
from collections.abc import Iterator

from ...core.text import fold, scripts_in
from .plain_words import is_plain
from .vocabulary import SERBIAN_AND_ITS_KIN, Language

_TRANSCRIBED = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"}

_VIRAMA = "\u094d"
# A dot above may stand for the nasal that is said in the same place as the next consonant.
_NASALS = {"ङ": "कखगघ", "ञ": "चछजझ", "ण": "टठडढ", "न": "तथदध", "म": "पफबभ"}
_DOT = "\u0902"
_GLIDES = {"यी": "ई", "ये": "ए"}

_LOOSELY_SPACED = {"Arab", "Hang"}
_SHORTEST_PART, _SHORTEST_PART_ELSEWHERE = 2, 3
_WITH_SHORT_PARTS = {"fa", "ko"}
_MOST_WORDS, _MOST_CUTS = 4, 2


def twin_spellings(text: str, language: Language) -> list[str]:
    """Those that a channel in this language may show."""
    scripts = scripts_in(text)
    if not is_plain(text) or not scripts <= language.scripts:
        return []
    text = text.lower()
    twins = list(_joined(text, language))
    if scripts == {"Latn"}:
        twins += _transcriptions(text, language)
    elif scripts == {"Deva"}:
        twins += _devanagari_twins(text)
    elif scripts <= _LOOSELY_SPACED and " " not in text:
        twins += _parted(text, language)
    return [twin for twin in dict.fromkeys(twins) if twin != text]


def _transcriptions(text: str, language: Language) -> Iterator[str]:
    """Most words with ue or ae never had an umlaut, so one is put back only if that makes a listed word."""
    yield text.translate(str.maketrans(_TRANSCRIBED))
    for letter, pair in _TRANSCRIBED.items():
        if pair in text:
            restored = text.replace(pair, letter)
            changed = set(fold(restored).split()) - set(fold(text).split())
            is_serbian_dj = letter == "đ" and language.code in SERBIAN_AND_ITS_KIN
            if all(word in language.words for word in changed) or is_serbian_dj:
                yield restored


def _devanagari_twins(text: str) -> list[str]:
    dotted = spelt_out = text
    for nasal, consonants in _NASALS.items():
        dotted = re.sub(f"{nasal}{_VIRAMA}(?=[{consonants}])", _DOT, dotted)
        spelt_out = re.sub(f"{_DOT}(?=[{consonants}])", nasal + _VIRAMA, spelt_out)
    with_vowels = with_glides = text
    for glide, vowel in _GLIDES.items():
        with_vowels = re.sub(f"(?<=[^ {_VIRAMA}]){glide}(?= |$)", vowel, with_vowels)
        with_glides = re.sub(f"(?<=[^ ]){vowel}(?= |$)", glide, with_glides)
    return [dotted, spelt_out, with_vowels, with_glides]


def _joined(text: str, language: Language) -> Iterator[str]:
    """With two neighbours as one word. Where spaces are not a matter of taste, that must be a listed word."""
    words = text.split()
    for place in range(1, len(words)) if len(words) <= _MOST_WORDS else ():
        first, second = words[place - 1 : place + 1]
        is_compound = min(len(first), len(second)) >= _SHORTEST_PART_ELSEWHERE
        if scripts_in(text) <= _LOOSELY_SPACED or (is_compound and fold(first + second) in language.words):
            yield " ".join([*words[: place - 1], first + second, *words[place + 1 :]])


def _parted(word: str, language: Language) -> list[str]:
    """As two listed words."""

    def commonness(cut: int) -> float:
        return min(language.words.frequency(fold(part)) for part in (word[:cut], word[cut:]))

    shortest = _SHORTEST_PART if language.code in _WITH_SHORT_PARTS else _SHORTEST_PART_ELSEWHERE
    cuts = filter(commonness, range(shortest, len(word) - shortest + 1))
    return [f"{word[:cut]} {word[cut:]}" for cut in sorted(cuts, key=commonness, reverse=True)[:_MOST_CUTS]]
