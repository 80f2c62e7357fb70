"""Put the console together."""

import threading
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from ..app.searching import Request as Search
from ..core.errors import ArchiveError, NewsspotError, NotFoundError, SourceError
from ..index.archive import Archive
from . import alerts, live, media, searches, teaching, trends
from .guard import Guard, refusal

_STATIC = Path(__file__).with_name("static")
_PAGES = "/", "/live", "/alerts", "/alerts/{alert}", "/trends", "/teach", "/api"
_STATUSES = {NotFoundError: 404, SourceError: 404, ArchiveError: 503}


def console(data: Path, address: str = "127.0.0.1", password: str | None = None, link: str | None = None) -> FastAPI:
    """For the archive in `data`, when it is served on the IP `address`."""
    app = FastAPI(
        title="newsspot", version=version("newsspot"), openapi_url="/api/openapi.json", docs_url=None, redoc_url=None
    )
    app.state.data = data
    app.middleware("http")(Guard(address, password, link))
    for part in (searches, media, live, alerts, trends, teaching):
        app.include_router(part.router, prefix="/api")
    for page in _PAGES:
        app.get(page, include_in_schema=False)(lambda: FileResponse(_STATIC / "index.html"))
    app.mount("/static", StaticFiles(directory=_STATIC, follow_symlink=True))

    @app.exception_handler(NewsspotError)
    def explain(_: Request, error: NewsspotError) -> Response:
        return refusal(_STATUSES.get(type(error), 400), str(error).encode(errors="replace").decode())

    @app.exception_handler(RequestValidationError)
    def point_out(_: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return refusal(400, f"{fault['loc'][-1]}: {fault['msg'].removeprefix('Value error, ')}")

    threading.Thread(target=_warm_up, args=(data,), daemon=True).start()
    return app


def _warm_up(data: Path) -> None:
    """Load the lexicons and kernels before the first search needs them."""
    with suppress(NewsspotError), Archive(data) as archive:
        Search(["news"], limit=1).hits(archive)
