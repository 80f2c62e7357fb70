"""Serve /metrics and /healthz for a service."""

import socket
from typing import TYPE_CHECKING

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ..core.errors import UsageError

if TYPE_CHECKING:
    from .service import Service


def bound(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    try:
        return socket.create_server(
            (host.strip("[]"), int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UsageError(f"cannot listen on {address}: {error.strerror}") from None


def start_monitoring(service: "Service", app: FastAPI | None = None) -> None:
    if not service.config.listen:
        return
    app = app or FastAPI(openapi_url=None)

    @app.get("/metrics", include_in_schema=False)
    def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/healthz", include_in_schema=False)
    def health() -> Response:
        return JSONResponse({"failing": sorted(service.faults)}, 503 if service.faults else 200)

    listener = bound(service.config.listen)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
    service.cleanup.callback(service.spawn("http", lambda: server.run([listener])).join, 3)
    service.cleanup.callback(setattr, server, "should_exit", True)
