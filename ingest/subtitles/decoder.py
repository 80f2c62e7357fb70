"""What the decoders of all subtitle formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from math import inf
from typing import Any, NamedTuple

import av

from ...core.records.cues import Cue


class Decoder(ABC):
    """Decodes one stream, which may carry several tracks. Damaged data gives no cue, and never an error."""

    @abstractmethod
    def feed(self, packet: av.Packet[Any], time: float) -> Iterable[Cue]:
        """`time` is when the packet is presented."""

    def advance(self, time: float) -> Iterable[Cue]:
        """Give the cues that were held back in case more followed. The time is infinite at the stream's end."""
        return ()

    @property
    def held_since(self) -> float:
        """The earliest time at which something that is held back may have been shown."""
        return inf


class Screen(NamedTuple):
    """What a track of closed captions shows."""

    track: str
    rows: list[str]
    is_in_word: bool
    """Whether a letter has just been typed onto the screen, so that the last word may go on."""


def tidy_lines(rows: Iterable[str]) -> tuple[str, ...]:
    """The rows that hold anything, with single spaces."""
    return tuple([" ".join(words) for words in map(str.split, rows) if words])
