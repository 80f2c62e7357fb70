"""A thread for each target of deliveries, so that a dead one delays no other."""

import threading
from collections.abc import Collection, Mapping
from functools import partial

from ....alert.delivery.sender import CLAIM_SECONDS, Send, Sender
from ....index.store import Store
from ..tasks import Tasks

_POLL_EVERY = 1.0
_SECONDS_TO_FINISH = 2.0


class _Running:
    def __init__(self, tasks: Tasks, store: Store, target: str, send: Send) -> None:
        self.sender = Sender(store, target, send)
        self.wake = threading.Event()
        self.is_wanted = True
        self.thread = tasks.spawn(f"delivering: {target}", partial(self._run, tasks, f"delivering: {target}"))

    def _run(self, tasks: Tasks, part: str) -> None:
        while True:
            self.wake.clear()
            is_last_round = not self.is_wanted
            with tasks.trying(part):
                while self.sender.send_next():
                    pass
            if is_last_round:
                tasks.set_fault(part, None)
                return
            self.wake.wait(_POLL_EVERY)

    def stop(self) -> None:
        self.is_wanted = False
        self.wake.set()


class Senders:
    def __init__(self, tasks: Tasks, store: Store) -> None:
        self._tasks, self._store = tasks, store
        self._running: dict[str, _Running] = {}
        tasks.cleanup.callback(self._finish)
        tasks.every(CLAIM_SECONDS / 3, "delivering", self._renew_claims)

    def apply(self, targets: Mapping[str, Send]) -> None:
        running = {}
        for target, send in targets.items():
            running[target] = self._running.get(target) or _Running(self._tasks, self._store, target, send)
            running[target].sender.send = send
        for target in self._running.keys() - running.keys():
            self._running[target].stop()
        self._running = running

    def wake(self, targets: Collection[str]) -> None:
        for target, running in self._running.items():
            if target in targets:
                running.wake.set()

    def _renew_claims(self) -> None:
        for running in self._running.values():
            running.sender.renew_claim()

    def _finish(self) -> None:
        """The last alerts get a moment to go. What stays is sent after the next start."""
        for running in self._running.values():
            running.stop()
        for running in self._running.values():
            running.thread.join(_SECONDS_TO_FINISH / len(self._running))
