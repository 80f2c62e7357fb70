"""Receive UDP in batches. FFmpeg wakes for every datagram, which costs several times as much as decoding them."""

import contextlib
import io
import queue
import socket
import threading
import time
from ipaddress import IPv4Address
from urllib.parse import parse_qs, urlsplit

from ...core.errors import SourceError

_BUFFER_BYTES = 4_000_000
_LARGEST_DATAGRAM = 65_536
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.005, 0.2
_MOST_BATCHES = 200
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

    def __init__(self, address: IPv4Address, port: int, patience: float) -> None:
        self._patience = patience
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
            self._socket.bind((str(address) if address.is_multicast else "", port))
            if address.is_multicast:
                self._socket.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, address.packed + bytes(4))
        except OSError as error:
            raise SourceError(f"cannot listen: {error.strerror}") from None
        self._batches = queue.Queue[bytes](_MOST_BATCHES)
        self._unread = io.BytesIO()
        self.failure: str | None = None
        threading.Thread(target=self._receive, daemon=True).start()

    def read(self, size: int, /) -> bytes:
        while not (data := self._unread.read(size)) and not self.failure:
            try:
                self._unread = io.BytesIO(self._batches.get(timeout=self._patience))
            except queue.Empty:
                self.failure = "no data in time"
        return data

    def _receive(self) -> None:
        """On a thread of its own, so that the kernel's buffer is emptied even while a large frame is decoded."""
        # The kernel may grant less than was asked for, and spends half of it on bookkeeping.
        safe_bytes = self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF) / 8
        space = memoryview(bytearray(_BUFFER_BYTES // 4 + _LARGEST_DATAGRAM))
        pause = _SHORTEST_PAUSE
        while True:
            length = self._socket.recv_into(space)
            with contextlib.suppress(BlockingIOError):
                while length <= len(space) - _LARGEST_DATAGRAM:
                    length += self._socket.recv_into(space[length:], 0, socket.MSG_DONTWAIT)
            with contextlib.suppress(queue.Full):  # the loss shows as a gap in the picture
                self._batches.put_nowait(bytes(space[:length]))
            pause *= min(safe_bytes / max(length, 1), 1.5)
            pause = min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)
            time.sleep(pause)
