"""Carry names from labelled faces to the faces that cluster with them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from ...core.text import fold
from ...faces.names import may_be_one
from ..store import Store
from ..store.faces import LINKED, NEWLY_LABELLED, UNLINKED, FaceCorrection, Link
from .captions import Caption
from .ties import tie_captions
from .verdicts import standing

if TYPE_CHECKING:
    from ...faces.constrained_kmeans import Pairs

LATEST_LABELLED = 2000
"""A new face is compared with so many tied faces, and so many corrected ones."""
LATEST_FACES = 5000
"""A newly tied face is compared with so many faces before it."""

_BATCH, _MOST_BESIDE, _MOST_LINKS = 16, 4, 6


def name_faces(store: Store) -> None:
    """Bring ties and links up to date. The work grows with what is new, and not with the archive."""
    tie_captions(store)
    while store.faces.due_for_links(1):
        with store.faces.changing():
            faces = store.faces.due_for_links(_BATCH)
            if newly_labelled := [face.id for face in faces if face.to_link == NEWLY_LABELLED]:
                last = max(newly_labelled)
                mark_those_like(store, newly_labelled, range(max(last - LATEST_FACES, 0), last + LATEST_FACES))
            beside = [other for face in faces for other in store.faces.beside(face)[:_MOST_BESIDE]]
            _link(store, {face.id for face in faces + beside})
            store.faces.mark((face.id for face in faces), LINKED)


def mark_those_like(store: Store, labelled: Sequence[int], candidates: Iterable[int]) -> None:
    """Have the candidates that look like one of the labelled faces clustered again."""
    from ...faces.clusters import those_like

    store.faces.mark(those_like(store.faces.descriptions(candidates), store.faces.descriptions(labelled)), UNLINKED)


def _link(store: Store, faces: set[int]) -> None:
    """Only the labelled faces that are near enough to matter are clustered with the new ones."""
    from ...faces.clusters import nearest, same_people, those_like, vectors_of

    labels = store.faces.labels
    labelled = labels.newest_labelled(LATEST_LABELLED) | {link.labelled for link in labels.links_of(faces)}
    gallery, described = store.faces.descriptions(labelled), store.faces.descriptions(faces)
    links = []
    if alike := those_like(described, gallery):
        near = sorted(nearest(described, gallery))
        pool = near + [face for face in alike if face not in near]
        must_link, cannot_link = _constraints(store, pool)
        likeness = same_people(vectors_of(gallery | described, pool), must_link, cannot_link)
        for face in alike:
            row = likeness[pool.index(face)]
            own = [Link(face, other, min(float(row[place]), 1)) for place, other in enumerate(near) if other != face]
            own.sort(key=lambda link: -link.likeness)
            links += [link for link in own[:_MOST_LINKS] if link.likeness]
    labels.replace_links(faces, links)


def _constraints(store: Store, pool: Sequence[int]) -> tuple[Pairs, Pairs]:
    """Must-links and cannot-links, by place in the pool. Unlike captions prove nothing: one person has many."""
    corrections = standing(store.faces.labels.corrections(pool))
    apart = {(face.id, other.id) for face in store.faces.get(pool) for other in store.faces.beside(face)}
    apart |= {(one.face, other.face) for one, other in combinations(corrections, 2) if _are_two_people(one, other)}
    apart |= {(other, one) for one, other in apart}

    bearers: dict[str, set[int]] = defaultdict(set)
    for tie in store.faces.labels.ties(pool):
        bearers[Caption(store, store.passages.get(tie.passage)).name_line].add(tie.face)
    for correction in corrections:
        if correction.is_right:
            bearers[fold(correction.name)].add(correction.face)
    together: list[tuple[int, int]] = []
    for name, faces in bearers.items():
        pairs = list(combinations(sorted(faces), 2))
        if name and apart.isdisjoint(pairs):  # words that two people bear, such as "Breaking News", are no name
            together += pairs

    places = {face: place for place, face in enumerate(pool)}
    must_link = [(places[one], places[other]) for one, other in together]
    cannot_link = [(places[one], places[other]) for one, other in sorted(apart) if one in places and other in places]
    return must_link, cannot_link


def _are_two_people(one: FaceCorrection, other: FaceCorrection) -> bool:
    if one.face == other.face or not (one.is_right or other.is_right):
        return False
    if one.is_right and other.is_right:
        return not may_be_one(one.name, other.name)
    return may_be_one(one.name, other.name)
