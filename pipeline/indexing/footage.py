"""Find whether an archive holds some footage already, under any name and at any length."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from math import inf
from pathlib import Path
from typing import NamedTuple

from ...core.secrets import is_url
from ...index.store import Store
from ...index.store.sources import SourceRecord
from ...ingest.evidence.airing import Airing, Evidence
from ...ingest.evidence.fingerprint import Likeness, conflict, likeness
from ...ingest.evidence.names import stem_of
from ...ingest.files.folders import parts_of_playlist
from ...ingest.files.programme import Programme
from ...ingest.files.source import Source, is_still
from ...ingest.subtitles.sidecars import sidecars_of

_CHUNK = 1 << 20
_WEAK_CHANNELS: tuple[Evidence, ...] = "nothing", "folder"


class Known(NamedTuple):
    record: SourceRecord
    likeness: Likeness
    """Of the footage at hand to what is stored."""


class Footage:
    """An open source, with where it lies."""

    def __init__(self, source: Source, open_again: Callable[[], Source]) -> None:
        self.source, self._open_again = source, open_again
        path = Path(source.location)
        self.path = None if is_url(source.location) else str(path.absolute())
        self.size = path.stat().st_size if self.path and path.is_file() else None
        self.address = None if self.path else hashlib.sha256(source.location.encode()).hexdigest()
        """Stands for a URL, which may hold secrets."""
        self.subtitle_files = len(sidecars_of(path)) if self.path and not is_still(self.path) else 0

    def is_at_place_of(self, record: SourceRecord) -> bool:
        return record.path == self.path if self.path else record.details.get("address") == self.address

    def has_twin_at(self, record: SourceRecord) -> bool:
        """Whether the stored file is another one, and still there."""
        is_there = record.path is None or (record.size is not None and Path(record.path).is_file())
        return is_there and not self.is_at_place_of(record)

    def known_in(self, store: Store, programme: Programme, airing: Airing) -> Known | None:
        if self.path and self.size is None:  # a pipe cannot be read twice
            return None
        records = store.sources.find(identity=programme.fingerprint.opening, programme=programme.number)
        records += self._of_first_format(store, programme)
        for record in sorted(records, key=lambda one: (one.channel != airing.channel, not self.is_at_place_of(one))):
            if self._is_other_airing(record, airing):
                continue
            if "fingerprint" not in record.details and record.size == self.size:
                details = record.details | {"fingerprint": self._fingerprints[programme.number]}
                record = store.sources.update(record.id, identity=programme.fingerprint.opening, details=details)
            found = self._likeness_to(record, programme)
            if found != "other":
                return Known(record, found)
            if record.done_until < inf and self.is_at_place_of(record):  # such as a playlist that had a hole in it
                store.sources.remove(record.id)
        return None

    def _is_other_airing(self, record: SourceRecord, airing: Airing) -> bool:
        """The same footage may be meant twice: under two channels' names, or in two files that are dated apart."""
        stored_from = channel_evidence(record)
        if record.channel != airing.channel and stored_from == airing.channel_from == "option":
            return True
        if not self.has_twin_at(record):
            return False
        are_both_named = stored_from not in _WEAK_CHANNELS and airing.channel_from not in _WEAK_CHANNELS
        was_renamed_by_user = stored_from == "option" and airing.channel_from != "option"
        if are_both_named and record.channel != airing.channel and not was_renamed_by_user:
            return True
        is_like_evidence = start_evidence(record) == airing.start_from
        return is_like_evidence and airing.start is not None and abs(airing.start - record.zero) > 1

    def _likeness_to(self, record: SourceRecord, programme: Programme) -> Likeness:
        stored = record.details.get("fingerprint")
        if stored is None:  # of the first format, and found by its bytes to have grown
            return "longer"
        version = self.source.version
        if version and self.is_at_place_of(record) and record.details.get("version") == version:
            return "same"
        fingerprint = self._fingerprints[programme.number]
        if record.done_until < inf:
            return "other" if conflict(fingerprint, stored) else "longer"
        return likeness(fingerprint, stored)

    @cached_property
    def _fingerprints(self) -> dict[int, str]:
        with self._open_again() as source:
            source.skim()
            return {programme.number: str(programme.fingerprint) for programme in source.programmes}

    def _of_first_format(self, store: Store, programme: Programme) -> list[SourceRecord]:
        """An archive that was migrated knows its files by a hash of their bytes, and its URLs by a hash of the URL."""
        if not self.path:
            return store.sources.find(identity=self.address, programme=programme.number)
        records = store.sources.find(path=self.path) + store.sources.find(size=self.size)
        records = [one for one in records if "fingerprint" not in one.details and one.programme == programme.number]
        return [one for one in records if _content_hash(Path(self.path), one.size) == one.identity]


def channel_evidence(record: SourceRecord) -> Evidence:
    is_own_name = record.channel.partition("#")[0] in (stem_of(record.name), Path(record.name).parent.name)
    evidence: Evidence = record.details.get("channel_from", "nothing" if is_own_name else "option")
    return evidence


def start_evidence(record: SourceRecord) -> Evidence:
    if record.is_live:
        return "broadcast"
    evidence: Evidence = record.details.get("start_from", "option" if record.is_dated else "nothing")
    return evidence


def _content_hash(path: Path, size: int | None) -> str:
    """Of a file's first `size` bytes, or of a playlist with all its parts."""
    parts = [part for part in parts_of_playlist(path) if part.is_file()]
    digest, left = hashlib.sha256(), inf if parts or size is None else size
    for part in (path, *parts):
        with part.open("rb") as file:
            while chunk := file.read(int(min(_CHUNK, left))):
                digest.update(chunk)
                left -= len(chunk)
    return digest.hexdigest()
