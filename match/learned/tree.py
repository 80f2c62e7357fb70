"""Rendered words as a tree of glyphs, so that words which begin alike share their warping."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Ints
from ..render.glyphs import Word

ROOTS = 4
"""The first nodes, one for each kind of word ends."""


class Tree(NamedTuple):
    """A node's children run from `children[node]` to `children[node + 1]`, in order of shape."""

    children: Ints
    shapes: Ints
    words: Ints
    """The number of the word that ends at each node, or -1."""

    def number_of(self, word: Word) -> int:
        """-1 if the word is not in the tree."""
        node = word.ends
        for shape in word.shapes:
            first, last = self.children[node : node + 2]
            node = int(first + self.shapes[first:last].searchsorted(shape))
            if node == last or self.shapes[node] != shape:
                return -1
        return int(self.words[node])


def tree_of(words: Sequence[Word]) -> Tree:
    """Of words that look the same, the first stands for all."""
    numbers = {(word.ends, *word.shapes): number for number, word in reversed(list(enumerate(words)))}
    prefixes = {path[:length] for path in numbers for length in range(2, len(path) + 1)}
    nodes = [*((root,) for root in range(ROOTS)), *sorted(prefixes, key=lambda path: (len(path), path))]
    places = {path: place for place, path in enumerate(nodes)}
    parents = np.array([places[path[:-1]] for path in nodes[ROOTS:]], np.int32)
    return Tree(
        (ROOTS + parents.searchsorted(np.arange(len(nodes) + 1))).astype(np.int32),
        np.array([path[-1] for path in nodes], np.int32),
        np.array([numbers.get(path, -1) for path in nodes], np.int32),
    )
