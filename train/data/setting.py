"""Move a word's glyphs as other fonts and metal type would, since many scripts have few open fonts."""

import random
from functools import cache
from typing import NamedTuple, Self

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

    @classmethod
    def drawn(cls, script: str, printed: bool, rng: random.Random) -> Self:
        if rng.random() < (0.25 if printed else 0.55):
            return cls()
        stacked = script in _WITH_SUBSCRIPTS
        return cls(
            rng.uniform(-0.03, 0.12 if stacked else 0.04),
            rng.uniform(-0.03, 0.04),
            rng.gauss(0, 0.035),
            rng.uniform(0.1, 0.3) if stacked and rng.random() < (0.7 if printed else 0.05) else 0,
            rng.uniform(0, 0.035) if printed and script not in JOINED else 0,
        )

    def applied(self, glyphs: list[PlacedGlyph], advance: float, rng: random.Random) -> tuple[list[PlacedGlyph], float]:
        if not any(self):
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
            moved.append(glyph._replace(x=glyph.x + added + along, y=glyph.y + up))
        return moved, advance + added


@cache
def _edges(font: Font, glyph: int) -> tuple[float, float]:
    """The heights of a glyph's top and bottom."""
    extents = font.shaper.get_glyph_extents(glyph)
    if not extents or not extents.height:
        return 0.5, 0
    return extents.y_bearing / font.units_per_em, (extents.y_bearing + extents.height) / font.units_per_em
