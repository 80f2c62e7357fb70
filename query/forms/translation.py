"""A word or a phrase in another language: what dictionaries give, and how it would be spelt by its sound."""

from functools import lru_cache
from heapq import nsmallest

from ...core.text import fold, scripts_in
from ...match.language.tags import LONGEST_WORD, covering
from .reading import readings
from .sounds import Choices
from .transliteration import MOST_GENERATED, from_list, generated, writer_for
from .vocabulary import Language, language_of

_MOST_WORDS, _SHORTEST_WORD = 6, 2
# How much dearer than the likeliest spelling a listed word may be, for each letter: to settle the search, and to count.
_NEAR, _FAR = 0.5, 0.9
_BESIDE_A_LEXICON = 24


def translations(text: str, language: Language) -> list[str]:
    """English is the pivot. Text in another script is taken to be in that script's commonest language."""
    scripts = scripts_in(text)
    is_english = language.tag.partition("-")[0] == "en"
    if scripts <= {"Latn"}:
        english = [] if is_english else [text]
    elif scripts <= language.scripts:
        return []
    else:
        english = [word for tag in covering((), scripts) for word in language_of(tag).glossary.to_english(text)]
    return english if is_english else [word for one in english[:1] for word in language.glossary.from_english(one)]


def transliterations(text: str, language: Language) -> list[str]:
    """Spellings in the language's script, likeliest first. Numbers in a phrase stay as they are."""
    words = fold(text).split()
    if scripts_in(text) <= language.scripts or len(words) > _MOST_WORDS:
        return []
    capitals = {fold(word) for word in text.split() if word.isupper()}
    phrases = {"": 0.0}
    for word in words:
        spellings = {word: 0.0} if scripts_in(word) <= language.scripts else _spelt(word, word in capitals, language)
        longer = ((f"{start} {end}", cost + more) for start, cost in phrases.items() for end, more in spellings.items())
        phrases = dict(nsmallest(MOST_GENERATED, longer, key=lambda entry: entry[1]))
    return [phrase.strip() for phrase in phrases]


@lru_cache(1000)
def _spelt(word: str, capitals: bool, language: Language) -> Choices:
    """A word of real text that sounds right settles it. Otherwise the word may be new, and is spelt by ear."""
    writer = writer_for(min(language.scripts), language.tag)
    heard = readings(word, capitals) if writer and _SHORTEST_WORD <= len(word) < LONGEST_WORD else []
    if not writer or not heard:
        return {}
    likeliest = min(generated(heard, writer, 1).values(), default=0.0)
    listed = from_list(heard, writer, language.words) if language.words.words else {}
    excess = {spelling: (cost - likeliest) / len(word) for spelling, cost in listed.items()}
    far = _FAR if writer.has_vowels else 1.5 * _FAR  # an abjad has many letters for one sound
    spellings = {spelling: float(rank) for rank, spelling in enumerate(s for s in listed if excess[s] <= far)}
    if language.words.is_from_text and any(share <= _NEAR for share in excess.values()):
        return spellings
    made = generated(heard, writer, _BESIDE_A_LEXICON if language.words.is_from_text else MOST_GENERATED)
    # The listed words have had their turn, and the rest of them are false friends.
    made = {spelling: cost for spelling, cost in made.items() if fold(spelling) not in language.words}
    return {spelling: cost - likeliest + len(spellings) for spelling, cost in made.items()} | spellings
