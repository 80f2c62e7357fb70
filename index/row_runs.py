"""Map what is not a lexicon's word to its segments. Whoosh would spend ten times the space on each.

A run is a file of sorted numbers, each a signature and a segment. It is named for the readings that it holds.
"""

import os
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..core.arrays import Ints

_LONGEST_MERGE = 20_000_000


class RowRuns:
    """The runs that follow on from the first reading without a break. They hold all readings up to `until`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._runs, self.until = folder, dict[int, np.ndarray](), 0
        spans = (map(int, path.stem.split("-")[1:]) for path in folder.glob("rows-*.npy"))
        ends = dict(sorted((after, until) for after, until in spans))  # a merged run outdoes its first part
        while self.until in ends:
            self._runs[self.until] = np.asarray(np.load(self._path(self.until, ends[self.until]), "r"))
            self.until = ends[self.until]

    def _path(self, after: int, until: int) -> Path:
        return self._folder / f"rows-{after}-{until}.npy"

    def segments_with(self, signature: int) -> np.ndarray:
        edges = np.array([signature, signature + 1], np.uint64) << 32
        found = (run[slice(*run.searchsorted(edges))] for run in self._runs.values())
        return np.concatenate([edges[:0], *found]).astype(np.uint32)

    def add(self, until: int, signatures: Ints, segments: Ints) -> None:
        """Take in the next readings. Runs of like length merge, so that there are few."""
        after, run = self.until, np.unique(signatures.astype(np.uint64) << 32 | segments.astype(np.uint64))
        while self._runs and len(self._runs[last := max(self._runs)]) <= min(2 * len(run) + 1000, _LONGEST_MERGE):
            after, run = last, np.sort(np.r_[self._runs.pop(last), run], kind="stable")
        self._write(after, until, run)
        self.until = until
        for path in set(self._folder.glob("rows-*.npy")) - {self._path(*span) for span in self._spans()}:
            path.unlink()

    def shed(self, is_stale: Callable[[np.ndarray], bool], pruned: Callable[[np.ndarray], np.ndarray]) -> None:
        """Both are given a run's segments."""
        for after, until in self._spans():
            if is_stale(segments := self._runs[after].view("<u4")[::2]):
                self._write(after, until, self._runs[after][~pruned(segments)])

    def _spans(self) -> list[tuple[int, int]]:
        return list(pairwise([*self._runs, self.until]))

    def _write(self, after: int, until: int, run: np.ndarray) -> None:
        with (self._folder / "new-rows").open("wb") as file:
            np.save(file, run.astype("<u8"))
            file.flush()
            os.fsync(file.fileno())
        self._runs[after] = np.asarray(np.load(Path(file.name).replace(self._path(after, until)), "r"))
