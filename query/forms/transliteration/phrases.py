"""Choose the spellings to look for: words of the lexicon that sound right, or else spellings made by ear."""

import re
from functools import lru_cache
from heapq import nsmallest
from operator import itemgetter

from ....core.text import fold, scripts_in
from ....match.language.tags import LONGEST_WORD
from ..plain_words import is_plain
from ..vocabulary import Language, language_of
from .beam_search import MOST_GENERATED, from_list, generated, writer_for
from .pronunciation import pronunciations
from .sounds import Choices

_MOST_WORDS, _SHORTEST_WORD = 6, 2
# How much more than the likeliest spelling a listed word may cost, for each letter.
_SETTLING_EXCESS = 0.5  # and still be taken for the word, so that no spellings are made
_GREATEST_EXCESS = 0.9  # and still be looked for
_ABJAD_LENIENCE = 1.5  # an abjad has many letters for one sound
_MOST_GENERATED_BESIDE_A_LEXICON = 24
_LONGEST_SHORT_WORD, _EVERYDAY_FREQUENCY = 4, 1e-4


def transliterations(text: str, language: Language) -> list[str]:
    """Spellings in the language's script, likeliest first. A word with a digit or a sign stays as it is."""
    words = text.split()
    if scripts_in(text) <= language.scripts or len(words) > _MOST_WORDS or _has_only_false_friends(text, language):
        return []
    phrases = {"": 0.0}
    for word in words:
        parts = re.split("(-)", word) if is_plain(word) else [word]
        for part in [" ", *parts]:
            spellings = _spellings_of(part, language)
            longer = {start + end: cost + more for start, cost in phrases.items() for end, more in spellings.items()}
            phrases = dict(nsmallest(MOST_GENERATED, longer.items(), key=itemgetter(1)))
    return [phrase.strip() for phrase in phrases]


def _has_only_false_friends(text: str, language: Language) -> bool:
    """Without its vowels, a short everyday word is some other word: "soon" would find سان, as in Saint-Germain."""
    is_short = len(text) <= _LONGEST_SHORT_WORD and text.islower()
    borrows_few_words = language.code in ("ar", "fa")  # Urdu has many English ones, such as army
    return is_short and borrows_few_words and language_of("en").words.frequency(text) >= _EVERYDAY_FREQUENCY


def _spellings_of(part: str, language: Language) -> Choices:
    if not is_plain(part) or scripts_in(part) <= language.scripts:
        return {part: 0.0}
    return _spelt(fold(re.sub("['’]", "", part)), part.isupper(), language)


@lru_cache(1000)
def _spelt(word: str, is_in_capitals: bool, language: Language) -> Choices:
    """A word of real text that sounds right settles it. Otherwise the word may be new, and is spelt by ear."""
    writer = writer_for(min(language.scripts), language.tag)
    if not writer or not _SHORTEST_WORD <= len(word) < LONGEST_WORD:
        return {}
    heard, lexicon = pronunciations(word, is_in_capitals), language.words
    if not heard:
        return {}
    least_cost = min(generated(heard, writer, 1).values(), default=0.0)
    listed = from_list(heard, writer, lexicon) if lexicon.words else {}
    excesses = {spelling: (cost - least_cost) / len(word) for spelling, cost in listed.items()}
    greatest = _GREATEST_EXCESS if writer.has_vowels else _ABJAD_LENIENCE * _GREATEST_EXCESS
    close = [spelling for spelling, excess in excesses.items() if excess <= greatest]
    ranked = {spelling: float(rank) for rank, spelling in enumerate(close)}
    if lexicon.is_from_text and any(excess <= _SETTLING_EXCESS for excess in excesses.values()):
        return ranked
    made = generated(heard, writer, _MOST_GENERATED_BESIDE_A_LEXICON if lexicon.is_from_text else MOST_GENERATED)
    # A made spelling that the lexicon has, but that was not chosen above, is some other word.
    unlisted = {spelling: cost for spelling, cost in made.items() if fold(spelling) not in lexicon}
    return {spelling: cost - least_cost + len(ranked) for spelling, cost in unlisted.items()} | ranked
