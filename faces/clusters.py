"""Cluster faces where the number of people is unknown and most of them are strangers."""

import numpy as np

from ..core.arrays import Floats, Ints
from .constrained_kmeans import Pairs, constrained_kmeans, first_members, linked_groups
from .features import eigenfaces

SAME_PERSON = 0.85
"""The least likeness that carries a name. Fewer than 1 in 1,000 pairs of the tests' drawn strangers reach it."""


def clusters_of(described: Floats, people: int, must_link: Pairs, cannot_link: Pairs, seed: int = 0) -> Ints:
    """The paper's case, in which the number of people is known."""
    points = eigenfaces(described)
    firsts = first_members(points, people, must_link, cannot_link, seed)
    return constrained_kmeans(points, firsts, must_link, cannot_link)


def same_people(described: Floats, must_link: Pairs, cannot_link: Pairs) -> Floats:
    """The likeness of each two faces that are taken for one person, or else 0. Put the best known faces first.

    K-means gives every face a cluster, so a stranger is kept out by the likeness that it must also reach.
    """
    likeness = described @ described.T
    for one, other in {tuple(sorted(pair)) for pair in cannot_link}:  # a third face can be only one of the two
        likeness[one, other] = likeness[other, one] = 0
        weaker = likeness[one] < likeness[other]
        for face, lost in ((one, weaker), (other, ~weaker)):
            likeness[face, lost] = likeness[lost, face] = 0
    groups = linked_groups(len(described), must_link)
    firsts: list[int] = []
    for face in range(len(described)):
        if groups[face] not in groups[firsts] and not (likeness[face, firsts] >= SAME_PERSON).any():
            firsts.append(face)
    clusters = constrained_kmeans(eigenfaces(described), firsts, must_link, cannot_link)
    return np.where((clusters[:, None] == clusters) & (likeness >= SAME_PERSON), likeness, 0).astype(np.float32)
