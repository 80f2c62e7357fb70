"""The pictures of a hit, a caption, a face or an alert, each named by its id."""

import io
from typing import NamedTuple

from PIL import Image, ImageChops

from ...core.errors import NotFoundError
from ...core.pictures import marked
from ...core.records.alerts import Alert
from ...core.records.passages import Extent, Origin, Passage
from ...core.records.samples import Span
from ...core.secrets import is_url
from ...faces.tracks import ID_PREFIX as FACE_PREFIX
from ...query.hit_ids import extent_of, passage_number
from ..store import Store

_LINE_ROWS = 32
_MOST_ROWS = 4 * _LINE_ROWS


class Moment(NamedTuple):
    """Where something aired. `span` counts from its source's first frame."""

    source: int
    span: Span
    page: int | None


def alert_named(store: Store, name: str) -> Alert | None:
    """None if the id is of a hit or a face."""
    if name.startswith(FACE_PREFIX) or name.count("-") == 2:
        return None
    try:
        return store.alerts.get(name)
    except NotFoundError:
        raise NotFoundError(f"no hit or alert has the id {name[:40]!r}; `search` prints the ids") from None


def passage_of(store: Store, hit_id: str) -> tuple[Passage, Extent | None]:
    """A passage's own id names no extent."""
    passage = store.passages.get(passage_number(hit_id))
    extent = extent_of(passage, hit_id)
    return passage, extent if extent.left < extent.right else None


def moment_of(store: Store, hit_id: str) -> Moment:
    if hit_id.startswith(FACE_PREFIX):
        from ..people import face_hit

        found = face_hit(store, hit_id)
        return Moment(found.origin.id or 0, Span(found.hit.start, found.hit.end), found.hit.page)
    passage, extent = passage_of(store, hit_id)
    span = passage.locate(extent)[0] if extent else Span(passage.start, passage.end)
    return Moment(passage.origin.id or 0, span, passage.page)


def picture_of(store: Store, hit_id: str, tight: bool = False) -> bytes | None:
    """A PNG of the passage with the word marked, or if `tight` the word alone. Of a face, a JPEG. Text has none."""
    if alert := alert_named(store, hit_id):
        return alert.picture
    if hit_id.startswith(FACE_PREFIX):
        from ..people import face_picture

        return face_picture(store, hit_id)
    passage, extent = passage_of(store, hit_id)
    return marked(passage.pictures, [extent] if extent else [], tight) if passage.pictures else None


def snapshot_of(store: Store, hit_id: str) -> bytes | None:
    """A small WebP of the whole frame."""
    if alert := alert_named(store, hit_id):
        return alert.snapshot
    moment = moment_of(store, hit_id)
    return store.passages.snapshot(moment.source, moment.span, moment.page)


def has_clip(origin: Origin, page: int | None) -> bool:
    """A still has none, and nor has a URL that was indexed."""
    return not page and (origin.is_live or not is_url(origin.source))


def media_type(picture: bytes) -> str:
    return {b"\x89PNG": "image/png", b"RIFF": "image/webp"}.get(picture[:4], "image/jpeg")


def cropped(picture: bytes, width: int) -> bytes:
    """At most so many columns and a few lines of a passage's picture, round its marked word.

    A long ticker would otherwise shrink to a smear.
    """
    with Image.open(io.BytesIO(picture)) as image:
        if image.format != "PNG" or (image.width <= width and image.height <= _MOST_ROWS):
            return picture
        red, _, blue = image.convert("RGB").split()
        mark = ImageChops.difference(red, blue).getbbox()  # all else is grey
        if mark is None:
            return picture
        middle = mark[0] + min(mark[2] - mark[0], width) // 2
        left = max(min(middle - width // 2, image.width - width), 0)
        top = max(min(mark[1] - _LINE_ROWS, image.height - _MOST_ROWS), 0)
        file = io.BytesIO()
        image.crop((left, top, min(left + width, image.width), min(top + _MOST_ROWS, image.height))).save(file, "PNG")
    return file.getvalue()
