"""Tie a caption to a face, where their times and places say that it is the speaker's name."""

import sqlite3
import zlib
from collections.abc import Sequence
from functools import cached_property
from math import inf

from ..core.live import WATCHED
from ..core.records import Track
from ..faces.names import Wording, agree, is_brief, word_count
from ..match.learned.lattice import Lattice
from ..match.looks import shapes_between
from .archive import Archive
from .captions import SEGMENT_SECONDS, caption_from
from .faces import beside, box_in, changing_faces

_SHORTEST, _LONGEST = 1.5, 60.0
_SLACK, _NEXT_TO = 2.0, 3.0
_SETTLING = 12.0  # by then a caption's successors and the faces beside it are stored too
_WEIGH_EVERY = 5.0
_RIVAL_WIDTH, _RIVAL_SHARE = 0.6, 0.25


class _Line:
    """A standing caption."""

    def __init__(self, archive: Archive, row: sqlite3.Row) -> None:
        self._archive, self.id, self.track = archive, row["id"], caption_from(row)
        self.start, self.end, self.box = self.track.start, self.track.end, self.track.box

    @cached_property
    def wording(self) -> Wording:
        stored = self._archive.value("SELECT lattice FROM lattices WHERE caption = ?", self.id)
        return shapes_between(Lattice.from_bytes(stored)) if stored else ()


def tie_captions(archive: Archive) -> None:
    """Weigh the captions of the faces whose source has been read further."""
    for (source,) in archive.rows("SELECT DISTINCT source FROM faces WHERE tie_after IS NOT NULL"):
        is_done = archive.value("SELECT done_until FROM sources WHERE id = ?", source) == inf
        read = "SELECT end FROM coverage WHERE source = ? AND state = ? ORDER BY start DESC LIMIT 1"
        horizon = inf if is_done else archive.value(read, source, WATCHED) or 0
        for (number,) in archive.rows("SELECT id FROM faces WHERE source = ? AND tie_after < ?", source, horizon):
            with changing_faces(archive):
                for face in archive.rows("SELECT * FROM faces WHERE id = ?", number):
                    _tie(archive, face, horizon)


def _tie(archive: Archive, face: sqlite3.Row, horizon: float) -> None:
    # A presenter may stay for an hour, so what was settled at the last weighing is left alone.
    since = max(face["start"] - _SLACK, face["tie_after"] - _WEIGH_EVERY - 2 * _SETTLING)
    rows = archive.rows(
        f"""SELECT captions.* FROM segments JOIN captions ON segment = segments.id
        WHERE segments.source = ?1 AND segments.end >= ?2 AND minute * {SEGMENT_SECONDS} <= ?3
            AND captions.end >= ?2 AND start <= ?3 AND NOT speed""",
        *(face["source"], since - _LONGEST - _NEXT_TO, face["end"] + _SLACK + _NEXT_TO),
    )
    lines, others = [_Line(archive, row) for row in rows], beside(archive, face)
    for line in lines:
        if (
            since <= line.end < horizon - _SETTLING
            and _belongs_to(face, line.track)
            and not any(_is_rival(other, face, line.track) for other in others)
            and is_brief(line.wording)
            and not _is_headline(line, face, lines)
            and not any(_is_title_under(upper, line) for upper in lines)
        ):
            wording = zlib.crc32(repr(line.wording).encode())
            if archive.rows(
                "INSERT OR IGNORE INTO face_ties VALUES (?, ?, ?) RETURNING 1", face["id"], line.id, wording
            ):
                archive.rows("UPDATE faces SET to_link = 2 WHERE id = ?", face["id"])
    is_settled = face["end"] + _SLACK < horizon - _SETTLING
    archive.rows(
        "UPDATE faces SET tie_after = ? WHERE id = ?", None if is_settled else horizon + _WEIGH_EVERY, face["id"]
    )


def _belongs_to(face: sqlite3.Row, caption: Track) -> bool:
    """It is below the face, for long enough to be read, and neither comes before the face nor outstays it."""
    return bool(
        _together(face, caption) >= _SHORTEST
        and caption.end - caption.start <= _LONGEST
        and face["start"] - _SLACK <= caption.start
        and caption.end <= face["end"] + _SLACK
        and caption.box.top > box_in(face, "reach").top + box_in(face).height
    )


def _is_rival(other: sqlite3.Row, face: sqlite3.Row, caption: Track) -> bool:
    is_large = box_in(other).width > _RIVAL_WIDTH * box_in(face).width
    return is_large and _together(other, caption) > _RIVAL_SHARE * (caption.end - caption.start)


def _together(face: sqlite3.Row, caption: Track) -> float:
    return float(min(face["end"], caption.end) - max(face["start"], caption.start))


def _is_headline(line: _Line, face: sqlite3.Row, lines: Sequence[_Line]) -> bool:
    """Its words go on without the face, or they take turns with other words under it."""
    for other in lines:
        in_place = other.box.in_row_with(line.box) and other.box.shared_width(line.box) > line.box.width / 3
        if other is line or not in_place or max(other.start - line.end, line.start - other.end) > _NEXT_TO:
            continue
        if agree(line.wording, other.wording):
            if other.start < face["start"] - _SLACK or other.end > face["end"] + _SLACK:
                return True
        elif _together(face, other.track) >= _SHORTEST:
            return True
    return False


def _is_title_under(upper: _Line, line: _Line) -> bool:
    """The line under a name says what its bearer is, as in "Adviser to President Zorblatt"."""
    return (
        abs(line.box.top - upper.box.bottom) < line.box.height < 1.1 * upper.box.height
        and upper.box.top < line.box.top - line.box.height / 2
        and upper.box.shared_width(line.box) > 0
        and max(abs(upper.start - line.start), abs(upper.end - line.end)) < _SHORTEST
        and word_count(upper.wording) > 1
    )
