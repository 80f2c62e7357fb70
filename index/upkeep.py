"""Keep an archive in order: read it again, prune it, back it up, and move it to PostgreSQL."""

import logging
import shutil
import sqlite3
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..core.errors import ArchiveError, UsageError
from ..core.records.passages import Passage
from ..core.runtime.observer import Observer
from ..ingest.recording import recordings
from .store import Store
from .store.backends.embedded import DATABASE, UNWRITABLE, Embedded
from .store.files import ALIASES, write_whole
from .store.maintenance import copying, pruning
from .store.sources import OUTDATED

log = logging.getLogger(__name__)


def update_postings(store: Store) -> None:
    """Call it now and then, and after indexing. It is quick when there is little to do."""
    store.postings.update()


def reread(store: Store, source: int | None = None, everything: bool = False, observer: Observer | None = None) -> int:
    """Read stale passages again from their pictures, in one source or in all. Returns how many."""
    from ..match.readings import current_models
    from .regrouping import is_of_format_1, regroup

    kept_models = frozenset() if everything else current_models()
    total = store.passages.count_stale(kept_models)
    if not total:
        return 0
    count = 0
    for number in [record.id for record in store.sources.all()] if source is None else [source]:
        for passages in store.passages.to_reread(number, kept_models):
            old = [passage for passage in passages if is_of_format_1(passage)]
            if old:
                regroup(store, old)
            store.passages.replace_readings([_read_again(one) for one in passages if not is_of_format_1(one)])
            count += len(passages)
            if observer:
                observer.progress("passages", count, total)
    return count


def _read_again(passage: Passage) -> Passage:
    from ..match.readings import reading_of

    stale = replace(passage, reading=replace(passage.reading, model=OUTDATED))
    return replace(passage, reading=reading_of(stale).stored())


def reindex(store: Store, everything: bool = False, observer: Observer | None = None) -> int:
    """Read stale passages again, or all of them, and bring the postings up to date. Returns how many were read."""
    if store.is_read_only:
        raise ArchiveError(f"{store.name}: {UNWRITABLE}")
    count = reread(store, everything=everything, observer=observer)
    store.postings.update("afresh" if everything else "thorough", observer)
    return count


def prune(store: Store, before: float) -> None:
    """Remove what live channels showed before a Unix time, with its coverage, faces and alerts. Files stay."""
    removed = pruning.prune_passages(store, before)
    removed |= store.faces.prune(before)
    removed |= store.alerts.prune(before)
    removed |= store.live.prune(before)
    pruning.prune_sources(store, before)
    if any(removed.values()):
        store.shrink()
    _log_removal(removed, before)


def prune_clips(store: Store, before: float) -> None:
    """Remove the saved clips from before a Unix time, both the shared ones and those in this machine's folder."""
    old = [piece for piece in store.clips.local_pieces() if recordings.began(piece) < before]
    for piece in old:
        piece.unlink(missing_ok=True)
    _log_removal({"pieces of saved clips": max(len(old), pruning.prune_shared_clips(store, before))}, before)


def _log_removal(removed: Mapping[str, int], before: float) -> None:
    counts = ", ".join(f"{count} {name}" for name, count in removed.items() if count)
    if counts:
        log.info("pruned %s from before %s", counts, f"{datetime.fromtimestamp(before).astimezone():%F %T %Z}")


def back_up(store: Store, target: Path, observer: Observer | None = None) -> None:
    """Copy the database as it stands at one moment, the aliases and the saved clips, into an embedded archive."""
    if (target / DATABASE).exists():
        raise ArchiveError(f"{target}: holds an archive already; name a new folder")
    try:
        target.mkdir(parents=True, exist_ok=True)
        # The database takes its name last, so that a backup that was cut short is no archive.
        with tempfile.TemporaryDirectory(dir=target, prefix="unfinished-") as scratch:
            _copy_database(store, Path(scratch), observer or Observer())
            _copy_files(store, target)
            Path(scratch, DATABASE).replace(target / DATABASE)
    except (OSError, sqlite3.Error) as error:
        raise ArchiveError(f"{target}: {getattr(error, 'strerror', None) or error}") from None
    with Store.open(target) as copy:
        update_postings(copy)


def _copy_database(store: Store, folder: Path, observer: Observer) -> None:
    if isinstance(store.backend, Embedded):
        store.backend.copy_file(folder / DATABASE)
        return
    with Store.open(folder, create=True) as copy:
        copying.copy_rows(store, copy, None, lambda done, total: observer.progress("rows", done, total))
        copying.finish(copy)


def _copy_files(store: Store, target: Path) -> None:
    aliases = store.alias_file.content()
    if aliases is not None:
        write_whole(target / ALIASES, aliases)
    store.clips.copy_all(target)
    for piece in store.clips.local_pieces():
        _copy_piece(piece, target / piece.relative_to(store.folder))
    # The parts of the postings never change, and are slow to make again.
    for part in store.folder.glob("postings/*"):
        _copy_piece(part, target / part.relative_to(store.folder))


def _copy_piece(piece: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copyfile(piece, target)
    except FileNotFoundError:
        log.debug("%s was pruned during the backup", piece)


def copy_to_server(store: Store, url: str, observer: Observer | None = None) -> str:
    """Copy an embedded archive, whole, into an empty PostgreSQL database, and return its name.

    A copy that was stopped goes on.
    """
    observer = observer or Observer()
    embedded = store.backend
    if not isinstance(embedded, Embedded) or not url.startswith(("postgresql://", "postgres://")):
        raise UsageError("`copy` goes from an archive's folder, in --data, to a URL that begins with postgresql://")
    if not store.is_read_only:
        store.empty_log()  # or else closing the archive would change its stamp
    stamp = embedded.stamp()
    with Store.open(url, create=True, unfinished=True) as target:
        copying.copy_rows(store, target, stamp, lambda done, total: observer.progress("rows", done, total))
        aliases = store.alias_file.content()
        if aliases is not None:
            target.alias_file.set(aliases)
        for piece in store.clips.local_pieces():
            target.clips.publish_piece(piece)
        if embedded.stamp() != stamp:
            raise ArchiveError(f"{store.name}: changed while it was copied; stop whatever writes to it, and copy again")
        copying.finish(target)
        return target.name
