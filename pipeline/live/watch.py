"""All three stages in one process, joined by queues."""

import threading
from collections.abc import Callable
from functools import partial

from ...core.records.alerts import Alert
from ...core.records.live import Frame, Outage
from ...core.runtime.parallel import threads
from ...index.store import Store
from .ingest import Ingest
from .queues import FrameQueue, UpdateQueue
from .runner import run
from .settings import Settings
from .sink import writer
from .sink.sink import Sink
from .tasks import Tasks
from .work import workers
from .work.channel import ChannelWorker
from .work.warm_up import warm_up

_SECONDS_TO_FINISH = 25.0


class Watch:
    def __init__(self, tasks: Tasks, store: Store, settings: Settings, announce: Callable[[Alert], None]) -> None:
        self._tasks = tasks
        self._sink = Sink(tasks, store, settings, announce)
        store.live.set_recorders(dict.fromkeys(settings.channels))  # the recordings are in the archive's own folder
        warm_up(settings.channels.values())
        self._updates = UpdateQueue()
        self._queues = [FrameQueue() for _ in range(threads())]
        self._stages = [
            workers.Workers(tasks, ChannelWorker, settings.channels, self._updates.put) for _ in self._queues
        ]
        self._queue_of: dict[str, FrameQueue] = {}
        self._assigning = threading.Lock()
        self._writing = tasks.spawn("sink", self._write)
        self._working = [tasks.spawn(f"work {number}", partial(self._work, number)) for number in range(threads())]
        tasks.cleanup.callback(self._finish)
        self._ingest = Ingest(tasks, settings, store.folder, self._hand_on)

    def apply(self, settings: Settings) -> None:
        warm_up(settings.channels.values())
        self._sink.apply(settings)
        for stage in self._stages:
            stage.settings = settings.channels
        self._ingest.apply(settings)

    def _hand_on(self, message: Frame | Outage) -> None:
        """A channel stays with one thread. Channels are dealt to the threads in turn."""
        with self._assigning:
            queue = self._queue_of.setdefault(message.channel, self._queues[len(self._queue_of) % len(self._queues)])
        queue.put(message)

    def _work(self, number: int) -> None:
        stage = self._stages[number]
        run(self._queues[number], stage, _is_safe, workers.COMMIT_EVERY, self._tasks.beat)
        stage.close()

    def _write(self) -> None:
        try:
            run(self._updates, self._sink.writer, _is_safe, writer.COMMIT_EVERY, self._tasks.beat)
        finally:
            self._updates.close()  # or workers would wait for room for ever

    def _finish(self) -> None:
        for queue in self._queues:
            queue.close()
        for thread in self._working:
            thread.join(_SECONDS_TO_FINISH)
        self._updates.close()
        self._writing.join(_SECONDS_TO_FINISH)


def _is_safe() -> bool:
    """Nothing is replayed within one process, so there is nothing to confirm."""
    return True
