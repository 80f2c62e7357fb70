"""The latest of each live channel."""

import json
import time
from typing import Any

from fastapi import APIRouter, Response

from ..core.errors import NotFoundError
from ..index.coverage import UNWATCHED
from .context import Opened

router = APIRouter(tags=["live"])

_STALE_AFTER = 30.0


@router.get("/live")
def live(archive: Opened) -> dict[str, Any]:
    """Each channel's state, its lag in seconds, and the captions on screen."""
    channels = []
    for row in archive.rows(
        "SELECT channel, updated, state, reason, lag, captions, preview NOT NULL AS has_frame FROM live ORDER BY 1"
    ):
        one = dict(row) | {"captions": json.loads(row["captions"]), "has_frame": bool(row["has_frame"])}
        if time.time() - row["updated"] > _STALE_AFTER:
            one |= {"state": UNWATCHED, "reason": "nothing reports on this channel", "captions": []}
        channels.append(one)
    return {"channels": channels}


@router.get("/live/frame", response_class=Response)
def frame(archive: Opened, channel: str) -> Response:
    """A channel's latest frame, as a small JPEG."""
    if not (preview := archive.value("SELECT preview FROM live WHERE channel = ?", channel)):
        raise NotFoundError(f"there is no frame of {channel!r}")
    return Response(preview, media_type="image/jpeg")
