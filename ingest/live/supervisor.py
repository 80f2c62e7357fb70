"""Keep one live channel connected for as long as it is wanted."""

import contextlib
import logging
import multiprocessing
import os
import select
import signal
import socket
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

from ...core.records.cues import Cue
from ...core.records.live import Frame, Outage
from ...core.records.samples import Sample, Span
from . import connection
from .connection import PATIENCE
from .feed import Feed
from .outbox import Ended, Opened, Received, Warned

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 5.0
_LONGEST_OPENING = 45.0
_WATCHDOG_GRACE = 10.0
_PIPE_BYTES = 4_000_000
_STARTING = "no picture yet"
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([connection.__name__, "requests"])


def _wide_pipe() -> tuple[Connection, Connection]:
    """Its reading end and its writing end. A frame fits in it whole, whereas a plain pipe wakes both for each 64 kB."""
    reading, writing = socket.socketpair()
    writing.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _PIPE_BYTES)
    return Connection(reading.detach(), writable=False), Connection(writing.detach(), readable=False)


class Supervisor:
    """Hands on each frame, and an outage every second while there is none. `hand_on` must not block."""

    def __init__(self, feed: Feed, hand_on: Callable[[Frame | Outage], None]) -> None:
        self.feed, self._hand_on = feed, hand_on
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"ingest {feed.channel}", daemon=True)
        self._pictures = self._items = 0
        self._heard = self._told = self._received_until = time.time()
        self._patience = PATIENCE
        self._reason, self._logged = _STARTING, ""
        self._thread.start()

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self._stopping.set()

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        pause = _FIRST_PAUSE
        while not self._stopping.is_set():
            before = self._items
            try:
                self._reason = self._connect()
            except OSError as error:
                self._reason = f"cannot start a process: {error.strerror}"
            except Exception as error:  # a channel that nobody watches must show as down, not fall silent
                log.exception("%s: the connection failed unexpectedly", self.feed.channel)
                self._reason = f"an internal error ({type(error).__name__})"
            self._patience = PATIENCE
            has_worked = self._items > before + 2
            pause = _FIRST_PAUSE if has_worked else min(2 * pause, _LONGEST_PAUSE)
            again = time.monotonic() + pause
            while time.monotonic() < again and not self._stopping.wait(_FIRST_PAUSE):
                self._tell_if_down()

    def _connect(self) -> str:
        """Returns why the connection ended."""
        pipe, their_end = _wide_pipe()
        process = PROCESSES.Process(target=connection.run, args=(self.feed, their_end), daemon=True)
        with pipe:
            with their_end:
                process.start()
            try:
                return self._listen(pipe)
            finally:
                assert process.pid
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)  # with any ffmpeg that it started
                process.kill()
                process.join()
                process.close()

    def _listen(self, pipe: Connection) -> str:
        deadline = time.monotonic() + _LONGEST_OPENING
        readable = select.poll()  # `pipe.poll` would make a new one for each message
        readable.register(pipe, select.POLLIN)
        while not self._stopping.is_set() and time.monotonic() < deadline:
            try:
                message = pipe.recv() if readable.poll(1000) else None
            except EOFError, OSError:
                return "the decoder crashed"
            match message:
                case Ended(reason):
                    return reason
                case Warned(text):
                    log.warning("%s: %s", self.feed.channel, text)
                case Opened(patience):
                    self._patience = patience
                    deadline = time.monotonic() + patience + 2 * _WATCHDOG_GRACE
                case Received():
                    if self._pass_on(message):
                        deadline = time.monotonic() + self._patience + _WATCHDOG_GRACE
            self._tell_if_down()
        return "no picture came; the source hangs, or cannot be decoded"

    def _pass_on(self, received: Received) -> bool:
        """Whether it shows the channel to be up. Subtitles that go on do not make up for a lost picture."""
        zero, item, title, trouble, cues = received
        frame = Frame(self.feed.channel, zero, self._pictures, time.time(), item, title, trouble, cues)
        self._pictures += isinstance(item, Sample)
        is_up = isinstance(item, Sample) or (isinstance(item, Cue) and not item.track)
        if is_up:
            if self._logged or not self._items:
                log.info("%s: receiving", self.feed.channel)
            self._items += 1
            self._heard, self._received_until = frame.received, zero + item.time
            self._reason = "no picture" if isinstance(item, Sample) else "no sound or subtitles"
            self._logged = ""
        self._hand_on(frame)
        return is_up

    def _tell_if_down(self) -> None:
        now = time.time()
        patience = self._patience + PATIENCE if self._reason == _STARTING else self._patience  # probing takes a while
        if now - self._heard < patience or now - self._told < 1:
            return
        if self._reason != self._logged:
            log.warning("%s: down: %s", self.feed.channel, self._reason)
        self._told, self._logged = now, self._reason
        span = Span(self._received_until, self._received_until + now - self._heard)
        self._hand_on(Outage(self.feed.channel, span, self._reason))
