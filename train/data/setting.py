"""Move a word's glyphs as other fonts and metal type would, since many scripts have few open fonts."""

import random
from functools import cache
from typing import NamedTuple, Self

import uharfbuzz as hb
from newsspot.match.render.fonts import Font
from newsspot.match.render.shaping import PlacedGlyph

_WITH_SUBSCRIPTS = "Telu", "Knda", "Khmr", "Mlym", "Orya", "Mymr"
JOINED = "Arab", "Deva", "Beng", "Guru"


class Setting(NamedTuple):
    """In ems: how far marks below and above move out and along, and the room that a subscript takes beside its base."""

    drop: float = 0
    rise: float = 0
    drift: float = 0
    aside: float = 0
    unevenness: float = 0
    mark_size: float = 1
    mark_scatter: float = 0

    @classmethod
    def drawn(cls, script: str, printed: bool, rng: random.Random) -> Self:
        if rng.random() < (0.25 if printed else 0.55):
            return cls()
        stacked = script in _WITH_SUBSCRIPTS
        return cls(
            rng.uniform(-0.03, 0.12 if stacked else 0.04),
            rng.uniform(-0.03, 0.04),
            rng.gauss(0, 0.035),
            rng.uniform(0.1, 0.4) if stacked and rng.random() < (0.7 if printed else 0.05) else 0,
            rng.uniform(0, 0.035) if printed and script not in JOINED else 0,
            rng.choice((0.85, 1, 1, 1.15, 1.3)),
            rng.choice((0, 0.01, 0.025)),
        )

    def applied(self, glyphs: list[PlacedGlyph], advance: float, rng: random.Random) -> tuple[list[PlacedGlyph], float]:
        if self == Setting():
            return glyphs, advance
        moved, added = [], 0.0
        for glyph in glyphs:
            top, bottom = (glyph.y + edge for edge in _edges(glyph.font, glyph.glyph))
            along = up = 0.0
            if top < 0.15:
                room = self.aside * rng.uniform(0.4, 1.3)
                along, up, added = self.drift - 0.3 * room, -self.drop, added + room
            elif bottom > 0.45:
                along, up = self.drift, self.rise
            else:
                added += abs(rng.gauss(0, self.unevenness))
            if _is_mark(glyph.font, glyph.glyph):
                glyph = self._mark_varied(glyph, rng)
            moved.append(glyph._replace(x=glyph.x + added + along, y=glyph.y + up))
        return moved, advance + added

    def _mark_varied(self, mark: PlacedGlyph, rng: random.Random) -> PlacedGlyph:
        """Larger or smaller about its own middle, and a little out of place."""
        along, up = (middle * (1 - self.mark_size) + rng.gauss(0, self.mark_scatter) for middle in _middle(*mark[:2]))
        return PlacedGlyph(resized(mark.font, self.mark_size), mark.glyph, mark.x + along, mark.y + up)


@cache
def resized(font: Font, size: float) -> Font:
    """The font with its glyphs drawn so many times as large."""
    other = Font(font.path, font.index, font.weight)
    other.shaper, other.units_per_em = font.shaper, round(font.units_per_em / size)
    return other


@cache
def _is_mark(font: Font, glyph: int) -> bool:
    top, bottom = _edges(font, glyph)
    is_small = top - bottom < 0.35  # some fonts class whole subscripts and vowel signs as marks
    return is_small and font.shaper.face.get_layout_glyph_class(glyph) == hb.OTLayoutGlyphClass.MARK


@cache
def _middle(font: Font, glyph: int) -> tuple[float, float]:
    left, top, width, height = font.shaper.get_glyph_extents(glyph)
    return (left + width / 2) / font.units_per_em, (top + height / 2) / font.units_per_em


@cache
def _edges(font: Font, glyph: int) -> tuple[float, float]:
    """The heights of a glyph's top and bottom."""
    extents = font.shaper.get_glyph_extents(glyph)
    if not extents or not extents.height:
        return 0.5, 0
    return extents.y_bearing / font.units_per_em, (extents.y_bearing + extents.height) / font.units_per_em
