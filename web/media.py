"""Pictures and clips. Each is named by an id from the archive, never by a path."""

import threading
import time
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from ..app import clipping
from ..core.errors import NotFoundError
from ..index.places import picture_of_hit
from ..match.learned.watchlist import LONGEST_KEYWORD, folded_keywords
from ..match.render.fonts import reference_fonts
from ..match.render.shaping import render
from .context import Opened

router = APIRouter(tags=["media"])

_CUT_CLIPS, _KEPT_SECONDS, _MOST_KEPT = "cut-clips", 600, 50
_cutting = threading.Lock()  # one at a time, so that viewers cannot starve the channels of CPU
Seconds = Annotated[int, Query(ge=0, le=60)]


@router.get("/hits/{hit}/picture", response_class=Response)
def picture(archive: Opened, hit: str, tight: bool = False) -> Response:
    """The caption of a hit or an alert with the word marked, or if `tight` the word alone. Or a face."""
    stored = archive.rows("SELECT picture FROM alerts WHERE id = ?", hit)
    if stored and not stored[0][0]:
        raise NotFoundError("this alert has no picture")
    content = stored[0][0] if stored else picture_of_hit(archive, hit, tight)
    return Response(content, media_type="image/png" if content.startswith(b"\x89PNG") else "image/jpeg")


@router.get("/hits/{hit}/clip", response_class=FileResponse)
def clip(archive: Opened, hit: str, before: Seconds = 3, after: Seconds = 12) -> FileResponse:
    """An MP4 round a hit or an alert."""
    if not hit.isascii() or not hit.replace("-", "").isalnum() or len(hit) > 40:
        raise NotFoundError("no hit or alert has this id")
    path = archive.folder / _CUT_CLIPS / f"{hit}_{before}_{after}.mp4"
    if not _is_fresh(path):
        with _cutting:
            path.parent.mkdir(exist_ok=True)
            for number, old in enumerate(sorted(path.parent.glob("*.mp4"), key=lambda one: -one.stat().st_mtime)):
                if number >= _MOST_KEPT or not _is_fresh(old):
                    old.unlink()
            if not path.exists():
                clipping.clip(archive, hit, before, after, path)
    return FileResponse(path, filename=f"{hit}.mp4", content_disposition_type="inline")


def _is_fresh(path: Path) -> bool:
    """A player asks for one clip in many parts."""
    return path.exists() and time.time() - path.stat().st_mtime < _KEPT_SECONDS


@router.get("/rendering", response_class=Response)
def rendering(text: Annotated[str, Query(max_length=LONGEST_KEYWORD)]) -> Response:
    """A word as newsspot's own fonts draw it."""
    folded_keywords([text])
    ink = np.pad(render(" ".join(text.split()), reference_fonts(), 44).picture, 10)
    return Response(cv2.imencode(".png", 255 - ink)[1].tobytes(), media_type="image/png")
