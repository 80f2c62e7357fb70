"""Search a live passage once, though it is put to the rules as it comes, once it is stored, and as it lasts."""

from functools import cache
from typing import Any

from cachetools import LRUCache

from ..core.records.passages import Passage
from ..match.readings import Reading, reading_of

_MOST_REMEMBERED = 500


class _RememberingReading:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.find = cache(reading.find)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reading, name)


class RecentReadings:
    """For one thread, and for passages that have their pictures."""

    def __init__(self) -> None:
        self._readings: LRUCache[object, Any] = LRUCache(_MOST_REMEMBERED)

    def of(self, passage: Passage) -> Reading:
        origin = passage.origin
        key = origin.channel, origin.zero, origin.own_words, passage.kind, passage.reading
        if key not in self._readings:
            self._readings[key] = _RememberingReading(reading_of(passage))
        reading: Reading = self._readings[key]
        return reading
