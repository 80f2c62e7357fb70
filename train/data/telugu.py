"""Set Telugu's subscript ra as a bracket to the left of its letter. Newspapers and TV do, but few open fonts can."""

import random
from functools import cache
from typing import NamedTuple, Self

import regex
from newsspot.match.render.fonts import Font, FontStack, bundled_fonts
from newsspot.match.render.shaping import PlacedGlyph, shape

from .setting import resized

_SYLLABLE_WITH_RA = regex.compile("((?:[క-హ]్)*[క-హ])్ర(?!్)")
_STAND_INS = "LLɭ"  # Latin letters of the bracket's shape


class LeftRa(NamedTuple):
    glyph: PlacedGlyph
    room: float
    """In ems, before the letter that it belongs to."""

    @classmethod
    def drawn(cls, font: Font, rng: random.Random) -> Self:
        _, body, _ = _edges(font, "ం")  # this ring is as high as the letters' bodies
        latin, letter = _latin_font(rng.choice((200, 300, 400, 550))), rng.choice(_STAND_INS)
        left, top, bottom = _edges(latin, letter)
        depth = body * rng.uniform(0.35, 0.7)
        size = round((body * rng.uniform(0.9, 1.35) + depth) / (top - bottom), 1)
        number = latin.shaper.get_nominal_glyph(ord(letter))
        glyph = PlacedGlyph(resized(latin, size), number, 0.03 - left * size, -depth - bottom * size)
        return cls(glyph, 0.05 + body * rng.uniform(0.15, 0.4))

    def shape(self, word: str, font: Font) -> tuple[list[PlacedGlyph], float]:
        """A word's glyphs and its width in ems."""
        first, *others = _SYLLABLE_WITH_RA.split(word)
        glyphs, width = shape(first, FontStack([font]))
        for consonants, rest in zip(others[::2], others[1::2], strict=True):
            following, following_width = shape(consonants + rest, FontStack([font]))
            glyphs.append(self.glyph._replace(x=width + self.glyph.x))
            glyphs += [glyph._replace(x=width + self.room + glyph.x) for glyph in following]
            width += self.room + following_width
        return glyphs, width


@cache
def _latin_font(weight: int) -> Font:
    return bundled_fonts(weight)[0]


def _edges(font: Font, letter: str) -> tuple[float, float, float]:
    """A letter's left, top and bottom, in ems."""
    left, top, _, height = font.shaper.get_glyph_extents(font.shaper.get_nominal_glyph(ord(letter)))
    return left / font.units_per_em, top / font.units_per_em, (top + height) / font.units_per_em
