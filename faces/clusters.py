"""Cluster faces where the number of people is unknown and most of them are strangers."""

from collections.abc import Iterable, Mapping

import numpy as np

from ..core.arrays import Floats, Ints
from .constrained_kmeans import Pairs, constrained_kmeans, first_members, linked_groups
from .features import eigenfaces, from_bytes

SAME_PERSON = 0.85
"""The least likeness that carries a name. Fewer than 1 in 1,000 pairs of the tests' drawn strangers reach it."""

_NEARLY = SAME_PERSON - 0.1
_NEAREST = 12

type Descriptions = Mapping[int, bytes]
"""Stored descriptions, by the ids of their faces."""


def vectors_of(descriptions: Descriptions, faces: Iterable[int] | None = None) -> Floats:
    """A row for each of the faces, or for all."""
    return from_bytes([descriptions[face] for face in (descriptions if faces is None else faces)])


def those_like(faces: Descriptions, others: Descriptions) -> list[int]:
    """The faces that are enough like one of the others to be the same person."""
    likeness = (vectors_of(faces) @ vectors_of(others).T).max(axis=1, initial=0)
    return [face for face, best in zip(faces, likeness, strict=True) if best >= SAME_PERSON]


def nearest(faces: Descriptions, others: Descriptions) -> set[int]:
    """The few of the others that are most like each face. Those that just fall short still shape its cluster."""
    ids = list(others)
    likeness = vectors_of(faces) @ vectors_of(others).T
    return {ids[place] for row in likeness for place in np.argsort(-row)[:_NEAREST] if row[place] >= _NEARLY}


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
