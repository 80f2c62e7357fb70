"""The ingest and work stages of `watch`, for some or all of its channels, joined by queues."""

import threading
from collections.abc import Callable
from functools import partial

from ...core.records.live import Frame, Outage
from .ingest import Ingest
from .queues import FrameQueue, is_safe
from .runner import run
from .settings import Settings
from .tasks import Tasks
from .updates import Update
from .work.channel import ChannelWorker
from .work.warm_up import warm_up
from .work.workers import COMMIT_EVERY, Workers

SECONDS_TO_FINISH = 25.0


class Shard:
    """When `tasks` end, it hands on all that is on air."""

    def __init__(self, tasks: Tasks, settings: Settings, threads: int, hand_on: Callable[[Update], None]) -> None:
        self._tasks = tasks
        warm_up(settings.channels.values())
        self._queues = [FrameQueue() for _ in range(threads)]
        self._stages = [Workers(tasks, ChannelWorker, settings.channels, hand_on) for _ in self._queues]
        self._queue_of: dict[str, FrameQueue] = {}
        self._assigning = threading.Lock()
        self._working = [tasks.spawn(f"work {number}", partial(self._work, number)) for number in range(threads)]
        tasks.cleanup.callback(self._finish)
        self._ingest = Ingest(tasks, settings, self._enqueue)

    def apply(self, settings: Settings) -> None:
        warm_up(settings.channels.values())
        for stage in self._stages:
            stage.settings = settings.channels
        self._ingest.apply(settings)

    def _enqueue(self, message: Frame | Outage) -> None:
        """A channel stays with one thread. Channels are dealt to the threads in turn."""
        with self._assigning:
            queue = self._queue_of.setdefault(message.channel, self._queues[len(self._queue_of) % len(self._queues)])
        queue.put(message)

    def _work(self, number: int) -> None:
        stage = self._stages[number]
        run(self._queues[number], stage, is_safe, COMMIT_EVERY, self._tasks.beat)
        stage.close()

    def _finish(self) -> None:
        for queue in self._queues:
            queue.close()
        for thread in self._working:
            thread.join(SECONDS_TO_FINISH)
