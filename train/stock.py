"""Samples that other processes keep generating. A GPU uses them faster than they are made, so each is shown often."""

import mmap
import multiprocessing
import os
import random
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from newsspot.core.arrays import Ints

_FEWEST = 32  # samples of each kind, before training starts


def shared_zeros(count: int, dtype: np.dtype[Any] | type) -> np.ndarray:
    """An array that forked processes share."""
    return np.frombuffer(mmap.mmap(-1, count * np.dtype(dtype).itemsize), dtype)


class Stock:
    """Each kind of sample has its share of the rows, and its newest sample replaces its oldest."""

    def __init__(self, dtype: np.dtype[Any], shares: Sequence[float], size: int) -> None:
        self.shares = np.array(shares) / sum(shares)
        self._sizes = np.maximum(self.shares * size, _FEWEST).astype(int)
        self._firsts = self._sizes.cumsum() - self._sizes
        self._made = shared_zeros(len(shares), np.int64)
        self._lock = multiprocessing.get_context("fork").Lock()
        self.samples = shared_zeros(int(self._sizes.sum()), dtype)

    def keep_filled(self, make: Callable[[int], tuple[Any, ...]], rng: random.Random, processes: int) -> None:
        """`make` gives a sample of a kind. Returns when there are some of every kind."""
        for _ in range(processes):
            arguments = make, rng, os.getpid()
            multiprocessing.get_context("fork").Process(target=self._fill, args=arguments, daemon=True).start()
        while self._made.min() < _FEWEST:
            if not multiprocessing.active_children():
                raise SystemExit("no samples could be generated")
            time.sleep(0.1)

    @property
    def made(self) -> int:
        return int(self._made.sum())

    def rows(self, kinds: Ints, count: int, noise: np.random.Generator) -> Ints:
        """Random rows of each kind, shaped (kinds, count)."""
        filled = np.minimum(self._made, self._sizes)[kinds, None]
        return np.asarray(self._firsts[kinds, None] + noise.integers(filled, size=(len(kinds), count)))

    def _fill(self, make: Callable[[int], tuple[Any, ...]], rng: random.Random, parent: int) -> None:
        os.nice(19)
        rng.seed()
        while os.getppid() == parent:
            is_starting = self._made.min() < _FEWEST
            kind = int(self._made.argmin()) if is_starting else rng.choices(range(len(self.shares)), self.shares)[0]
            for _ in range(8):  # a script's fonts and words stay in the processor's cache
                sample = make(kind)
                with self._lock:
                    self.samples[self._firsts[kind] + self._made[kind] % self._sizes[kind]] = sample
                    self._made[kind] += 1
