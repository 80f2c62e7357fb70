"""A mean over time, of which the latest counts most."""

from math import exp


class FadingMean:
    """Forgets with a time constant of `seconds`."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._total = self.weight = 0.0

    def add(self, value: float, elapsed: float) -> None:
        kept = exp(-elapsed / self._seconds)
        self._total = self._total * kept + value * elapsed
        self.weight = self.weight * kept + elapsed

    @property
    def value(self) -> float:
        return self._total / self.weight if self.weight else 0.0
