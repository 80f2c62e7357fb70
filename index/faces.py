"""Store tracks of faces, and read them back."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import dist

import cv2

from ..core.errors import NotFoundError
from ..core.records import Box
from ..faces.detection import centre
from ..faces.features import description, to_bytes
from ..faces.following import FaceTrack, portraits_in
from .archive import Archive

ID_PREFIX = "face-"


@contextmanager
def changing_faces(archive: Archive) -> Iterator[None]:
    """A transaction that overwrites what it frees, or a replaced portrait would outlast `forget` in a free page."""
    archive.rows("PRAGMA secure_delete = ON")
    with archive.transaction():
        yield


def store_faces(archive: Archive, source: int, tracks: Iterable[FaceTrack]) -> None:
    """Storing the same again, or an older revision, changes nothing."""
    with changing_faces(archive):
        for track in tracks:
            _store(archive, source, track)


def _store(archive: Archive, source: int, track: FaceTrack) -> None:
    own = archive.rows("SELECT * FROM faces WHERE source = ? AND key = ?", source, track.key)
    old = own[0] if own else _seen_before(archive, source, track)
    if old and track.end > old["end"]:
        reach = json.dumps(box_in(old, "reach").union(track.reach))
        longer = "UPDATE faces SET end = ?, reach = ?, tie_after = coalesce(tie_after, end) WHERE id = ?"
        archive.rows(longer, track.end, reach, old["id"])
    if old and not (own and track.revision > old["revision"]):
        return
    described = to_bytes(description(portraits_in(track.portraits)))
    face = archive.value(
        """INSERT INTO faces VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)
        ON CONFLICT DO UPDATE SET revision = excluded.revision, to_link = max(to_link, 1) RETURNING id""",
        *(source, track.key, track.revision, track.run, track.start, track.end, track.page),
        *(json.dumps(track.box), json.dumps(track.reach), None if track.page else track.start),
    )
    archive.rows("REPLACE INTO face_portraits VALUES (?, ?)", face, track.portraits)
    archive.rows("REPLACE INTO face_descriptions VALUES (?, ?)", face, described)


def _seen_before(archive: Archive, source: int, track: FaceTrack) -> sqlite3.Row | None:
    """The face that was in this place at this time, before a replay."""
    across, down = centre(track.box)
    rows = archive.rows(
        "SELECT * FROM faces WHERE source = ? AND end >= ? AND start < ? AND run != ? AND page IS NULL",
        *(source, track.start + min(1, (track.end - track.start) / 2), track.end, track.run),
    )
    there = [
        row
        for row in rows
        if (reach := box_in(row, "reach")).left < across < reach.right
        and reach.top < down < reach.bottom
        and 0.6 < box_in(row).width / track.box.width < 1.6
    ]
    return min(there, key=lambda row: dist(centre(box_in(row, "reach")), (across, down)), default=None)


def box_in(face: sqlite3.Row, column: str = "box") -> Box:
    return Box(*json.loads(face[column]))


def beside(archive: Archive, face: sqlite3.Row) -> list[sqlite3.Row]:
    """The other faces that were on screen with it."""
    return archive.rows(
        "SELECT * FROM faces WHERE source = ? AND end >= ? AND start <= ? AND page IS ? AND id != ?",
        *(face["source"], face["start"], face["end"], face["page"], face["id"]),
    )


def stored_face(archive: Archive, face_id: int | str) -> sqlite3.Row:
    """By its number, or by a hit's id."""
    number = str(face_id).removeprefix(ID_PREFIX)
    rows = archive.rows("SELECT * FROM faces WHERE id = ?", number) if number.isascii() and number.isdigit() else []
    if not rows:
        raise NotFoundError(f"the archive has no face {str(face_id)[:40]!r}")
    return rows[0]


def face_picture(archive: Archive, face_id: int | str) -> bytes:
    """Its clearest portrait, as a JPEG."""
    strip = archive.value("SELECT portraits FROM face_portraits WHERE face = ?", stored_face(archive, face_id)["id"])
    return cv2.imencode(".jpg", portraits_in(strip)[0])[1].tobytes()
