"""The one store. All SQL is in this package, written once for SQLite and PostgreSQL."""

import logging
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ...core.errors import ArchiveError
from ...core.records.passages import Passage
from ...core.secrets import is_url
from .backends.embedded import Embedded
from .corrections import Corrections
from .database import Backend, Database
from .files import Aliases, Clips
from .maintenance.versions import make_current
from .passages.postings import postings_of
from .passages.scanning import Scan, Wanted
from .passages.stored import Passages
from .readers import Readers
from .schema import COPYING
from .sources import Sources

if TYPE_CHECKING:
    from ...query.scope import Scope
    from ..batch import Batch
    from .alerts import Alerts
    from .faces import Faces
    from .live import Live
    from .words import Words

log = logging.getLogger(__name__)


class Store(Database):
    """An archive. Any number of threads and processes may read and write it at once."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.readers = Readers(self)
        self.sources = Sources(self, self.readers)
        self.passages = Passages(self)
        self.postings = postings_of(self)
        self.corrections = Corrections(self)
        self.alias_file = Aliases(self)
        self.clips = Clips(self)
        self._has_offered_reindex = False

    @classmethod
    def open(cls, location: str | Path, create: bool = False, unfinished: bool = False) -> Self:
        """Open a folder or a postgresql:// URL. An archive of an older format is migrated.

        Half of a copy would pass for an archive with less in it, so it is refused unless `unfinished` is set.
        """
        store = cls(_backend_at(str(location), create))
        try:
            make_current(store, create)
            if not unfinished and not store.is_embedded and store.fact(COPYING):
                raise ArchiveError(f"{store.name}: an archive is still being copied here; `newsspot copy` resumes that")
        except BaseException:
            store.close()
            raise
        return store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def write(self, batch: Batch) -> list[Passage]:
        """Store all of a batch or nothing. Returns its passages as they are now stored, with their ids.

        Writing the same again changes nothing. A live origin needs no id: it is found or made by its channel and zero.
        """
        return self.write_all([batch])[0]

    def write_all(self, batches: Sequence[Batch]) -> list[list[Passage]]:
        """As `write`, in one transaction, and with no more statements for many channels than for one."""
        from .passages.writing import write_all

        return write_all(self, batches)

    def scan(
        self,
        scope: Scope,
        wanted: Wanted | None = None,
        also: Collection[int] = (),
        newest_first: bool = True,
        letters: Wanted | None = None,
    ) -> Iterator[Passage]:
        """Stream the passages that touch the scope's period, on its channels and of its kinds, without pictures.

        They come by their end, newest first, or else by their start, oldest first. `wanted` gives the key sets for a
        reading's languages and own words. A passage that has none of them is left out, unless its reading is stale or
        its id is in `also`. `letters` gives sets likewise, of which a subtitle's wording must hold one. Most subtitles
        that have a phrase's words lack the phrase, and this spares loading them.
        """
        with self.streaming() as connection:
            yield from Scan(self, connection, scope, newest_first).passages(wanted, also, letters)

    def offer_reindex(self) -> None:
        """Said once, when a search meets a stale reading."""
        if not self._has_offered_reindex:
            self._has_offered_reindex = True
            log.warning(
                "an older model read some of %s, so searches are slow until you run `newsspot reindex`", self.name
            )

    def aliases(self) -> tuple[tuple[str, ...], ...]:
        """Each holds names for one thing."""
        return self.alias_file.rows()

    def edit_stamp(self) -> object:
        """Changes when the aliases or the corrections do. It is cheap enough to ask for every second."""
        return self.alias_file.stamp(), self.corrections.version()

    @cached_property
    def alerts(self) -> Alerts:
        from .alerts import Alerts

        return Alerts(self)

    @cached_property
    def live(self) -> Live:
        from .live import Live

        return Live(self)

    @cached_property
    def faces(self) -> Faces:
        from .faces import Faces

        return Faces(self)

    @cached_property
    def words(self) -> Words:
        from .words import Words

        return Words(self)


def _backend_at(location: str, create: bool) -> Backend:
    if location.startswith(("postgresql://", "postgres://")):
        from .backends.postgres import Postgres

        return Postgres(location)
    # The second is a URL that was made a Path, which drops a slash. As a folder, its password would be shown.
    if is_url(location) or location.startswith(("postgresql:", "postgres:")):
        raise ArchiveError("an archive is a folder, or a URL that begins with postgresql://")
    return Embedded(Path(location), create)
