"""Tie a stream's own time to UTC."""

from math import inf

_QUIET, _LONGEST_SETTLING = 0.25, 4.0
_MOST_AHEAD = 3.0


class Anchor:
    """`zero` is the Unix time at which the stream's time was 0, once that is known.

    A connection opens with a burst of what was buffered, so it is the last packet of the burst that is live.
    If the stream later leaves the wall clock by too much, as when its timestamps jump, it is anchored anew.
    """

    def __init__(self, stated: float | None = None, most_behind: float = 10.0) -> None:
        self.zero = stated
        self._most_behind = most_behind
        self._bias: float | None = None if stated is not None else 0.0
        self._earliest = inf
        self._since: float | None = None
        self._improved = 0.0

    def observe(self, time: float, now: float) -> None:
        """A packet of the stream's `time` has arrived."""
        implied = now - time
        if self._since is not None or self.zero is None or self._bias is None:
            self._settle(implied, now)
        elif not -_MOST_AHEAD < implied - self._bias - self.zero < self._most_behind:
            self.zero, self._earliest = None, inf
            self._settle(implied, now)

    def _settle(self, implied: float, now: float) -> None:
        self._since = now if self._since is None else self._since
        if implied < self._earliest - 0.1:
            self._earliest, self._improved = implied, now
        if now - self._improved > _QUIET or now - self._since > _LONGEST_SETTLING:
            self.conclude()

    def conclude(self) -> None:
        """Make do with what has been observed."""
        if self._since is None:
            return
        self._since = None
        if self._bias is None and self.zero is not None:  # how far a stream with its own clock runs behind ours
            self._bias = self._earliest - self.zero
        else:
            self.zero = self._earliest - (self._bias or 0)
