"""Rendered words as a tree of characters, so that words which begin alike share their warping."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numba
import numpy as np

from ....core.arrays import Ints
from ....core.runtime import compiling as compiling
from ...language.lexicon import Lexicon

ROOT, NOWHERE = 0, -1


class Tree(NamedTuple):
    """A node's children run from `children[node]` to `children[node + 1]`, in order of code point."""

    children: Ints
    characters: Ints
    words: Ints
    """The number of the word that ends at each node, or -1."""


def tree_of(rows: Sequence[str]) -> Tree:
    """The rows must be distinct and sorted. A word's number is its place among them."""
    characters = np.frombuffer("".join(rows).encode("utf-32-le"), np.int32)
    lengths = np.fromiter(map(len, rows), np.int32, len(rows))
    return Tree(*_nodes(characters, lengths))


@lru_cache(16)
def lexicon_tree(lexicon: Lexicon) -> Tree:
    return tree_of(lexicon.rows)


@numba.njit(cache=True, nogil=True)
def descend(children: Ints, characters: Ints, node: int, name: Ints) -> int:
    """The node that a glyph's characters lead to, or NOWHERE."""
    for character in name:
        if character == 0 or node == NOWHERE:
            break
        low, high, end = children[node], children[node + 1], children[node + 1]
        while low < high:
            middle = (low + high) // 2
            if characters[middle] < character:
                low = middle + 1
            else:
                high = middle
        node = low if low < end and characters[low] == character else NOWHERE
    return node


@numba.njit(cache=True, nogil=True)
def _nodes(characters: Ints, lengths: Ints) -> tuple[Ints, Ints, Ints]:
    """Nodes are numbered depth by depth. Each row adds one for every character after those it shares with the last."""
    depths = (lengths.max() if len(lengths) else 0) + 2
    shared = np.zeros(len(lengths), np.int32)
    sizes = np.zeros(depths, np.int32)
    start = 0
    for row in range(len(lengths)):
        if row:
            before = start - lengths[row - 1]
            limit = min(lengths[row], lengths[row - 1])
            while shared[row] < limit and characters[start + shared[row]] == characters[before + shared[row]]:
                shared[row] += 1
        sizes[shared[row] + 1 : lengths[row] + 1] += 1
        start += lengths[row]

    sizes[0] = 1
    latest = sizes.cumsum() - sizes - 1  # the last node made at each depth
    latest[0] = ROOT
    count = sizes.sum()
    children = np.zeros(count + 1, np.int32)
    node_characters = np.zeros(count, np.int32)
    words = np.full(count, -1, np.int32)
    start = 0
    for row in range(len(lengths)):
        for depth in range(shared[row] + 1, lengths[row] + 1):
            latest[depth] += 1
            node_characters[latest[depth]] = characters[start + depth - 1]
            children[latest[depth - 1] + 1] += 1
        words[latest[lengths[row]]] = row
        start += lengths[row]
    children[0] = 1
    for node in range(count):
        children[node + 1] += children[node]
    return children, node_characters, words
