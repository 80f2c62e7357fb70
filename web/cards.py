"""Hits and captions as the console shows them: their JSON, with the pictures and clip that each one has."""

from collections.abc import Sequence

from ..core.records.samples import Span
from ..core.text import fold
from ..faces.tracks import ID_PREFIX as FACE_PREFIX
from ..index.captions import Caption
from ..index.evidence.exports import exported
from ..index.evidence.media import has_clip, passage_of
from ..index.evidence.quotes import marked_in, quote_of
from ..index.store import Store
from ..query.evaluator import Found

type Card = dict[str, object]


def hit_cards(store: Store, hits: Sequence[Found]) -> list[Card]:
    cards = []
    for found, verdict in zip(hits, _verdicts(store, hits), strict=True):
        hit = found.hit
        snapshot = store.passages.snapshot(found.origin.id or 0, Span(hit.start, hit.end), hit.page)
        facts = {
            "quote": quote_of(store, found),
            "has_picture": found.passage is None or bool(found.passage.lines),
            "has_snapshot": snapshot is not None,
            "has_clip": has_clip(found.origin, hit.page),
            "correction": verdict,
        }
        cards.append(exported(hit) | facts)
    return cards


def caption_card(store: Store, caption: Caption, hit_id: str | None = None) -> Card:
    """`hit_id` names a word within the caption."""
    passage, extent = passage_of(store, hit_id or caption.id)
    snapshot = store.passages.snapshot(passage.origin.id or 0, Span(passage.start, passage.end), passage.page)
    facts: Card = {
        "id": hit_id or caption.id,
        "has_picture": bool(passage.lines),
        "has_snapshot": snapshot is not None,
        "has_clip": has_clip(passage.origin, passage.page),
    }
    if extent and not passage.lines:  # what was shown has the word marked in its picture
        facts["quote"] = marked_in(caption.text, {passage.text[extent.left : extent.right]})
    return exported(caption) | facts


def _verdicts(store: Store, hits: Sequence[Found]) -> list[Card | None]:
    """The latest correction that a user made on each hit."""
    latest: dict[tuple[object, str], Card] = {}
    for word in store.corrections.all():
        latest[(word.passage, word.extent.line), fold(word.word)] = {"id": word.id, "is_right": word.is_right}
    if any(found.passage is None for found in hits):
        from ..index.people import face_corrections

        for face in reversed(face_corrections(store)):
            latest[f"{FACE_PREFIX}{face.face}", fold(face.name)] = {"id": face.id, "is_right": face.is_right}
    verdicts = []
    for found in hits:
        hit = found.hit
        place = (found.passage.id, found.extents[0].line) if found.passage and found.extents else hit.id
        verdicts.append(latest.get((place, fold(hit.matched or hit.term or hit.keyword))))
    return verdicts
