"""What a search index files a reading under, and looks a term up by.

Most keys are folded words. A reading meets a term only if it has the term's keys, so an index leaves out no hit.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from ..core.text import is_right_to_left, is_unspaced, script_of, without_accents
from .language.sounds import sound_of
from .render.inventory import has_glyph
from .render.order import row_of
from .spellings import Spelling

_PREFIX_LENGTH = 3


def row_keys(row: str) -> list[str]:
    """Where words run on, each Han character is a key, and each pair of other glyphs."""
    if not is_unspaced(row[0]):
        return [row[::-1] if is_right_to_left(row[0]) or is_right_to_left(row[-1]) else row]
    pairs = [one + other for one, other in pairwise(row) if not is_han(one) and not is_han(other)]
    return [*filter(is_han, row), *pairs]


def is_han(character: str) -> bool:
    return script_of(character) == "Hani"


def prefix_key(folded: str) -> list[str]:
    plain = without_accents(folded)
    return [f"{plain[:_PREFIX_LENGTH]}*"] if len(plain) >= _PREFIX_LENGTH else []


def sound_key(folded: str) -> list[str]:
    sound = "" if is_unspaced(folded[0]) else sound_of(folded)
    return [f"~{sound}"] if sound else []


def keys_of_shown_word(folded: str) -> Iterator[str]:
    """Of a word in a reading's text, in a script with spaces."""
    yield folded
    yield from prefix_key(folded)
    if not folded.isascii():
        yield from row_keys(row_of(folded))
        yield from row_keys(row_of(without_accents(folded)))


@lru_cache(50_000)
def _keys_of_wanted_word(folded: str) -> tuple[str, ...]:
    """A rare glyph is looked for in the pictures, so no reading can have been filed under it."""
    if folded.isascii():
        return (folded,)
    return tuple(key for key in row_keys(row_of(folded)) if all(map(has_glyph, key)))


def word_keys(spelling: Spelling, by_sound: bool = False) -> Iterator[str]:
    """The keys of each word of a spelling, those of the longest word first."""
    whole = spelling.words[:-1] if spelling.is_prefix else spelling.words
    for word in sorted(whole, key=len, reverse=True):
        sound = sound_key(word) if by_sound else ()
        yield from sound or _keys_of_wanted_word(word)
    if spelling.is_prefix:
        yield from prefix_key(spelling.words[-1])
