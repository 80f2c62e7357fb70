"""Shape text with a font's Graphite rules. Awami Nastaliq has no others, and uharfbuzz is built without them."""

import ctypes
from ctypes import c_char_p, c_float, c_int, c_size_t, c_uint, c_ushort, c_void_p
from functools import cache

from newsspot.match.render.fonts import Font
from newsspot.match.render.shaping import PlacedGlyph

_UTF_8, _RIGHT_TO_LEFT = 1, 1
_SIGNATURES = {
    "gr_make_file_face": (c_void_p, [c_char_p, c_uint]),
    "gr_make_seg": (c_void_p, [c_void_p, c_void_p, c_uint, c_void_p, c_int, c_char_p, c_size_t, c_int]),
    "gr_seg_advance_X": (c_float, [c_void_p]),
    "gr_seg_first_slot": (c_void_p, [c_void_p]),
    "gr_seg_destroy": (None, [c_void_p]),
    "gr_slot_next_in_segment": (c_void_p, [c_void_p]),
    "gr_slot_gid": (c_ushort, [c_void_p]),
    "gr_slot_origin_X": (c_float, [c_void_p]),
    "gr_slot_origin_Y": (c_float, [c_void_p]),
}


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL("libgraphite2.so.3")
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


@cache
def _face(font: Font) -> int:
    return int(_library().gr_make_file_face(bytes(font.path), 0))


@cache
def needs_graphite(font: Font) -> bool:
    return font.path.name.startswith("Awami")


def shape_right_to_left(text: str, font: Font) -> tuple[list[PlacedGlyph], float]:
    """A word's glyphs and its width in ems."""
    library, em = _library(), font.units_per_em
    segment = library.gr_make_seg(None, _face(font), 0, None, _UTF_8, text.encode(), len(text), _RIGHT_TO_LEFT)
    glyphs = []
    slot = library.gr_seg_first_slot(segment)
    while slot:
        x, y = library.gr_slot_origin_X(slot), library.gr_slot_origin_Y(slot)
        glyphs.append(PlacedGlyph(font, library.gr_slot_gid(slot), x / em, y / em))
        slot = library.gr_slot_next_in_segment(slot)
    width = library.gr_seg_advance_X(segment) / em
    library.gr_seg_destroy(segment)
    return glyphs, width
