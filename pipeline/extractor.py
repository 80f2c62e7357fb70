"""The one way from a source's frames, subtitles and sound to passages: for files, `watch` and Kafka workers alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

from ..core.records.cues import Cue, Sound
from ..core.records.passages import Origin, Passage
from ..core.records.samples import Sample
from ..index.batch import Batch
from .screen import Detected, Screen, detected
from .snapshots import SnapshotTaker
from .titles import Titles

if TYPE_CHECKING:
    from ..faces.tracker import FaceTracker
    from .transcript import Transcript


@dataclass(frozen=True)
class ExtractorSettings:
    faces: bool = False
    speech: str | None = None
    """The name or the folder of a model."""
    snapshots: bool = True
    is_live: bool = False
    """Give each passage as soon as it is seen, and again as it grows, so that it can alert at once."""


class Extractor:
    """Serves one origin, on one thread at a time."""

    def __init__(self, origin: Origin, settings: ExtractorSettings) -> None:
        self._origin, self._settings = origin, settings
        self._titles = Titles()
        self._screen, self._snapshots = Screen(origin, self._titles), SnapshotTaker()
        self._transcript: Transcript | None = None
        self._faces = _face_tracker() if settings.faces else None
        self.gives_crawls_early = True
        """Live, whether a crawl's items are given as they scroll in, which is a quarter of the work."""

    @property
    def on_screen(self) -> list[Passage]:
        return self._screen.passages

    @property
    def lines_seen(self) -> int:
        return self._screen.tracker.lines_seen

    @property
    def word_counts(self) -> tuple[int, int]:
        """The words on a live channel's screen, and how many of them were read clearly."""
        return self._screen.word_counts

    @property
    def done_until(self) -> float:
        """What was fed after this time may still be waiting, as sound does for the recogniser."""
        return self._transcript.done_until if self._transcript else inf

    def feed(self, item: Sample | Detected | Cue | Sound, programme: str | None = None) -> Batch:
        """What is now over. If the extractor is live, also the passages that are new, have grown or are now whole."""
        self._titles.note(item.sample.time if isinstance(item, Detected) else item.time, programme)
        match item:
            case Sample():
                return self._feed_frame(detected(item))
            case Detected():
                return self._feed_frame(item)
        return self._in_programme(self._said().feed(item))

    def take_cues(self, cues: Iterable[Cue]) -> None:
        """As `feed`, but their sentences are given with the next item, and so only once."""
        for cue in cues:
            self._said().take(cue)

    def _said(self) -> Transcript:
        if self._transcript is None:
            from .transcript import Transcript

            self._transcript = Transcript(self._origin, self._settings)
        return self._transcript

    def open(self) -> Batch:
        """All that is still on air."""
        passages = self._screen.lengthened() if self._settings.is_live else self._screen.open()
        batch = Batch(self._origin, passages, faces=self._faces.open_tracks() if self._faces else [])
        if self._transcript:
            batch.extend(self._in_programme(self._transcript.open()))
        return batch

    def close(self) -> Batch:
        """End all that is on air, as at the end of a file or of a connection."""
        batch = Batch(self._origin, self._screen.close(), faces=self._faces.close() if self._faces else [])
        batch.withdrawn = self._screen.withdrawn()
        if self._transcript:
            batch.extend(self._in_programme(self._transcript.close()))
            self._transcript = None
        return batch

    def _feed_frame(self, found: Detected) -> Batch:
        sample = found.sample
        batch = Batch(self._origin, self._screen.update(found))
        if self._settings.is_live:
            batch.passages += self._screen.news(self.gives_crawls_early)
        batch.withdrawn = self._screen.withdrawn()
        if self._settings.snapshots:
            batch.snapshots = self._snapshots.take(sample, self._shows_news())
        if self._faces:
            batch.faces = self._faces.update(sample)
        if self._transcript:
            batch.extend(self._in_programme(self._transcript.advance(sample.time)))
        return batch

    def _shows_news(self) -> bool:
        """A recording can wait for a caption to come to rest, whereas a live alert needs its picture at once."""
        since = self._snapshots.last_time
        if self._settings.is_live:
            return any(passage.kind == "caption" and passage.start > since for passage in self._screen.passages)
        return self._screen.tracker.has_arrival(since)

    def _in_programme(self, batch: Batch) -> Batch:
        batch.passages = [self._titles.given_to(passage) for passage in batch.passages]
        return batch


def _face_tracker() -> FaceTracker:
    from ..faces.tracker import FaceTracker

    return FaceTracker()
