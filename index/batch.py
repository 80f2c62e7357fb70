"""What an extractor hands to the store."""

from dataclasses import dataclass, field

from ..core.records.passages import Origin, Passage, Snapshot
from ..core.records.samples import Span
from ..faces.tracks import FaceTrack


@dataclass(slots=True)
class Batch:
    """What one origin gave since its last batch. Times count seconds from `origin.zero`."""

    origin: Origin
    passages: list[Passage] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)
    faces: list[FaceTrack] = field(default_factory=list)
    coverage: list[tuple[str, Span]] = field(default_factory=list)
    """Periods, each with its state, such as `watched`. Those of one state that touch become one in the store."""
    done_until: float | None = None
    """Of a file: all before this time is now stored, so a stopped run resumes here. Infinite at the file's end."""
    withdrawn: list[str] = field(default_factory=list)
    """The keys of captions that were given before they were whole, and turned out to be parts of other passages."""

    def extend(self, later: Batch) -> None:
        self.passages += later.passages
        self.withdrawn += later.withdrawn
        self.snapshots += later.snapshots
        self.faces += later.faces
        self.coverage += later.coverage
        if later.done_until is not None:
            self.done_until = later.done_until
