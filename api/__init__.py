"""Find keywords in the captions and tickers of TV news, in any script, without OCR."""

import importlib
import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal

from .core.errors import (
    ArchiveError,
    KeywordError,
    MissingGlyphError,
    NewsspotError,
    QueryError,
    SourceError,
    UsageError,
)
from .core.observer import Observer
from .core.records import Box, Hit, Indexed

__all__ = [
    "ArchiveError", "Box", "Hit", "Indexed", "KeywordError", "MissingGlyphError", "NewsspotError", "Observer",
    "QueryError", "SourceError", "UsageError", "index", "search", "spot",
]  # fmt: skip

# Loading the subpackage of the same name later would put it in the place of the function `index`.
importlib.import_module(".index", __name__)

Place = str | os.PathLike[str]
DEFAULT_DATA = "archive"


def _listed(given: Place | Iterable[Place]) -> list[str]:
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]


def spot(
    media: Place | Iterable[Place],
    keywords: str | Iterable[str],
    *,
    lang: str | Iterable[str] = (),
    programme: int | None = None,
    threshold: float = 0.5,
    features: Literal["learned", "profiles"] = "learned",
    observer: Observer | None = None,
) -> Iterator[Hit]:
    """Yield each appearance of the words and phrases in videos, stills, folders or URLs. Nothing is stored.

    A source that cannot be read raises `SourceError` once the others are done.
    """
    from .app.captioning import for_each_source
    from .app.spotting import Spotter, matcher_for

    observer = observer or Observer()
    spotter = Spotter(matcher_for(_listed(keywords), _listed(lang), features, threshold), programme, observer)
    return for_each_source(_listed(media), spotter.hits_in, observer)


def index(
    media: Place | Iterable[Place],
    *,
    data: Place = DEFAULT_DATA,
    lang: str | Iterable[str] = "en",
    words: Iterable[str] = (),
    channel: str | None = None,
    start: datetime | None = None,
    programme: int | None = None,
    faces: bool = False,
    observer: Observer | None = None,
) -> list[Indexed]:
    """Add media to the archive in the folder `data`. What is there already is not read again.

    `words` join the lexicon of `lang`. `start` is when the first frame aired. `faces` stores face data too.
    """
    from .app.captioning import for_each_source
    from .app.indexing import Indexer
    from .index import clusters, shortlist
    from .index.archive import Archive
    from .match.language.tags import checked, with_installed_words
    from .match.learned.reader import Reader

    observer, languages = observer or Observer(), checked(_listed(lang) or ["en"])
    reader = Reader(languages, with_installed_words(_listed(words), languages))

    def index_one(location: str) -> Iterator[Indexed]:
        with Archive(os.fspath(data)) as own:  # a connection serves one thread
            yield from Indexer(own, reader, observer, channel, start, programme, faces).index(location)

    with Archive(os.fspath(data), create=True) as archive:
        try:
            return list(for_each_source(_listed(media), index_one, observer))
        finally:
            shortlist.update(archive)
            clusters.update(archive)


def search(
    query: str | None = None,
    *,
    keywords: str | Iterable[str] = (),
    picture: Place | None = None,
    data: Place = DEFAULT_DATA,
    exact: bool = False,
    channel: str | Iterable[str] = (),
    since: datetime | None = None,
    until: datetime | None = None,
    order: Literal["newest", "relevance"] = "newest",
    limit: int | None = None,
    offset: int = 0,
) -> list[Hit]:
    """Search an archive for a query, for each of a list of words and phrases, or for a cropped picture of a word."""
    from .app.searching import Request, scope_of
    from .index.archive import Archive

    asked = [] if query is None else [query], _listed(keywords), os.fspath(picture) if picture else None
    request = Request(*asked, scope=scope_of(_listed(channel), since, until), order=order, limit=limit, offset=offset)
    with Archive(os.fspath(data)) as archive:
        return request.exactly(exact).hits(archive)
