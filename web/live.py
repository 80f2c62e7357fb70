"""The latest of each live channel."""

from typing import Any

from fastapi import APIRouter, Response

from ..core.errors import NotFoundError
from .context import Opened

router = APIRouter(tags=["live"])


@router.get("/live")
def live(store: Opened) -> dict[str, Any]:
    """Each channel's state, its lag in seconds, and the captions on screen, with the headline first."""
    return {"channels": [state.to_json() for state in store.live.all()]}


@router.get("/live/frame", response_class=Response)
def frame(store: Opened, channel: str) -> Response:
    """A channel's latest frame, as a small JPEG."""
    preview = store.live.frame(channel)
    if not preview:
        raise NotFoundError(f"there is no frame of {channel!r}")
    return Response(preview, media_type="image/jpeg")
