"""Soft DTW of a whole tree of rendered words against a lattice, in one pass from left to right.

A glyph stays for any number of columns, and blank columns may lie between glyphs. A word's chance is summed over
all its warpings. A path is abandoned as soon as it is too unlikely, which is why a large tree costs little more
than a small one. A word needs a gap or a sign on both sides, unless its script is written without spaces.
"""

from typing import NamedTuple

import numba
import numpy as np

from ....core.arrays import Floats, Ints
from ...render.glyphs import BLANK, GAP
from ..lattices.lattice import UNSPACED, Lattice
from .tree import NOWHERE, ROOT, Tree, descend

LEAST_CHANCE = 3e-6
GAP_WITHIN = 0.3
"""The weight of a gap inside a word of an unspaced script, whose names are often set wide."""

_MOST_PATHS, _MOST_GROWN = 256, 20_000
_NODE, _LABEL, _KIND, _FIRST, _LAST = range(5)
_PARENT, _CHARACTER, _CHILD, _SIBLING = range(4)
_NO_TREE = Tree(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.int32))


class Warped(NamedTuple):
    """Each place where a word may stand: its number, its outer glyphs' columns and its chance."""

    words: Ints
    firsts: Ints
    lasts: Ints
    is_unspaced: np.ndarray
    chances: Floats

    def only(self, chosen: np.ndarray) -> Warped:
        return Warped(*(values[chosen] for values in self))


def warp(lattice: Lattice, tree: Tree) -> Warped:
    return _warped(lattice, tree, np.empty((0, 4), np.int32), LEAST_CHANCE, LEAST_CHANCE)


def warp_all(lattice: Lattice, least: float) -> tuple[Warped, list[str]]:
    """Every row of glyphs between two gaps that has at least some chance, and each one's characters."""
    grown = np.empty((_MOST_GROWN, 4), np.int32)
    found = _warped(lattice, _NO_TREE, grown, least / 3, least)
    backwards = _rows_backwards(grown, found.words.copy()).tobytes().decode("utf-32-le")
    return found, backwards[::-1].split("\0")[:0:-1]


def _warped(lattice: Lattice, tree: Tree, grown: Ints, least_on_the_way: float, least: float) -> Warped:
    places, chances = _warp(
        lattice.columns, lattice.labels, lattice.chances, lattice.characters, lattice.kinds,
        tree.children, tree.characters, tree.words, grown, least_on_the_way,
    )  # fmt: skip
    kept = chances >= least
    words, firsts, lasts, kinds = places[kept].T
    return Warped(words, firsts, lasts, kinds == UNSPACED, np.minimum(chances[kept], np.float32(1)))


@numba.njit(cache=True, nogil=True)
def _warp(
    columns: Ints, labels: Ints, chances: Floats, names: Ints, kinds: Ints,
    children: Ints, characters: Ints, words: Ints, grown: Ints, least: float,
) -> tuple[Ints, Floats]:  # fmt: skip
    """If `grown` has rows, the tree is grown there as the paths go, and a word's number is its last node."""
    is_growing = len(grown) > 0
    if is_growing:
        grown[ROOT] = 1, 0, NOWHERE, NOWHERE  # the root has no parent, so that field counts the nodes
    # Each path has two masses: its chances of being in a blank, and of being in its last glyph.
    paths, next_paths = np.empty((_MOST_PATHS, 5), np.int32), np.empty((_MOST_PATHS, 5), np.int32)
    mass, next_mass = np.empty((_MOST_PATHS, 2)), np.empty((_MOST_PATHS, 2))
    places = np.empty((8 * len(columns) + 8, 4), np.int32)
    found_chances = np.empty(len(places), np.float32)
    count = found = previous = begin = 0
    after_gap = 0.0
    while begin < len(columns):
        column, end = columns[begin], begin
        blank = gap = border = 0.0
        while end < len(columns) and columns[end] == column:
            if labels[end] == BLANK:
                blank += chances[end]
            elif labels[end] == GAP:
                gap += chances[end]
            elif kinds[labels[end]] == UNSPACED:
                border += chances[end]
            end += 1
        border += gap

        kept = 0
        for path in range(-1, count):
            if path < 0:
                node, label, kind, first = ROOT, -1, 0, column
                rested = total = after_gap
            else:
                node, label, kind, first = (
                    paths[path, _NODE],
                    paths[path, _LABEL],
                    paths[path, _KIND],
                    paths[path, _FIRST],
                )
                rested, total = mass[path, 0], mass[path, 0] + mass[path, 1]
                resting = total * (blank + GAP_WITHIN * gap if kind == UNSPACED else blank)
                staying = mass[path, 1] * _chance(labels, chances, begin, end, label)
                if resting + staying >= least:
                    same = node, label, kind, first, paths[path, _LAST]
                    kept = _keep(next_paths, next_mass, kept, same, resting, staying)
                word = node if is_growing else words[node]
                if word >= 0 and kind != UNSPACED and total * border >= least:
                    found = _note(places, found_chances, found, word, first, paths[path, _LAST], kind, total * border)

            for cell in range(begin, end):
                glyph = labels[cell]
                glyph_kind = kinds[glyph]
                is_unspaced = glyph_kind == UNSPACED
                if glyph <= GAP or (is_unspaced and is_growing):
                    continue
                if path < 0 and is_unspaced:  # count a glyph where it begins, not at each of its columns
                    chance = chances[cell] * (1 - _chance(labels, chances, previous, begin, glyph))
                elif path >= 0 and not _may_follow(kind, glyph_kind):
                    continue
                else:
                    chance = chances[cell] * (rested if glyph == label else total)
                if chance < least:
                    continue
                child = (
                    _grow(grown, node, names[glyph])
                    if is_growing
                    else descend(children, characters, node, names[glyph])
                )
                if child == NOWHERE:
                    continue
                longer = child, glyph, max(kind, glyph_kind), first, column
                kept = _keep(next_paths, next_mass, kept, longer, 0.0, chance)
                if is_unspaced and words[child] >= 0:
                    found = _note(places, found_chances, found, words[child], first, column, UNSPACED, chance)

        after_gap = min(border + after_gap * blank, 1.0)
        paths, next_paths, mass, next_mass, count = next_paths, paths, next_mass, mass, kept
        previous, begin = begin, end
    return places[:found], found_chances[:found]


@numba.njit(cache=True, nogil=True)
def _may_follow(kind: int, glyph_kind: int) -> bool:
    """A word keeps to one alphabet, or look-alikes would multiply its paths."""
    return kind == glyph_kind or (min(kind, glyph_kind) == 0 and max(kind, glyph_kind) != UNSPACED)


@numba.njit(cache=True, nogil=True)
def _chance(labels: Ints, chances: Floats, begin: int, end: int, label: int) -> float:
    for cell in range(begin, end):
        if labels[cell] == label:
            return float(chances[cell])
    return 0.0


@numba.njit(cache=True, nogil=True)
def _grow(grown: Ints, node: int, name: Ints) -> int:
    """The node that a glyph's characters lead to, which is made if it is new. NOWHERE if the table is full."""
    for character in name:
        if character == 0:
            break
        child = grown[node, _CHILD]
        while child != NOWHERE and grown[child, _CHARACTER] != character:
            child = grown[child, _SIBLING]
        if child == NOWHERE:
            child = grown[ROOT, _PARENT]
            if child == len(grown):
                return NOWHERE
            grown[child, _PARENT], grown[child, _CHARACTER] = node, character
            grown[child, _CHILD], grown[child, _SIBLING] = NOWHERE, grown[node, _CHILD]
            grown[node, _CHILD] = child
            grown[ROOT, _PARENT] += 1
        node = child
    return node


@numba.njit(cache=True, nogil=True)
def _rows_backwards(grown: Ints, nodes: Ints) -> Ints:
    """The characters on the way from each node to the root, with a zero after each row."""
    count = len(nodes)
    for node in nodes:
        while node != ROOT:
            node = grown[node, _PARENT]
            count += 1
    characters = np.zeros(count, np.int32)
    place = 0
    for node in nodes:
        while node != ROOT:
            characters[place], node = grown[node, _CHARACTER], grown[node, _PARENT]
            place += 1
        place += 1
    return characters


@numba.njit(cache=True, nogil=True)
def _keep(paths: Ints, mass: np.ndarray, count: int, path: tuple[int, ...], resting: float, staying: float) -> int:
    """Paths that reach one node by one glyph are summed, and the likelier gives its columns.

    A full table drops its least.
    """
    place = 0
    while place < count and (paths[place, _NODE] != path[_NODE] or paths[place, _LABEL] != path[_LABEL]):
        place += 1
    if place == len(paths):
        place = 0
        for other in range(count):
            if mass[other, 0] + mass[other, 1] < mass[place, 0] + mass[place, 1]:
                place = other
        if mass[place, 0] + mass[place, 1] > resting + staying:
            return count
        mass[place, 0] = mass[place, 1] = 0
    elif place == count:
        mass[place, 0] = mass[place, 1] = 0
    if resting + staying > mass[place, 0] + mass[place, 1]:
        paths[place, _NODE], paths[place, _LABEL], paths[place, _KIND], paths[place, _FIRST], paths[place, _LAST] = path
    mass[place, 0] += resting
    mass[place, 1] += staying
    return max(count, place + 1)


@numba.njit(cache=True, nogil=True)
def _note(places: Ints, chances: Floats, count: int, word: int, first: int, last: int, kind: int, chance: float) -> int:
    """Endings of one word that begin together are summed."""
    for other in range(count - 1, -1, -1):
        if places[other, 2] < first - 2 * (last - first) - 32:
            break
        if places[other, 0] == word and abs(places[other, 1] - first) <= max(2, (last - first) // 4):
            if chance > chances[other]:
                places[other, 1], places[other, 2] = first, last
            chances[other] += chance
            return count
    if count == len(chances):
        return count
    places[count, 0], places[count, 1], places[count, 2], places[count, 3] = word, first, last, kind
    chances[count] = chance
    return count + 1
