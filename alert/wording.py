"""Tell whether two sightings show the same caption, from their glyphs."""

from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Ints
from ..core.kernels import kernel
from ..match.learned.lattice import FOREIGN, Lattice
from ..match.render.glyphs import GAP

_DOUBTFUL = 0
_SURE = 0.8
_MOST_CHANGES = 1


class Wording(NamedTuple):
    """A caption's likeliest glyphs. It is not `whole` while part of a crawl's item is off screen."""

    glyphs: bytes
    whole: bool

    @classmethod
    def of(cls, lattice: Lattice, first: float, last: float, whole: bool) -> Self:
        best = np.flatnonzero(np.diff(lattice.columns, prepend=-1))
        runs = np.flatnonzero(np.diff(lattice.shapes[best], prepend=-1))
        columns, shapes = lattice.columns[best[runs]], lattice.shapes[best[runs]]
        sure = (np.maximum.reduceat(lattice.chances[best], runs) > _SURE) & (shapes != FOREIGN)
        glyphs = np.where(sure, shapes, _DOUBTFUL)[(shapes > GAP) & (first <= columns) & (columns <= last)]
        return cls((glyphs if whole else glyphs[1:-1]).astype("<i4").tobytes(), whole)

    def agrees_with(self, other: Wording) -> bool:
        """Whether they could be the same, as far as both have been seen."""
        one, two = (np.frombuffer(wording.glyphs, "<i4") for wording in (self, other))
        costs = np.zeros((len(one) + 1, len(two) + 1))
        least = _changes(one, two, not self.whole, not other.whole, costs)
        overlap = min(len(one), len(two)) // 2  # two cut rows may overlap at their ends, but not by nothing
        least = least if self.whole else min(least, costs[-1, overlap:].min())
        least = least if other.whole else min(least, costs[overlap:, -1].min())
        return bool(least <= _MOST_CHANGES + min(len(one), len(two)) // 50)


@kernel
def _changes(one: Ints, two: Ints, one_is_cut: bool, two_is_cut: bool, costs: np.ndarray) -> float:
    """An edit distance in which doubtful glyphs cost little, and what lies beyond a cut row's start nothing."""
    for i in range(len(one) + 1):
        for j in range(len(two) + 1):
            if not i or not j:
                before = costs[max(i - 1, 0), max(j - 1, 0)]
                costs[i, j] = 0 if (one_is_cut if j else two_is_cut) or i == j else before + 1
                continue
            drop_one, drop_two = (0.1 if one[i - 1] == _DOUBTFUL else 1.0), (0.1 if two[j - 1] == _DOUBTFUL else 1.0)
            swap = 0.0 if one[i - 1] == two[j - 1] else min(drop_one, drop_two) ** 2
            costs[i, j] = min(costs[i - 1, j - 1] + swap, costs[i - 1, j] + drop_one, costs[i, j - 1] + drop_two)
    return float(costs[-1, -1])
