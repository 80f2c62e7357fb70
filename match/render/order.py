"""Turn text into the order in which its glyphs stand from left to right, and glyphs back into text."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations, islice, pairwise, permutations

import regex
from bidi.mirror import MIRRORED

from ...core.errors import MissingGlyphError
from ...core.text import is_right_to_left, script_of
from .fonts import reference_fonts
from .glyphs import KINZI, is_mark, spell
from .inventory import BASE, LEADING, REPH, TRAILING, glyph_names, inventory_of
from .shaping import bidi_order

_VIRAMA = r"\p{Canonical_Combining_Class=Virama}"
_SUBSCRIPT = rf"{_VIRAMA}\p{{L}}"
_MARK = regex.compile(rf"{_SUBSCRIPT}|.")
_SYLLABLE = regex.compile(rf".(?:{_SUBSCRIPT}|\p{{M}})*")
_CONSONANTS = regex.compile(rf"\P{{M}}(?:\p{{L}}|{_VIRAMA}|\p{{Indic_Syllabic_Category=Nukta}})*")
_USUAL_ORDER = [
    regex.compile(r"\p{Indic_Syllabic_Category=Nukta}(?<!့)"),  # Myanmar's dot below is a tone mark
    regex.compile(rf"{_SUBSCRIPT}|\p{{Indic_Syllabic_Category=Consonant_Medial}}"),
    regex.compile(r"\p{Indic_Syllabic_Category=Register_Shifter}"),
    regex.compile(r"\p{Indic_Syllabic_Category=Vowel_Dependent}"),
]
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"[\p{Bidi_Class=L}\p{Nd}]")
_KINZI_AFTER = regex.compile(rf"(\p{{L}}\p{{M}}*?)({KINZI})")  # the plain shaper leaves its three glyphs apart
_STACKER = KINZI[-1]  # sets the next consonant under the last
# Telugu, Kannada and Malayalam write a name or a loan with its virama shown, even where an ending follows.
_PARTABLE = regex.compile(r"(\p{L})[\u0c4d\u0ccd\u0d4d](?!\1)(?=\p{L})")
# In Malayalam and Devanagari it is often the font that shows a virama, but in Telugu and Kannada only the writer.
_CHOSEN_VIRAMA = regex.compile(r"[\u0c4d\u0ccd]")
_SHOWN_VIRAMA = regex.compile(_CHOSEN_VIRAMA.pattern + r"\p{Indic_Syllabic_Category=Consonant}")
_NON_JOINER = "\u200c"
_MOST_ORDERS, _MOST_PARTABLE = 120, 5


def syllables(word: str) -> list[str]:
    """Each letter with the marks and the consonants that are joined to it."""
    return _SYLLABLE.findall(word)


@lru_cache(50_000)
def row_of(folded: str) -> str:
    """The characters of a folded word, in the order of their glyphs from left to right."""
    if folded.isascii():
        return folded
    if _RIGHT_TO_LEFT.search(folded):
        if not _LEFT_TO_RIGHT.search(folded):
            return folded[::-1]
        return "".join(folded[place] for place, _ in bidi_order(folded, right_to_left=True))
    return "".join(map(_shaped, syllables(folded)))


@lru_cache(50_000)
def rows_of(folded: str) -> tuple[str, ...]:
    """`row_of` first, then the rows with a conjunct or two kept apart by a non-joiner, which folding drops."""
    places = [found.end() for found in islice(_PARTABLE.finditer(folded), _MOST_PARTABLE)]
    choices = (chosen for count in range(3) for chosen in combinations(places, count))
    parted = ((folded[start:end] for start, end in pairwise([0, *chosen, len(folded)])) for chosen in choices)
    return tuple(dict.fromkeys("".join(map(row_of, parts)) for parts in parted))


@lru_cache(50_000)
def _shaped(syllable: str) -> str:
    script = script_of(syllable[0])
    if len(syllable) == 1 or not script:
        return syllable
    try:
        glyphs = [glyph for glyph in spell(syllable, reference_fonts()) if glyph]
        names = glyph_names(syllable, glyphs, inventory_of(script).name_of)
    except MissingGlyphError:
        return syllable
    return "".join(names or syllable)


def text_of(names: Sequence[str]) -> tuple[str, list[int]]:
    """The text of a line's glyphs in logical order, and the place of a glyph for each of its characters."""
    shown = "".join(names)
    if shown.isascii():
        return shown, list(range(len(names)))
    pieces = [(_syllable_text(tuple(names[first:end])), first, end - 1) for first, end in _syllable_spans(names)]
    if _CHOSEN_VIRAMA.search(shown):
        pieces = _kept_apart(pieces)
    initials = "".join(piece[0] for piece, _, _ in pieces)
    if _RIGHT_TO_LEFT.search(initials):
        order = _logical_order(initials)
        pieces = [_mirrored(pieces[place]) if is_reversed else pieces[place] for place, is_reversed in order]
    places = []
    for piece, first, last in pieces:
        places += [first, *[last] * (len(piece) - 1)]
    return _KINZI_AFTER.sub(r"\2\1", "".join(piece for piece, _, _ in pieces)), places


def _kept_apart(pieces: list[tuple[str, int, int]]) -> list[tuple[str, int, int]]:
    """With a non-joiner after each virama that is shown inside a word. Without it, the quote would show a conjunct."""
    parted = [
        (text + _NON_JOINER if _SHOWN_VIRAMA.fullmatch(text[-1] + following[0]) else text, first, last)
        for (text, first, last), (following, _, _) in pairwise(pieces)
    ]
    return parted + pieces[-1:]


def _mirrored(piece: tuple[str, int, int]) -> tuple[str, int, int]:
    text, first, last = piece
    return MIRRORED.get(text, text), first, last


def _logical_order(shown: str) -> list[tuple[int, bool]]:
    """Reordering undoes itself, if it is given the line from the side on which it begins."""
    right_to_left = sum(map(is_right_to_left, shown))
    if 2 * right_to_left < sum(map(str.isalpha, shown)):
        return bidi_order(shown, right_to_left=False)
    last = len(shown) - 1
    if not _LEFT_TO_RIGHT.search(shown):
        return [(last - place, True) for place in range(len(shown))]
    return [(last - place, is_reversed) for place, is_reversed in reversed(bidi_order(shown[::-1], right_to_left=True))]


@cache
def role_of(name: str) -> int:
    script = script_of(name[0])
    role = inventory_of(script).roles.get(name) if script else None
    if role is None:
        return TRAILING if is_mark(name[0]) else BASE
    return role


def _syllable_spans(names: Sequence[str]) -> list[tuple[int, int]]:
    """A syllable is some leading glyphs, a base, and some trailing ones."""
    starts = [0]
    for place in range(1, len(names)):
        before, name = names[place - 1], names[place]
        is_apart = not (_is_letter(before) and _is_letter(name))
        is_stacked = before == _STACKER and names[place - 2] != KINZI[1]
        if is_stacked and not is_apart:
            continue
        if is_apart or (role_of(name) in (BASE, LEADING) and role_of(before) != LEADING):
            starts.append(place)
    return list(zip(starts, [*starts[1:], len(names)], strict=True))


@cache
def _is_letter(name: str) -> bool:
    return name[0].isalpha() or is_mark(name[0])


@lru_cache(50_000)
def _syllable_text(names: tuple[str, ...]) -> str:
    """The order of its characters that the shaper draws as these glyphs. The usual order is tried first."""
    if len(names) == 1:
        return names[0]
    consonants, marks = [], []
    parts = " ".join(names).replace(f"{_STACKER} ", _STACKER).split()
    for name in sorted(parts, key=lambda name: role_of(name) != REPH):
        ligature = _CONSONANTS.match(name)
        if ligature:
            consonants.append(ligature[0])
        marks += _MARK.findall(name, ligature.end() if ligature else 0)
    marks = sorted(_with_whole_vowels(marks), key=_usual_place)
    orders = ("".join([*consonants, *order]) for order in islice(permutations(marks), _MOST_ORDERS))
    shown = "".join(names)
    text = next((text for text in orders if row_of(text) == shown), "".join(consonants + marks))
    return unicodedata.normalize("NFC", text)


def _usual_place(mark: str) -> tuple[int, bool]:
    """Where several orders are drawn alike, writers type a subscript that is drawn in front after any others."""
    group = next((at for at, pattern in enumerate(_USUAL_ORDER) if pattern.match(mark)), len(_USUAL_ORDER))
    return group, len(mark) > 1 and role_of(mark) == LEADING


def _with_whole_vowels(marks: list[str]) -> list[str]:
    script = script_of(marks[0][0]) if marks else ""
    for vowel, parts in inventory_of(script).split_vowels.items() if script else ():
        if set(parts) <= set(marks):
            place = marks.index(parts[-1])
            return [vowel if at == place else mark for at, mark in enumerate(marks) if at == place or mark not in parts]
    return marks
