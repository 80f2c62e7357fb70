"""The rendered glyphs that a line's columns are compared with, as the encoder sees them."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from ....core.arrays import Floats, Ints
from ....core.runtime.cache import Arrays, cached
from ....core.runtime.networks import Network
from ....core.text import WORD, fold_word, script_of
from ...render.fonts import reference_fonts
from ...render.glyphs import Glyph, glyph_tile, spell
from ...render.inventory import inventory_of, rendering
from ...render.written import written

glyph_encoder = Network(Path(__file__).parent.with_name("glyph_encoder.onnx"))

BLANK_NAME, GAP_NAME = "", " "
FIRST_GLYPH = 2
"""The blank and the gap come before it."""

_BATCH = 64
_SAME_LOOK = 0.97  # the cosine between two glyphs that sight cannot tell apart
_SMALL_SCRIPT = 400  # glyphs


class Bank:
    """Each glyph is named by the text that it stands for. `vectors` is shaped (glyphs, dimensions)."""

    def __init__(self, names: Sequence[str], vectors: Floats) -> None:
        self.names, self.vectors = names, vectors

    @cached_property
    def scripts(self) -> np.ndarray:
        return np.array([script_of(name[0]) if name else "" for name in self.names])

    @cached_property
    def script_names(self) -> frozenset[str]:
        return frozenset(self.scripts.tolist())

    @cached_property
    def folded(self) -> tuple[np.ndarray, Ints]:
        """The distinct folded names, sorted, and each glyph's place among them.

        A sign parts words as a gap does, and a mark that folding drops is a blank.
        """
        names = [fold_word(name) if not name or WORD.match(name) else GAP_NAME for name in self.names]
        distinct, places = np.unique(names, return_inverse=True)
        return distinct, places.astype(np.int32)

    @cached_property
    def shares(self) -> Floats:
        """What each glyph counts for when a column's chances are summed.

        Latin B and Cyrillic В count a half each. Each then has the whole chance of the shape that they share.
        """
        scripts, sizes = np.unique(self.scripts, return_counts=True)
        places = np.flatnonzero(np.isin(self.scripts, scripts[(scripts != "") & (sizes < _SMALL_SCRIPT)]))
        places = np.union1d(places, np.flatnonzero(self.scripts == "Latn"))
        same_look = self.vectors[places] @ self.vectors[places].T > _SAME_LOOK
        other_script = self.scripts[places, None] != self.scripts[places]
        shares = np.ones(len(self.names), np.float32)
        shares[places] = 1 / (1 + (same_look & other_script).sum(1))
        return shares

    def with_letters(self, letters: str) -> Bank:
        """With the glyphs of further letters, in both cases."""
        names, glyphs = [], []
        for letter in dict.fromkeys(letters + letters.upper()):
            if letter not in self.names and written(letter) == letter:
                names.append(letter)
                glyphs.append([glyph for glyph in spell(letter, reference_fonts()) if glyph][-1])
        if not glyphs:
            return self
        return Bank([*self.names, *names], np.vstack([self.vectors, _encoded(glyphs)[FIRST_GLYPH:]]))


@lru_cache(32)
def bank_of(scripts: frozenset[str]) -> Bank:
    """Latin letters, digits and the common signs are always there, since every channel shows them."""
    latin = script_bank("Latn")
    names, vectors = list(latin.names), [latin.vectors]
    for bank in map(script_bank, sorted(scripts - {"Latn"})):
        known = set(names)  # scripts share some signs
        new = [place for place, name in enumerate(bank.names) if name not in known]
        names += [bank.names[place] for place in new]
        vectors.append(bank.vectors[new])
    return Bank(names, np.vstack(vectors))


@cache
def script_bank(script: str) -> Bank:
    inventory = inventory_of(script)

    def make() -> Arrays:
        return {"vectors": _encoded(inventory.glyphs)}

    arrays = cached(f"the glyphs of {script}", (rendering([script]), glyph_encoder.digest), make, quick=True)
    return Bank([BLANK_NAME, GAP_NAME, *inventory.names], arrays["vectors"])


def _encoded(glyphs: Sequence[Glyph]) -> Floats:
    """The encoder puts the blank and the gap before each batch."""
    tiles = np.stack([glyph_tile(glyph) for glyph in glyphs])[:, None] * np.float32(1 / 255)
    batches = [glyph_encoder(tiles[first : first + _BATCH]) for first in range(0, len(tiles), _BATCH)]
    return np.vstack([batches[0][:FIRST_GLYPH], *(batch[FIRST_GLYPH:] for batch in batches)])
