"""What a connection's process sends to its supervisor."""

import threading
import time
from contextlib import suppress
from math import inf
from multiprocessing.connection import Connection
from typing import NamedTuple

from ...core.records.cues import Cue, Sound
from ..files.source import Item

LONGEST_HOLD = 1.4
"""Seconds from when a subtitle's word was on air until it is sent on. Its alert is due within 2 s."""
_SHORTEST_HOLD = 0.1  # a stream that comes in segments is late already, but its next picture follows at once
_AFTER_NEXT_PICTURE = 1.1  # a thread that will wake then need not be woken for the next cues


class Opened(NamedTuple):
    patience: float
    """The seconds without an item after which the channel is down."""


class Received(NamedTuple):
    zero: float
    item: Item
    title: str | None
    trouble: str
    cues: tuple[Cue, ...] = ()
    """Those that came before the item."""


class Warned(NamedTuple):
    text: str


class Ended(NamedTuple):
    reason: str


class Outbox:
    """Cues wait to go with the next picture, since each message wakes every stage after this one.

    If no picture comes in time, a thread sends them alone: the reading thread may be waiting for the stream.
    """

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._changed = threading.Condition()
        self._cues: list[Cue] = []
        self._last_held: Received | None = None
        self._due = -inf
        """When the held cues must be sent. Without any, when the thread had best look again."""
        self._wakes_at = inf
        threading.Thread(target=self._send_overdue, daemon=True).start()

    def send(self, message: Opened | Received | Warned | Ended) -> None:
        with self._changed:
            if isinstance(message, Received) and not isinstance(message.item, Sound):
                self._take(message)
                return
            if isinstance(message, Ended):
                self._send_held()
            self._pipe.send(message)

    def _take(self, received: Received) -> None:
        item = received.item
        if self._last_held and self._last_held.zero != received.zero:
            self._send_held()
        if isinstance(item, Cue) and item.track and not item.pictures:  # bitmaps have waited for more words already
            self._hold(received, item)
        else:
            self._send_with(received, self._cues)

    def _hold(self, received: Received, cue: Cue) -> None:
        left = received.zero + cue.time + LONGEST_HOLD - time.time()
        due = time.monotonic() + min(max(left, _SHORTEST_HOLD), LONGEST_HOLD)
        self._due = min(self._due, due) if self._cues else due
        if self._due < self._wakes_at:
            self._changed.notify()
        self._cues.append(cue)
        self._last_held = received

    def _send_held(self) -> None:
        if self._last_held:
            self._send_with(self._last_held, self._cues[:-1])

    def _send_with(self, received: Received, cues: list[Cue]) -> None:
        self._pipe.send(received._replace(cues=tuple(cues)))
        if self._cues:
            self._due = time.monotonic() + _AFTER_NEXT_PICTURE
        self._cues, self._last_held = [], None

    def _send_overdue(self) -> None:
        with self._changed, suppress(ConnectionError):  # the reading thread notices that the supervisor has gone
            while True:
                left = self._due - time.monotonic()
                if left <= 0 and self._cues:
                    self._send_held()
                else:
                    self._wakes_at = self._due if left > 0 else inf
                    self._changed.wait(left if left > 0 else None)
