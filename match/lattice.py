"""The cost matrix between a line's columns and a bank of glyphs, without the cells that no match could use."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numba
import numpy as np

from ..core.arrays import Floats, Ints
from .bank import Bank
from .glyphs import BLANK, GAP

SHARPNESS = 32.0
"""What the encoder's cosines are multiplied by to give logits."""

FOREIGN = 2
"""Stands for any glyph that is not in the bank."""

_FOREIGN_COSINE = 0.3
_LEAST_CHANCE = 1e-4
_MOST_PER_COLUMN = 8
CELL = np.dtype([("column", "<u2"), ("shape", "<i4"), ("chance", "<f2")])


@dataclass(frozen=True)
class Lattice:
    """Cells in order of column, the likeliest of each column first. A run of blank columns is kept as one."""

    columns: Ints
    shapes: Ints
    chances: Floats

    @classmethod
    def of(cls, cosines: Floats, bank: Bank) -> Self:
        """`cosines` are shaped (columns, the bank's glyphs)."""
        found, shapes, chances = _likely_cells(cosines, bank.shapes)
        return cls(found, shapes, chances.astype(np.float16).astype(np.float32))  # as it would be stored

    def to_bytes(self) -> bytes:
        return np.rec.fromarrays([self.columns, self.shapes, self.chances], CELL).tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        cells = np.frombuffer(stored, CELL)
        return cls(cells["column"].astype(np.int32), cells["shape"].copy(), cells["chance"].astype(np.float32))

    @cached_property
    def best_path(self) -> tuple[Ints, Ints]:
        """The column at which each likeliest glyph or gap begins, and its shape."""
        best = np.flatnonzero(np.diff(self.columns, prepend=-1))
        shapes = self.shapes[best]
        begins = (np.diff(shapes, prepend=BLANK) != 0) & (shapes != BLANK)
        return self.columns[best[begins]], shapes[begins]

    @cached_property
    def glyph_columns(self) -> Ints:
        columns, shapes = self.best_path
        return np.compress(shapes != GAP, columns)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _likely_cells(cosines: Floats, bank_shapes: Ints) -> tuple[Ints, Ints, Floats]:
    most = len(cosines) * _MOST_PER_COLUMN
    columns, shapes, chances = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.float32)
    near_shapes, near = np.empty(len(bank_shapes) + 1, np.int32), np.empty(len(bank_shapes) + 1, np.float32)
    count, was_blank = 0, False
    for column, row in enumerate(cosines):
        best = np.float32(_FOREIGN_COSINE)
        for glyph in range(len(row)):
            best = max(best, row[glyph])
        least = best + np.float32(np.log(_LEAST_CHANCE) / SHARPNESS)
        near_shapes[0], near[0], found = FOREIGN, np.exp(SHARPNESS * (_FOREIGN_COSINE - best)), 1
        for glyph in range(len(row)):
            if row[glyph] > least:
                near_shapes[found], near[found] = bank_shapes[glyph], np.exp(SHARPNESS * (row[glyph] - best))
                found += 1
        total = near[:found].sum()
        blank = found > 1 and near_shapes[1] == BLANK and near[1] > (1 - 3 * _LEAST_CHANCE) * total
        for _ in range(0 if blank and was_blank else min(found, _MOST_PER_COLUMN)):
            likeliest = near[:found].argmax()
            if near[likeliest] > _LEAST_CHANCE * total:
                columns[count], shapes[count], chances[count] = column, near_shapes[likeliest], near[likeliest] / total
                near[likeliest], count = 0, count + 1
        was_blank = blank
    return columns[:count].copy(), shapes[:count].copy(), chances[:count].copy()
