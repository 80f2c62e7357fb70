"""A hit's text, with the words that were met marked in it."""

import re
from typing import NamedTuple

from ...match.readings import reading_of
from ...query.corrections import text_at
from ...query.evaluator import Found
from ..store import Store


class Part(NamedTuple):
    text: str
    is_marked: bool


def _words_met(store: Store, found: Found) -> set[str]:
    passage = found.passage
    if passage is None:
        return set()
    if not passage.lines:
        return {passage.text[extent.left : extent.right] for extent in found.extents}
    reading = reading_of(passage, lambda: store.passages.pictures(passage.id or 0))
    return {text_at(reading, extent) for extent in found.extents}


def quote_of(store: Store, found: Found) -> list[Part]:
    """The parts make up the hit's `caption`."""
    # A name that was taught is not as it was read.
    return marked_in(found.hit.caption or "", {*_words_met(store, found), found.hit.matched or ""})


def marked_in(caption: str, phrases: set[str]) -> list[Part]:
    phrases = phrases - {""}
    if not phrases:
        return [Part(caption, False)]
    # The words of a reading lack the signs between them, and a script without spaces has none.
    patterns = (r"\W*".join(map(re.escape, phrase.split())) for phrase in sorted(phrases, key=len, reverse=True))
    pieces = re.split(f"(?<![A-Za-z0-9])({'|'.join(patterns)})(?![A-Za-z0-9])", caption)
    return [Part(piece, number % 2 == 1) for number, piece in enumerate(pieces) if piece]
