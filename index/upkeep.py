"""Back an archive up, and prune it by age."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from ..core.errors import ArchiveError
from ..ingest.recording.recordings import SAVED
from . import shortlist
from .archive import ALIASES, DATABASE, Archive
from .people_upkeep import prune_faces

_SEGMENTS_A_TRANSACTION = 50


def back_up(archive: Archive, target: Path) -> None:
    """Copy the record as it stands at one moment, and the saved clips. The copy is an archive itself."""
    if (target / DATABASE).exists():
        raise ArchiveError(f"{target}: holds an archive already; name a new folder")
    partial = target / f"{DATABASE}.part"
    try:
        target.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(partial)) as copy:
            archive.db.backup(copy)
        if (archive.folder / SAVED).is_dir():
            shutil.copytree(archive.folder / SAVED, target / SAVED, dirs_exist_ok=True)
        if (archive.folder / ALIASES).exists():
            shutil.copy(archive.folder / ALIASES, target)
        partial.replace(target / DATABASE)
    except (OSError, sqlite3.Error) as error:
        raise ArchiveError(f"{target}: {getattr(error, 'strerror', None) or error}") from None
    with Archive(target) as copied:
        shortlist.update(copied)


def forget_before(archive: Archive, moment: float) -> None:
    """Remove what live channels showed before a Unix time, with its coverage and its alerts. Files stay."""
    prune_faces(archive, moment)
    old = "SELECT segments.id FROM sources JOIN segments ON source = sources.id WHERE live AND end < ? - zero LIMIT ?"
    while archive.rows(f"DELETE FROM segments WHERE id IN ({old}) RETURNING id", moment, _SEGMENTS_A_TRANSACTION):
        pass
    with archive.transaction():
        for source, zero in archive.rows("SELECT id, zero FROM sources WHERE live AND zero < ?", moment):
            archive.rows("DELETE FROM coverage WHERE source = ? AND end < ?", source, moment - zero)
            archive.rows("UPDATE coverage SET start = ?2 WHERE source = ?1 AND start < ?2", source, moment - zero)
        archive.rows("DELETE FROM sources WHERE live AND zero < ? AND id NOT IN (SELECT source FROM coverage)", moment)
        archive.rows(
            "DELETE FROM cluster_counts WHERE hour < ? AND channel IN (SELECT channel FROM sources WHERE live)",
            moment // 3600,
        )
        archive.rows("DELETE FROM alerts WHERE end < ?", moment)
    archive.rows("PRAGMA incremental_vacuum(20000)")
