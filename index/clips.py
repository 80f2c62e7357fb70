"""Find the footage round a hit, a caption, a face or an alert, and cut it."""

from pathlib import Path
from typing import NamedTuple

from ..core.errors import SourceError, UsageError
from ..core.records import Span
from ..ingest.recording.clips import Piece, cut
from ..ingest.recording.recordings import began
from .exports import file_name
from .media import alert_named, moment_of
from .recordings import recorded_pieces
from .store import Store

LONGEST_CLIP = 600.0


class Footage(NamedTuple):
    """What a clip is cut from."""

    pieces: list[Piece]
    span: Span
    is_final: bool
    """False if the period is still airing, so that a later clip may be longer."""
    channel: str


def footage_of(store: Store, hit_id: str, before: float, after: float) -> Footage:
    """From `before` seconds ahead of its first showing until `after` seconds past that. It waits for what is on air."""
    if min(before, after) < 0 or not 0 < before + after <= LONGEST_CLIP:
        raise UsageError(f"a clip lasts more than 0 and at most {LONGEST_CLIP:.0f} s")
    if alert := alert_named(store, hit_id):
        return _recorded(store, alert.channel, Span(alert.span.start - before, alert.span.start + after))
    moment = moment_of(store, hit_id)
    source = store.sources.get(moment.source)
    span = Span(moment.span.start - before, moment.span.start + after)
    if source.is_live:
        return _recorded(store, source.channel, Span(source.zero + span.start, source.zero + span.end))
    name = file_name(source.name)
    if moment.page or not source.path:
        raise SourceError(f"{name}: {'a still' if moment.page else 'an indexed URL'} has no clip")
    if not Path(source.path).is_file():
        raise SourceError(f"{name}: the indexed file is no longer there; index it again at its new place")
    piece = Piece(Path(source.path), 0, source.programme, fingerprint=source.details.get("fingerprint", ""))
    return Footage([piece], span, is_final=True, channel=source.channel)


def _recorded(store: Store, channel: str, span: Span) -> Footage:
    store.clips.fetch(channel, span)
    pieces, is_final = recorded_pieces(store, channel, span)
    return Footage([Piece(piece, began(piece)) for piece in pieces], span, is_final, channel)


def write_clip(footage: Footage, target: Path) -> None:
    if not cut(footage.pieces, footage.span, target):
        raise SourceError(f"no recording of {footage.channel} holds that time; it was pruned, or never recorded")


def cut_clip(store: Store, hit_id: str, before: float, after: float, target: Path) -> None:
    write_clip(footage_of(store, hit_id, before, after), target)
