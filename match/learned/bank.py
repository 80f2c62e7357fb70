"""The rendered glyphs that a line's columns are compared with, as the encoder sees them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.cache import Arrays, cached
from ...core.networks import Network
from ..render.fonts import reference_fonts
from ..render.glyphs import BLANK, GAP, RENDERING, Glyph, alphabet, glyph_tile, shape_id, spell

glyph_encoder = Network(Path(__file__).with_name("glyph_encoder.onnx"))
_BATCH = 64


@dataclass(frozen=True)
class Bank:
    """`shapes` ascend, so the blank and the gap come first. `vectors` is shaped (shapes, dimensions)."""

    shapes: Ints
    vectors: Floats

    def holds(self, shapes: Sequence[int]) -> bool:
        places = np.searchsorted(self.shapes, shapes).clip(max=len(self.shapes) - 1)
        return bool((self.shapes[places] == shapes).all())

    def with_glyphs(self, glyphs: Iterable[Glyph]) -> Bank:
        new = [glyph for glyph in set(glyphs) if not self.holds([shape_id(glyph)])]
        return _united([self, Bank(**_encoded(new))]) if new else self


def bank_of(scripts: Iterable[str]) -> Bank:
    """Latin letters and digits are always there, since every channel shows them."""
    return _united([script_bank(script) for script in sorted({"Latn", *scripts})])


@cache
def script_bank(script: str) -> Bank:
    def make() -> Arrays:
        fonts = reference_fonts()
        return _encoded([*alphabet(script, fonts), *filter(None, spell("0123456789", fonts))])

    return Bank(**cached(f"the glyphs of {script}", (RENDERING, glyph_encoder.digest), make, quick=True))


def _encoded(glyphs: Sequence[Glyph]) -> Arrays:
    tiles = np.stack([glyph_tile(glyph) for glyph in glyphs])[:, None] * np.float32(1 / 255)
    batches = [glyph_encoder(tiles[first : first + _BATCH]) for first in range(0, len(tiles), _BATCH)]
    return {
        "shapes": np.array([BLANK, GAP, *map(shape_id, glyphs)], np.int32),
        "vectors": np.vstack([batches[0][:2], *(batch[2:] for batch in batches)]),
    }


def _united(banks: Sequence[Bank]) -> Bank:
    shapes, firsts = np.unique(np.concatenate([bank.shapes for bank in banks]), return_index=True)
    return Bank(shapes, np.vstack([bank.vectors for bank in banks])[firsts])
