"""What tracking gives, before anything has been stored or read for good."""

from dataclasses import dataclass
from typing import Protocol

from ...core.arrays import Grey
from ...core.records.passages import Line


class Wordings(Protocol):
    """What tracking must ask of whoever reads its strips."""

    def wording_of(self, strip: Grey) -> str:
        """As `core.wording` compares them. Empty if the strip shows no text."""

    def separators_in(self, strip: Grey) -> list[tuple[int, int]]:
        """The columns between which each bullet or wide gap lies, from left to right."""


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
