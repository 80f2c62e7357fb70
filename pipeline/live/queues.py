"""The transports within one process. Nothing can be replayed, so a commit has nothing to do."""

import threading
import time
from collections import deque

from ...core.records.live import Frame, Outage
from ...core.records.samples import Sample
from .runner import ReplayFrom
from .updates import Update

_POLL_SECONDS = 0.5
_MOST_PICTURES, _MOST_MESSAGES = 16, 2000
_LONGEST_WAIT = 3.0
_MOST_UPDATES = 2000


def is_safe() -> bool:
    """Nothing is replayed from a queue, so there is nothing to confirm."""
    return True


def _is_picture(message: Frame | Outage) -> bool:
    return isinstance(message, Frame) and isinstance(message.sample, Sample)


class FrameQueue:
    """Serves its channels in turn. Under overload each loses its oldest pictures alike, and keeps its subtitles."""

    def __init__(self) -> None:
        self._waiting: dict[str, deque[Frame | Outage]] = {}
        self._changed = threading.Condition()
        self._is_closed = False

    def put(self, message: Frame | Outage) -> None:
        with self._changed:
            waiting = self._waiting.setdefault(message.channel, deque(maxlen=_MOST_MESSAGES))
            waiting.append(message)
            if len(waiting) > _MOST_PICTURES and _is_picture(message):
                pictures = [place for place, one in enumerate(waiting) if _is_picture(one)]
                if len(pictures) > _MOST_PICTURES:
                    if subtitles := waiting[pictures[0]].without_picture():
                        waiting[pictures[0]] = subtitles
                    else:
                        del waiting[pictures[0]]
            self._changed.notify()

    def poll(self) -> list[Frame | Outage] | None:
        """Of each channel, all up to its next picture."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closed, _POLL_SECONDS)
            if self._is_closed and not self._waiting:
                return None
            messages = [message for waiting in self._waiting.values() for message in _next_turn(waiting)]
            self._waiting = {channel: waiting for channel, waiting in self._waiting.items() if waiting}
            return messages

    def commit(self, replay_from: ReplayFrom) -> None:
        pass

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()


def _next_turn(waiting: deque[Frame | Outage]) -> list[Frame | Outage]:
    taken = []
    while waiting:
        message = waiting.popleft()
        if not _is_picture(message):
            taken.append(message)
        elif not (_is_stale(message) and any(map(_is_picture, waiting))):
            return [*taken, message]
        elif subtitles := message.without_picture():
            taken.append(subtitles)
    return taken


def _is_stale(message: Frame | Outage) -> bool:
    return isinstance(message, Frame) and time.time() - message.received > _LONGEST_WAIT


class UpdateQueue:
    """Workers wait while it is full, as when the disk is, and their frames are then dropped."""

    def __init__(self) -> None:
        self._waiting: list[Update] = []
        self._changed = threading.Condition()
        self._is_closed = False

    def put(self, update: Update) -> None:
        with self._changed:
            self._changed.wait_for(lambda: len(self._waiting) < _MOST_UPDATES or self._is_closed)
            self._waiting.append(update)
            self._changed.notify_all()

    def poll(self) -> list[Update] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closed, _POLL_SECONDS)
            if self._is_closed and not self._waiting:
                return None
            updates, self._waiting = self._waiting, []
            self._changed.notify_all()
            return updates

    def commit(self, replay_from: ReplayFrom) -> None:
        pass

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
