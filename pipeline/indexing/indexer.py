"""Index one source after another."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf
from typing import Any

from filelock import FileLock

from ...core.errors import SourceError, UsageError
from ...core.runtime.observer import Observer
from ...core.secrets import redacted
from ...index import upkeep
from ...index.store import Store
from ...index.store.sources import SourceRecord, Summary
from ...ingest.evidence.airing import EVIDENCE, Airing, Evidence, Given
from ...ingest.files.programme import Programme
from ...ingest.files.source import is_still, open_source
from ...match.language.tags import with_installed_words
from ..extractor import ExtractorSettings
from ..files import batches, for_each_source
from ..origins import airings_of, origin_of
from .footage import Footage, Known, channel_evidence, start_evidence
from .listing import indexed
from .overlaps import write_once
from .records import Indexed

_REPLAYED_SECONDS = 3.0  # so that what was on screen where a run stopped is seen to be the same
_END_OF_TIME = 1e9
_NOTHING = Summary(0.0, 0.0, 0.0, 0)


@dataclass(frozen=True)
class Indexer:
    """Languages and words that are not given stay as they are for footage that is in the archive already."""

    store: Store
    observer: Observer
    given: Given
    languages: tuple[str, ...]
    words: tuple[str, ...]
    programme: int | None
    settings: ExtractorSettings

    def index_all(self, locations: Sequence[str]) -> list[Indexed]:
        try:
            if self.given.start is not None and sum(not is_still(location) for location in locations) > 1:
                return list(self._end_to_end(locations, self.given.start))
            return list(for_each_source(locations, self._index, self.observer))
        finally:
            upkeep.update_postings(self.store)
            if self.settings.faces:
                from ...index.people import name_faces

                name_faces(self.store)

    def _end_to_end(self, locations: Sequence[str], start: float) -> Iterator[Indexed]:
        parts = numbered_parts(locations) if self.given.channel else None
        if not parts:
            raise UsageError(
                "one start would put all these files at the same moment; index each with its own, or read the times "
                "in their names with a pattern. Files numbered in a row are laid end to end if their channel is given"
            )
        for number, location in enumerate(parts):
            try:
                results = list(replace(self, given=replace(self.given, start=start))._index(location))
            except SourceError as error:
                left = len(parts) - number - 1
                undated = f"; the {left} parts after it cannot be dated, and are left out" if left else ""
                self.observer.failed(SourceError(f"{error}{undated}"))
                break
            start += max(summary.last for summary in self.store.sources.summaries([one.id for one in results]).values())
            yield from results
        self.observer.finished()

    def _index(self, location: str) -> Iterator[Indexed]:
        speech = bool(self.settings.speech)
        try:
            with open_source(location, self.programme, speech=speech) as source:
                footage = Footage(source, lambda: open_source(location, self.programme, speech=speech))
                # Two copies of some footage, read at the same time, would not find each other.
                with FileLock(self.store.folder / "locks" / (source.programmes[0].fingerprint.opening[:2] or "none")):
                    results = self._add(footage)
        except OSError as error:
            raise SourceError(f"{redacted(location)}: {error.strerror}") from None
        yield from results

    def _add(self, footage: Footage) -> list[Indexed]:
        records: dict[Programme, SourceRecord] = {}
        unfinished: set[int] = set()
        for programme, airing in airings_of(footage.source, self.given).items():
            known = footage.known_in(self.store, programme, airing)
            record = self._updated(known, footage, airing) if known else self._added(footage, programme, airing)
            records[programme] = record
            if not known or known.record.done_until < inf or record.done_until == 0:
                unfinished.add(record.id)
        numbers = [record.id for record in records.values()]
        before = self.store.sources.summaries(numbers)
        try:
            self._read(footage, {one: record for one, record in records.items() if record.done_until < inf})
        except SourceError:
            for programme, record in records.items():
                if programme.gaps:  # what could not be fetched may be there next time
                    self.store.sources.update(record.id, done_until=0.0)
            raise
        finally:
            after = self.store.sources.summaries(numbers)
            for number in set(numbers) - set(after):  # what gave nothing must not pass for footage with nothing in it
                self.store.sources.remove(number)
        results = []
        for record in records.values():
            summary = after.get(record.id, _NOTHING)
            is_new = record.id in unfinished or summary.last > before.get(record.id, _NOTHING).last + 0.1
            if record.id in after:
                results.append(indexed(self.store.sources.get(record.id), summary, footage.source.name, is_new))
        return results

    def _added(self, footage: Footage, programme: Programme, airing: Airing) -> SourceRecord:
        own_words = with_installed_words(self.words, self.languages)
        details = {
            "address": footage.address,
            "version": footage.source.version,
            "fingerprint": str(programme.fingerprint),
            "channel_from": airing.channel_from,
            "start_from": airing.start_from,
            "start_as_named": airing.start_as_named,
            "speech": self.settings.speech,
            "subtitle_files": footage.subtitle_files,
        }
        return self.store.sources.add(
            origin_of(footage.source, airing, self.languages, own_words),
            identity=programme.fingerprint.opening,
            programme=programme.number,
            path=footage.path,
            size=footage.size,
            with_faces=self.settings.faces,
            details=details,
        )

    def _updated(self, known: Known, footage: Footage, airing: Airing) -> SourceRecord:
        record = known.record
        changes, details = self._better_evidence(record, airing)
        if self.languages or self.words:
            languages = self.languages or record.languages
            changes |= {
                "languages": languages,
                "own_words": with_installed_words(self.words or record.own_words, languages),
            }
        if known.likeness == "longer" or (known.likeness == "same" and not footage.has_twin_at(record)):
            changes |= {"name": footage.source.name, "path": footage.path, "size": footage.size}
            details |= {"address": footage.address, "version": footage.source.version}
        if known.likeness == "longer":
            summary = self.store.sources.summaries([record.id]).get(record.id, _NOTHING)
            changes["done_until"] = min(record.done_until, summary.last)
        if known.likeness != "shorter":
            adds_speech = self.settings.speech and not record.details.get("speech")
            adds_faces = self.settings.faces and not record.with_faces
            adds_subtitles = footage.subtitle_files > record.details.get("subtitle_files", 0)
            if adds_speech or adds_faces or adds_subtitles:
                changes["done_until"] = 0.0  # passages that are read again merge with those that are there
                details["subtitle_files"] = footage.subtitle_files
            if min(record.done_until, changes.get("done_until", inf)) < inf:
                # What is still to be read will have only what is asked for now.
                changes["with_faces"], details["speech"] = self.settings.faces, self.settings.speech
        record = self.store.sources.update(record.id, **changes, details=record.details | details)
        upkeep.reread(self.store, record.id)
        return record

    def _better_evidence(self, record: SourceRecord, airing: Airing) -> tuple[dict[str, Any], dict[str, Any]]:
        """Changes to the record and to its details."""
        changes: dict[str, Any] = {}
        details: dict[str, Any] = {"channel_from": channel_evidence(record)}
        if _is_as_good(airing.channel_from, channel_evidence(record)):
            changes["channel"], details["channel_from"] = airing.channel, airing.channel_from
        start_from = start_evidence(record)
        is_same_name = airing.start_as_named == record.details.get("start_as_named")
        would_lose_zone = (
            airing.start_from == start_from in ("name", "pattern") and is_same_name and not self.given.zone
        )
        if _is_as_good(airing.start_from, start_from) and not would_lose_zone:
            changes |= {"zero": airing.start, "is_dated": True}
            details |= {"start_from": airing.start_from, "start_as_named": airing.start_as_named}
        return changes, details

    def _read(self, footage: Footage, records: dict[Programme, SourceRecord]) -> None:
        if not records:
            return
        origins = {programme: record.origin for programme, record in records.items()}
        programmes = {record.id: programme for programme, record in records.items()}
        resume_at = dict.fromkeys((programme.number for programme in footage.source.programmes), _END_OF_TIME)
        for programme, record in records.items():
            resume_at[programme.number] = max(record.done_until - _REPLAYED_SECONDS, 0.0)
        with closing(batches(footage.source, origins, self.settings, self.observer, resume_at)) as read:
            for batch in read:
                assert batch.origin.id is not None
                fingerprint = programmes[batch.origin.id].fingerprint
                with self.store.transaction():
                    write_once(self.store, batch)
                    details = self.store.sources.get(batch.origin.id).details | {"fingerprint": str(fingerprint)}
                    self.store.sources.update(batch.origin.id, identity=fingerprint.opening, details=details)


def _is_as_good(new: Evidence, old: Evidence) -> bool:
    return new != "nothing" and EVIDENCE.index(new) >= EVIDENCE.index(old)


def numbered_parts(locations: Sequence[str]) -> list[str] | None:
    """In order, if their names differ only in one number that counts up by one."""
    pieces = [re.split(r"(\d{1,9})", location) for location in locations]
    if len({len(one) for one in pieces}) != 1:
        return None
    differing = [place for place, column in enumerate(zip(*pieces, strict=True)) if len(set(column)) > 1]
    if len(differing) != 1 or not all(one[differing[0]].isdecimal() for one in pieces):
        return None
    numbered = sorted((int(one[differing[0]]), location) for one, location in zip(pieces, locations, strict=True))
    is_in_a_row = all(later == earlier + 1 for (earlier, _), (later, _) in pairwise(numbered))
    return [location for _, location in numbered] if is_in_a_row else None
