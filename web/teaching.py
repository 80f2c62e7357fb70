"""Corrections."""

from dataclasses import asdict
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Path, Response
from pydantic import BaseModel, Field

from ..core.errors import NotFoundError
from ..core.pictures import marked, unpacked
from ..index import teaching, vocabulary
from ..index.people_upkeep import correct_face
from ..index.places import Place
from .context import Opened

router = APIRouter(tags=["teaching"])

Number = Annotated[int, Path(ge=0, lt=2**62)]


class LessonForm(BaseModel, extra="forbid"):
    hit: str = Field(description="The id of a hit or of a cluster.")
    word: str = Field(min_length=1, max_length=200)
    is_right: bool = True
    everywhere: bool = Field(False, description="On every channel, not only the hit's.")


@router.get("/clusters")
def clusters(archive: Opened) -> dict[str, Any]:
    """The most frequent clusters of word images that have no name."""
    return {"clusters": [asdict(cluster) for cluster in vocabulary.unlabelled(archive)]}


@router.get("/lessons")
def lessons(archive: Opened) -> dict[str, Any]:
    """The newest 500 corrections."""
    rows = archive.rows("SELECT id, channel, word, is_right, made FROM lessons ORDER BY id DESC LIMIT 500")
    return {"lessons": [dict(row) | {"is_right": bool(row["is_right"])} for row in rows]}


@router.post("/lessons")
def teach(archive: Opened, form: LessonForm) -> dict[str, int]:
    """Confirm or reject a hit, or name a cluster."""
    return {"id": teaching.teach(archive, Place.named(form.hit), form.word, form.is_right, form.everywhere)}


@router.delete("/lessons/{lesson}", status_code=204)
def undo(archive: Opened, lesson: Number) -> None:
    """Undo a correction."""
    teaching.undo(archive, lesson)


@router.get("/lessons/{lesson}/picture", response_class=Response)
def picture(archive: Opened, lesson: Number) -> Response:
    """The word image that a correction is about."""
    for stored, left, right in archive.rows("SELECT picture, left, right FROM lessons WHERE id = ?", lesson):
        return Response(marked(unpacked(stored), left, right, (left - 100, right + 100)), media_type="image/png")
    raise NotFoundError(f"there is no correction {lesson}")


@router.post("/face-lessons")
def correct(archive: Opened, form: LessonForm) -> dict[str, str]:
    """Confirm or reject that a face is a person."""
    correct_face(archive, form.hit, form.word, form.is_right)
    return {"id": f"{form.hit}/{quote(form.word, safe='')}"}


@router.delete("/face-lessons/{hit}/{name:path}", status_code=204)
def take_back(archive: Opened, hit: str, name: str) -> None:
    """Undo a correction of a face."""
    correct_face(archive, hit, name, None)
