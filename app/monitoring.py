"""Serve /metrics and /healthz for a service, and the web console if it has the archive."""

import logging
import socket
from typing import TYPE_CHECKING

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ..core.errors import UsageError
from ..index.archive import Archive

if TYPE_CHECKING:
    from .service import Service

log = logging.getLogger(__name__)


def bound(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    try:
        return socket.create_server(
            (host.strip("[]"), int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UsageError(f"cannot listen on {address}: {error.strerror}") from None


def server_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1, server_header=False))


def start_monitoring(service: Service, with_console: bool) -> None:
    config = service.config
    if not config.listen:
        return
    listener = bound(config.listen)
    if with_console:
        from ..web.console import console

        Archive(config.data, create=True).close()
        app = console(config.data, listener.getsockname()[0], config.password, config.link_base)
        log.info("the console is at %s", config.link_base)
    else:
        app = FastAPI(openapi_url=None)

    @app.get("/metrics", include_in_schema=False)
    def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/healthz", include_in_schema=False)
    def health() -> Response:
        return JSONResponse({"failing": sorted(service.faults)}, 503 if service.faults else 200)

    server = server_for(app)
    service.cleanup.callback(service.spawn("http", lambda: server.run([listener])).join, 3)
    service.cleanup.callback(setattr, server, "should_exit", True)
