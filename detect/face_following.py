"""Follow one face through a shot."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..core.arrays import Grey
from ..core.records import Box, Sample
from .faces import Face, cut_out, face_near, portrait

_MOST_PORTRAITS, _CLEARER = 4, 1.3
_HEAD_SPAN, _HEAD_SIDE, _LONGEST_MOVE = 1.6, 24, 2.0  # in face widths, pixels and face widths
_LEAST_FIT, _SURE_FIT, _SUDDEN = 0.6, 0.85, 3.0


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


class Head:
    """Followed by its looks, as the cascades miss a face that turns or is partly covered."""

    def __init__(self, picture: Grey, box: Box) -> None:
        self._misfit = (1 - _LEAST_FIT) / _SUDDEN
        self.place(picture, box)

    def place(self, picture: Grey, box: Box) -> None:
        """Keeping the look of a true detection stops the box from drifting off the face."""
        self.box = box
        self._detected = self._latest = cut_out(picture, box, _HEAD_SPAN, _HEAD_SIDE)

    def follow(self, picture: Grey) -> bool:
        """A head that was steady and is suddenly less like itself is someone else, seen by another camera."""
        span = _HEAD_SPAN + 2 * _LONGEST_MOVE
        around = cut_out(picture, self.box, span, round(_HEAD_SIDE * span / _HEAD_SPAN))
        fits = np.max(
            [cv2.matchTemplate(around, one, cv2.TM_CCOEFF_NORMED) for one in (self._detected, self._latest)], 0
        )
        _, fit, _, corner = cv2.minMaxLoc(fits)
        if fit < np.clip(1 - _SUDDEN * self._misfit, _LEAST_FIT, _SURE_FIT):
            return False
        self._misfit += (1 - fit - self._misfit) / 3
        pixel = self.box.width * _HEAD_SPAN / _HEAD_SIDE
        across, down = (round((edge - (len(fits) - 1) / 2) * pixel) for edge in corner)
        self.box = Box(self.box.left + across, self.box.top + down, self.box.right + across, self.box.bottom + down)
        self._latest = cut_out(picture, self.box, _HEAD_SPAN, _HEAD_SIDE)
        return True


class Followed:
    def __init__(self, sample: Sample, face: Face, run: float, earlier: list[Sample]) -> None:
        """The face is followed back through the shot's `earlier` samples, where it was missed or not looked for."""
        self._key = f"{sample.page or ''}/{sample.time:.2f}@{face.box.left},{face.box.top}"
        self._start, self._first, self._reach, self._run, self._page = sample.time, face.box, face.box, run, sample.page
        self.end = self.looked_at = self.last_seen = sample.time
        self.head, self.sightings = Head(sample.picture, face.box), 0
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

    def advance(self, sample: Sample) -> bool:
        if is_there := self.head.follow(sample.picture):
            self.end, self._reach = sample.time, self._reach.union(self.head.box)
        return is_there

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
