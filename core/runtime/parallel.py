"""Spread work over threads. Decoding, the networks, OpenCV and the kernels all release Python's lock."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from itertools import repeat

_MOST_THREADS = 8  # a tenth of the work or more needs the lock
_pool_thread = threading.local()


def threads() -> int:
    """How many are worth starting. Work that is already on a pool's thread is spread no further."""
    if hasattr(_pool_thread, "is_cancelled"):
        return 1
    return min(os.process_cpu_count() or 1, _MOST_THREADS)


def in_order[T, R](work: Callable[[T], R], items: Iterable[T], size: int, ahead: int) -> Generator[R]:
    """Like `map`, on a pool of this size, with at most so many results ahead of the caller.

    If making the items fails, the results before that are given first. Closing this stops the work.
    """
    if size == 1:
        yield from map(work, _until_cancelled(items))
        return
    cancelled, pending = threading.Event(), deque[Future[R]]()
    pool = ThreadPoolExecutor(size, initializer=setattr, initargs=(_pool_thread, "is_cancelled", cancelled.is_set))
    try:
        for future in _submitted(pool, work, items):
            pending.append(future)
            if len(pending) > ahead or pending[0].done():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def prefetched[T](items: Iterator[T], ahead: int) -> Generator[T]:
    """The same items, made on another thread while the caller works. Once this is closed, no more are made."""
    if threads() == 1:
        yield from items
        return
    pool = ThreadPoolExecutor(1)
    try:
        for made in pool.map(_next_of, repeat(items), buffersize=ahead):
            if not made:
                return
            yield made[0]
    finally:
        pool.shutdown(cancel_futures=True)


def _next_of[T](items: Iterator[T]) -> list[T]:
    """Empty at the end, since a future cannot carry StopIteration."""
    for item in items:
        return [item]
    return []


def _until_cancelled[T](items: Iterable[T]) -> Iterator[T]:
    """On a pool's thread, a long job ends when the pool's own caller has gone."""
    for item in items:
        if hasattr(_pool_thread, "is_cancelled") and _pool_thread.is_cancelled():
            raise CancelledError
        yield item


def _submitted[T, R](pool: ThreadPoolExecutor, work: Callable[[T], R], items: Iterable[T]) -> Iterator[Future[R]]:
    try:
        for item in items:
            yield pool.submit(work, item)
    except Exception as error:
        failed = Future[R]()
        failed.set_exception(error)
        yield failed
