"""Who may talk to the console: by which host name, with which password, from which page, and at what size."""

import base64
import binascii
import ipaddress
import secrets
import time
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from cachetools import TTLCache
from fastapi import Request, Response
from fastapi.responses import JSONResponse

from ..core.errors import UsageError

MOST_BODY_BYTES = 65_536
_SHORTEST_PASSWORD = 8
_MOST_GUESSES, _GUESSING_SECONDS = 10, 60
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _is_address(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return False


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)


class Guard:
    def __init__(self, address: str, password: str | None, link: str | None) -> None:
        if password is not None and not password.strip():
            raise UsageError("the password is blank; give one, or set none at all to serve on this machine alone")
        if not password and not ipaddress.ip_address(address).is_loopback:
            raise UsageError(
                f"serving on {address} needs a login; set `password` in the config, or NEWSSPOT_PASSWORD for `serve`"
            )
        if password and len(password) < _SHORTEST_PASSWORD:
            raise UsageError(f"the password needs at least {_SHORTEST_PASSWORD} characters")
        self._password = password
        self._names = {"localhost", urlsplit(link or "").hostname or "localhost"}
        self._guesses: TTLCache[str, int] = TTLCache(10_000, _GUESSING_SECONDS, time.monotonic)

    async def __call__(self, request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        response = None if request.scope["path"] == "/healthz" else self._refused(request)
        if response is None:
            response = await proceed(request)
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    def _refused(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        # Against DNS rebinding: another site can point its own name at this server, but not a bare IP address.
        if name not in self._names and not _is_address(name):
            return refusal(421, "this host name is not the console's; name it with `link` in the config, or --link")
        is_change = request.method not in ("GET", "HEAD")
        site, origin = headers.get("sec-fetch-site"), headers.get("origin", f"//{host}")
        is_foreign = site not in ("same-origin", "none") if site else origin.lower().partition("//")[2] != host
        if is_foreign and (is_change or request.scope["path"].startswith("/api/")):
            return refusal(403, "requests from other sites are refused")
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MOST_BODY_BYTES:
            return refusal(413, f"a request must state its length, which is at most {MOST_BODY_BYTES:,} bytes")
        return self._challenged(request) if self._password else None

    def _challenged(self, request: Request) -> Response | None:
        client = request.client.host if request.client else ""
        if self._guesses.get(client, 0) >= _MOST_GUESSES:
            return refusal(429, "too many wrong passwords; wait a minute")
        try:
            given = base64.b64decode(request.headers.get("authorization", "").partition(" ")[2]).partition(b":")[2]
        except binascii.Error, ValueError:
            given = b""
        if secrets.compare_digest(given, (self._password or "").encode()):
            return None
        if given:
            self._guesses[client] = self._guesses.get(client, 0) + 1
        return refusal(
            401,
            "log in with any name and the console's password",
            {"WWW-Authenticate": 'Basic realm="newsspot", charset="UTF-8"'},
        )
