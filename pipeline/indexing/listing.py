"""What an archive holds of each source, and a user's changes to that."""

import logging
from math import inf
from pathlib import Path

from ...core.errors import UsageError
from ...core.records.samples import Span
from ...core.times import utc
from ...index import upkeep
from ...index.store import Store
from ...index.store.sources import SourceRecord, Summary
from .footage import channel_evidence, start_evidence
from .records import Indexed

log = logging.getLogger(__name__)

_LONGEST_CHANNEL_NAME = 200


def indexed(record: SourceRecord, summary: Summary, name: str, is_new: bool = False) -> Indexed:
    return Indexed(
        source=name,
        channel=record.channel,
        seconds=summary.seconds,
        captions=summary.passages,
        is_new=is_new,
        id=record.id,
        at=utc(record.zero + (summary.first if record.is_live else 0)) if record.is_dated else None,
        channel_from=channel_evidence(record),
        start_from=start_evidence(record),
        languages=record.languages,
        is_live=record.is_live,
        is_complete=record.is_live or record.done_until == inf,
    )


def listed(store: Store, records: list[SourceRecord]) -> list[Indexed]:
    summaries = store.sources.summaries([record.id for record in records])
    return [indexed(record, summaries.get(record.id, Summary(0, 0, 0, 0)), record.name) for record in records]


def sources_called(store: Store, name: str) -> list[SourceRecord]:
    """By its id, or by a file's path or name. Each programme of a multiplex is a source."""
    if name.isdecimal():
        return [store.sources.get(int(name))]
    records = store.sources.find(path=str(Path(name).absolute())) or store.sources.find(name=name)
    records = records or [record for record in store.sources.all() if record.path and Path(record.path).name == name]
    if not records:
        raise UsageError(f"the archive has no source {name!r}; `newsspot sources` lists them")
    is_one_file = len({one.path for one in records}) == 1 and len({one.programme for one in records}) == len(records)
    if not is_one_file:
        numbers = ", ".join(str(record.id) for record in records[:20])
        raise UsageError(f"{name!r} could be any of the sources {numbers}; give one id")
    return records


def checked_channel(name: str) -> str:
    if not name.strip() or len(name) > _LONGEST_CHANNEL_NAME or any(letter in name for letter in "\0\r\n"):
        raise UsageError(f"a channel's name is one line of 1 to {_LONGEST_CHANNEL_NAME} characters")
    return name


def change(store: Store, record: SourceRecord, channel: str | None, start: float | None) -> SourceRecord:
    """What is set here stands when the file is indexed again, unless options say otherwise."""
    if record.is_live:
        raise UsageError(f"source {record.id} was watched live, so its channel and time are known")
    changes: dict[str, object] = {}
    details = dict(record.details)
    if channel is not None:
        changes["channel"], details["channel_from"] = checked_channel(channel), "option"
    if start is not None:
        changes |= {"zero": start, "is_dated": True}
        details["start_from"] = "option"
    _reopen_overlapping(store, record)
    record = store.sources.update(record.id, **changes, details=details)
    upkeep.update_postings(store)
    return record


def remove(store: Store, record: SourceRecord) -> None:
    _reopen_overlapping(store, record)
    store.sources.remove(record.id)
    upkeep.update_postings(store)


def _reopen_overlapping(store: Store, record: SourceRecord) -> None:
    """Passages that two recordings share are stored with only one, so the other may lose some with it."""
    summary = store.sources.summaries([record.id]).get(record.id)
    if not summary or not record.is_dated:
        return
    aired = Span(record.zero + summary.first, record.zero + summary.last)
    covered = store.sources.coverage([record.channel], aired.start, aired.end)
    others = {one.source for one in covered if one.is_dated and not one.is_live and one.span.gap_to(aired) < -1}
    for number in sorted(others - {record.id}):
        other = store.sources.update(number, done_until=0.0)
        log.warning("%s overlaps it; index that again, to restore what the two shared", other.name)
