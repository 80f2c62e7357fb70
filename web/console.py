"""Put the console together."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ..alert.rules import EditConflictError
from ..core.errors import ArchiveError, NewsspotError, NotFoundError, SourceError
from ..index.search import search
from ..index.store import Store
from ..query.scope import Scope
from . import alerts, captions, live, media, reports, searches, teaching
from .guard import Guard, refusal

_STATIC = Path(__file__).with_name("static")
_PAGES = "/", "/captions", "/live", "/alerts", "/alerts/{alert}", "/hits/{hit}", "/trends", "/stories", "/teach", "/api"
_STATUSES = {NotFoundError: 404, SourceError: 404, EditConflictError: 409, ArchiveError: 503}

# By the type of pydantic's error. The braces are filled from its context.
_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is not known here",
    "int_parsing": "must be a whole number",
    "bool_parsing": "must be true or false",
    "literal_error": "must be {expected}",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than_equal": "must be at most {le:,}",
    "less_than": "is too large",
    "string_too_short": "is empty",
    "string_too_long": "may have at most {max_length:,} characters",
    "too_long": "may be given at most {max_length:,} times",
    "json_invalid": "is not JSON",
}


def console(store: Store, address: str = "127.0.0.1", password: str | None = None, link: str | None = None) -> FastAPI:
    """For an open archive, when it is served on the IP `address`. `link` is the address that users type."""
    app = FastAPI(
        title="newsspot",
        version=version("newsspot"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=_warming_up,
    )
    app.middleware("http")(Guard(address, password, link))
    app.state.store, app.state.link, app.state.clips = store, link, media.Clips()
    for part in (searches, captions, media, live, alerts, reports, teaching):
        app.include_router(part.router, prefix="/api")
    for page in _PAGES:
        app.get(page, include_in_schema=False)(lambda: FileResponse(_STATIC / "index.html"))
    app.mount("/static", StaticFiles(directory=_STATIC, follow_symlink=True))

    @app.exception_handler(NewsspotError)
    def explain(_: Request, error: NewsspotError) -> Response:
        message = str(error).encode(errors="replace").decode()
        if isinstance(error, ArchiveError):  # where the archive lies is no business of a page
            message = message.replace(str(store.folder.absolute()), "the archive").replace(
                f"{store.name}:", "the archive:"
            )
        return refusal(_STATUSES.get(type(error), 400), message)

    @app.exception_handler(RequestValidationError)
    def point_out(_: Request, error: RequestValidationError) -> Response:
        return refusal(400, _in_plain_words(error.errors()[0]))

    @app.exception_handler(HTTPException)
    def pass_on(_: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, error.detail.lower(), dict(error.headers or {}))

    return app


def _in_plain_words(fault: dict[str, Any]) -> str:
    _, *places = fault["loc"]
    name = next((place for place in places if isinstance(place, str)), "the request")
    wording = _FAULTS.get(fault["type"], "has a value that cannot be used")
    return f"{name[:60]} {wording.format_map(fault.get('ctx', {}))}".encode(errors="replace").decode()


@asynccontextmanager
async def _warming_up(app: FastAPI) -> AsyncIterator[None]:
    """Load the lexicons and kernels before the first search needs them."""

    def search_once() -> None:
        with suppress(NewsspotError):
            list(search(app.state.store, Scope(queries=("news",)), limit=1))

    threading.Thread(target=search_once, name="warm-up", daemon=True).start()
    yield
