"""Find the footage round a hit, a caption, a face or an alert, and cut it."""

from pathlib import Path
from typing import NamedTuple

from ...core.errors import SourceError, UsageError
from ...core.records.samples import Span
from ...ingest.recording.clips import Piece, cut
from ...ingest.recording.recordings import began
from ...query.scope import Scope
from ..captions import Caption, folded
from ..search import scanned
from ..store import Store
from ..store.sources import SourceRecord
from .exports import file_name
from .media import alert_named, moment_of
from .recordings import recorded_pieces

LONGEST_CLIP = 600.0


class Window(NamedTuple):
    """The period of a clip, in Unix time. An alert names no source, and is always of a live channel."""

    channel: str
    aired: Span
    source: SourceRecord | None = None
    page: int | None = None


class Footage(NamedTuple):
    """What a clip is cut from."""

    pieces: list[Piece]
    span: Span
    is_final: bool
    """False if the period is still airing, so that a later clip may be longer."""
    channel: str


def window_of(store: Store, hit_id: str, before: float, after: float) -> Window:
    """From `before` seconds ahead of its first showing, or from its file's start, until `after` seconds past that."""
    if min(before, after) < 0 or not 0 < before + after <= LONGEST_CLIP:
        raise UsageError(f"a clip lasts more than 0 and at most {LONGEST_CLIP:.0f} s")
    if alert := alert_named(store, hit_id):
        return Window(alert.channel, Span(alert.span.start - before, alert.span.start + after))
    moment = moment_of(store, hit_id)
    source = store.sources.get(moment.source)
    start = moment.span.start - before if source.is_live else max(moment.span.start - before, 0)
    return Window(
        source.channel, Span(source.zero + start, source.zero + moment.span.start + after), source, moment.page
    )


def footage_of(store: Store, window: Window) -> Footage:
    """It waits for a period that is still on air."""
    channel, aired, source, page = window
    if source is None or source.is_live:
        store.clips.fetch(channel, aired)
        pieces, is_final = recorded_pieces(store, channel, aired)
        return Footage([Piece(piece, began(piece)) for piece in pieces], aired, is_final, channel)
    name = file_name(source.name)
    if page or not source.path:
        raise SourceError(f"{name}: {'a still' if page else 'an indexed URL'} has no clip")
    if not Path(source.path).is_file():
        raise SourceError(f"{name}: the indexed file is no longer there; index it again at its new place")
    piece = Piece(Path(source.path), 0, source.programme, fingerprint=source.details.get("fingerprint", ""))
    span = Span(round(aired.start - source.zero, 3), aired.end - source.zero)
    return Footage([piece], span, is_final=True, channel=channel)


def transcript_of(store: Store, window: Window) -> list[tuple[float, Caption]]:
    """What was shown and said in a clip, each with the second of the clip at which it begins."""
    if window.channel not in store.sources.channels():
        return []
    passages = scanned(
        store, Scope(channels=(window.channel,), since=window.aired.start, until=window.aired.end), False
    )
    source = window.source
    if source is None or source.is_live:
        captions = folded(one for one in passages if one.origin.is_live)
        return [(one.at.timestamp() - window.aired.start, one) for one in captions if one.at]
    captions = folded(one for one in passages if one.origin.id == source.id and one.page == window.page)
    return [(source.zero + one.start - window.aired.start, one) for one in captions]


def write_clip(footage: Footage, target: Path) -> None:
    if not cut(footage.pieces, footage.span, target):
        raise SourceError(f"no recording of {footage.channel} holds that time; it was pruned, or never recorded")


def cut_clip(store: Store, hit_id: str, before: float, after: float, target: Path) -> None:
    write_clip(footage_of(store, window_of(store, hit_id, before, after)), target)
