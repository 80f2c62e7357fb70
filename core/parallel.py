"""Spread work over threads. Decoding, the networks, OpenCV and the kernels all release Python's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_MOST_THREADS = 4  # past this they wait for the lock


def threads() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_THREADS)


class Crew(ThreadPoolExecutor):
    """One thread a core for all stages of a job: further threads would push each other's data out of the caches."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.size = size

    def in_order(self, work: Callable[[T], R], items: Iterable[T], depth: int) -> Iterator[R]:
        """At most `depth` items ahead for each thread. A crew of one leaves the work to the caller."""
        if self.size == 1:
            yield from map(work, items)
            return
        pending = deque[Future[R]]()
        for item in items:
            pending.append(self.submit(work, item))
            if len(pending) > depth * self.size or pending[0].done():  # one at a time, so that no thread runs dry
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def __exit__(self, *_: object) -> None:
        self.shutdown(cancel_futures=True)
