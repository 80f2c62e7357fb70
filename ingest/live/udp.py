"""Receive UDP in batches. FFmpeg wakes for every datagram, which costs several times as much as decoding them."""

import contextlib
import io
import select
import socket
import threading
import time
from collections.abc import Callable
from ipaddress import IPv4Address
from urllib.parse import parse_qs, urlsplit

from ...core.errors import SourceError

_BUFFER_BYTES = 4_000_000
_MOST_AT_ONCE = _BUFFER_BYTES // 2
_LARGEST_DATAGRAM = 65_536
_SHORTEST_PAUSE, _ALWAYS_SAFE_PAUSE = 0.005, 0.2
_SURGE = 1_000_000  # bytes a second, to which a quiet stream may leap
_MOST_UNREAD = 100_000_000
_BUFFER_OPTIONS = {"buffer_size", "fifo_size", "overrun_nonfatal", "pkt_size", "reuse"}


def plain_address(url: str) -> tuple[IPv4Address, int] | None:
    """None for a URL that is left to FFmpeg: one with a host's name, with IPv6, or with options such as `sources`."""
    try:
        parts = urlsplit(url)
        if parts.scheme != "udp" or not parts.port or set(parse_qs(parts.query)) - _BUFFER_OPTIONS:
            return None
        return IPv4Address(parts.hostname or "0.0.0.0"), parts.port
    except ValueError:
        return None


class Datagrams:
    """A file for FFmpeg. It ends when nothing has come for `patience` seconds, and lasts as long as its process."""

    def __init__(self, address: IPv4Address, port: int, patience: float, pause: Callable[[], float]) -> None:
        """`pause` says how long datagrams may gather before more are read."""
        self._patience, self._pause = patience, pause
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
            self._socket.bind((str(address) if address.is_multicast else "", port))
            if address.is_multicast:
                self._socket.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, address.packed + bytes(4))
        except OSError as error:
            raise SourceError(f"cannot listen: {error.strerror}") from None
        self._socket.setblocking(False)
        self._lock = threading.Lock()
        self._space = memoryview(bytearray(_MOST_AT_ONCE + _LARGEST_DATAGRAM))
        self._gathered, self._unread = io.BytesIO(), io.BytesIO()
        self._received_bytes = 0
        self._fetched = 0.0
        self.failure: str | None = None
        threading.Thread(target=self._prevent_overflow, daemon=True).start()

    def read(self, size: int, /) -> bytes:
        data = self._unread.read(size)
        if data or self.failure:
            return data
        time.sleep(max(self._fetched + self._pause() - time.monotonic(), 0))
        deadline = time.monotonic() + self._patience
        while not (data := self._fetch().read(size)):
            if time.monotonic() > deadline:
                self.failure = "no data in time"
                break
            self._wait_for_a_datagram(_ALWAYS_SAFE_PAUSE)
        return data

    def _fetch(self) -> io.BytesIO:
        with self._lock:
            self._empty_socket()
            self._unread, self._gathered = self._gathered, io.BytesIO()
        self._fetched = time.monotonic()
        self._unread.seek(0)
        return self._unread

    def _empty_socket(self) -> None:
        """With the lock held."""
        space, length, receive = self._space, 0, self._socket.recv_into
        with contextlib.suppress(BlockingIOError):
            while length <= _MOST_AT_ONCE:
                length += receive(space[length:])
        self._received_bytes += length
        if self._gathered.tell() < _MOST_UNREAD:  # a loss shows as a gap in the picture
            self._gathered.write(space[:length])

    def _wait_for_a_datagram(self, seconds: float | None) -> None:
        select.select([self._socket], [], [], seconds)

    def _prevent_overflow(self) -> None:
        """On a thread of its own, empty the kernel's buffer in time, even while a large frame is decoded."""
        # The kernel may grant less than was asked for, and spends half of it on bookkeeping.
        safe_bytes = self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF) / 8
        pause, longest_pause = _SHORTEST_PAUSE, max(safe_bytes / _SURGE, _ALWAYS_SAFE_PAUSE)
        while True:
            self._wait_for_a_datagram(None)
            with self._lock:
                self._empty_socket()
                length, self._received_bytes = self._received_bytes, 0
            pause *= min(safe_bytes / max(length, 1), 1.5)
            pause = min(max(pause, _SHORTEST_PAUSE), longest_pause)
            time.sleep(pause)
