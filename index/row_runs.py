"""Map rows of glyphs that are in no lexicon to their segments. Whoosh would spend ten times the space on each.

A run is a file of sorted numbers, each a signature and a segment. It is named for the readings that it holds.
"""

import os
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
        with (self._folder / "new-rows").open("wb") as file:
            np.save(file, run)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(self._path(after, until))
        self._runs[after], self.until = np.asarray(np.load(self._path(after, until), "r")), until
        current = set(map(self._path, self._runs, [*self._runs, until][1:]))
        for path in set(self._folder.glob("rows-*.npy")) - current:
            path.unlink()
