"""Corrections of words and of faces. They only accumulate, and each is undone by its id."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Path, Response
from pydantic import BaseModel, Field

from ..core.errors import NotFoundError
from ..core.pictures import marked
from ..core.records.terms import LONGEST_TERM
from ..faces.tracks import ID_PREFIX as FACE_PREFIX
from ..index import corrections, people
from ..index.evidence.exports import exported
from ..index.evidence.media import cropped
from ..index.reports.unlisted import unlisted_scope, unlisted_words
from ..index.reports.wordings import stale_warning
from ..query.hit_ids import passage_number
from .context import Filters, Opened, Search

router = APIRouter(tags=["teaching"])

_MOST_LISTED, _MOST_FACES, _PICTURE_WIDTH = 500, 24, 440

Number = Annotated[int, Path(ge=0, lt=2**62)]


class CorrectionForm(BaseModel, extra="forbid"):
    hit: str = Field(description="The id of a hit, of a cluster or of a face.")
    word: str = Field(min_length=1, max_length=LONGEST_TERM)
    is_right: bool = True
    everywhere: bool = Field(False, description="On every channel, not only the hit's.")


@router.get("/clusters")
def clusters(store: Opened) -> dict[str, Any]:
    """The most frequent recent words that no lexicon has, with their near `spellings`."""
    scope = unlisted_scope(store).exactly()
    listed = [
        {
            "id": cluster.spellings[0].id,
            "word": cluster.spellings[0].text,
            "spellings": [spelling._asdict() for spelling in cluster.spellings],
            "has_picture": bool(store.passages.pictures(passage_number(cluster.spellings[0].id))),
            "query": cluster.query,
            "hits": cluster.hits,
            "link": Search(replace(scope, queries=(cluster.query,))).link,
        }
        for cluster in unlisted_words(store, scope)
    ]
    return {"clusters": listed, "warning": stale_warning(store)}


@router.get("/lessons")
def word_corrections(store: Opened) -> dict[str, Any]:
    """The newest 500 corrections of words."""
    shown = "id", "channel", "word", "shown", "is_right", "made"
    newest = store.corrections.all()[::-1][:_MOST_LISTED]
    listed = [{name: getattr(one, name) for name in shown} | {"has_picture": bool(one.pictures)} for one in newest]
    return {"lessons": listed}


@router.post("/lessons")
def correct_word(store: Opened, form: CorrectionForm) -> dict[str, int]:
    """Confirm or reject a hit, or name a cluster."""
    return {"id": corrections.correct(store, form.hit, form.word, form.is_right, form.everywhere)}


@router.delete("/lessons/{lesson}", status_code=204)
def undo_word(store: Opened, lesson: Number) -> None:
    """Undo a correction of a word. Any earlier one holds again."""
    corrections.undo(store, lesson)


@router.get("/lessons/{lesson}/picture", response_class=Response)
def picture(store: Opened, lesson: Number) -> Response:
    """The word that a correction is about, marked in its caption."""
    for one in store.corrections.all():
        if one.id == lesson and one.pictures:
            return Response(cropped(marked(one.pictures, [one.extent]), _PICTURE_WIDTH), media_type="image/png")
    raise NotFoundError(f"there is no picture of correction {lesson}")


@router.get("/faces")
def faces(store: Opened, filters: Filters) -> dict[str, Any]:
    """The newest faces, each with its name caption and its corrections."""
    listed = [
        exported(face.hit) | {"names": [name for name, is_right in face.corrections.items() if is_right]}
        for face in people.latest_faces(store, filters.scope, _MOST_FACES)
    ]
    return {"faces": listed}


@router.get("/face-lessons")
def face_corrections(store: Opened) -> dict[str, Any]:
    """The newest 500 corrections of faces."""
    listed = [
        {
            "id": one.id,
            "hit": f"{FACE_PREFIX}{one.face}",
            "channel": one.channel,
            "word": one.name,
            "is_right": one.is_right,
            "made": one.made,
        }
        for one in people.face_corrections(store)[:_MOST_LISTED]
    ]
    return {"lessons": listed}


@router.post("/face-lessons")
def correct_face(store: Opened, form: CorrectionForm) -> dict[str, int]:
    """Name a face, or confirm or reject that it is a person."""
    return {"id": people.correct_face(store, form.hit, form.word, form.is_right)}


@router.delete("/face-lessons/{lesson}", status_code=204)
def undo_face(store: Opened, lesson: Number) -> None:
    """Undo a correction of a face. Any earlier one holds again."""
    people.undo_face_correction(store, lesson)


@router.delete("/face-lessons/{hit}/{name:path}", status_code=204)
def undo_latest_of_face(store: Opened, hit: str, name: str) -> None:
    """Undo the latest correction that joins a face to a name."""
    people.undo_face_correction(store, people.latest_face_correction(store, hit, name))
