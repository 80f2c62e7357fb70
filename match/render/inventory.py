"""Each script's glyphs, named by the text that they stand for. The shaper supplies all that is known of them."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np
import regex
import uharfbuzz as hb

from ...core.errors import MissingGlyphError
from ...core.runtime.cache import Arrays, cached
from ...core.text import fold_word, script_of
from .fonts import bundled_fonts, reference_fonts
from .glyphs import Glyph, font_of, is_mark, is_virama, letters_of, spelt_samples

RULES = 7
"""Rises when this package would draw, name or fold the same text otherwise."""

BASE, LEADING, TRAILING, REPH = range(4)
"""A glyph's role in its syllable. A reph is a first consonant that is drawn after the base."""

COMMON_SCRIPTS = (
    "Arab", "Armn", "Beng", "Cyrl", "Deva", "Ethi", "Geor", "Grek", "Gujr", "Guru", "Hang", "Hani", "Hebr", "Hira",
    "Kana", "Khmr", "Knda", "Laoo", "Latn", "Mlym", "Mymr", "Orya", "Sinh", "Taml", "Telu", "Thai",
)  # fmt: skip
"""Those that are found by sight. Any other is read when its language is named."""


def rendering(scripts: Iterable[str] = ()) -> tuple[object, ...]:
    """For the key of a cache: all that the glyphs of the common scripts, and of any others, depend on."""
    others = sorted(set(scripts).difference(COMMON_SCRIPTS))
    return *_common_rendering(), [font_of(script, reference_fonts()).identity for script in others]


@cache
def _common_rendering() -> tuple[object, ...]:
    libraries = hb.version_string(), regex.__version__, unicodedata.unidata_version
    return RULES, libraries, [font.identity for font in bundled_fonts()]


class Inventory:
    """Two glyphs may have one name, where a font has two forms of a sign."""

    def __init__(self, arrays: Arrays) -> None:
        self.names: list[str] = arrays["names"].tolist()
        self._arrays = arrays

    @cached_property
    def glyphs(self) -> list[Glyph]:
        fonts = map(reference_fonts().font_for, self._arrays["font_characters"].tolist())
        return list(zip(fonts, self._arrays["glyph_ids"].tolist(), strict=True))

    @cached_property
    def name_of(self) -> dict[Glyph, str]:
        return dict(zip(self.glyphs, self.names, strict=True))

    @cached_property
    def roles(self) -> dict[str, int]:
        return dict(zip(self.names, self._arrays["roles"].tolist(), strict=True))

    @cached_property
    def split_vowels(self) -> dict[str, list[str]]:
        """The names of the glyphs of each vowel sign that is drawn in parts, those with most parts first."""
        entries = sorted((entry.split() for entry in self._arrays["split_vowels"].tolist()), key=len, reverse=True)
        return {vowel: parts for vowel, *parts in entries}

    @cached_property
    def letters(self) -> frozenset[str]:
        """The folded characters that can be read."""
        return frozenset("".join([*map(fold_word, self.names), *self.split_vowels]))


@cache
def inventory_of(script: str) -> Inventory:
    return Inventory(cached(f"the glyphs of {script}", rendering([script]), lambda: _listed(script), quick=True))


def has_glyph(character: str) -> bool:
    """Whether a folded character is among the everyday ones of its script, which every reading allows for."""
    if character.isascii():
        return True
    try:
        return character in inventory_of(script_of(character) or "Kana").letters  # the long vowel mark has no script
    except MissingGlyphError:
        return False


@cache
def inventory_digest() -> str:
    """Changes when a common script gains or loses a glyph, or one changes its role. Pixels do not count."""

    def make() -> Arrays:
        roles = [sorted(inventory_of(script).roles.items()) for script in COMMON_SCRIPTS]
        return {"digest": np.array(hashlib.sha256(repr((RULES, roles)).encode()).hexdigest())}

    return str(cached("the glyphs of all scripts", rendering(), make)["digest"])


def glyph_names(text: str, glyphs: Sequence[Glyph], known: dict[Glyph, str]) -> list[str] | None:
    """One glyph that is not known stands for what the others leave over. None if that does not settle it."""
    unknown = [glyph for glyph in glyphs if glyph not in known]
    if len(unknown) > 1:
        return None
    named = Counter("".join(known.get(glyph, "") for glyph in glyphs))
    characters = unicodedata.normalize("NFD", text) if len(glyphs) > 1 else text
    rest = _without(characters, named)
    if unknown and not rest:
        return None
    return [known.get(glyph, rest) for glyph in glyphs]


def _without(text: str, unwanted: Counter[str]) -> str:
    """The first stretch of text that leaves the unwanted characters, or else all that is not among them."""
    length = len(text) - unwanted.total()
    for start in range(unwanted.total() + 1):
        if length > 0 and Counter(text[:start] + text[start + length :]) == unwanted:
            return text[start : start + length]
    return "".join(character for character in text if character not in unwanted)


def _listed(script: str) -> Arrays:
    fonts = reference_fonts()
    font = font_of(script, fonts)
    # A mark has a glyph of its own, which no sample shows alone.
    names = {(font, font.shaper.get_nominal_glyph(ord(mark))): mark for mark in letters_of(script) if is_mark(mark)}
    roles: dict[Glyph, int] = {}
    font_characters: dict[Glyph, str] = {}
    split_vowels: dict[str, str] = {}
    for sample, glyphs in spelt_samples(script, fonts):
        found = glyph_names(sample, glyphs, names)
        if not found:
            continue
        base_at = next((at for at, name in enumerate(found) if _is_base(name)), 0)
        for at, (glyph, name) in enumerate(zip(glyphs, found, strict=True)):
            names[glyph] = name
            roles.setdefault(glyph, _role(name, is_before_base=at < base_at))
            font_characters.setdefault(glyph, sample[0])
        if len(sample) == 2 and len(found) > 2 and found[base_at] == sample[0]:
            split_vowels.setdefault(sample[1], " ".join([sample[1], *found[:base_at], *found[base_at + 1 :]]))
    return {
        "names": np.array([names[glyph] for glyph in roles]),
        "roles": np.array(list(roles.values()), np.int8),
        "glyph_ids": np.array([glyph_id for _, glyph_id in roles], np.int32),
        "font_characters": np.array([font_characters[glyph] for glyph in roles]),
        "split_vowels": np.array(list(split_vowels.values()), str),
    }


def _is_base(name: str) -> bool:
    return not is_mark(name[0]) and not is_virama(name[-1])


def _role(name: str, is_before_base: bool) -> int:
    if _is_base(name):
        return BASE
    if is_before_base:
        return LEADING
    return TRAILING if is_mark(name[0]) else REPH
