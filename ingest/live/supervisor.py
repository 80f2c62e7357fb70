"""Keep one live channel connected for as long as it is wanted."""

import contextlib
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable

from ...core.live import Frame, Outage
from ...core.records import Span
from . import connection
from .connection import PATIENCE, Feed

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 5.0
_WATCHDOG_GRACE = 10.0
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload([connection.__name__])


class Supervisor:
    """Hands on each frame, and an outage every second while there is none. `hand_on` must not block."""

    def __init__(self, feed: Feed, hand_on: Callable[[Frame | Outage], None]) -> None:
        self.feed, self._hand_on = feed, hand_on
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"ingest {feed.channel}", daemon=True)
        self._frames = 0
        self._heard = self._told = self._pictured_until = time.time()
        self._reason, self._logged = "no picture yet", ""
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        pause = _FIRST_PAUSE
        while not self._stopping.is_set():
            before = self._frames
            try:
                self._reason = self._connect()
            except OSError as error:
                self._reason = f"cannot start a process: {error.strerror}"
            pause = _FIRST_PAUSE if self._frames > before + 2 else min(2 * pause, _LONGEST_PAUSE)
            again = time.monotonic() + pause
            while (left := again - time.monotonic()) > 0 and not self._stopping.wait(min(left, 1)):
                self._tell_if_down()

    def _connect(self) -> str:
        """Returns why the connection ended."""
        pipe, their_end = _processes.Pipe(duplex=False)
        process = _processes.Process(target=connection.run, args=(self.feed, their_end), daemon=True)
        with their_end:
            process.start()
        deadline = time.monotonic() + self.feed.patience + 2 * _WATCHDOG_GRACE
        try:
            while not self._stopping.is_set() and time.monotonic() < deadline:
                match pipe.recv() if pipe.poll(0.25) else None:
                    case str(reason):
                        return reason
                    case [str(warning)]:
                        log.warning("%s: %s", self.feed.channel, warning)
                    case (zero, sample, preview):
                        deadline = time.monotonic() + self.feed.patience + _WATCHDOG_GRACE
                        self._took(Frame(self.feed.channel, zero, self._frames, time.time(), sample, preview))
                self._tell_if_down()
            return "no picture came; the source hangs, or cannot be decoded"
        except EOFError:
            return "the decoder crashed"
        finally:
            pipe.close()
            with contextlib.suppress(ProcessLookupError, PermissionError):
                assert process.pid
                os.killpg(process.pid, signal.SIGKILL)  # with any ffmpeg that it started
            process.kill()
            process.join()
            process.close()

    def _took(self, frame: Frame) -> None:
        if self._logged or not self._frames:
            log.info("%s: receiving", self.feed.channel)
        self._frames += 1
        self._heard, self._pictured_until = frame.received, frame.zero + frame.sample.time
        self._reason, self._logged = "no picture", ""
        self._hand_on(frame)

    def _tell_if_down(self) -> None:
        now = time.time()
        if (
            now - self._heard < (PATIENCE if self._reason != "no picture" else self.feed.patience)
            or now - self._told < 1
        ):
            return
        if self._reason != self._logged:
            log.warning("%s: down: %s", self.feed.channel, self._reason)
        self._told, self._logged = now, self._reason
        span = Span(self._pictured_until, self._pictured_until + now - self._heard)
        self._hand_on(Outage(self.feed.channel, span, self._reason))
