"""What one origin says, as the extractor gathers what it shows."""

from typing import TYPE_CHECKING

from ...core.records.cues import Cue, Sound
from ...core.records.passages import Origin
from ...index.batch import Batch
from .listener import Listener
from .subtitles import Subtitles

if TYPE_CHECKING:
    from ..extractor import ExtractorSettings

_LONGEST_CLOSING = 0.5
"""Live, other channels' frames wait meanwhile."""


class Transcript:
    """Its methods give the sentences that are over. Live, they also give each one that has grown."""

    def __init__(self, origin: Origin, settings: ExtractorSettings) -> None:
        self._subtitles = Subtitles(origin, settings.is_live)
        self._listener = Listener(origin, settings.speech, settings.is_live) if settings.speech else None

    def take(self, cue: Cue) -> None:
        """What it changes is given by the next call of another method."""
        self._subtitles.take(cue)
        if self._listener:
            self._listener.take(cue)

    def feed(self, item: Cue | Sound) -> Batch:
        batch = self._subtitles.feed(item) if isinstance(item, Cue) else self._subtitles.advance(item.time)
        if self._listener:
            batch.extend(self._listener.feed(item))
        return batch

    def advance(self, time: float) -> Batch:
        batch = self._subtitles.advance(time)
        if self._listener:
            batch.extend(self._listener.advance(time))
        return batch

    def open(self) -> Batch:
        """Also the sentences that are still going on."""
        batch = self._subtitles.open()
        if self._listener:
            batch.extend(self._listener.open())
        return batch

    def close(self) -> Batch:
        batch = self._subtitles.close()
        if self._listener:
            batch.extend(self._listener.close(_LONGEST_CLOSING))
        return batch

    @property
    def done_until(self) -> float:
        """Sound after this time still waits to be recognised, so a run that is stopped must resume no later."""
        return self._listener.done_until if self._listener else float("inf")
