"""Read recorded media from Python, as `spot` and `index` do."""

import os
from collections.abc import Iterable, Iterator
from datetime import date, tzinfo
from typing import Literal

from .core.errors import SourceError
from .core.records.results import Hit
from .core.runtime.observer import Observer
from .core.times import moment_in, zone_named
from .pipeline.indexing.records import Indexed

__all__ = ["Indexed", "index", "spot"]

type Location = str | os.PathLike[str]


def spot(
    media: Location | Iterable[Location],
    keywords: str | Iterable[str],
    *,
    lang: str | Iterable[str] = (),
    programme: int | None = None,
    threshold: float = 0.5,
    features: Literal["learned", "profiles"] = "learned",
    speech: bool | Location = False,
    observer: Observer | None = None,
) -> Iterator[Hit]:
    """Yield each appearance of the words and phrases in videos, stills, folders or URLs. Nothing is stored.

    `speech` searches what is said too, with the default model, or with the one that it names.
    A source that cannot be read raises `SourceError` once the others are done.
    """
    from .pipeline import spotting

    observer, model = observer or Observer(), _speech_model(speech)
    locations = _locations(media, observer, with_sound=bool(model))
    return spotting.spot(locations, _listed(keywords), _listed(lang), programme, threshold, features, model, observer)


def index(
    media: Location | Iterable[Location],
    *,
    data: Location = "archive",
    lang: str | Iterable[str] = (),
    words: Iterable[str] = (),
    channel: str | None = None,
    start: str | date | None = None,
    zone: str | tzinfo | None = None,
    pattern: str | None = None,
    programme: int | None = None,
    faces: bool = False,
    speech: bool | Location = False,
    observer: Observer | None = None,
) -> list[Indexed]:
    """Add media to the archive at `data`. What is there already is not read again.

    Without `channel` and `start`, which is when the first frame aired, both are taken from the broadcast's own data or
    from the file's name, whose layout `pattern` may give. Times that state no zone are in `zone`, or local.
    `words` join the lexicon of `lang`. `faces` stores face data too. `speech` is as for `spot`.
    """
    from .index.store import Store
    from .ingest.evidence.airing import Given
    from .ingest.evidence.names import NamePattern
    from .match.language.tags import checked
    from .pipeline.extractor import ExtractorSettings
    from .pipeline.indexing.indexer import Indexer
    from .pipeline.indexing.listing import checked_channel

    observer, zone = observer or Observer(), zone_named(zone)
    given = Given(
        channel=checked_channel(channel) if channel else None,
        start=moment_in(start, zone).timestamp() if start else None,
        pattern=NamePattern(pattern) if pattern else None,
        zone=zone,
    )
    languages = tuple(checked(_listed(lang)))
    settings = ExtractorSettings(faces=faces, speech=_speech_model(speech))
    locations = _locations(media, observer, with_sound=bool(settings.speech))
    with Store.open(os.fspath(data), create=True) as store:
        indexer = Indexer(store, observer, given, languages, tuple(_listed(words)), programme, settings)
        return indexer.index_all(locations)


def _listed(given: Location | Iterable[Location]) -> list[str]:
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]


def _locations(media: Location | Iterable[Location], observer: Observer, with_sound: bool) -> list[str]:
    from .ingest.files.folders import media_at

    locations = []
    for location in _listed(media):
        try:
            locations += media_at(location, with_sound)
        except SourceError as error:
            observer.failed(error)
    return locations


def _speech_model(speech: bool | Location) -> str | None:
    """A model that cannot be had is refused before anything is read."""
    if not speech:
        return None
    from .core.records.cues import DEFAULT_SPEECH_MODEL
    from .ingest.speech.models import check_model

    name = DEFAULT_SPEECH_MODEL if speech is True else os.fspath(speech)
    check_model(name)
    return name
