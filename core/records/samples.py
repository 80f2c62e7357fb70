"""Places, periods, and what a source gives out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # `import newsspot` stays quick
    from ..arrays import Grey


class Box(NamedTuple):
    """A rectangle in the pixels of the frame as it is shown: upright, with square pixels."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def shared_width(self, other: Box) -> int:
        """Negative where there is a gap between the two."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: Box) -> int:
        """Negative where there is a gap between the two."""
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def in_row_with(self, other: Box) -> bool:
        return self.shared_height(other) > 0.6 * max(self.height, other.height)

    def union(self, other: Box) -> Box:
        left, top, right, bottom = zip(self, other, strict=True)
        return Box(min(left), min(top), max(right), max(bottom))


class Span(NamedTuple):
    """A period, in seconds."""

    start: float
    end: float

    def gap_to(self, other: Span) -> float:
        """The seconds between the two. Negative where they overlap."""
        return max(self.start, other.start) - min(self.end, other.end)


@dataclass(frozen=True, slots=True)
class Sample:
    """One sampled frame. A still has a `page`, counted from 1, and its time is 0."""

    time: float
    picture: Grey
    interlaced: bool = False
    page: int | None = None
    chroma: Grey | None = None
    """Cb and Cr of the same picture, shaped (rows, columns, 2) at any smaller size. None if it has no colour."""
