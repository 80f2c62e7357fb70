"""Follow one face through a shot."""

import io
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from ..core.arrays import Grey
from ..core.records import Box, Sample
from .detection import PORTRAIT_SIDE, Face, face_near, portrait
from .head import Head

_MOST_PORTRAITS, _CLEARER = 4, 1.3


@dataclass(frozen=True, slots=True)
class FaceTrack:
    """One face's stay within one shot. One that is still on screen may be given again under the same `key`."""

    key: str
    revision: int
    """Rises when `portraits` changes."""
    start: float
    end: float
    box: Box
    """Where the face is at `start`."""
    reach: Box
    """All that it moved over."""
    run: float
    """When its tracker began. Tracks of two runs may be one face that was seen twice, in a replay."""
    portraits: bytes
    """A JPEG of up to four square pictures side by side, the clearest first."""
    page: int | None = None

    @property
    def is_sound(self) -> bool:
        """Whether it could have come from a tracker. One that could not would stop the sink."""
        numbers = self.revision, self.start, self.end, self.run, self.page or 0, *self.box, *self.reach
        if not all(abs(number) < 1e11 for number in numbers) or self.box.width <= 0:
            return False
        try:
            portraits_in(self.portraits)
        except OSError, ValueError, Image.DecompressionBombError:
            return False
        return True


def portraits_in(jpeg: bytes) -> list[Grey]:
    strip = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
    if strip.height != PORTRAIT_SIDE or strip.width > _MOST_PORTRAITS * PORTRAIT_SIDE:
        raise ValueError(f"a picture of {strip.width} by {strip.height} is no strip of portraits")
    return np.hsplit(np.asarray(strip.convert("L")), max(strip.width // PORTRAIT_SIDE, 1))


class Followed:
    def __init__(self, sample: Sample, face: Face, run: float, earlier: list[Sample]) -> None:
        """The face is followed back through the shot's `earlier` samples, where it was missed or not looked for."""
        self._key = f"{sample.page or ''}/{sample.time:.2f}@{face.box.left},{face.box.top}"
        self._start, self._first, self._reach, self._run, self._page = sample.time, face.box, face.box, run, sample.page
        self.end = self.looked_at = self.last_seen = sample.time
        self.head, self.sightings, self.is_in_sight = Head(sample.picture, face.box), 0, True
        self._portraits: list[tuple[float, Grey]] = []
        self._revision, self._jpeg = 0, b""
        self._keep(sample, face)
        backwards = Head(sample.picture, face.box)
        for before in reversed(earlier):
            if not backwards.follow(before.picture):
                break
            self._start, self._first, self._reach = before.time, backwards.box, self._reach.union(backwards.box)
            if self.sightings < 2 and (seen := face_near(before.picture, backwards.box, is_expected=True)):
                self._keep(before, seen)

    def advance(self, sample: Sample) -> None:
        """A head that is out of sight, as behind a passing arm, may come back."""
        self.is_in_sight = self.head.follow(sample.picture)
        if self.is_in_sight:
            self.end, self._reach = sample.time, self._reach.union(self.head.box)

    def look(self, sample: Sample) -> None:
        """Check that the head still has a face."""
        self.looked_at = sample.time
        if face := face_near(sample.picture, self.head.box, is_expected=True):
            self.last_seen = sample.time
            self.head.place(sample.picture, face.box)
            self._keep(sample, face)

    def _keep(self, sample: Sample, face: Face) -> None:
        self.sightings += 1
        clarity = face.votes if face.is_frontal else face.votes / 100
        if len(self._portraits) < _MOST_PORTRAITS or clarity > _CLEARER * self._portraits[-1][0]:
            self._portraits.append((clarity, portrait(sample.picture, face.box)))
            self._portraits = sorted(self._portraits, key=lambda pair: -pair[0])[:_MOST_PORTRAITS]
            self._revision, self._jpeg = self._revision + 1, b""

    def track(self) -> FaceTrack:
        if not self._jpeg:
            strip = np.hstack([picture for _, picture in self._portraits])
            self._jpeg = cv2.imencode(".jpg", strip, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
        stay = self._start, self.end, self._first, self._reach
        return FaceTrack(self._key, self._revision, *stay, self._run, self._jpeg, self._page)
