"""Erase faces for good."""

from collections.abc import Sequence

from ...core.errors import ArchiveError
from ...faces.tracks import ID_PREFIX
from ...query.scope import Scope
from ..store import Store
from .links import name_faces
from .search import person_hits


def forget(store: Store, names: Sequence[str] | None) -> list[str]:
    """Erase the faces that a search for a name's spellings finds, or with None all faces. Returns their ids."""
    if names is None:
        erased = store.faces.remove(None)
    else:
        name_faces(store)
        hits = person_hits(store, names, Scope())
        erased = store.faces.remove(int(str(found.hit.id).removeprefix(ID_PREFIX)) for found in hits)
    if not store.empty_log():  # SQLite's log holds every page as it once was
        raise ArchiveError(f"{store.name}: the faces are deleted, but a reader holds copies in the log; run this again")
    return [f"{ID_PREFIX}{face}" for face in erased]
