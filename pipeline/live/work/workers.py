"""The work stage of one thread or process: a worker for each channel that it is given."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import isfinite
from typing import Protocol

from ....core.errors import NewsspotError
from ....core.records.live import Frame, Outage
from ..runner import Moved, ReplayFrom
from ..settings import ChannelSettings
from ..tasks import Tasks
from ..updates import Update, is_empty
from .means import FadingMean

log = logging.getLogger(__name__)

COMMIT_EVERY = 5.0
_BUSY, _BUSY_SECONDS = 0.6, 3.0
"""Beyond this share of the last few seconds at work, frames often wait for one another."""
_DEFAULTS = ChannelSettings()


class Worker(Protocol):
    def take(self, message: Frame | Outage, settings: ChannelSettings, is_busy: bool) -> list[Update]: ...
    def checkpoint(self) -> list[Update]: ...
    def close(self) -> list[Update]: ...
    @property
    def replay_from(self) -> float: ...


class Workers:
    """`settings` may be replaced at any time."""

    def __init__(
        self,
        tasks: Tasks,
        make_worker: Callable[[str], Worker],
        settings: Mapping[str, ChannelSettings],
        hand_on: Callable[[Update], None],
    ) -> None:
        self._tasks, self._make_worker, self._hand_on = tasks, make_worker, hand_on
        self.settings = settings
        self._workers: dict[str, Worker] = {}
        self._fed: set[str] = set()
        """The channels that have given something since the last flush."""
        self._failed: set[str] = set()
        self._load, self._load_noted = FadingMean(_BUSY_SECONDS), time.monotonic()
        self._load.add(0, _BUSY_SECONDS)

    def take(self, messages: Sequence[Frame | Outage | Moved]) -> None:
        self._note_load(0)
        for message in messages:
            if isinstance(message, Moved):
                for channel in message.channels:
                    self._forget(channel)
                continue
            channel = message.channel
            if channel not in self._workers:
                self._workers[channel] = self._make_worker(channel)
            self._fed.add(channel)
            settings, is_busy = self.settings.get(channel, _DEFAULTS), self._load.value > _BUSY
            self._guarded(channel, partial(self._workers[channel].take, message, settings, is_busy))
            self._note_load(1)

    def _note_load(self, load: float) -> None:
        """Of the time since this was last called."""
        now = time.monotonic()
        self._load.add(load, now - self._load_noted)
        self._load_noted = now

    def flush(self) -> ReplayFrom:
        for channel, worker in list(self._workers.items()):
            if channel in self._fed:
                self._guarded(channel, worker.checkpoint)
                if channel not in self._failed:
                    self._tasks.set_fault(f"reading: {channel}", None)
            elif channel not in self.settings:
                self._guarded(channel, worker.close)
                self._forget(channel)
        # A channel that has fallen silent must not hold back the others of its partition.
        moments = {channel: worker.replay_from for channel, worker in self._workers.items() if channel in self._fed}
        self._fed, self._failed = set(), set()
        return {channel: moment for channel, moment in moments.items() if isfinite(moment)}

    def close(self) -> None:
        for channel, worker in list(self._workers.items()):
            self._guarded(channel, worker.close)

    def _forget(self, channel: str) -> None:
        self._tasks.set_fault(f"reading: {channel}", None)
        if channel in self._workers:
            self._workers.pop(channel).close()  # which ends any thread that it has

    def _guarded(self, channel: str, work: Callable[[], list[Update]]) -> None:
        """One channel's failure stops no other, and its next frame starts afresh."""
        try:
            updates = work()
        except Exception as error:
            part = f"reading: {channel}"
            if not isinstance(error, NewsspotError) and part not in self._tasks.faults:
                log.exception("%s failed", part)
            self._tasks.set_fault(part, str(error) or type(error).__name__)
            self._workers.pop(channel, None)
            self._failed.add(channel)
            return
        for update in updates:
            if update.status or not is_empty(update.batch):
                self._hand_on(update)
