"""The chances of each glyph at each column of a line, without the cells that no match could use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Self

import numba
import numpy as np

from ....core.arrays import Floats, Ints
from ....core.runtime import compiling as compiling
from ....core.text import is_unspaced, script_of
from ...render.glyphs import BLANK, GAP
from ..encoding.bank import BLANK_NAME, GAP_NAME, Bank
from .layout import coded, decoded

SHARPNESS = 32.0
"""What the encoder's cosines are multiplied by to give logits."""

FOREIGN = -1
"""Stands for any glyph that is not in the bank."""

UNSPACED = 1
"""The kind of a glyph of a script without spaces. Each alphabet with Latin look-alikes has a kind too, and 0 is any."""

_ALPHABETS = {"Latn": 2, "Cyrl": 3, "Grek": 4}
_FOREIGN_COSINE = 0.3
_LEAST_CHANCE = 7e-4  # about the least that a word can have and be a hit
_MOST_PER_COLUMN = 10


class Cells(NamedTuple):
    """The likely glyphs of a bank, as they are written, in order of column. A run of blank columns is kept as one."""

    columns: Ints
    glyphs: Ints
    chances: Floats

    @classmethod
    def of(cls, cosines: Floats, bank: Bank) -> Self:
        """`cosines` are shaped (columns, the bank's glyphs)."""
        return cls(*_likely_cells(cosines, bank.shares))


@dataclass(frozen=True)
class Lattice:
    """Folded glyphs in order of column. A folded letter's chance is the sum of its forms' chances.

    A label is a place in `names`, which are sorted, so that the blank and the gap come first.
    """

    columns: Ints
    labels: Ints
    chances: Floats
    names: np.ndarray

    @classmethod
    def of(cls, cells: Cells, bank: Bank) -> Self:
        """The chances are rounded as they will be stored."""
        names, folded = bank.folded
        columns, labels, chances = _folded_cells(*cells, folded)
        used, places = np.unique(np.concatenate([[BLANK, GAP], labels]), return_inverse=True)
        return cls(columns, places[2:].astype(np.int32), decoded(coded(chances).tobytes()), names[used])

    @classmethod
    def column(cls, column: int, labels: Sequence[int], chance: float = 1) -> Self:
        """One column with a blank, or a gap, or both. With no chance, no word can pass it or end at it."""
        columns = np.full(len(labels), column, np.int32)
        return cls(columns, np.array(labels, np.int32), np.full(len(labels), chance, np.float32), _NO_GLYPHS)

    @classmethod
    def joined(cls, parts: Sequence[Lattice]) -> Self:
        names = np.unique(np.concatenate([part.names for part in parts]))
        labels = [names.searchsorted(part.names)[part.labels] for part in parts]
        columns = np.concatenate([part.columns for part in parts])
        return cls(
            columns, np.concatenate(labels, dtype=np.int32), np.concatenate([part.chances for part in parts]), names
        )

    def part(self, first: int, end: int, shift: int) -> Lattice:
        """The columns from `first` up to `end`, moved along by `shift`."""
        own = slice(*self.columns.searchsorted([first, end]))
        return Lattice(self.columns[own] + np.int32(shift), self.labels[own], self.chances[own], self.names)

    def planes(self) -> list[bytes]:
        """The names, the steps between columns, the labels' low and high bytes, and the chances."""
        steps = np.diff(self.columns, prepend=0).astype("<u4")
        labels = self.labels.astype("<u2")
        by_byte = (values.view(np.uint8).reshape(-1, values.itemsize).T.tobytes() for values in (steps, labels))
        return ["\n".join(self.names.tolist()).encode(), *by_byte, coded(self.chances).tobytes()]

    @classmethod
    def from_planes(cls, planes: Sequence[bytes]) -> Self:
        names, steps, labels, chances = planes
        return cls(
            _from_byte_planes(steps, "<u4").cumsum(dtype=np.int32),
            _from_byte_planes(labels, "<u2").astype(np.int32),
            decoded(chances),
            np.array(names.decode().split("\n")),
        )

    @cached_property
    def characters(self) -> Ints:
        return characters_of(self.names)

    @cached_property
    def kinds(self) -> Ints:
        return np.array([_kind_of(name) for name in self.names.tolist()], np.int32)


_NO_GLYPHS = np.array([BLANK_NAME, GAP_NAME])


def characters_of(names: np.ndarray) -> Ints:
    """The code points of each name, padded with zeros."""
    return np.ascontiguousarray(names).view(np.int32).reshape(len(names), -1)


def _from_byte_planes(planes: bytes, dtype: str) -> np.ndarray:
    by_byte = np.frombuffer(planes, np.uint8).reshape(np.dtype(dtype).itemsize, -1)
    return np.frombuffer(by_byte.T.tobytes(), dtype)


@cache
def _kind_of(name: str) -> int:
    if not name:
        return 0
    return UNSPACED if is_unspaced(name[0]) else _ALPHABETS.get(script_of(name[0]), 0)


@numba.njit(cache=True, nogil=True)
def _likely_cells(cosines: Floats, shares: Floats) -> tuple[Ints, Ints, Floats]:
    most = len(cosines) * _MOST_PER_COLUMN
    columns, glyphs, chances = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.float32)
    near_glyphs, weights = np.empty(len(shares) + 1, np.int32), np.empty(len(shares) + 1, np.float32)
    count, was_blank = 0, False
    for column in range(len(cosines)):
        row = cosines[column]
        best = _highest(row, np.float32(_FOREIGN_COSINE))
        least = best + np.float32(np.log(_LEAST_CHANCE) / SHARPNESS)

        near_glyphs[0], weights[0] = FOREIGN, np.exp(SHARPNESS * (_FOREIGN_COSINE - best))
        total, found = weights[0], 1
        near = _count_above(row, least)  # many columns are surely blank, and the blank is the first glyph
        for glyph in range(len(row)):
            if row[glyph] > least:
                near_glyphs[found], weights[found] = glyph, np.exp(SHARPNESS * (row[glyph] - best))
                total += weights[found] * shares[glyph]
                found += 1
                if found > near:
                    break

        is_blank = found > 1 and near_glyphs[1] == BLANK and weights[1] > (1 - 2 * _LEAST_CHANCE) * total
        if is_blank and was_blank:
            continue
        was_blank = is_blank
        for _ in range(min(found, _MOST_PER_COLUMN)):
            likeliest = weights[:found].argmax()
            if weights[likeliest] > _LEAST_CHANCE * total:
                columns[count], glyphs[count], chances[count] = (
                    column,
                    near_glyphs[likeliest],
                    weights[likeliest] / total,
                )
                count += 1
            weights[likeliest] = 0
    return columns[:count], glyphs[:count], chances[:count]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _highest(values: Floats, least: np.float32) -> np.float32:
    for place in range(len(values)):
        least = values[place] if values[place] > least else least
    return least


@numba.njit(cache=True, nogil=True, fastmath=True)
def _count_above(values: Floats, limit: np.float32) -> int:
    count = 0
    for place in range(len(values)):
        count += values[place] > limit
    return count


@numba.njit(cache=True, nogil=True)
def _folded_cells(columns: Ints, glyphs: Ints, chances: Floats, folded: Ints) -> tuple[Ints, Ints, Floats]:
    """Sum each column's cells by label. A foreign glyph leaves a blank cell with no chance, so its column stays."""
    new_columns, labels, sums = np.empty_like(columns), np.empty_like(glyphs), np.zeros_like(chances)
    count = first = 0
    for cell in range(len(columns)):
        if cell and columns[cell] != columns[cell - 1]:
            first = count
        label = BLANK if glyphs[cell] == FOREIGN else folded[glyphs[cell]]
        place = first
        while place < count and labels[place] != label:
            place += 1
        new_columns[place], labels[place] = columns[cell], label
        if glyphs[cell] != FOREIGN:
            sums[place] += chances[cell]
        count = max(count, place + 1)
    return new_columns[:count], labels[:count], sums[:count]
