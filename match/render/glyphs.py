"""The glyphs that a font draws for a text or a script, and a picture of each for the encoder."""

import string
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
import regex
from fontTools.unicodedata import script_extension

from ...core.arrays import Grey
from ...core.errors import MissingGlyphError
from .fonts import Font, FontStack
from .shaping import PlacedGlyph, draw, runs, shape_run
from .written import SIGNS, written

type Glyph = tuple[Font, int]
BLANK, GAP = 0, 1
"""The labels of the columns between glyphs and between words."""

TILE = 32
_EM, _BASELINE = 27, 25
# Fonts differ most in their ligatures and contextual forms, so a template leaves those out.
_PLAIN = dict.fromkeys((
    "liga", "clig", "calt", "rlig", "rclt", "ccmp", "locl", "isol", "init", "medi", "fina",
    "pres", "abvs", "blws", "psts", "haln", "cjct", "rkrf", "vatu", "kern", "mark", "mkmk", "dist",
), False)  # fmt: skip
# Scripts whose full range in Unicode is mostly phonetic or historic look-alikes.
_EVERYDAY_LETTERS = {
    "Latn": "a-zß-žơưșțəạ-ỹɓɗƙƴṣ",
    "Cyrl": "а-џґғқңүұһәөҷҳӣӯҗӕ",
    "Grek": "ΐά-ώ",
    "Arab": "ء-غف-ي٠-٩ٹپچڈڑژکگںھہۂےۓۃۀ۰-۹ټځڅډړږښګڼۍېڕڵۆێەڤڭۇۈۋٻڀٺٽٿڃڄڇڊڌڍڏڙڦڪڱڳڻ۽۾",
    "Hebr": "א-ת",
    "Hira": "ぁ-ゖ",
    "Kana": "ァ-ヺー",
}
# National character sets list their everyday characters first, up to these codes.
_EVERYDAY_CHARSETS = {
    "Hani": {"gb2312": b"\xf8", "big5": b"\xc6\x7f", "shift_jis": b"\x98\x73"},
    "Hang": {"euc_kr": b"\xc9"},
}
_VIRAMA, _NUKTA = 9, 7  # combining classes
_CONSONANT = regex.compile(r"\p{Indic_Syllabic_Category=Consonant}")
KINZI = "င်္"
"""A Myanmar consonant that is drawn above the next one."""


def is_virama(character: str) -> bool:
    return unicodedata.combining(character) == _VIRAMA


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def spell(text: str, fonts: FontStack) -> list[Glyph | None]:
    """The glyphs of text from left to right, with None for each gap between words."""
    glyphs: list[Glyph | None] = []
    for run in runs(text, fonts):
        if run.text == " ":
            glyphs.append(None)
        else:
            glyphs += [(run.font, info.codepoint) for info in shape_run(run, _PLAIN).glyph_infos]
    return glyphs


def glyph_tile(glyph: Glyph) -> Grey:
    """A glyph centred in a square, at its height above the baseline, and squeezed if it would not fit."""
    import cv2

    ink = draw([PlacedGlyph(*glyph, 0, 0)], _EM)
    height, width = (min(side, TILE - 2) for side in ink.picture.shape)
    top = min(max(_BASELINE - ink.baseline, 1), TILE - 1 - height)
    left = (TILE - width) // 2
    tile = np.zeros((TILE, TILE), np.uint8)
    tile[top : top + height, left : left + width] = cv2.resize(
        ink.picture, (width, height), interpolation=cv2.INTER_AREA
    )
    return tile


@cache
def letters_of(script: str) -> str:
    """A script's everyday letters, marks and digits, without its capitals."""
    ranges = _EVERYDAY_LETTERS.get(script, rf"\p{{Script={script}}}")
    unicode = np.r_[0x30:0xD800, 0x10000:0x1F000].astype("<u4").tobytes().decode("utf-32-le")
    found = "".join(regex.findall(rf"[[{ranges}]&&[\p{{L}}\p{{M}}\p{{N}}]]", unicode, regex.V1))
    if script in _EVERYDAY_CHARSETS:
        limits = _EVERYDAY_CHARSETS[script].items()
        codes = ((letter, letter.encode(name, "ignore"), limit) for letter in found for name, limit in limits)
        found = "".join(letter for letter, code, limit in codes if len(code) == 2 and code < limit)
    return "".join(sorted(letter for letter in set(found) if written(letter) == letter == letter.lower()))


def font_of(script: str, fonts: FontStack) -> Font:
    everyday = letters_of(script)
    letter = next((letter for letter in everyday[len(everyday) // 4 :] if letter.isalpha()), None)
    if letter is None:
        raise MissingGlyphError(f"the script {script} has no letters that can be drawn")
    return fonts.font_for(letter)


def signs_of(script: str) -> list[str]:
    """Latin has the signs that scripts share, since it is read on every channel."""
    own = []
    for sign in SIGNS:
        scripts = script_extension(sign)
        if script in scripts or (script == "Latn" and "Zyyy" in scripts):
            own.append(sign)
    return own


def _samples(script: str, fonts: FontStack) -> Iterator[str]:
    """Short texts that show every glyph of a script between them. Each builds on those before it."""
    font = font_of(script, fonts)
    small = letters_of(script)
    capitals = [letter.upper() for letter in small if letter.upper() != letter and len(letter.upper()) == 1]
    if script == "Latn":
        capitals += [*"ẞİ", *string.digits]
    letters = [letter for letter in dict.fromkeys([*small, *capitals]) if font.covers(letter)]
    bases = [letter for letter in letters if not is_mark(letter)]
    marks = [letter for letter in letters if is_mark(letter)]
    yield from bases
    yield from signs_of(script)

    carrier = next((base for base in bases if unicodedata.name(base, "").endswith(" KA")), bases[0])
    yield from (carrier + mark for mark in marks)
    consonants = [base for base in bases if _CONSONANT.match(base)]
    dotted = [base + mark for mark in marks if unicodedata.combining(mark) == _NUKTA for base in consonants]
    yield from dotted
    for virama in filter(is_virama, marks):
        # A doubled consonant does not show which of the two has changed its form, so those come last.
        conjuncts = [first + virama + second for first in consonants for second in consonants if first != second]
        conjuncts += [consonant + virama + consonant for consonant in consonants]
        yield from conjuncts
        yield from (first + virama + carrier for first in dotted)
        yield from (carrier + virama + second + mark for second in consonants for mark in marks if mark != virama)
        for ligature in (conjunct for conjunct in conjuncts if len(spell(conjunct, fonts)) == 1):
            yield from (ligature + virama + consonant for consonant in consonants if consonant not in ligature)
            yield from (consonant + virama + ligature for consonant in consonants if consonant not in ligature)
    if consonants:
        composed = filter(unicodedata.decomposition, bases)  # Myanmar's ဦ is one glyph only before a mark
        yield from (base + mark for base in composed for mark in marks)
        yield from (consonant + mark for consonant in consonants for mark in marks)
        yield from (carrier + mark + other for mark in marks for other in marks if mark != other)


def spelt_samples(script: str, fonts: FontStack) -> Iterator[tuple[str, list[Glyph]]]:
    """Each well-formed sample of a script, with its glyphs. The shaper puts a dotted circle in any other."""
    font = font_of(script, fonts)
    dotted_circle = font, font.shaper.get_nominal_glyph(0x25CC)
    for sample in _samples(script, fonts):
        glyphs = [glyph for glyph in spell(sample, fonts) if glyph]
        if dotted_circle not in glyphs:
            yield sample, glyphs


def alphabet(script: str, fonts: FontStack) -> list[Glyph]:
    """Every glyph that a script is written with: both cases, its digits and its signs."""
    return list(dict.fromkeys(glyph for _, glyphs in spelt_samples(script, fonts) for glyph in glyphs))
