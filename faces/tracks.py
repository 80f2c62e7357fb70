"""The record of a face. It needs no picture library, so that what only stores or sends faces stays quick to load."""

from dataclasses import dataclass, field

from ..core.records.samples import Box

ID_PREFIX = "face-"
PORTRAIT_SIDE, MOST_PORTRAITS = 96, 4
DESCRIPTION_LENGTH = 1800
_LARGEST_NUMBER = 1e11


@dataclass(frozen=True, slots=True)
class FaceTrack:
    """One face's stay within one shot. One that is still on screen may be given again under the same `key`."""

    key: str
    revision: int
    """Rises when `portraits` changes."""
    start: float
    end: float
    box: Box
    """Where the face is at `start`."""
    reach: Box
    """All that it moved over."""
    run: float
    """When its tracker began. Tracks of two runs may be one face that was seen twice, in a replay."""
    portraits: bytes = field(repr=False)
    """A JPEG of up to four square pictures side by side, the clearest first."""
    description: bytes = field(repr=False)
    """What clustering compares."""
    page: int | None = None
    frame: tuple[int, int] = (0, 0)
    """The frame's width and height."""

    @property
    def is_sound(self) -> bool:
        """Whether it could have come from a tracker. A message that holds any other is refused."""
        from .portraits import is_strip_of_portraits

        numbers = [self.revision, self.start, self.end, self.run, self.page or 0, *self.box, *self.reach, *self.frame]
        return (
            all(abs(number) < _LARGEST_NUMBER for number in numbers)
            and self.box.width > 0
            and len(self.description) == DESCRIPTION_LENGTH
            and is_strip_of_portraits(self.portraits)
        )


def centre(box: Box) -> tuple[float, float]:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2
