"""The in-process transport of frames: a short queue for each channel, served in turn."""

import threading
import time
from collections import deque
from collections.abc import Iterator

from ..core.live import Frame, Outage

_MOST_WAITING = 16
_LONGEST_WAIT = 3.0


class Mailboxes:
    """Under overload every channel loses its oldest frames alike. A channel is with one worker at a time."""

    def __init__(self) -> None:
        self._boxes: dict[str, deque[Frame | Outage]] = {}
        self._turns: deque[str] = deque()
        self._changed = threading.Condition()
        self._closed = False

    def put(self, message: Frame | Outage) -> None:
        with self._changed:
            if message.channel not in self._boxes:
                self._turns.append(message.channel)
            self._boxes.setdefault(message.channel, deque(maxlen=_MOST_WAITING)).append(message)
            self._changed.notify()

    def messages(self) -> Iterator[Frame | Outage]:
        """Until closed and empty. Asking for the next says that the last is done with."""
        while message := self._take():
            yield message
            with self._changed:
                if self._boxes[message.channel]:
                    self._turns.append(message.channel)
                else:
                    del self._boxes[message.channel]

    def _take(self) -> Frame | Outage | None:
        with self._changed:
            self._changed.wait_for(lambda: self._turns or self._closed)
            if not self._turns:
                return None
            box = self._boxes[self._turns.popleft()]
            while len(box) > 1 and isinstance(box[0], Frame) and time.time() - box[0].received > _LONGEST_WAIT:
                box.popleft()
            return box.popleft()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
