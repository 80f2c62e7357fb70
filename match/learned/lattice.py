"""The cost matrix between a line's columns and a bank of glyphs, without the cells that no match could use."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.kernels import kernel
from ..render.glyphs import BLANK, GAP
from .bank import Bank

SHARPNESS = 32.0
"""What the encoder's cosines are multiplied by to give logits."""

FOREIGN = 2
"""Stands for any glyph that is not in the bank."""

_FOREIGN_COSINE = 0.3
_LEAST_CHANCE = 7e-4  # about the least that a word can have and be a hit
_MOST_PER_COLUMN = 8
_MOST_ODDS, _STEPS_A_NAT = 8, 4
_CHANCES = (1 / (1 + np.exp(_MOST_ODDS - np.arange(256) / _STEPS_A_NAT))).astype(np.float32)
_CHANCES[2 * _MOST_ODDS * _STEPS_A_NAT :] = 1
_CELL = np.dtype([("step", "<u2"), ("shape", "<u2"), ("chance", "u1")])
_MOST_BYTES = 4_000_000


@dataclass(frozen=True)
class Lattice:
    """Cells in order of column, the likeliest of each column first. A run of blank columns is kept as one."""

    columns: Ints
    shapes: Ints
    chances: Floats

    @classmethod
    def of(cls, cosines: Floats, bank: Bank) -> Self:
        """`cosines` are shaped (columns, the bank's glyphs)."""
        most, near = len(cosines) * _MOST_PER_COLUMN, len(bank.shapes) + 1
        cells, chances = np.empty((2, most), np.int32), np.empty(most, np.float32)
        count = int(
            _likely_cells(cosines, bank.shapes, np.empty(near, np.int32), np.empty(near, np.float32), cells, chances)
        )
        columns, shapes = cells[:, :count].copy()
        return cls(columns, shapes, _CHANCES[_coded(chances[:count])])  # as it would be stored

    def to_bytes(self) -> bytes:
        """Deflated: a count, the distinct shapes, then the cells' first bytes, their second bytes and so on."""
        shapes, numbers = np.unique(self.shapes, return_inverse=True)
        cells = np.rec.fromarrays([np.diff(self.columns, prepend=0), numbers, _coded(self.chances)], _CELL)
        planes = np.frombuffer(cells.tobytes(), np.uint8).reshape(-1, _CELL.itemsize).T
        return zlib.compress(np.r_[len(shapes), shapes].astype("<i4").tobytes() + planes.tobytes())

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        """Raises ValueError if they are not a lattice's."""
        try:
            plain = zlib.decompressobj().decompress(stored, _MOST_BYTES)
            shapes = np.frombuffer(plain, "<i4", int.from_bytes(plain[:4], "little"), 4)
            planes = np.frombuffer(plain, np.uint8, offset=4 + shapes.nbytes).reshape(_CELL.itemsize, -1)
            cells = np.frombuffer(planes.T.tobytes(), _CELL)
            return cls(
                cells["step"].cumsum(dtype=np.int32), shapes.take(cells["shape"]), _CHANCES.take(cells["chance"])
            )
        except (zlib.error, IndexError) as error:
            raise ValueError(error) from None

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


def _coded(chances: Floats) -> np.ndarray:
    """A byte for each chance, in even steps of its log odds."""
    odds = np.log(chances.clip(1e-9) / (1 - chances).clip(1e-9)).clip(-_MOST_ODDS, _MOST_ODDS)
    return np.asarray(np.rint((odds + _MOST_ODDS) * _STEPS_A_NAT), np.uint8)


@kernel
def _likely_cells(
    cosines: Floats, bank_shapes: Ints, near_shapes: Ints, near: Floats, cells: Ints, chances: Floats
) -> int:
    """Fill the columns and shapes of `cells`, and `chances`, and return how many there are."""
    count, was_blank = 0, False
    for column in range(len(cosines)):
        row, best = cosines[column], np.float32(_FOREIGN_COSINE)
        for glyph in range(len(row)):
            best = max(best, row[glyph])
        least = best + np.float32(np.log(_LEAST_CHANCE) / SHARPNESS)
        near_shapes[0], near[0], found = FOREIGN, np.exp(SHARPNESS * (_FOREIGN_COSINE - best)), 1
        total = near[0]
        for glyph in range(len(row)):
            if row[glyph] > least:
                near_shapes[found], near[found] = bank_shapes[glyph], np.exp(SHARPNESS * (row[glyph] - best))
                total, found = total + near[found], found + 1
        blank = found > 1 and near_shapes[1] == BLANK and near[1] > (1 - 2 * _LEAST_CHANCE) * total
        for _ in range(0 if blank and was_blank else min(found, _MOST_PER_COLUMN)):
            likeliest = 0
            for other in range(found):
                likeliest = other if near[other] > near[likeliest] else likeliest
            if near[likeliest] > _LEAST_CHANCE * total:
                cells[0, count], cells[1, count] = column, near_shapes[likeliest]
                chances[count], near[likeliest], count = near[likeliest] / total, 0, count + 1
        was_blank = blank
    return count
