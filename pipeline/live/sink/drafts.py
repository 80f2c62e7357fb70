"""A draft is a cheap reading of a crawl's item that is still scrolling in. It is never stored, and never alerts."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....alert.watcher import Watcher
from ....core.pictures import unpacked
from ....core.records.passages import Passage
from ..updates import Update

log = logging.getLogger(__name__)


def without_drafts(updates: Sequence[Update], watcher: Watcher) -> list[Update]:
    """A draft that may alert is read from its picture, like any other passage. The rest are left out."""
    latest = {_key_of(one): one for update in updates for one in update.batch.passages}
    hits = watcher.hits_in([one for one in latest.values() if one.is_draft])
    urgent = {_key_of(found.passage) for found in hits if found.passage and watcher.may_alert([found])}

    def kept(passages: list[Passage]) -> Iterator[Passage]:
        for passage in passages:
            if not passage.is_draft:
                yield passage
            elif _key_of(passage) in urgent and passage is latest[_key_of(passage)]:
                yield from _read(passage)

    return [replace(one, batch=replace(one.batch, passages=list(kept(one.batch.passages)))) for one in updates]


def _key_of(passage: Passage) -> tuple[str, float, str]:
    return passage.origin.channel, passage.origin.zero, passage.key


def _read(draft: Passage) -> list[Passage]:
    """Nothing if it cannot be read, which must not hold up the sink. The whole item follows anyway."""
    from ....match.learned.reader import reader_for

    try:
        reader = reader_for(draft.origin.languages, draft.origin.own_words)
        reading = reader.read([unpacked(picture) for picture in draft.pictures]).stored()
    except Exception:
        log.exception("%s: a crawl's item cannot be read yet", draft.origin.channel)
        return []
    return [replace(draft, reading=reading, is_draft=False)] if reading.wording else []
