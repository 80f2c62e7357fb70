"""Spread work over threads. Decoding, the networks, OpenCV and the kernels all release Python's lock."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_MOST_THREADS = 4  # past this they wait for the lock


def threads() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_THREADS)


def mapped(work: Callable[[T], R], items: Iterable[T], workers: int, depth: int) -> Generator[R, None, None]:
    """In order, and at most `depth` ahead. Once it is closed, no thread is at work."""
    pool, pending = ThreadPoolExecutor(workers), deque[Future[R]]()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > depth or pending[0].done():  # one at a time, so that the workers never run dry
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(items: Iterator[T], depth: int) -> Generator[T, None, None]:
    """The same items, made on a thread of their own."""
    for item in mapped(lambda _: next(items, None), repeat(None), 1, depth):
        if item is None:
            return
        yield item
