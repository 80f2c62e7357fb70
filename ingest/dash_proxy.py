"""Fetch a DASH stream on behalf of the ffmpeg program, which would verify the certificate of no segment.

ffmpeg is shown every address as plain HTTP, and asks this proxy for it over the loopback interface.
"""

import contextlib
import re
import secrets
import threading
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from urllib.parse import urlsplit

from .http import Client, FetchError, RefusedError, chunks_of

_TIMEOUT = 10.0
_HEAD_BYTES = 1024
_MOST_MANIFEST_BYTES = 20_000_000
_KEY_HEADER = "Proxy-Authorization"
_RANGE_HEADERS = "Accept-Ranges", "Content-Range"
_SECURE_SITE = re.compile(r"https://([^/?#\s\"'<>]+)", re.IGNORECASE)


class DashProxy(ThreadingHTTPServer):
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self.client = Client(url, headers, _TIMEOUT)
        with self.client.get(url, {}) as answer:
            url = answer.url  # after any redirect, since the manifest's addresses count from there
        super().__init__(("127.0.0.1", 0), _Request)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.key = secrets.token_hex()
        """Other users of this machine can reach the proxy, and must not borrow the channel's credentials."""
        self.key_header = f"{_KEY_HEADER}: {self.key}"
        self._sites: dict[str, str] = {}
        """The real scheme and authority for each host and port that ffmpeg has been told of."""
        parts = urlsplit(url)
        self.plain_url = self.as_plain(url)
        self._sites[_host_and_port(self.plain_url)] = f"{parts.scheme}://{parts.netloc}"  # ffmpeg omits a password

    def start(self, on_failure: Callable[[str], None]) -> None:
        self.on_failure = on_failure
        threading.Thread(target=self.serve_forever, name="DASH proxy", daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        self.client.close()

    def as_plain(self, text: str) -> str:
        """With HTTP in place of each HTTPS address."""
        for found in _SECURE_SITE.finditer(text):
            self._sites.setdefault(_host_and_port(found[0]), found[0])
        return _SECURE_SITE.sub(r"http://\1", text)

    def real_url(self, plain_url: str) -> str:
        site = self._sites.get(_host_and_port(plain_url))
        return f"{site}/{plain_url.removeprefix('http://').partition('/')[2]}" if site else plain_url


class _Request(BaseHTTPRequestHandler):
    server: DashProxy

    def do_GET(self) -> None:
        with contextlib.suppress(OSError):  # ffmpeg hangs up on what it no longer wants
            if not secrets.compare_digest(self.headers.get(_KEY_HEADER, "").encode(), self.server.key.encode()):
                self._begin_reply(HTTPStatus.FORBIDDEN, {})
                return
            try:
                self._relay(self.server.real_url(self.path))
            except RefusedError as error:  # as for a segment that is not yet published
                self._begin_reply(error.status, {})
            except FetchError as error:
                self.server.on_failure(str(error))

    def _relay(self, url: str) -> None:
        asked = {"Accept-Encoding": "identity", "Range": self.headers.get("Range", "bytes=0-")}
        with self.server.client.get(url, asked) as answer:
            chunks, head = chunks_of(answer), b""
            while len(head) < _HEAD_BYTES and (chunk := next(chunks, b"")):
                head += chunk
            if b"<MPD" not in head[:_HEAD_BYTES]:
                names = _RANGE_HEADERS if "Content-Encoding" in answer.headers else (*_RANGE_HEADERS, "Content-Length")
                headers = {name: answer.headers[name] for name in names if name in answer.headers}
                self._begin_reply(answer.status_code, headers)
                self.wfile.writelines(chain([head], chunks))
                return
            manifest = bytearray(head)
            for chunk in chunks:
                manifest += chunk
                if len(manifest) > _MOST_MANIFEST_BYTES:
                    raise FetchError(f"the manifest is larger than the limit of {_MOST_MANIFEST_BYTES:,} bytes")
        plain = self.server.as_plain(manifest.decode("latin-1")).encode("latin-1")
        self._begin_reply(HTTPStatus.OK, {"Content-Length": str(len(plain))})
        self.wfile.write(plain)

    def _begin_reply(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        """A URL may hold secrets."""


def _host_and_port(url: str) -> str:
    authority = re.split(r"[/?#]", url.partition("://")[2])[0]
    return authority.rpartition("@")[2].lower()
