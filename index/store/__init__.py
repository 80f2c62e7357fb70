"""The one store. All SQL is in this package, written once for SQLite and PostgreSQL."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ...core.errors import ArchiveError
from ...core.secrets import is_url
from .corrections import Corrections
from .database import Backend, Database
from .embedded import Embedded
from .readers import Readers
from .versions import make_current

if TYPE_CHECKING:
    from .alerts import Alerts
    from .faces import Faces
    from .live import Live
    from .words import Words


class Store(Database):
    """An archive. Any number of threads and processes may read and write it at once."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.readers = Readers(self)
        self.corrections = Corrections(self)

    @classmethod
    def open(cls, location: str | Path, create: bool = False) -> Self:
        """Open a folder or a postgresql:// URL. An archive of an older format is migrated."""
        store = cls(_backend_at(str(location), create))
        try:
            make_current(store, create)
        except BaseException:
            store.close()
            raise
        return store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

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
        from .postgres import Postgres

        return Postgres(location)
    # The second is a URL that was made a Path, which drops a slash. As a folder, its password would be shown.
    if is_url(location) or location.startswith(("postgresql:", "postgres:")):
        raise ArchiveError("an archive is a folder, or a URL that begins with postgresql://")
    return Embedded(Path(location), create)
