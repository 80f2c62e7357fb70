"""Name and date the programmes of a source."""

import time

from ..core.records.passages import Origin
from ..ingest.evidence.airing import Airing, Given, airing_of
from ..ingest.files.programme import Programme
from ..ingest.files.source import Source


def origins_of(
    location: str, source: Source, languages: tuple[str, ...], own_words: tuple[str, ...]
) -> dict[Programme, Origin]:
    """As `index` would store them, were it told no channel and no start."""
    airings = airings_of(source, Given())
    return {programme: origin_of(source, airing, languages, own_words) for programme, airing in airings.items()}


def airings_of(source: Source, given: Given) -> dict[Programme, Airing]:
    """A title in the source's name stands until the broadcast gives one."""
    airings = {programme: airing_of(source, programme, given) for programme in source.programmes}
    for programme, airing in airings.items():
        if airing.title and not programme.titles:
            programme.note_title(0.0, airing.title)
    return airings


def origin_of(source: Source, airing: Airing, languages: tuple[str, ...], own_words: tuple[str, ...]) -> Origin:
    zero = time.time() if airing.start is None else airing.start
    return Origin(airing.channel, source.name, zero, airing.start is not None, False, languages, own_words)
