"""What a search index files a reading under, and looks a term up by.

Most keys are folded words. A reading meets a term only if it has the term's keys, so an index leaves out no hit.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise, product

from ..core.text import is_right_to_left, is_unspaced, script_of, without_accents
from .language.sounds import sound_of
from .render.inventory import has_glyph
from .render.order import row_of, rows_of
from .spellings import Spelling

_PREFIX_LENGTH, _MOST_CHOICES = 3, 2

type Need = tuple[str, ...]
"""Keys of which a reading must have one."""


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


def outline_key(row: str) -> str:
    """The first glyphs and the length of a word. A blurred word could be hundreds of others, but has few outlines."""
    return f"{row[: 1 if script_of(row[0]) == 'Hang' else 2]}?{len(row)}"


@lru_cache(50_000)
def _needs_of_word(folded: str) -> tuple[Need, ...]:
    """A rare glyph is looked for in the pictures, so no reading can have been filed under it."""
    row, *other_rows = rows_of(folded)
    keys = [key for key in row_keys(row) if key.isascii() or all(map(has_glyph, key))]
    if keys and not is_unspaced(row[0]):
        return (tuple(dict.fromkeys([keys[0], *other_rows, *map(outline_key, rows_of(folded))])),)
    return tuple((key,) for key in keys)


def needs_of(spelling: Spelling, by_sound: bool = False) -> Iterator[Need]:
    """What a reading must be filed under to meet a spelling, the longest word's needs first."""
    whole = spelling.words[:-1] if spelling.is_prefix else spelling.words
    for word in sorted(whole, key=len, reverse=True):
        sound = tuple(sound_key(word)) if by_sound else ()
        yield from [sound] if sound else _needs_of_word(word)
    if spelling.is_prefix:
        yield from ((key,) for key in prefix_key(spelling.words[-1]))


def key_sets(needs: Iterable[Need]) -> Iterator[frozenset[str]]:
    """A reading that meets the needs has all of one of these. The first few choices narrow a search enough."""
    needs = list(needs)
    fixed = [need[0] for need in needs if len(need) == 1]
    choices = [need for need in needs if len(need) > 1][:_MOST_CHOICES]
    return (frozenset([*fixed, *chosen]) for chosen in product(*choices))
