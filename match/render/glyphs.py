"""A word as the row of glyphs that a font draws for it, and a picture of each glyph for the encoder."""

import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np
import regex

from ...core.arrays import Grey
from ...core.text import fold, is_unspaced, script_of
from .fonts import Font, FontStack
from .shaping import PlacedGlyph, draw, runs, shape_run

Glyph = tuple[Font, int]
BLANK, GAP = 0, 1
"""Shape numbers for the columns between glyphs and between words."""

CLOSED, OPEN_LEFT, OPEN_RIGHT, UNSPACED = range(4)
"""A word's ends. One that is open needs no gap beside it."""

RENDERING = 2
"""Rises whenever the same text would give other glyphs, so that nothing cached or derived is taken for current."""

TILE = 32
_EM, _BASELINE = 27, 25
# Fonts differ most in their ligatures and contextual forms, so a template leaves those out.
_PLAIN = dict.fromkeys((
    "liga", "clig", "calt", "rlig", "rclt", "ccmp", "locl", "isol", "init", "medi", "fina",
    "pres", "abvs", "blws", "psts", "haln", "cjct", "rkrf", "vatu", "kern", "mark", "mkmk", "dist",
), False)  # fmt: skip
# Scripts whose full range in Unicode is mostly phonetic or historic look-alikes.
_EVERYDAY_LETTERS = {
    "Latn": "a-zà-žơưșțəạ-ỹ",
    "Cyrl": "а-џґғқңүұһәөҷҳӣӯ",
    "Grek": "ά-ώ",
    "Arab": "ء-غف-ي٠-٩ٹپچڈڑژگںھہۂےۓ۰-۹ټځڅډړږښګڼۍېڕڵۆێەڤ",
    "Hebr": "א-ת",
    "Hira": "ぁ-ゖ",
    "Kana": "ァ-ヺー",
}
_SURPRISES = {"Hani": 6.0, "Hang": 5.0, "Ethi": 4.0}  # a glyph, where there are many to choose from
# National character sets list their everyday characters first, up to these codes.
_EVERYDAY_CHARSETS = {
    "Hani": {"gb2312": b"\xf8", "big5": b"\xc6\x7f", "shift_jis": b"\x98\x73"},
    "Hang": {"euc_kr": b"\xc9"},
}
_VIRAMA = 9


class Word(NamedTuple):
    """A rendered word. `surprise` is how unlikely its glyphs are to come together by chance, in nats."""

    shapes: tuple[int, ...]
    ends: int
    surprise: float


def surprise_of(script: str) -> float:
    """Of one glyph."""
    return _SURPRISES.get(script, 2.6)


def spell(folded: str, fonts: FontStack) -> list[Glyph | None]:
    """The glyphs of folded text from left to right, with None for each gap between words."""
    glyphs: list[Glyph | None] = []
    for run in runs(folded, fonts):
        if run.text == " ":
            glyphs.append(None)
        else:
            glyphs += [(run.font, info.codepoint) for info in shape_run(run, _PLAIN).glyph_infos]
    return glyphs


def words_of(folded: str, fonts: FontStack) -> list[Word]:
    """The words of folded text as they stand from left to right."""
    rows = [tuple(map(shape_id, filter(None, row))) for inked, row in groupby(spell(folded, fonts), bool) if inked]
    spelt = (
        {tuple(map(shape_id, filter(None, spell(word, fonts)))): word for word in folded.split()} if rows[1:] else {}
    )
    initials = [spelt.get(row, folded)[0] for row in rows]
    return [
        Word(row, UNSPACED * is_unspaced(initial), len(row) * surprise_of(script_of(initial)))
        for row, initial in zip(rows, initials, strict=True)
    ]


def written_apart(word: str, fonts: FontStack) -> Iterator[dict[tuple[int, ...], tuple[int, ...]]]:
    """A folded word's shapes, and those that it has when one or two viramas are shown, or a ra is kept whole."""

    def shapes(*parts: str) -> tuple[int, ...]:
        return tuple(shape_id(glyph) for part in parts for glyph in spell(part, fonts) if glyph)

    places = [place for place in range(2, len(word)) if unicodedata.combining(word[place - 1]) == _VIRAMA]
    joined = shapes(word) if places else ()
    for cuts in (*combinations(places, 1), *combinations(places[:6], 2)):
        yield {joined: shapes(*(word[first:end] for first, end in pairwise((0, *cuts, len(word)))))}
    for place in places:
        if unicodedata.name(word[place - 2], "").endswith(" RA"):
            yield {joined: shapes(f"{word[: place - 1]}\u200d{word[place - 1 :]}")}


def glyph_tile(glyph: Glyph) -> Grey:
    """A glyph centred in a square, at its height above the baseline, and squeezed if it would not fit."""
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
def shape_id(glyph: Glyph) -> int:
    """A number that depends on the glyph's looks alone, so that Latin and Cyrillic 'o' are not rivals."""
    return zlib.crc32(glyph_tile(glyph).tobytes()) % (2**31 - 3) + 3


@cache
def letters_of(script: str) -> str:
    """A script's everyday letters, marks and digits, folded."""
    ranges = _EVERYDAY_LETTERS.get(script, rf"\p{{Script={script}}}")
    unicode = np.r_[0x30:0xD800, 0x10000:0x1F000].astype("<u4").tobytes().decode("utf-32-le")
    found = "".join(regex.findall(f"[{ranges}]", unicode))
    if script in _EVERYDAY_CHARSETS:
        limits = _EVERYDAY_CHARSETS[script].items()
        codes = ((letter, letter.encode(name, "ignore"), limit) for letter in found for name, limit in limits)
        found = "".join(letter for letter, code, limit in codes if len(code) == 2 and code < limit)
    return "".join(sorted(letter for letter in set(found) if fold(letter) == letter))


def alphabet(script: str, fonts: FontStack) -> list[Glyph]:
    """Every glyph that a script's words are made of, so that any word has rivals."""
    everyday = letters_of(script)
    font = fonts.font_for(next(letter for letter in everyday[len(everyday) // 4 :] if letter.isalpha()))
    letters = [letter for letter in everyday if font.covers(letter)]
    bases = [letter for letter in letters if unicodedata.category(letter)[0] != "M"]
    marks = [letter for letter in letters if unicodedata.category(letter)[0] == "M"]
    carrier = next((base for base in bases if unicodedata.name(base, "").endswith(" KA")), bases[0])
    samples = bases + [carrier + mark for mark in marks]
    for virama in (mark for mark in marks if unicodedata.combining(mark) == _VIRAMA):
        samples += [first + virama + second for first in bases for second in bases]
    return list(dict.fromkeys(glyph for sample in samples for glyph in spell(sample, fonts) if glyph))
