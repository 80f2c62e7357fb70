"""A reading is what a passage says: its text, and the terms that can be found in it."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Protocol

from ..core.arrays import Grey
from ..core.records.passages import Passage, StoredReading
from ..core.records.terms import Match, Word
from ..core.text import scripts_in
from .language.tags import covering
from .learned.model import lattice_model
from .render.inventory import COMMON_SCRIPTS, inventory_digest
from .term_sets import TermSet
from .text_reading import TextReading

log = logging.getLogger(__name__)


class Reading(Protocol):
    @property
    def text(self) -> str:
        """Exactly what was shown or said, with its lines joined by a space."""

    @property
    def wording(self) -> str:
        """The folded letters, digits and signs of amounts, each doubtful one followed by '?'. Empty without text."""

    @property
    def languages(self) -> tuple[str, ...]: ...

    @property
    def words(self) -> Sequence[Word]:
        """Each run of letters and digits in reading order. A lexicon parts those of a script without spaces."""

    def find(self, terms: TermSet) -> list[Match]: ...

    def stored(self) -> StoredReading: ...


@cache
def text_model() -> str:
    """The keys of a text depend on the order in which its glyphs are drawn."""
    return "text-" + hashlib.sha256(inventory_digest().encode()).hexdigest()[:11]


def current_models() -> frozenset[str]:
    """The values of `StoredReading.model` that are not stale."""
    return frozenset([lattice_model(), text_model()])


def text_reading(
    text: str, languages: tuple[str, ...], is_heard: bool = False, own_words: tuple[str, ...] = ()
) -> Reading:
    """Of subtitles or speech."""
    scripts = scripts_in(text).intersection(COMMON_SCRIPTS)  # any other may have no font here
    return TextReading(text_model(), text, tuple(covering(languages, scripts)), own_words, is_heard)


def reading_of(passage: Passage, pictures: Callable[[], Sequence[bytes]] | None = None) -> Reading:
    """A stored reading made searchable. One that is stale or damaged is made again from the passage's pictures."""
    stored, origin = passage.reading, passage.origin
    if not passage.lines:
        is_heard = passage.kind == "speech"
        if stored.model != text_model():
            return text_reading(stored.text, origin.languages, is_heard, origin.own_words)
        return TextReading(stored.model, stored.text, stored.languages, origin.own_words, is_heard, stored.keys)

    from .learned.lattice_reading import LatticeReading

    def strips() -> list[Grey]:
        from ..core.pictures import unpacked

        return [unpacked(picture) for picture in passage.pictures or (pictures() if pictures else ())]

    if stored.model == lattice_model():
        with suppress(ValueError):
            return LatticeReading.from_stored(stored, origin.own_words, strips)
    from .learned.reader import reader_for

    found = strips()
    if not found:
        log.warning("passage %s cannot be searched: its reading is out of date, and it has no pictures", passage.id)
    return reader_for(origin.languages, origin.own_words).read(found)
