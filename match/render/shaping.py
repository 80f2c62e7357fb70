"""Shape any Unicode text, with direction and font fallback, and draw it."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb
from bidi import algorithm as bidi

from ...core.arrays import Grey
from ...core.text import script_of
from .fonts import Font, FontStack


class Run(NamedTuple):
    """Text that one font draws in one direction."""

    text: str
    font: Font
    right_to_left: bool


class PlacedGlyph(NamedTuple):
    """A glyph and its origin in ems, with y upwards from the baseline."""

    font: Font
    glyph: int
    x: float
    y: float


class Ink(NamedTuple):
    """Drawn text, white on black, and the pixel at which its baseline starts."""

    picture: Grey
    left: int
    baseline: int


def runs(text: str, fonts: FontStack) -> list[Run]:
    """The runs of a line, from left to right."""
    pieces = list(_pieces(text, fonts))
    classes = [unicodedata.bidirectional(piece[0]) for piece, _ in pieces]
    if not {"R", "AL"} & set(classes):
        return [Run(piece, font, False) for piece, font in pieces]
    if len(pieces) == 1:
        return [Run(*pieces[0], True)]
    # Each piece's first character stands for it.
    initials = "".join(piece[0] for piece, _ in pieces)
    order = bidi_order(initials, right_to_left=bool(bidi.get_base_level(initials)))
    return [Run(*pieces[place], right_to_left) for place, right_to_left in order]


def bidi_order(text: str, right_to_left: bool) -> list[tuple[int, bool]]:
    """The places of a line's characters from left to right, each with whether it runs right to left."""
    state = bidi.get_empty_storage()
    state["base_level"] = int(right_to_left)
    state["base_dir"] = "R" if right_to_left else "L"
    bidi.get_embedding_levels(text, state)
    for place, entry in enumerate(state["chars"]):
        entry["place"] = place
    for step in (
        bidi.explicit_embed_and_overrides, bidi.resolve_weak_types, bidi.resolve_neutral_types,
        bidi.resolve_implicit_levels, bidi.reorder_resolved_levels,
    ):  # fmt: skip
        step(state, False)
    return [(entry["place"], entry["level"] % 2 == 1) for entry in state["chars"]]


def _pieces(text: str, fonts: FontStack) -> Iterator[tuple[str, Font]]:
    """Split where the font, the script or the direction changes. Marks and joiners stay with their letter."""
    piece, kind = "", None
    for character in text:
        category = unicodedata.category(character)
        if kind and (category == "Cf" or (category[0] == "M" and kind[0].covers(character))):
            piece += character
        elif category != "Cf":
            next_kind = fonts.font_for(character), script_of(character), unicodedata.bidirectional(character)
            if kind and next_kind != kind:
                yield piece, kind[0]
                piece = ""
            piece, kind = piece + character, next_kind
    if kind:
        yield piece, kind[0]


def shape_run(run: Run, features: Mapping[str, bool] | None = None, language: str = "") -> hb.Buffer:
    buffer = hb.Buffer()
    buffer.add_str(run.text)
    buffer.direction = "rtl" if run.right_to_left else "ltr"
    buffer.language = language or "und"  # never the process's locale, which would change the glyphs
    buffer.guess_segment_properties()
    hb.shape(run.font.shaper, buffer, features)
    return buffer


def shape(text: str, fonts: FontStack, tracking: float = 0.0, language: str = "") -> tuple[list[PlacedGlyph], float]:
    """A line's glyphs and its width in ems. `tracking` is extra space after each letter."""
    placed, x = [], 0.0
    for run in runs(text, fonts):
        buffer, em = shape_run(run, language=language), run.font.units_per_em
        for info, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            placed.append(PlacedGlyph(run.font, info.codepoint, x + position.x_offset / em, position.y_offset / em))
            x += position.x_advance / em + tracking * bool(position.x_advance)
    return placed, x


def draw(glyphs: Sequence[PlacedGlyph], em: float) -> Ink:
    """Rasterise glyphs at `em` pixels to the em."""
    raster = hb.RasterDraw()
    for font, glyph, x, y in glyphs:
        scale = em / font.units_per_em
        raster.transform = (scale, 0, 0, -scale, x * em, -y * em)
        raster.draw_glyph(font.shaper, glyph)
    image = raster.render()
    extents = image.extents
    if not extents.width or not extents.height:
        return Ink(np.zeros((1, 1), np.uint8), 0, 0)
    rows = np.frombuffer(image.buffer, np.uint8).reshape(extents.height, extents.stride)
    return Ink(rows[:, : extents.width], -extents.x_origin, -extents.y_origin)


def render(text: str, fonts: FontStack, em: float) -> Ink:
    return draw(shape(text, fonts)[0], em)
