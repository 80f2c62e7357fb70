"""Let sinks and consoles on other hosts fetch an ingest's recordings. See `index.evidence.recordings`."""

import secrets
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, Header, HTTPException, Query, Response

from ..core.records.samples import Span
from ..ingest.recording.recordings import PIECE_NAME, ROLLING, folder_of, pieces_of

type Time = Annotated[float, Query(allow_inf_nan=False)]


def recorder_app(folder: Path, token: str) -> FastAPI:
    def authorised(authorization: Annotated[str, Header()] = "") -> None:
        if not secrets.compare_digest(authorization.encode(), f"Bearer {token}".encode()):
            raise HTTPException(401)

    app = FastAPI(openapi_url=None)

    @app.get("/recordings", dependencies=[Depends(authorised)])
    def sizes(channel: str, start: Time, end: Time) -> dict[str, int]:
        pieces = pieces_of(folder, channel, Span(start, end), (ROLLING,))
        return {piece.name: piece.stat().st_size for piece in pieces if piece.exists()}

    @app.get("/recordings/{name}", dependencies=[Depends(authorised)])
    def piece(channel: str, name: str) -> Response:
        """Read whole, since it may still be growing."""
        path = folder_of(folder, ROLLING, channel) / name
        if not PIECE_NAME.fullmatch(name) or not path.is_file():
            raise HTTPException(404)
        return Response(path.read_bytes(), media_type="application/octet-stream")

    return app
