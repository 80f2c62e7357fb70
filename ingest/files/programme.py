"""What is known of one programme of a source."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from ...core.records.samples import Sample, Span
from ..evidence.fingerprint import Fingerprint


@dataclass(eq=False)
class Programme:
    """One picture with its sound and subtitles, or those alone. What is known of it grows as it is read."""

    number: int
    codec: str
    has_picture: bool = True
    sizes: list[tuple[int, int]] = field(default_factory=list)
    interlaced: bool = False
    covered: list[Span] = field(default_factory=list)
    damaged_packets: int = 0
    service: str | None = None
    """The channel's name, as broadcast."""
    aired: float | None = None
    """The Unix time of the first frame, as broadcast."""
    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    titles: list[tuple[float, str]] = field(default_factory=list)
    """Each with the time from which it is on air."""

    @property
    def seconds(self) -> float:
        return sum(span.end - span.start for span in self.covered)

    @property
    def gaps(self) -> list[Span]:
        return [Span(before.end, after.start) for before, after in pairwise(self.covered)]

    def title_at(self, seconds: float) -> str | None:
        """The first title stands from the beginning, since it is only announced every few seconds."""
        place = bisect_right(self.titles, seconds, key=lambda entry: entry[0])
        return self.titles[max(place - 1, 0)][1] if self.titles else None

    def note_title(self, seconds: float, title: str) -> None:
        if not self.titles or self.titles[-1][1] != title:
            self.titles.append((seconds, title))

    def note_picture(self, sample: Sample) -> None:
        size = sample.picture.shape[1], sample.picture.shape[0]
        if size not in self.sizes:
            self.sizes.append(size)
        self.interlaced |= sample.interlaced

    def cover(self, time: float, longest_unseen: float) -> None:
        """Count `time` as seen, and all since the last such time unless that is too long ago."""
        if self.covered and time - self.covered[-1].end <= longest_unseen:
            self.covered[-1] = Span(self.covered[-1].start, max(self.covered[-1].end, time))
        else:
            self.covered.append(Span(time, time))
