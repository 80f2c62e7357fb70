"""Carry names from labelled faces to the faces that cluster with them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ..core.arrays import Floats
from ..core.text import fold
from ..faces.clusters import SAME_PERSON, same_people
from ..faces.constrained_kmeans import Pairs
from ..faces.features import from_bytes
from .archive import Archive
from .face_ties import tie_captions
from .faces import beside, changing_faces

LATEST_LABELLED, LATEST_FACES = 2000, 5000
"""A new face meets so many labelled faces, and a newly tied one so many earlier faces."""

_BATCH, _MOST_BESIDE, _NEAREST, _MOST_LINKS = 16, 4, 12, 6
_NEARLY = SAME_PERSON - 0.1


def name_faces(archive: Archive) -> None:
    """Bring ties and clusters up to date. The work grows with what is new, and not with the archive."""
    tie_captions(archive)
    while archive.value("SELECT 1 FROM faces WHERE to_link > 0 LIMIT 1"):
        with changing_faces(archive):
            pending = archive.rows("SELECT * FROM faces WHERE to_link > 0 LIMIT ?", _BATCH)
            if newly_labelled := [face["id"] for face in pending if face["to_link"] > 1]:
                last = max(newly_labelled)
                recall_likes(archive, newly_labelled, last - LATEST_FACES, last + LATEST_FACES)
            faces = [face["id"] for face in pending]
            _link(archive, faces + [other["id"] for face in pending for other in beside(archive, face)[:_MOST_BESIDE]])
            archive.rows("UPDATE faces SET to_link = 0 WHERE id IN (SELECT value FROM json_each(?))", json.dumps(faces))


def recall_likes(archive: Archive, labelled: Sequence[int], after: int, last: int) -> None:
    """Have the faces in a range of ids clustered again, if they are like one of these."""
    rows = archive.rows("SELECT face, description FROM face_descriptions WHERE face > ? AND face <= ?", after, last)
    likeness = from_bytes([row[1] for row in rows]) @ _descriptions(archive, labelled)[1].T
    likes = json.dumps([rows[place][0] for place in np.flatnonzero(likeness.max(axis=1, initial=0) >= SAME_PERSON)])
    archive.rows("UPDATE faces SET to_link = max(to_link, 1) WHERE id IN (SELECT value FROM json_each(?))", likes)


def _link(archive: Archive, faces: Sequence[int]) -> None:
    """Only the labelled faces that are near enough to matter are clustered with the new ones."""
    tied = archive.rows("SELECT DISTINCT face FROM face_ties ORDER BY face DESC LIMIT ?", LATEST_LABELLED)
    corrected = archive.rows("SELECT DISTINCT face FROM face_corrections ORDER BY face DESC LIMIT ?", LATEST_LABELLED)
    linked = archive.rows(
        "SELECT labelled FROM face_links WHERE face IN (SELECT value FROM json_each(?))", json.dumps(faces)
    )
    labelled, gallery = _descriptions(archive, [row[0] for row in tied + corrected + linked])
    faces, described = _descriptions(archive, faces)
    likeness = described @ gallery.T
    near = {labelled[place] for row in likeness for place in np.argsort(-row)[:_NEAREST] if row[place] >= _NEARLY}
    archive.rows("DELETE FROM face_links WHERE face IN (SELECT value FROM json_each(?))", json.dumps(faces))
    if not near:
        return
    vectors = dict(zip([*labelled, *faces], [*gallery, *described], strict=True))
    faces = [face for face, row in zip(faces, likeness, strict=True) if row.max() >= SAME_PERSON]
    pool = [*sorted(near), *(face for face in faces if face not in near)]
    same = same_people(np.array([vectors[face] for face in pool]), *_constraints(archive, pool))
    np.fill_diagonal(same, 0)
    for face in faces:
        row = same[pool.index(face), : len(near)]
        for place in np.argsort(-row)[: min(_MOST_LINKS, np.count_nonzero(row))]:
            archive.rows("INSERT INTO face_links VALUES (?, ?, ?)", face, pool[place], min(float(row[place]), 1))


def _constraints(archive: Archive, pool: Sequence[int]) -> tuple[Pairs, Pairs]:
    """Must-links and cannot-links, by place in the pool. Unlike captions prove nothing: one person has many."""
    places, listed = {face: place for place, face in enumerate(pool)}, json.dumps(pool)
    apart = {
        (places[face["id"]], places[other["id"]])
        for face in archive.rows("SELECT * FROM faces WHERE id IN (SELECT value FROM json_each(?))", listed)
        for other in beside(archive, face)
        if other["id"] in places
    }
    said = archive.rows("SELECT * FROM face_corrections WHERE face IN (SELECT value FROM json_each(?))", listed)
    for one, other in combinations(said, 2):
        rights = one["is_right"] + other["is_right"]
        if one["face"] != other["face"] and rights == (1 if may_be_one(one["folded"], other["folded"]) else 2):
            apart.add((places[one["face"]], places[other["face"]]))
    apart |= {(other, one) for one, other in apart}
    ties = archive.rows("SELECT face, wording FROM face_ties WHERE face IN (SELECT value FROM json_each(?))", listed)
    bearers: dict[object, set[int]] = defaultdict(set)
    for face, label in [*ties, *((row["face"], row["folded"]) for row in said if row["is_right"])]:
        bearers[label].add(places[face])
    # Words that two different people bear, such as "Breaking news", are no name.
    pairs = [list(combinations(sorted(group), 2)) for group in bearers.values()]
    return [pair for group in pairs if apart.isdisjoint(group) for pair in group], sorted(apart)


def is_part_of(name: str, fuller: str) -> bool:
    return f" {fold(name)} " in f" {fold(fuller)} "


def may_be_one(name: str, other: str) -> bool:
    return is_part_of(name, other) or is_part_of(other, name)


def _descriptions(archive: Archive, faces: Sequence[int]) -> tuple[list[int], Floats]:
    chosen = "SELECT face, description FROM face_descriptions WHERE face IN (SELECT value FROM json_each(?))"
    rows = archive.rows(chosen, json.dumps(faces))
    return [row[0] for row in rows], from_bytes([row[1] for row in rows])
