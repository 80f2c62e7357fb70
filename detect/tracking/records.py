"""What tracking gives, before anything has been stored or read for good."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ...core.arrays import Grey
from ...core.records.passages import Line
from ...core.records.samples import Box

type FindLines = Callable[[Sequence[Box]], list[Box]]
"""Gives a sample's lines. It is told of those that are known to be there, and need not look for them."""


class TapePlace(NamedTuple):
    """Where a strip lies in a crawl."""

    crawl: str
    left: int
    """Counted to the right, whichever way the crawl runs."""


class Wordings(Protocol):
    """What tracking must ask of whoever reads its strips."""

    def wording_of(self, strip: Grey) -> str:
        """As `core.wording` compares them. Empty if the strip shows no text."""

    def separators_in(self, strip: Grey) -> list[tuple[int, int]]:
        """The columns between which each bullet or wide gap lies, from left to right."""

    def early_separators_in(self, strip: Grey, place: TapePlace) -> list[tuple[int, int]]:
        """Nearly the same, of a strip that is asked about at each sample as it grows."""


@dataclass(frozen=True, slots=True)
class SeenPassage:
    """A passage's lines with their strips. The other fields are those of `Passage`."""

    key: str
    revision: int
    start: float
    end: float
    lines: tuple[Line, ...]
    strips: tuple[Grey, ...]
    speed: float = 0.0
    page: int | None = None
    is_whole: bool = True
    is_cut: bool = False
    place: TapePlace | None = None
    """Only of a crawl's item that is still scrolling in."""
