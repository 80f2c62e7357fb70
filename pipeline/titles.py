"""Remember which programme was on air when, since a passage is given some time after it began."""

from bisect import bisect_right
from dataclasses import replace
from math import inf

from ..core.records.passages import Passage

_REMEMBERED = 20


class Titles:
    def __init__(self) -> None:
        self._changes: list[tuple[float, str | None]] = []

    def note(self, time: float, title: str | None) -> None:
        """Pictures, subtitles and sound run apart by some seconds. One that is behind must not undo a change."""
        if not self._changes:
            self._changes = [(-inf, title)]
        since, present = self._changes[-1]
        if title != present and time >= since:
            self._changes = [*self._changes[-_REMEMBERED:], (time, title)]

    def at(self, time: float) -> str | None:
        """A title that became known only later also serves."""
        place = max(bisect_right(self._changes, time, key=lambda change: change[0]) - 1, 0)
        return next((title for _, title in self._changes[place:] if title), None)

    def given_to(self, passage: Passage) -> Passage:
        title = self.at(passage.start)
        return passage if title == passage.programme else replace(passage, programme=title)
