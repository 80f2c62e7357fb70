"""Make and undo users' corrections. Each keeps its own pictures, so it outlives its passage and a new model."""

import time
from contextlib import suppress
from dataclasses import replace

from ..core.errors import ArchiveError, UsageError
from ..core.records.corrections import EVERY_CHANNEL, Correction
from ..match.readings import current_models, reading_of
from ..match.term_sets import check_terms
from ..query.corrections import text_at
from ..query.hit_ids import extent_of, passage_number
from .store import Store


def correct(store: Store, hit_id: str, word: str, is_right: bool, everywhere: bool = False) -> int:
    """Say that what a hit's id names is, or is not, a word. Returns the correction's id."""
    check_terms([word])
    passage = store.passages.get(passage_number(hit_id))
    reading, extent = reading_of(passage), extent_of(passage, hit_id)
    length = passage.lines[extent.line].width if passage.lines else len(passage.text)
    if not extent.left < min(extent.right, length):
        raise UsageError(f"there is no word at {hit_id}")
    correction = Correction(
        channel=EVERY_CHANNEL if everywhere else passage.origin.channel,
        word=" ".join(word.split()),
        is_right=is_right,
        passage=passage_number(hit_id),
        extent=extent,
        made=time.time(),
        shown=text_at(reading, extent),
        wording=reading.wording,
        model=reading.stored().model,
        languages=passage.origin.languages,
        pictures=passage.pictures,
    )
    return store.corrections.add(correction)


def undo(store: Store, correction_id: int) -> None:
    """Any earlier correction of the same place holds again."""
    store.corrections.remove(correction_id)


def corrections_in(store: Store) -> list[Correction]:
    """Oldest first, as the present model reads their pictures."""
    corrections = list(store.corrections.all())
    if not corrections:
        return []
    current = current_models()
    return [one if one.model in current or not one.pictures else _read_again(store, one) for one in corrections]


def _read_again(store: Store, correction: Correction) -> Correction:
    from ..core.pictures import unpacked
    from ..match.learned.reader import reader_for

    reading = reader_for(correction.languages).read([unpacked(picture) for picture in correction.pictures])
    shown = text_at(reading, correction.extent)
    fresh = replace(correction, shown=shown, wording=reading.wording, model=reading.stored().model)
    with suppress(ArchiveError):  # a read-only archive is searched all the same
        store.corrections.replace(fresh)
    return fresh
