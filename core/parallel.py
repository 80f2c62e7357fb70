"""Spread work over threads. Decoding, the networks, OpenCV and the kernels all release Python's lock."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_MOST_THREADS = 8  # a tenth of the work or more needs the lock
_member = threading.local()


def threads() -> int:
    """How many are worth starting. Work that a crew does is spread no further."""
    if hasattr(_member, "is_dismissed"):
        return 1
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_THREADS)


class Crew(ThreadPoolExecutor):
    """One thread a core for all stages of a job: further threads would push each other's data out of the caches."""

    def __init__(self, size: int) -> None:
        self._dismissed = threading.Event()
        super().__init__(size, initializer=setattr, initargs=(_member, "is_dismissed", self._dismissed.is_set))
        self.size = size

    def in_order(self, work: Callable[[T], R], items: Iterable[T], depth: int) -> Iterator[R]:
        """At most `depth` items ahead for each thread. A crew of one leaves the work to the caller."""
        if self.size == 1:
            for item in items:
                if getattr(_member, "is_dismissed", bool)():  # the caller is itself part of a job that was stopped
                    raise CancelledError
                yield work(item)
            return
        pending = deque[Future[R]]()
        for future in self._submitted(work, items):
            pending.append(future)
            if len(pending) > depth * self.size or pending[0].done():  # one at a time, so that no thread runs dry
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _submitted(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[Future[R]]:
        """An error in making the items waits its turn, so that the results before it are not lost."""
        try:
            yield from (self.submit(work, item) for item in items)
        except Exception as error:
            (failed := Future[R]()).set_exception(error)
            yield failed

    def __exit__(self, *_: object) -> None:
        self._dismissed.set()
        self.shutdown(cancel_futures=True)
