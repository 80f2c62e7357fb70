"""What every kind of source offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Self

from ...core.records.cues import Cue, Sound
from ...core.records.samples import Sample
from ...core.secrets import redacted
from .programme import Programme

type Item = Sample | Cue | Sound


class Source(ABC):
    def __init__(self, location: str) -> None:
        self.location = location
        self.name = redacted(location)
        self.programmes: list[Programme] = []
        self.expected_seconds: float | None = None
        self.tags: Mapping[str, str] = {}
        """The container's metadata."""
        self.version: str | None = None
        """Changes whenever the content does. None where that cannot be told without reading it."""

    @abstractmethod
    def samples(self, resume_at: Mapping[int, float] | None = None) -> Iterator[tuple[Programme, Item]]:
        """Read to the end. `resume_at` gives, by programme number, the time before which nothing is wanted.

        If a download breaks off, all that did arrive is given, and then `SourceError` is raised.
        """

    @abstractmethod
    def skim(self) -> None:
        """Read to the end without decoding, which completes the programmes' fingerprints."""

    def subtitles_of(self, programme: Programme) -> list[dict[str, object]]:
        """Describes the subtitle tracks that have been met so far."""
        return []

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
