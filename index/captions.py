"""Store captions with what was derived from them, and read them back."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..core.arrays import Grey
from ..core.pictures import packed, unpacked
from ..core.records import Box, Caption, Track
from ..match.learned.keys import signatures_in
from ..match.learned.lattice import Lattice
from ..match.learned.reader import Reader, Reading, model_name
from .archive import Archive

SEGMENT_SECONDS = 60


class Derived(NamedTuple):
    model: str
    signatures: bytes
    lattice: bytes

    @property
    def is_sound(self) -> bool:
        try:
            Lattice.from_bytes(self.lattice)
        except ValueError:
            return False
        return not len(self.signatures) % 4


class Entry(NamedTuple):
    """A caption made ready for the archive. Without `picture` and `derived`, it only lengthens one that is there."""

    caption: Track
    picture: bytes | None = None
    derived: Derived | None = None


def derived_from(strip: Grey, reader: Reader) -> Derived:
    reading = reader.read(strip)
    signatures = np.array(sorted(signatures_in(reading, reader)), "<i4")
    return Derived(model_name(), signatures.tobytes(), reading.lattice.to_bytes())


def entry_of(caption: Caption, reader: Reader | None) -> Entry:
    if not reader:
        return Entry(caption.track)
    return Entry(caption.track, packed(caption.picture), derived_from(caption.picture, reader))


def store(archive: Archive, source: int, entries: Iterable[Entry]) -> None:
    """Storing the same again, or an older revision, changes nothing."""
    with archive.transaction():
        for entry in entries:
            _store(archive, source, entry)


def _store(archive: Archive, source: int, entry: Entry) -> None:
    caption = entry.caption
    twin = caption_at(archive, source, caption.key, caption.start, None if caption.speed else caption.box)
    old = archive.rows("SELECT id, segment, revision, key FROM captions WHERE id = ?", twin)
    newer = not old or (old[0]["key"] == caption.key and caption.revision > old[0]["revision"])
    if entry.picture and entry.derived and newer:
        segment = archive.value(
            """INSERT INTO segments (source, minute, end) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET end = max(end, excluded.end) RETURNING id""",
            *(source, int(caption.start // SEGMENT_SECONDS), caption.end),
        )
        number = archive.value(
            """INSERT INTO captions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            (segment, revision, start, end, box_left, box_right, origin, speed) = (excluded.segment, excluded.revision,
                excluded.start, excluded.end, excluded.box_left, excluded.box_right, excluded.origin, excluded.speed)
            RETURNING id""",
            *(segment, source, caption.key, caption.revision, caption.start, caption.end, caption.page),
            *(*caption.box, caption.origin, caption.scale, caption.speed),
        )
        archive.rows("REPLACE INTO pictures VALUES (?, ?)", number, entry.picture)
        store_derived(archive, number, segment, entry.derived)
    elif old:
        archive.rows("UPDATE captions SET end = max(end, ?) WHERE id = ?", caption.end, old[0]["id"])
        archive.rows("UPDATE segments SET end = max(end, ?) WHERE id = ?", caption.end, old[0]["segment"])


def caption_at(archive: Archive, source: int, key: str, time: float, box: Box | None) -> int | None:
    """The caption of this key, or else the standing one that held this box at this time, before a replay."""
    own = archive.value("SELECT id FROM captions WHERE source = ? AND key = ?", source, key)
    if own or not box:
        return own and int(own)
    rows = archive.rows(
        """SELECT captions.* FROM segments JOIN captions ON segment = segments.id
        WHERE segments.source = ?1 AND segments.end >= ?2 AND start < ?2 AND ?2 <= captions.end AND NOT speed""",
        *(source, time),
    )
    for row in rows:
        held = caption_from(row).box
        if held.in_row_with(box) and max(held.left - box.left, box.right - held.right) < box.height / 2:
            return int(row["id"])
    return None


def store_derived(archive: Archive, caption: int, segment: int, derived: Derived) -> None:
    archive.rows("REPLACE INTO readings VALUES (NULL, ?, ?, ?, ?)", caption, segment, derived.model, derived.signatures)
    archive.rows("REPLACE INTO lattices VALUES (?, ?)", caption, derived.lattice)


def caption_from(row: sqlite3.Row) -> Track:
    box = Box(row["box_left"], row["box_top"], row["box_right"], row["box_bottom"])
    geometry = row["origin"], row["scale"], row["speed"], row["page"]
    return Track(row["key"], row["revision"], row["start"], row["end"], box, *geometry)


def picture_of(archive: Archive, caption: int) -> Grey:
    return unpacked(archive.value("SELECT picture FROM pictures WHERE caption = ?", caption))


def reading_of(archive: Archive, caption: int, reader: Reader) -> Reading:
    """From the stored lattice, unless another model made that."""
    current = "SELECT lattice FROM lattices JOIN readings USING (caption) WHERE caption = ? AND model = ?"
    if (lattice := archive.value(current, caption, model_name())) is None:
        return reader.read(picture_of(archive, caption))
    return Reading(Lattice.from_bytes(lattice), reader.lexicon)


def reread(archive: Archive, source: int, reader: int, everything: bool) -> Iterable[int]:
    """Derive again from a source's pictures: all, or those that another model read. Yields how many, as it goes."""
    for (segment,) in archive.rows("SELECT id FROM segments WHERE source = ?", source):
        stale = archive.rows(
            """SELECT id FROM captions LEFT JOIN readings ON caption = id
            WHERE captions.segment = ? AND (? OR model IS NOT ?)""",
            *(segment, everything, model_name()),
        )
        fresh = [(number, derived_from(picture_of(archive, number), archive.reader(reader))) for (number,) in stale]
        with archive.transaction():
            for number, derived in fresh:
                store_derived(archive, number, segment, derived)
        yield len(fresh)
