"""The one record. A passage is what a viewer reads, or hears, as one thing."""

from dataclasses import dataclass, field
from functools import reduce
from typing import Literal, NamedTuple

from .samples import Box, Span

type Kind = Literal["caption", "crawl", "subtitle", "speech"]
KINDS: tuple[Kind, ...] = "caption", "crawl", "subtitle", "speech"
SHOWN_KINDS: tuple[Kind, ...] = "caption", "crawl"
NOWHERE = Box(0, 0, 0, 0)
"""The box of a passage that has no place on screen, such as speech."""


@dataclass(frozen=True, slots=True)
class Origin:
    """Where passages come from: one programme of a file, or one unbroken connection to a live channel."""

    channel: str
    source: str
    """As it is shown to users, with no secrets."""
    zero: float
    """The Unix time that its passages' times count from. If it is not dated, the time of indexing."""
    is_dated: bool = False
    is_live: bool = False
    languages: tuple[str, ...] = ()
    """Those that the user named. Other scripts are found by sight."""
    own_words: tuple[str, ...] = field(default=(), repr=False)
    id: int | None = None
    """Its number in an archive."""


@dataclass(frozen=True, slots=True)
class Line:
    """One line of type, and how its picture, a strip `width` pixels long, lies in the frame."""

    box: Box
    width: int
    offset: float
    """Where in the frame the strip begins at the passage's start: its left edge, or its top if `is_vertical`."""
    scale: float
    """Frame pixels to one strip pixel."""
    is_vertical: bool = False


class Extent(NamedTuple):
    """A part of a passage: pixel columns of a line's strip, or characters of a passage that came as text (line 0)."""

    line: int
    left: int
    right: int


@dataclass(frozen=True, slots=True)
class StoredReading:
    """A reading as it is kept and sent. `match.readings.reading_of` makes it searchable again."""

    model: str
    """Names all that the reading depends on. One of another model is made again from the pictures."""
    languages: tuple[str, ...]
    """Those of the origin, and those of any other script that the passage shows."""
    text: str
    """Exactly what was shown or said, with its lines joined by a space."""
    wording: str
    """What `core.wording` compares."""
    keys: tuple[str, ...]
    """What a search index files the passage under. No key holds white space."""
    lattices: bytes = b""


@dataclass(frozen=True, slots=True)
class Passage:
    """`start` and `end` count seconds from `origin.zero`.

    One that is still on air may be given again under the same `key`. Its `revision` rises when its reading changes.
    """

    origin: Origin
    key: str
    revision: int
    kind: Kind
    start: float
    end: float
    reading: StoredReading
    lines: tuple[Line, ...] = ()
    """In reading order. Empty for a passage that came as text or was heard."""
    pictures: tuple[bytes, ...] = field(default=(), repr=False)
    """One for each line, as stored. A scan of the archive leaves them out."""
    word_times: tuple[tuple[int, float], ...] = ()
    """Without lines: places in the text, ascending, each with the time at which it was reached."""
    speed: float = 0.0
    """Of a crawl, in frame pixels a second, positive to the right."""
    frame: tuple[int, int] = (0, 0)
    """The frame's width and height."""
    page: int | None = None
    is_whole: bool = True
    """False while more of it may be yet to type in, scroll in or be said."""
    is_cut: bool = False
    """A part of it may never have been seen, as of a crawl's item that was half gone at the first frame."""
    is_draft: bool = False
    """Its reading was not made from its pictures. It only tells whether reading them could raise an alert."""
    programme: str | None = None
    id: int | None = None
    """Its number in an archive."""

    @property
    def text(self) -> str:
        return self.reading.text

    @property
    def box(self) -> Box:
        return reduce(Box.union, (line.box for line in self.lines)) if self.lines else NOWHERE

    @property
    def aired(self) -> Span:
        """In Unix time."""
        return Span(self.origin.zero + self.start, self.origin.zero + self.end)

    def locate(self, extent: Extent) -> tuple[Span, Box]:
        """When all of an extent is on air, and where it is at first."""
        if not self.lines:
            reached = [time for place, time in self.word_times if place <= extent.left]
            start = min(max([self.start, *reached]), self.end)
            return Span(start, self.end), NOWHERE
        line = self.lines[extent.line]
        first, last = line.offset + extent.left * line.scale, line.offset + extent.right * line.scale
        if line.is_vertical:
            top, bottom = (round(min(max(y, line.box.top), line.box.bottom)) for y in (first, last))
            return Span(self.start, self.end), line.box._replace(top=top, bottom=bottom)
        start, end = self.start, self.end
        if self.speed:
            crossings = sorted(((line.box.right - last) / self.speed, (line.box.left - first) / self.speed))
            start, end = (min(max(self.start + crossing, self.start), self.end) for crossing in crossings)
        moved = self.speed * (start - self.start)
        left, right = (round(min(max(x + moved, line.box.left), line.box.right)) for x in (first, last))
        return Span(start, end), line.box._replace(left=left, right=right)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A small colour picture of a whole frame, as WebP."""

    time: float
    picture: bytes = field(repr=False)
    page: int | None = None
