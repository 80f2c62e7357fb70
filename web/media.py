"""One hit, with its pictures, its clip and its transcript. Each is named by an id from the archive, never by a path."""

import hashlib
import shutil
import threading
import time
import weakref
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated, Any
from uuid import uuid4

import cv2
import numpy as np
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse

from ..core.errors import NotFoundError, SourceError
from ..core.records.terms import LONGEST_TERM
from ..faces.tracks import ID_PREFIX as FACE_PREFIX
from ..index.captions import Caption
from ..index.evidence.clips import Footage, footage_of, transcript_of, window_of, write_clip
from ..index.evidence.exports import exported
from ..index.evidence.media import cropped, media_type, moment_of, passage_of, picture_of, snapshot_of
from ..index.search import evaluator_for
from ..match.render.fonts import reference_fonts
from ..match.render.shaping import render
from ..match.term_sets import check_terms
from .cards import Card, caption_card, hit_cards
from .context import Opened

router = APIRouter(tags=["media"])

_KEPT_SECONDS, _MOST_KEPT = 600, 50

Seconds = Annotated[int, Query(ge=0, le=60)]


class Clips:
    """A player asks for one clip in many parts, so each is kept for a while. The archive may be read-only."""

    def __init__(self) -> None:
        self._cutting = threading.Lock()  # one at a time, so that viewers cannot starve the channels of CPU
        self._folder = Path(mkdtemp(prefix="newsspot-clips-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)

    def cut(self, footage: Footage) -> Path:
        """A clip that was cut before its end had aired is never served again."""
        name = hashlib.sha256(repr(footage).encode()).hexdigest() if footage.is_final else uuid4().hex
        path = self._folder / f"{name}.mp4"
        if not _is_fresh(path):
            with self._cutting:
                self._folder.mkdir(mode=0o700, exist_ok=True)  # the system clears old temporary folders
                _remove_old_clips(self._folder)
                if not path.exists():
                    _write(footage, path)
        return path


def _is_fresh(clip: Path) -> bool:
    return clip.exists() and time.time() - clip.stat().st_mtime < _KEPT_SECONDS


def _remove_old_clips(folder: Path) -> None:
    newest_first = sorted(folder.glob("*.mp4"), key=lambda clip: -clip.stat().st_mtime)
    for number, clip in enumerate(newest_first):
        if number >= _MOST_KEPT or not _is_fresh(clip):
            clip.unlink()


def _write(footage: Footage, path: Path) -> None:
    try:
        write_clip(footage, path)
    except SourceError as error:
        message = str(error)
        for file in [path, *(piece.path for piece in footage.pieces)]:
            message = message.replace(str(file), file.name)
        raise SourceError(message) from None


@router.get("/hits/{hit}")
def described(store: Opened, hit: str) -> Card:
    """The passage or the face that a hit's id names."""
    if hit.startswith(FACE_PREFIX):
        from ..index.people import face_hit

        return hit_cards(store, [face_hit(store, hit)])[0]
    passage, _ = passage_of(store, hit)
    text = evaluator_for(store, ()).text_of(passage)
    start, end = moment_of(store, hit).span
    return caption_card(store, replace(Caption.of(replace(passage, start=start, end=end)), text=text), hit)


@router.get("/hits/{hit}/picture", response_class=Response)
def picture(
    store: Opened,
    hit: str,
    tight: bool = False,
    width: Annotated[int | None, Query(ge=100, description="Crop a longer line to this, round the word.")] = None,
) -> Response:
    """The caption of a hit or an alert with the word marked, or if `tight` the word alone. Or a face."""
    content = picture_of(store, hit, tight)
    if content is None:
        raise NotFoundError("this was not read from the screen, so it has no picture")
    return Response(cropped(content, width) if width else content, media_type=media_type(content))


@router.get("/hits/{hit}/snapshot", response_class=Response)
def snapshot(store: Opened, hit: str) -> Response:
    """The whole frame at the moment of a hit or an alert, small and in colour."""
    content = snapshot_of(store, hit)
    if content is None:
        raise NotFoundError("no picture of this moment was kept")
    return Response(content, media_type=media_type(content))


@router.get("/hits/{hit}/clip", response_class=FileResponse)
def clip(request: Request, store: Opened, hit: str, before: Seconds = 3, after: Seconds = 12) -> FileResponse:
    """An MP4 round a hit or an alert. If its end is still on air, the answer waits for it."""
    path = request.app.state.clips.cut(footage_of(store, window_of(store, hit, before, after)))
    return FileResponse(path, filename=f"{hit}.mp4", content_disposition_type="inline")


@router.get("/hits/{hit}/transcript")
def transcript(store: Opened, hit: str, before: Seconds = 3, after: Seconds = 12) -> dict[str, Any]:
    """What was shown and said in that clip. `offset` is the second of the clip at which each begins."""
    lines = transcript_of(store, window_of(store, hit, before, after))
    return {"captions": [exported(caption) | {"offset": round(offset, 2)} for offset, caption in lines]}


@router.get("/rendering", response_class=Response)
def rendering(text: Annotated[str, Query(max_length=LONGEST_TERM)]) -> Response:
    """A word as newsspot's own fonts draw it."""
    check_terms([text])
    ink = np.pad(render(" ".join(text.split()), reference_fonts(), 44).picture, 10)
    return Response(cv2.imencode(".png", 255 - ink)[1].tobytes(), media_type="image/png")
