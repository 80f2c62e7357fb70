"""Say who a face is or is not, and take that back."""

import time
from itertools import batched

from ...core.errors import NotFoundError
from ...faces.names import may_be_one
from ...match.term_sets import check_terms
from ..store import Store
from ..store.faces import UNLINKED, FaceCorrection
from ..store.schema import LARGEST_ID
from .hits import stored_face
from .links import LATEST_FACES, mark_those_like, name_faces


def correct_face(store: Store, face_id: int | str, name: str, is_right: bool) -> int:
    """Say that a face is, or is not, this person. Faces like it follow. Returns the correction's id."""
    check_terms([name])
    with store.faces.changing():
        face = stored_face(store, face_id).id
        number = store.faces.labels.add_correction(face, " ".join(name.split()), is_right, time.time())
        _unlink(store, face)
    _link_again(store, face)
    return number


def undo_face_correction(store: Store, number: int) -> None:
    """Remove one correction. Any that it overruled holds again."""
    with store.faces.changing():
        face = store.faces.labels.remove_correction(number) if abs(number) <= LARGEST_ID else None
        if face is None:
            raise NotFoundError(f"there is no correction {number} of a face")
        _unlink(store, face)
    _link_again(store, face)


def latest_face_correction(store: Store, face_id: int | str, name: str) -> int:
    """The id of the last thing that was said of a face and a name, or a longer or shorter form of the name."""
    for correction in store.faces.labels.corrections([stored_face(store, face_id).id]):
        if may_be_one(name, correction.name):
            return correction.id
    raise NotFoundError(f"{face_id} has no correction for {name}")


def face_corrections(store: Store) -> list[FaceCorrection]:
    """Newest first."""
    return store.faces.labels.corrections()


def _unlink(store: Store, face: int) -> None:
    store.faces.mark([face, *store.faces.labels.remove_links_to(face)], UNLINKED)


def _link_again(store: Store, face: int) -> None:
    """A corrected face is compared with the whole archive, in parts, so that other writers get their turn."""
    for candidates in batched(store.faces.id_range(), LATEST_FACES, strict=False):
        mark_those_like(store, [face], candidates)
    name_faces(store)
