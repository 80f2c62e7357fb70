"""What a live channel's ingest hands on."""

from dataclasses import dataclass

from .records import Sample, Span

WATCHED, DOWN, FROZEN, BLACK, LAGGING, BLIND = "watched", "down", "frozen", "black", "lagging", "blind"
TROUBLES = DOWN, FROZEN, BLACK, LAGGING, BLIND


@dataclass(frozen=True, slots=True)
class Frame:
    """`zero` is the Unix time that the sample's time counts from. It names one unbroken stretch of the channel."""

    channel: str
    zero: float
    number: int
    """Rises by one with each sample, so that those dropped on the way are noticed."""
    received: float
    sample: Sample
    preview: bytes | None = None
    """A small JPEG in colour, with every other sample."""


@dataclass(frozen=True, slots=True)
class Outage:
    """A channel has given no picture for this period so far, in Unix time."""

    channel: str
    span: Span
    reason: str
