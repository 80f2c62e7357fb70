"""How long to let a stream gather before reading on. Each waking costs CPU, and each wait delays an alert."""

from collections import deque
from itertools import pairwise

from ..files.reader import ProgrammeReader
from .outbox import LONGEST_HOLD

_SHORTEST, _USUAL, _LONGEST = 0.04, 0.2, 1.0
_LONGEST_UNDECIDED = LONGEST_HOLD - 0.1
_MARGIN = 0.03  # frames come out of order, so the stream's time moves in steps


class Pauses:
    """Sleep until the next sample is due, and then look often.

    Nothing is urgent meanwhile, but for words that a subtitle decoder holds back until it sees what follows them.
    """

    def __init__(self) -> None:
        self._reader: ProgrammeReader | None = None
        self._sampled = deque[float](maxlen=3)
        """How far the stream had come when each of the last samples was taken."""

    def note_sample(self, reader: ProgrammeReader) -> None:
        self._reader = reader
        self._sampled.append(reader.clock.latest)

    def next(self) -> float:
        """In seconds from when the stream was last fetched. All that came then must have been read."""
        reader = self._reader
        if reader is None or len(self._sampled) < 2:
            return _USUAL
        interval = min(later - earlier for earlier, later in pairwise(self._sampled))
        until_due = self._sampled[-1] + interval - _MARGIN - reader.clock.latest
        if until_due < 0:  # the longer it is overdue, the less is gained by looking often
            return min(max(-until_due / 2, _SHORTEST), _USUAL)
        if reader.subtitles:
            until_due = min(until_due, reader.subtitles.held_since + _LONGEST_UNDECIDED - reader.clock.latest)
        return min(max(until_due, _SHORTEST), _LONGEST)
