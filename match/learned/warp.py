"""Soft DTW of a whole tree of rendered words against a line, in one pass from left to right.

A glyph stays for any number of columns, and blank columns may lie between glyphs. A word's chance is summed over
all its warpings. A path is abandoned as soon as it is too unlikely, which is why a large tree costs little more
than a small one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.kernels import kernel
from ..render.glyphs import BLANK, GAP, OPEN_LEFT, OPEN_RIGHT, UNSPACED
from .lattice import FOREIGN, Lattice
from .tree import ROOTS, Tree

LEAST_CHANCE = 1e-4
EDGE = 0.003
"""The chance that a word is whole where it runs into the edge of the strip, with no gap to be seen."""

GAP_WITHIN = 0.3
"""The weight of a gap inside a word of an unspaced script, whose names are often set wide."""

_MOST_PATHS = 256
_NODE, _SHAPE, _DEPTH, _ENDS, _FIRST, _LAST = range(6)
_NO_TREE = Tree(*[np.empty(0, np.int32)] * 3)


class Warped(NamedTuple):
    """Each place where a word may stand: its number, its ends, its outer glyphs' columns, its length and its chance."""

    words: Ints
    ends: Ints
    firsts: Ints
    lasts: Ints
    lengths: Ints
    chances: Floats

    def only(self, chosen: np.ndarray) -> Warped:
        return Warped(*(values[chosen] for values in self))


def warp(lattice: Lattice, tree: Tree) -> Warped:
    depths = np.where(np.diff(tree.children[: ROOTS + 1]) > 0, 2**15, 0).astype(np.int32)
    return _warped(lattice, tree, depths, LEAST_CHANCE)


def warp_all(lattice: Lattice, depths: Sequence[int], least: float) -> Warped:
    """Warp every possible row of glyphs, up to a depth for each kind of ends. A row's number is its `row_hash`."""
    return _warped(lattice, _NO_TREE, np.array(depths, np.int32), least)


def row_hash(ends: int, shapes: Sequence[int]) -> int:
    node = ends
    for shape in shapes:
        node = _hashed(node, shape)
    return node


def _warped(lattice: Lattice, tree: Tree, depths: Ints, least: float) -> Warped:
    most = 8 * len(lattice.columns) + 8
    places, chances = np.empty((5, most), np.int32), np.empty(most, np.float32)
    tables = np.empty((2, _MOST_PATHS, 6), np.int32), np.empty((2, _MOST_PATHS, 2), np.float32)
    cells = lattice.columns, lattice.shapes, lattice.chances
    found = int(_warp(*cells, *tree, depths, least, *tables, places, chances))
    words, ends, firsts, lasts, lengths = places[:, :found].copy()
    return Warped(words, ends, firsts, lasts, lengths, np.minimum(chances[:found], np.float32(1)))


@kernel
def _warp(
    columns: Ints, shapes: Ints, chances: Floats, children: Ints, nodes: Ints, words: Ints, depths: Ints, least: float,
    both_paths: Ints, both_masses: Floats, places: Ints, found_chances: Floats,
) -> int:  # fmt: skip
    """Fill `places` and `found_chances`, and return how many there are."""
    # Each path has two masses: its chances of being in a blank, and of being in its last glyph.
    paths, next_paths, mass, next_mass = both_paths[0], both_paths[1], both_masses[0], both_masses[1]
    count = found = previous = begin = 0
    after_gap = EDGE
    while begin <= len(columns):
        column, end = columns[min(begin, len(columns) - 1)] if len(columns) else 0, begin
        while end < len(columns) and columns[end] == column:
            end += 1
        blank = _chance(shapes, chances, begin, end, BLANK)
        gap = _chance(shapes, chances, begin, end, GAP) if begin < end else EDGE
        kept = 0
        for path in range(-ROOTS, count):
            if path < 0:
                node, shape, depth, ends, first = path + ROOTS, -1, 0, path + ROOTS, column
                rested = total = 1.0 if ends & OPEN_LEFT else after_gap
            else:
                one = paths[path]
                node, shape, depth, ends, first = one[_NODE], one[_SHAPE], one[_DEPTH], one[_ENDS], one[_FIRST]
                rested, total = mass[path, 0], mass[path, 0] + mass[path, 1]
                resting = total * (blank + GAP_WITHIN * gap * (ends == UNSPACED))
                staying = mass[path, 1] * _chance(shapes, chances, begin, end, shape)
                if resting + staying >= least:
                    kept = _keep(
                        next_paths, next_mass, kept, (node, shape, depth, ends, first, one[_LAST]), resting, staying
                    )
                word = words[node] if len(words) else node
                if word >= 0 and not ends & OPEN_RIGHT and total * gap >= least:
                    found = _note(places, found_chances, found, (word, ends, first, one[_LAST], depth), total * gap)
            for cell in range(begin, end if depth < depths[ends] else begin):
                glyph = shapes[cell]
                chance = chances[cell] * (rested if glyph == shape else total)
                if not depth and ends & OPEN_LEFT:  # count a glyph where it begins, not at each of its columns
                    chance *= 1 - _chance(shapes, chances, previous, begin, glyph)
                if glyph <= FOREIGN or chance < least:
                    continue
                child = _child(children, nodes, node, glyph) if len(words) else _hashed(node, glyph)
                if child >= 0:
                    kept = _keep(
                        next_paths, next_mass, kept, (child, glyph, depth + 1, ends, first, column), 0.0, chance
                    )
                    word = words[child] if len(words) else child
                    if word >= 0 and ends & OPEN_RIGHT:
                        found = _note(places, found_chances, found, (word, ends, first, column, depth + 1), chance)
        after_gap = gap + after_gap * blank
        paths, next_paths, mass, next_mass, count = next_paths, paths, next_mass, mass, kept
        previous, begin = begin, max(end, begin + 1)
    return found


def _chance(shapes: Ints, chances: Floats, begin: int, end: int, shape: int) -> float:
    for cell in range(begin, end):
        if shapes[cell] == shape:
            return float(chances[cell])
    return 0.0


def _child(children: Ints, node_shapes: Ints, node: int, shape: int) -> int:
    low, high = int(children[node]), int(children[node + 1])
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if node_shapes[middle] < shape else (low, middle)
    return low if low < children[node + 1] and node_shapes[low] == shape else -1


def _hashed(node: int, shape: int) -> int:
    return (node * 1_664_525 + shape) % (2**31 - 1)


def _keep(paths: Ints, mass: Floats, count: int, path: tuple[int, ...], resting: float, staying: float) -> int:
    """Paths that reach one node are summed, and the likelier gives its columns. A full table drops its least."""
    place = 0
    while place < count and paths[place, _NODE] != path[_NODE]:
        place += 1
    if place == len(paths):
        place = 0
        for other in range(count):
            place = other if mass[other, 0] + mass[other, 1] < mass[place, 0] + mass[place, 1] else place
        if mass[place, 0] + mass[place, 1] > resting + staying:
            return count
        mass[place, 0] = mass[place, 1] = 0
    elif place == count:
        mass[place, 0] = mass[place, 1] = 0
    if resting + staying > mass[place, 0] + mass[place, 1]:
        paths[place, 0], paths[place, 1], paths[place, 2], paths[place, 3], paths[place, 4], paths[place, 5] = path
    mass[place, 0] += resting
    mass[place, 1] += staying
    return max(count, place + 1)


def _note(places: Ints, chances: Floats, count: int, place: tuple[int, ...], chance: float) -> int:
    """Endings of one word that begin together are summed."""
    word, _, first, last, _ = place
    for other in range(count - 1, max(count - 64, -1), -1):
        if places[0, other] == word and abs(places[2, other] - first) <= max(2, (last - first) // 4):
            if chance > chances[other]:
                places[2, other], places[3, other] = first, last
            chances[other] += chance
            return count
    if count == len(chances):
        return count
    places[0, count], places[1, count], places[2, count], places[3, count], places[4, count] = place
    chances[count] = chance
    return count + 1
