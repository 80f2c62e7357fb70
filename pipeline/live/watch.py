"""All three stages on one machine: the sink, and one shard or several to feed it."""

import os
from collections import Counter
from collections.abc import Callable
from math import ceil

from ...core.records.alerts import Alert
from ...core.runtime.parallel import threads
from ...index.store import Store
from .ingest import keep_pruning
from .queues import UpdateQueue, is_safe
from .runner import run
from .settings import Settings
from .shard import SECONDS_TO_FINISH, Shard
from .shard_process import ShardProcess
from .sink.sink import Sink
from .sink.writer import COMMIT_EVERY
from .tasks import Tasks
from .work.warm_up import warm_up

_CHANNELS_A_PROCESS = 16


class Watch:
    """Without `processes`, there is one for every 16 channels, and at most one a core."""

    def __init__(
        self, tasks: Tasks, store: Store, settings: Settings, announce: Callable[[Alert], None], processes: int | None
    ) -> None:
        self._tasks, self._settings = tasks, settings
        self._sink = Sink(tasks, store, settings, announce)
        store.live.set_recorders(dict.fromkeys(settings.channels))  # the recordings are in the archive's own folder
        keep_pruning(tasks, store.folder, lambda: self._settings.recording)
        warm_up(settings.channels.values())  # here first, so that the shards find the kernels compiled
        self._updates = UpdateQueue()
        tasks.cleanup.callback(tasks.spawn("sink", self._write).join, SECONDS_TO_FINISH)
        tasks.cleanup.callback(self._updates.close)

        cores = os.process_cpu_count() or 1
        self._count = processes or min(ceil(len(settings.channels) / _CHANNELS_A_PROCESS), cores)
        self._shard_of: dict[str, int] = {}
        kind = Shard if self._count == 1 else ShardProcess
        threads_each = min(ceil(cores / self._count), threads())
        self._shards = [kind(tasks, share, threads_each, self._updates.put) for share in self._shares(settings)]

    def apply(self, settings: Settings) -> None:
        warm_up(settings.channels.values())
        self._sink.apply(settings)
        self._settings = settings
        for shard, share in zip(self._shards, self._shares(settings), strict=True):
            shard.apply(share)

    def _shares(self, settings: Settings) -> list[Settings]:
        """What each shard needs. A channel stays with its shard, and a new one goes to that with the fewest."""
        shard_of = self._shard_of = {name: one for name, one in self._shard_of.items() if name in settings.channels}
        loads = Counter(shard_of.values())
        for name in settings.channels:
            if name not in shard_of:
                shard_of[name] = min(range(self._count), key=loads.__getitem__)
                loads[shard_of[name]] += 1
        return [
            Settings(
                feeds={name: feed for name, feed in settings.feeds.items() if shard_of[name] == number},
                channels={name: one for name, one in settings.channels.items() if shard_of[name] == number},
            )
            for number in range(self._count)
        ]

    def _write(self) -> None:
        try:
            run(self._updates, self._sink.writer, is_safe, COMMIT_EVERY, self._tasks.beat)
        finally:
            self._updates.close()  # or workers would wait for room for ever
