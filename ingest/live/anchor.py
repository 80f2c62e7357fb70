"""Tie a stream's own time to UTC, by when its packets arrive."""

from math import inf

_QUIET, _LONGEST_SETTLING = 0.25, 4.0
_LEAST_IMPROVEMENT = 0.1
_MOST_AHEAD = 3.0


class Anchor:
    """`zero` is the Unix time at which the stream's time was 0, once that is known.

    A connection opens with a burst of what was buffered, so it is the last packet of the burst that is live.
    If the stream later leaves the wall clock by too much, as when its timestamps jump, it is anchored anew.
    """

    def __init__(self, most_behind: float) -> None:
        self.zero: float | None = None
        self._most_behind = most_behind
        self._earliest = inf
        self._settling_since: float | None = None
        self._improved = 0.0

    def observe(self, time: float, now: float) -> None:
        """A packet of the stream's `time` has arrived."""
        implied = now - time
        if self.zero is not None and -_MOST_AHEAD < implied - self.zero < self._most_behind:
            return
        if self._settling_since is None:
            self.zero, self._earliest, self._settling_since = None, inf, now
        if implied < self._earliest - _LEAST_IMPROVEMENT:
            self._earliest, self._improved = implied, now
        if now - self._improved > _QUIET or now - self._settling_since > _LONGEST_SETTLING:
            self.conclude()

    def conclude(self) -> None:
        """Make do with what has been observed."""
        if self._settling_since is not None:
            self.zero, self._settling_since = self._earliest, None
