"""The line at the foot of a terminal that shows a command to be at work."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

import click

_PATIENCE, _REDRAW = 0.5, 0.25
_CLEAR_LINE = "\r\033[K"


class StatusLine:
    """It is drawn on stderr once the terminal has been still for half a second, and makes way for all other output."""

    def __init__(self) -> None:
        self.text = "working"
        self._lock = threading.RLock()
        self._still_since = time.monotonic()
        self._is_drawn = False

    @contextmanager
    def shown(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        done = threading.Event()
        drawing = threading.Thread(target=self._keep_drawing, args=(done,), name="status line", daemon=True)
        drawing.start()
        try:
            yield
        finally:
            done.set()
            drawing.join()
            self._clear()

    def echo(self, message: str | bytes, stream: TextIO, ends_line: bool = True) -> None:
        with self._lock:  # it is also held while a pager keeps the output waiting, and has the screen
            if self._is_drawn and stream.isatty():
                self._clear()
            click.echo(message, nl=ends_line, err=stream is sys.stderr)
            if stream.isatty():
                self._still_since = time.monotonic()

    def _keep_drawing(self, done: threading.Event) -> None:
        began = time.monotonic()
        while not done.wait(_REDRAW):
            with self._lock:
                now = time.monotonic()
                if now - self._still_since >= _PATIENCE:
                    click.echo(f"{_CLEAR_LINE}{self.text} ({now - began:.0f} s)\r", err=True, nl=False)
                    self._is_drawn = True

    def _clear(self) -> None:
        if self._is_drawn:
            click.echo(_CLEAR_LINE, err=True, nl=False)
        self._is_drawn = False


status = StatusLine()
