"""List faces with whatever names them."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ...core.records.results import Hit
from ...query.scope import Scope, channels_called
from ..store import Store
from .captions import Caption
from .hits import found_face
from .verdicts import standing

_MOST_CAPTIONS = 3


class ListedFace(NamedTuple):
    hit: Hit
    """With no keyword. Its caption is what was tied to the face, or else to the face that it is most like."""
    corrections: dict[str, bool]
    """Each name that the user has said it is, or is not, the oldest first."""


def latest_faces(store: Store, scope: Scope, limit: int | None) -> list[ListedFace]:
    scope = replace(scope, channels=channels_called(scope.channels, store.sources.channels()))
    listed = []
    with store.reading():
        for face in store.faces.newest(scope, limit or None):
            caption, likeness = _caption_of(store, face.id)
            hit = found_face(face, store.sources.get(face.source).origin, "", likeness).hit
            corrections = reversed(standing(store.faces.labels.corrections([face.id])))
            listed.append(ListedFace(replace(hit, caption=caption), {one.name: one.is_right for one in corrections}))
    return listed


def _caption_of(store: Store, face: int) -> tuple[str | None, float]:
    links = sorted(store.faces.labels.links_of([face]), key=lambda link: -link.likeness)
    for _, labelled, likeness in [(face, face, 1.0), *links]:
        captions = [Caption(store, store.passages.get(tie.passage)) for tie in store.faces.labels.ties([labelled])]
        # An archive of format 1 may have ties to labels and headlines.
        texts = Counter(caption.reading.text for caption in captions if caption.may_give_a_name())
        if texts:
            return " | ".join(text for text, _ in texts.most_common(_MOST_CAPTIONS)), likeness
    return None, 0.0
