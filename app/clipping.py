"""Find the footage round a hit or an alert, and cut it."""

import time
from pathlib import Path

from ..core.errors import SourceError, UsageError
from ..core.records import Span
from ..index.archive import Archive
from ..index.captions import caption_from
from ..index.faces import ID_PREFIX, stored_face
from ..index.places import Place
from ..ingest.recording.clips import Piece, cut
from ..ingest.recording.recordings import began, pieces_of

LONGEST_CLIP = 600.0
_FETCHING_SECONDS = 30


def clip(archive: Archive, hit: str, before: float, after: float, target: Path) -> None:
    """From `before` seconds ahead of the word's first showing until `after` seconds past it."""
    if not 0 < before + after <= LONGEST_CLIP or min(before, after) < 0:
        raise UsageError(f"a clip lasts more than 0 and at most {LONGEST_CLIP:.0f} s")
    channel, moment, file = _whereabouts(archive, hit)
    span = Span(moment - before, moment + after)
    if file and not file.path.is_file():
        raise SourceError(f"{file.path}: the indexed file is no longer there; index it again at its new place")
    if not cut([file] if file else _recorded(archive, channel, span), span, target):
        raise SourceError(f"no recording of {channel} holds that time; it was pruned, or never recorded")


def _whereabouts(archive: Archive, hit: str) -> tuple[str, float, Piece | None]:
    for channel, start in archive.rows("SELECT channel, start FROM alerts WHERE id = ?", hit):
        return channel, start, None
    if hit.startswith(ID_PREFIX):
        face = stored_face(archive, hit)
        (row,) = archive.rows("SELECT *, ? AS page FROM sources WHERE id = ?", face["page"], face["source"])
        start = face["start"]
    else:
        place = Place.named(hit)
        row = place.row(archive)
        start = caption_from(row).place(place.left, place.right)[0].start
    if row["live"]:
        return row["channel"], row["zero"] + start, None
    if row["page"] or not row["path"]:
        raise SourceError(f"{row['name']}: {'a still has' if row['page'] else 'an indexed URL has'} no clip")
    return row["channel"], start, Piece(Path(row["path"]), 0, row["programme"])


def _recorded(archive: Archive, channel: str, span: Span) -> list[Piece]:
    """A recorder on another host is asked through the sink."""
    if (archive.fact("remote recorders") or 0) > time.time() - 120:
        archive.rows("INSERT INTO wanted_clips VALUES (NULL, ?, ?, ?, FALSE)", channel, *span)
        deadline = time.monotonic() + _FETCHING_SECONDS + max(span.end - time.time(), 0)
        while archive.value("SELECT 1 FROM wanted_clips WHERE (channel, start, end) = (?, ?, ?)", channel, *span):
            if time.monotonic() > deadline:
                break
            time.sleep(0.2)
    return [Piece(piece, began(piece)) for piece in pieces_of(archive.folder, channel, span)]
