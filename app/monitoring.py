"""Serve /metrics and /healthz for a service, beside whatever else it offers."""

import socket
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ..core.errors import UsageError
from ..core.runtime import metrics

if TYPE_CHECKING:
    from ..pipeline.live.tasks import Tasks


def bound(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), int(port)), family=family)
    except OSError as error:
        raise UsageError(f"cannot listen on {address}: {error.strerror}") from None


def server_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1, server_header=False))


def add_health_check(app: FastAPI, failing: Callable[[], Collection[str]]) -> None:
    @app.get("/healthz", include_in_schema=False)
    def health() -> Response:
        # It needs no login, so it says which kind of part fails, and not which rule, channel or address.
        parts = sorted({part.partition(": ")[0] for part in failing()})
        return JSONResponse({"failing": parts}, 503 if parts else 200)


def serve(tasks: Tasks, listener: socket.socket, app: FastAPI | None = None) -> None:
    """Until the service stops."""
    app = app or FastAPI(openapi_url=None)
    add_health_check(app, lambda: tasks.faults)
    metrics.failing_parts.set_function(lambda: len(tasks.faults))

    @app.get("/metrics", include_in_schema=False)
    def scrape() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    server = server_for(app)
    tasks.cleanup.callback(tasks.spawn("http", lambda: server.run([listener])).join, 3)
    tasks.cleanup.callback(setattr, server, "should_exit", True)
