"""A look is a word known only by sight: the row of glyphs that its image shows. As a term it reads `word≈code`."""

import re

import numpy as np

from ..core.arrays import Ints
from .learned.features import COLUMN_WIDTH
from .learned.lattice import Lattice
from .render.glyphs import GAP, Word, surprise_of

_LOOK = re.compile(r"(.*)≈([0-3])((?:[0-7][0-9a-f]{7}){1,200})", re.DOTALL)


def look_term(name: str, ends: int, shapes: tuple[int, ...]) -> str:
    return f"{name}≈{ends}" + "".join(f"{shape:08x}" for shape in shapes)


def look_words(term: str) -> tuple[Word, ...]:
    """From left to right. Empty if the term is plain text."""
    if "≈" not in term or not (look := _LOOK.fullmatch(term)):
        return ()
    shapes = np.frombuffer(bytes.fromhex(look[3]), ">i4")
    rows = (row[row > GAP].tolist() for row in np.split(shapes, np.flatnonzero(shapes == GAP)))
    return tuple(Word(tuple(row), int(look[2]), surprise_of("") * len(row)) for row in rows if row)


def name_of(term: str) -> str:
    """What a user is shown."""
    return (term.rpartition("≈")[0] or "…") if look_words(term) else term


def shapes_between(lattice: Lattice, left: float = 0, right: float = np.inf) -> tuple[int, ...]:
    """The likeliest glyphs between two of the strip's pixel columns, with the gaps that part them."""
    columns, shapes = lattice.best_path
    row: Ints = shapes[(left <= columns * COLUMN_WIDTH) & (columns * COLUMN_WIDTH <= right)]
    glyphs = np.flatnonzero(row != GAP)
    return tuple(row[glyphs[0] : glyphs[-1] + 1].tolist()) if len(glyphs) else ()
