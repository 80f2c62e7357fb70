"""What a live channel's ingest hands on."""

from dataclasses import dataclass, replace

from .cues import Cue, Sound
from .samples import Sample, Span

WATCHED, DOWN, FROZEN, BLACK, LAGGING, BLIND = "watched", "down", "frozen", "black", "lagging", "blind"
UNRECORDED = "unrecorded"
TROUBLES = DOWN, FROZEN, BLACK, LAGGING, BLIND, UNRECORDED


@dataclass(frozen=True, slots=True)
class Frame:
    """`zero` is the Unix time that the sample's time counts from. It names one unbroken stretch of the channel."""

    channel: str
    zero: float
    number: int
    """Rises by one with each picture, so that those dropped on the way are noticed. Cues and sound do not count."""
    received: float
    sample: Sample | Cue | Sound
    programme: str | None = None
    """The title of what is on air, where the stream gives it."""
    trouble: str = ""
    """Why nothing is being recorded, if that is so."""
    cues: tuple[Cue, ...] = ()
    """Subtitles that came before the sample. They share its message, since each message costs every stage time."""

    @property
    def all_cues(self) -> tuple[Cue, ...]:
        """With the sample itself, if that is one."""
        return (*self.cues, self.sample) if isinstance(self.sample, Cue) else self.cues

    def without_picture(self) -> Frame | None:
        """What must go on when a picture is dropped or is not wanted."""
        if not isinstance(self.sample, Sample):
            return self
        return replace(self, sample=self.cues[-1], cues=self.cues[:-1]) if self.cues else None


@dataclass(frozen=True, slots=True)
class Outage:
    """A channel has given no picture for this period so far, in Unix time."""

    channel: str
    span: Span
    reason: str

    def without_picture(self) -> Outage:
        return self
