"""List faces, correct their names, and delete them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..core.errors import ArchiveError
from ..core.records import Hit
from ..match.learned.watchlist import folded_keywords
from .archive import Archive
from .captions import reading_of
from .face_links import LATEST_FACES, name_faces, recall_likes
from .faces import ID_PREFIX, changing_faces, stored_face
from .people import face_hit, person_hits
from .search import Scope


class Listed(NamedTuple):
    hit: Hit
    """With no keyword. Its caption is what was tied to the face, or else to the face that it is most like."""
    corrections: dict[str, bool]


def latest_faces(archive: Archive, scope: Scope, limit: int | None) -> list[Listed]:
    scope = scope.checked(archive)
    faces = archive.rows(
        f"""SELECT faces.*, name, channel, zero, dated FROM faces JOIN sources ON source = sources.id
        WHERE {scope.sql[0]} AND end >= ? - zero AND start <= ? - zero ORDER BY zero + end DESC, page LIMIT ?""",
        *(scope.sql[1], scope.since, scope.until, limit or -1),
    )
    listed = []
    for face in faces:
        caption, score = _caption_of(archive, face["id"])
        hit = face_hit(face, "", score)
        said = archive.rows("SELECT name, is_right FROM face_corrections WHERE face = ?", face["id"])
        listed.append(Listed(replace(hit, caption=caption), {name: bool(is_right) for name, is_right in said}))
    return listed


def _caption_of(archive: Archive, face: int) -> tuple[str | None, float]:
    links = archive.rows("SELECT labelled, likeness FROM face_links WHERE face = ? ORDER BY likeness DESC", face)
    for model, likeness in [(face, 1.0), *links]:
        ties = archive.rows(
            """SELECT min(caption), reader FROM face_ties JOIN faces ON face = faces.id
            JOIN sources ON source = sources.id WHERE face = ? GROUP BY wording ORDER BY count(*) DESC, 1 LIMIT 3""",
            model,
        )
        if texts := [reading_of(archive, caption, archive.reader(reader)).text() for caption, reader in ties]:
            return " | ".join(dict.fromkeys(texts)), likeness
    return None, 0.0


def correct_face(archive: Archive, face_id: int | str, name: str, is_right: bool | None) -> None:
    """Say that a face is or is not this person, or with None take that back. Faces like it follow."""
    folded = folded_keywords([name])[name]
    with changing_faces(archive):
        face = stored_face(archive, face_id)["id"]
        archive.rows("DELETE FROM face_corrections WHERE face = ? AND folded = ?", face, folded)
        if is_right is not None:
            archive.rows("INSERT INTO face_corrections VALUES (?, ?, ?, ?)", face, folded, name.strip(), is_right)
        archive.rows("UPDATE faces SET to_link = max(to_link, 1) WHERE id = ?", face)
        archive.rows("DELETE FROM face_links WHERE labelled = ?", face)
    last = archive.value("SELECT max(id) FROM faces") or 0
    for after in range(archive.value("SELECT min(id) - 1 FROM faces") or 0, last, LATEST_FACES):
        with changing_faces(archive):
            recall_likes(archive, [face], after, after + LATEST_FACES)
    name_faces(archive)


def forget(archive: Archive, name: str | Sequence[str] | None) -> list[str]:
    """Erase the faces that a search for the name or its spellings finds, or all faces. Returns their ids."""
    if name is not None:
        name_faces(archive)
    with changing_faces(archive):
        if name is None:
            gone = archive.rows("DELETE FROM faces RETURNING id")
        else:
            names = [name] if isinstance(name, str) else name
            found = json.dumps([str(hit.id).removeprefix(ID_PREFIX) for hit in person_hits(archive, names, Scope())])
            gone = archive.rows(
                "DELETE FROM faces WHERE id IN (SELECT value + 0 FROM json_each(?)) RETURNING id", found
            )
    is_busy = archive.value("PRAGMA wal_checkpoint(TRUNCATE)")  # the log holds every page as it once was
    if is_busy:
        raise ArchiveError(
            f"{archive.folder}: the faces are deleted, but a reader holds copies in the log; run this again"
        )
    return [f"{ID_PREFIX}{face}" for (face,) in gone]


def prune_faces(archive: Archive, moment: float) -> None:
    """Erase the faces that live channels showed before a Unix time."""
    old = "SELECT faces.id FROM sources CROSS JOIN faces ON source = sources.id WHERE live AND end < ? - zero LIMIT 500"
    while archive.rows(old, moment):
        with changing_faces(archive):
            archive.rows(f"DELETE FROM faces WHERE id IN ({old})", moment)
