"""What is needed to connect to a live channel."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Feed:
    channel: str
    url: str = field(repr=False)
    programme: int | None = None
    recordings: Path | None = None
    keep_free: int = 0
    """Nothing is recorded while the disk has fewer bytes free."""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """Sent with each HTTP request."""
    subtitles: bool = True
    speech: bool = False
