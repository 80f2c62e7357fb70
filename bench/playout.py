"""Send many transport streams over loopback UDP from one thread, so cheaply that the cores are left to the product."""

import heapq
import socket
import threading
import time
from functools import cache
from itertools import count, pairwise
from pathlib import Path

import av

_DATAGRAM = 1316
_MOST_AT_ONCE = 48 * _DATAGRAM
_UDP_SEGMENT = 103  # Linux cuts one write into datagrams of this size. The receiver gets each by itself.


@cache
def frames_of(video: Path) -> list[tuple[float, bytes]]:
    """The file's bytes, cut where each frame begins, with the second at which that frame is due at a decoder."""
    with av.open(str(video)) as container:
        first = container.start_time / av.time_base
        packets = [(float(one.dts * one.time_base) - first, one.pos) for one in container.demux() if one.size]
    data = video.read_bytes()
    places = [0, *(place for _, place in packets[1:]), len(data)]
    return [(due, data[start:end]) for (due, _), (start, end) in zip(packets, pairwise(places), strict=True)]


class Playout:
    """Each video loops every `loop` seconds. They are at evenly spread places in their loops."""

    def __init__(self, videos: dict[int, Path], loop: float) -> None:
        """`videos` are by their ports."""
        self._loop = loop
        self._frames = {port: frames_of(video) for port, video in videos.items()}
        self._first = time.time()
        self.began = {port: self._first - loop * number / len(videos) for number, port in enumerate(videos)}
        """When each video would have begun."""
        self.silent: set[int] = set()
        """The ports that get nothing for now, as in an outage."""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._thread.start()

    def _schedule(self, port: int):
        for turn in count():
            for due, data in self._frames[port]:
                moment = self.began[port] + turn * self._loop + due
                if moment >= self._first:
                    yield moment, port, data

    def _send(self) -> None:
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.setsockopt(socket.SOL_UDP, _UDP_SEGMENT, _DATAGRAM)
            for moment, port, data in heapq.merge(*map(self._schedule, self._frames)):
                if self._stopping.is_set():
                    return
                if (early := moment - time.time()) > 0:
                    time.sleep(max(early, 0.005))
                if port not in self.silent:
                    for start in range(0, len(data), _MOST_AT_ONCE):
                        sender.sendto(data[start : start + _MOST_AT_ONCE], ("127.0.0.1", port))

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
