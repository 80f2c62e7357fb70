"""What passes from one stage to the next, and what a user gets back."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # `import newsspot` stays quick
    from .arrays import Grey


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

    def in_row_with(self, other: Box) -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > 0.6 * max(self.height, other.height)

    def union(self, other: Box) -> Box:
        left, top, right, bottom = zip(self, other, strict=True)
        return Box(min(left), min(top), max(right), max(bottom))


class Span(NamedTuple):
    """A period, in seconds."""

    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Sample:
    """One sampled frame. A still has a `page`, counted from 1, and its time is 0."""

    time: float
    picture: Grey
    interlaced: bool = False
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Track:
    """When and where a line, or a stretch of a crawl, was on screen.

    One that is still on screen may be given again under the same `key`. Its `revision` rises when its
    picture changes.
    """

    key: str
    revision: int
    start: float
    end: float
    box: Box
    origin: float
    """Where in the frame the picture's left edge is at `start`."""
    scale: float
    """Frame pixels to one picture pixel."""
    speed: float = 0.0
    """Frame pixels a second, positive to the right. Zero for a standing line."""
    page: int | None = None

    @property
    def may_be_moving(self) -> bool:
        """A line that has been seen only once may turn out to be a crawl."""
        return bool(self.speed) or (self.start == self.end and self.page is None)

    def place(self, left: float, right: float) -> tuple[Span, Box]:
        """When the picture's columns from `left` to `right` are all on screen, and where they are at first."""
        first, last = self.origin + left * self.scale, self.origin + right * self.scale
        start, end = self.start, self.end
        if self.speed:
            crossings = sorted(((self.box.right - last) / self.speed, (self.box.left - first) / self.speed))
            start, end = (min(max(self.start + crossing, self.start), self.end) for crossing in crossings)
        moved = self.speed * (start - self.start)
        first, last = (min(max(x + moved, self.box.left), self.box.right) for x in (first, last))
        return Span(start, end), Box(round(first), self.box.top, round(last), self.box.bottom)


@dataclass(frozen=True, slots=True)
class Caption(Track):
    """A track with its clearest picture."""

    picture: Grey = field(kw_only=True)

    @property
    def track(self) -> Track:
        return Track(*(getattr(self, one.name) for one in fields(Track)))


@dataclass(frozen=True, slots=True)
class Indexed:
    """What an archive holds of one programme of a source."""

    source: str
    channel: str
    seconds: float
    captions: int
    is_new: bool


@dataclass(frozen=True, slots=True)
class Hit:
    """One unbroken stay of a keyword on screen. `start` and `end` count seconds from the source's first frame."""

    source: str
    channel: str
    keyword: str
    start: float
    end: float
    score: float
    box: Box
    at: datetime | None = None
    page: int | None = None
    caption: str | None = None
    matched: str | None = None
    """The form that stood on screen, where it is not `keyword` itself."""
    id: str | None = None
    """Names the word's place in an archive, for `newsspot clip`."""
    inferred: bool = False
    """A face was recognised, and no caption need have named it."""

    def to_json(self) -> dict[str, object]:
        optional = {"page": self.page, "caption": self.caption, "matched": self.matched, "id": self.id}
        optional["inferred"] = self.inferred or None
        return {
            "source": self.source,
            "channel": self.channel,
            "keyword": self.keyword,
            "start": round(self.start, 2),
            "end": round(self.end, 2),
            "at": self.at.isoformat(timespec="milliseconds") if self.at else None,
            "score": round(self.score, 3),
            "box": list(self.box),
        } | {name: value for name, value in optional.items() if value is not None}
