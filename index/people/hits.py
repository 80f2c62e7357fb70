"""A stored face as users meet it: a hit with an id such as face-12, and a picture."""

import io
import re

from ...core.errors import NotFoundError
from ...core.records.passages import Origin
from ...core.records.results import Hit
from ...core.records.samples import Span
from ...core.times import utc
from ...faces.tracks import ID_PREFIX
from ...query.questions import Found
from ..store import Store
from ..store.faces import StoredFace

_ID = re.compile(f"(?:{ID_PREFIX})?([0-9]{{1,18}})")


def stored_face(store: Store, face_id: int | str) -> StoredFace:
    """By its number, or by a hit's id."""
    number = _ID.fullmatch(str(face_id))
    faces = store.faces.get([int(number[1])]) if number else []
    if not faces:
        raise NotFoundError(f"the archive has no face {str(face_id)[:40]!r}")
    return faces[0]


def face_hit(store: Store, face_id: int | str) -> Found:
    """When and where a face was on air. It has no keyword."""
    face = stored_face(store, face_id)
    return found_face(face, store.sources.get(face.source).origin, "", 1.0)


def face_picture(store: Store, face_id: int | str) -> bytes:
    """Its clearest portrait, as a JPEG."""
    from PIL import Image

    from ...faces.portraits import portraits_in

    with store.reading():
        strip = store.faces.portraits(stored_face(store, face_id).id)
    jpeg = io.BytesIO()
    Image.fromarray(portraits_in(strip)[0]).save(jpeg, "JPEG", quality=95)
    return jpeg.getvalue()


def found_face(face: StoredFace, origin: Origin, keyword: str, score: float, spelling: str | None = None) -> Found:
    aired = Span(origin.zero + face.start, origin.zero + face.end)
    hit = Hit(
        source=origin.source,
        channel=origin.channel,
        keyword=keyword,
        start=face.start,
        end=face.end,
        score=score,
        box=face.box,
        at=utc(aired.start) if origin.is_dated else None,
        page=face.page,
        matched=spelling if spelling != keyword else None,
        id=f"{ID_PREFIX}{face.id}",
        inferred=True,
    )
    return Found(hit, aired, passage=None, extents=(), origin=origin, frame=face.frame)
