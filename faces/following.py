"""Follow one face through a shot."""

from typing import NamedTuple

from ..core.arrays import Grey
from ..core.records.samples import Sample
from .detection import Face, face_near, portrait
from .features import description, to_bytes
from .head import Head
from .portraits import strip_of
from .tracks import MOST_PORTRAITS, FaceTrack

FEWEST_SIGHTINGS = 2
"""What the cascades saw only once is more often a pattern than a face."""

_CLEARER = 1.3  # by this much a new portrait must beat the worst one, or nearly every sample would be a revision
_PROFILE_WORTH = 0.01  # any frontal portrait is better than any profile


class _Portrait(NamedTuple):
    clarity: float
    picture: Grey


class FollowedFace:
    def __init__(self, sample: Sample, face: Face, run: float, earlier: list[Sample]) -> None:
        """The face is followed back through the shot's `earlier` samples, where it was missed or not looked for."""
        self.head = Head(sample.picture, face.box)
        self.end = self.checked_at = self.last_seen = sample.time
        self.sightings = 0
        self.is_in_sight = True
        self._key = f"{sample.page or ''}/{sample.time:.2f}@{face.box.left},{face.box.top}"
        self._run, self._page = run, sample.page
        self._frame = sample.picture.shape[1], sample.picture.shape[0]
        self._start = sample.time
        self._first_box = self._reach = face.box
        self._portraits: list[_Portrait] = []
        self._revision = 0
        self._strip_and_description: tuple[bytes, bytes] | None = None
        self._add_sighting(sample, face)
        self._follow_back(Head(sample.picture, face.box), earlier)

    def advance(self, sample: Sample) -> None:
        """A head that is out of sight, as behind a passing arm, may come back."""
        self.is_in_sight = self.head.follow(sample.picture)
        if self.is_in_sight:
            self.end = sample.time
            self._reach = self._reach.union(self.head.box)

    def check(self, sample: Sample) -> None:
        """Check that the head still has a face."""
        self.checked_at = sample.time
        if face := face_near(sample.picture, self.head.box, is_expected=True):
            self.last_seen = sample.time
            self.head.place(sample.picture, face.box)
            self._add_sighting(sample, face)

    def track(self) -> FaceTrack:
        if self._strip_and_description is None:
            pictures = [one.picture for one in self._portraits]
            self._strip_and_description = strip_of(pictures), to_bytes(description(pictures))
        strip, described = self._strip_and_description
        return FaceTrack(
            key=self._key,
            revision=self._revision,
            start=self._start,
            end=self.end,
            box=self._first_box,
            reach=self._reach,
            run=self._run,
            portraits=strip,
            description=described,
            page=self._page,
            frame=self._frame,
        )

    def _follow_back(self, head: Head, earlier: list[Sample]) -> None:
        for sample in reversed(earlier):
            if not head.follow(sample.picture):
                return
            self._start, self._first_box = sample.time, head.box
            self._reach = self._reach.union(head.box)
            if self.sightings < FEWEST_SIGHTINGS and (face := face_near(sample.picture, head.box, is_expected=True)):
                self._add_sighting(sample, face)

    def _add_sighting(self, sample: Sample, face: Face) -> None:
        self.sightings += 1
        clarity = face.votes if face.is_frontal else face.votes * _PROFILE_WORTH
        if len(self._portraits) < MOST_PORTRAITS or clarity > _CLEARER * self._portraits[-1].clarity:
            self._portraits.append(_Portrait(clarity, portrait(sample.picture, face.box)))
            self._portraits.sort(key=lambda one: -one.clarity)
            del self._portraits[MOST_PORTRAITS:]
            self._revision += 1
            self._strip_and_description = None
