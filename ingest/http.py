"""Fetch over HTTP and HTTPS, with certificates verified. No error from here quotes a URL, which may hold secrets."""

import io
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

if TYPE_CHECKING:  # reading a local file does not load it
    import requests

_CHUNK = 1 << 16
_HEAD_BYTES = 1024
_LONGEST_SKIP = 1 << 20
_MOST_KEPT = 1 << 27
_CREDENTIALS = {"authorization", "cookie"}


class FetchError(Exception):
    """Its message is the cause, for a line that names the source."""


class RefusedError(FetchError):
    def __init__(self, status: int) -> None:
        super().__init__(f"the server answered {status}")
        self.status = status


class ByteRange(NamedTuple):
    start: int
    length: int


def is_http(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def tls_options() -> dict[str, str]:
    """For the protocols that FFmpeg speaks itself, which looks for authorities where few systems keep them."""
    from requests.utils import DEFAULT_CA_BUNDLE_PATH

    return {"tls_verify": "1", "ca_file": os.environ.get("REQUESTS_CA_BUNDLE") or DEFAULT_CA_BUNDLE_PATH}


@contextmanager
def _causes() -> Iterator[None]:
    import requests
    import urllib3

    try:
        yield
    except requests.HTTPError as error:
        raise RefusedError(error.response.status_code) from None
    except requests.exceptions.SSLError as error:
        found = re.search(r"certificate verify failed: ([\w ,-]+?)(?= ?[(.])|certificate verify failed", str(error))
        if not found:
            raise FetchError("the TLS connection failed") from None
        raise FetchError(f"the certificate cannot be verified ({found[1] or 'not valid'})") from None
    except requests.Timeout, urllib3.exceptions.TimeoutError:
        raise FetchError("no answer in time") from None
    except requests.TooManyRedirects:
        raise FetchError("too many redirects") from None
    except requests.ConnectionError:
        raise FetchError("cannot connect") from None
    except ValueError:
        raise FetchError("not a usable HTTP address or header") from None
    except OSError, urllib3.exceptions.HTTPError:
        raise FetchError("the connection broke") from None


def chunks_of(answer: requests.Response) -> Iterator[bytes]:
    """Its body, as soon as each part arrives."""
    with _causes():
        while chunk := answer.raw.read1(_CHUNK, decode_content=True):
            yield chunk


class Client:
    """Keeps the cookies and connections of one source. Its credentials go only to the host that `url` names."""

    is_remote = awaits_growth = True

    def __init__(self, url: str, headers: Mapping[str, str], timeout: float) -> None:
        import requests

        self.timeout = timeout
        self._session = requests.Session()
        self._credentials = {name: value for name, value in headers.items() if name.lower() in _CREDENTIALS}
        self._session.headers["User-Agent"] = "newsspot"
        self._session.headers.update({name: value for name, value in headers.items() if name not in self._credentials})
        with _causes():
            self._site = urlsplit(url)[:2]

    def get(self, url: str, headers: Mapping[str, str], timeout: float | None = None) -> requests.Response:
        """The body is yet to be read."""
        with _causes():
            if not is_http(url):
                raise FetchError("it names something that is not on the web")
            headers = {**headers, **(self._credentials if urlsplit(url)[:2] == self._site else {})}
            answer = self._session.get(url, headers=headers, stream=True, timeout=timeout or self.timeout)
            if not answer.ok:
                answer.close()
            answer.raise_for_status()
        return answer

    def fetch(
        self, url: str, part: ByteRange | None, most_bytes: int, seconds: float, timeout: float | None = None
    ) -> tuple[bytes, str]:
        """The content, which must arrive within `seconds`, and its address after any redirects."""
        headers = {}
        if part:
            headers = {"Range": f"bytes={part.start}-{part.start + part.length - 1}", "Accept-Encoding": "identity"}
        deadline, content = time.monotonic() + seconds, bytearray()
        with self.get(url, headers, timeout) as answer:
            unwanted = part.start if part and answer.status_code != 206 else 0  # the server ignores ranges
            for chunk in chunks_of(answer):
                content += chunk[unwanted:]
                unwanted = max(unwanted - len(chunk), 0)
                if len(content) > most_bytes:
                    raise FetchError(f"larger than the limit of {most_bytes:,} bytes")
                if part and answer.status_code != 206 and len(content) >= part.length:
                    break
                if time.monotonic() > deadline:
                    raise FetchError("it arrives too slowly")
        return bytes(content[: part.length] if part else content), answer.url

    def close(self) -> None:
        self._session.close()


class Download:
    """A URL as a file for FFmpeg. It never raises in a read: it ends early, and `failure` says why."""

    def __init__(self, client: Client, url: str, keeps_beginning: bool = False) -> None:
        self._client, self._url = client, url
        self.keeps_beginning = keeps_beginning
        """While it is set, what is read from the start stays in memory, so that it need not be fetched again."""
        self._answer = client.get(url, {"Accept-Encoding": "identity"})
        headers = self._answer.headers
        length = headers.get("Content-Length", "")
        self._length = int(length) if length.isdecimal() and "Content-Encoding" not in headers else None
        self._has_ranges = headers.get("Accept-Ranges") == "bytes"
        self.version = _version_of(self._answer)
        self.failure: str | None = None
        self._wanted = self._received = 0
        self.head = b""
        try:
            while len(self.head) < _HEAD_BYTES and (chunk := self._receive(_HEAD_BYTES)):
                self.head += chunk
        except FetchError:
            self.close()
            raise
        self._beginning = bytearray(self.head)

    def seekable(self) -> bool:
        """An MP4 may have its index at its end, which is worth a second download where ranges cannot be had."""
        return self._length is not None and (self._has_ranges or self.head[4:8] == b"ftyp")

    def tell(self) -> int:
        return self._wanted

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        bases = {io.SEEK_SET: 0, io.SEEK_CUR: self._wanted, io.SEEK_END: self._length or 0}
        self._wanted = max(bases[whence] + offset, 0)
        return self._wanted

    def read(self, size: int) -> bytes:
        if self._wanted < len(self._beginning):
            data = bytes(self._beginning[self._wanted : self._wanted + size])
        elif self.failure or (self._length is not None and self._wanted >= self._length):
            data = b""
        else:
            data = self._read_or_resume(size)
            if self.keeps_beginning and self._wanted == len(self._beginning) < _MOST_KEPT:
                self._beginning += data
        self._wanted += len(data)
        return data

    def blocks_from_start(self) -> Iterator[bytes]:
        """As far as the beginning can be kept. The place at which FFmpeg reads stays as it is."""
        position = 0
        while position < _MOST_KEPT:
            wanted, self._wanted = self._wanted, position
            block = self.read(_CHUNK)
            position, self._wanted = self._wanted, wanted
            if not block:
                return
            yield block

    def _read_or_resume(self, size: int) -> bytes:
        for is_second_try in (False, True):
            try:
                is_near = 0 <= self._wanted - self._received <= (_LONGEST_SKIP if self._has_ranges else self._wanted)
                if is_second_try or not is_near:
                    self._ask_again()
                while self._received < self._wanted and self._receive(min(self._wanted - self._received, _CHUNK)):
                    pass
                return self._receive(size)
            except FetchError as error:
                if is_second_try or not (self._has_ranges and self._length):
                    share = f" at {self._received / self._length:.0%}" if self._length else ""
                    self.failure = f"the download stopped{share}: {error}"
                    break
        return b""

    def _ask_again(self) -> None:
        self._answer.close()
        self._answer = self._client.get(self._url, {"Range": f"bytes={self._wanted}-", "Accept-Encoding": "identity"})
        self._received = self._wanted if self._answer.status_code == 206 else 0

    def _receive(self, size: int) -> bytes:
        with _causes():
            data: bytes = self._answer.raw.read1(size, decode_content=True)
        if not data and self._length is not None and self._received < self._length:
            raise FetchError("the connection broke")
        self._received += len(data)
        return data

    def close(self) -> None:
        self._answer.close()


def _version_of(answer: requests.Response) -> str | None:
    """Last-Modified will not do, as content may change twice within its second."""
    tag = answer.headers.get("ETag")
    return f"{answer.headers.get('Content-Length')} {tag}" if tag else None
