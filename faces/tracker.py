"""Turn one channel's samples into tracks of faces."""

from collections import deque

import cv2

from ..core.arrays import Grey
from ..core.records import Box, Sample
from .detection import SCAN_ROWS, face_near, faces_in_still, overlap, places_of_faces, shrunk
from .following import FaceTrack, Followed

__all__ = ["FaceTrack", "FaceTracker"]

_LOOK_BACK = 6.0
_LONGEST_STEP, _LONGEST_HIDDEN, _LONGEST_LOST = 6.0, 10.0, 2.5
_LOOK_EVERY, _LOOKS_A_SAMPLE, _NEW_PLACES_A_SAMPLE = 1.5, 2, 4
_CHANGED_LEVELS, _CUT_SHARE = 24, 0.5


class FaceTracker:
    """A face in doubt starts a new track. Clustering can join two tracks, but cannot part the people in one."""

    def __init__(self) -> None:
        self._followed: list[Followed] = []
        self._shot: deque[Sample] = deque(maxlen=8)
        self._small: Grey | None = None
        self._run: float | None = None

    def update(self, sample: Sample) -> list[FaceTrack]:
        """Take in a sample, and return the tracks that are now over."""
        if sample.page is not None:
            return [Followed(sample, face, 0, []).track() for face in faces_in_still(sample.picture)]
        small = shrunk(sample.picture, SCAN_ROWS)
        over = [] if self._is_same_shot(sample, small) else self.close()
        in_sight = [one for one in self._followed if one.is_in_sight]
        lost = self._advance(sample)
        if not all(one.is_in_sight for one in in_sight):  # a new face must not be followed back into a lost one
            self._shot.clear()
        self._run = sample.time if self._run is None else self._run
        earlier = [one for one in self._shot if sample.time - one.time <= _LOOK_BACK]
        places = [place for place in self._places(sample, small) if self._is_free(place)]
        for place in places[:_NEW_PLACES_A_SAMPLE]:
            if (face := face_near(sample.picture, place)) and self._is_free(face.box):
                self._followed.append(Followed(sample, face, self._run, earlier))
        self._shot.append(sample)
        self._small = small
        return over + _tracks(lost)

    def open_tracks(self) -> list[FaceTrack]:
        return _tracks(self._followed)

    def close(self) -> list[FaceTrack]:
        over = self.open_tracks()
        self._followed, self._small = [], None
        self._shot.clear()
        return over

    def _is_same_shot(self, sample: Sample, small: Grey) -> bool:
        return (
            self._small is not None
            and self._shot[-1].picture.shape == sample.picture.shape
            and 0 < sample.time - self._shot[-1].time < _LONGEST_STEP
            and bool((cv2.absdiff(small, self._small) > _CHANGED_LEVELS).mean() < _CUT_SHARE)
        )

    def _is_free(self, place: Box) -> bool:
        return not any(overlap(place, one.head.box) for one in self._followed if one.is_in_sight)

    def _advance(self, sample: Sample) -> list[Followed]:
        """Returns the faces that were lost. A panel's faces take turns, so that it costs little more than one."""
        before, self._followed = self._followed, []
        for one in sorted(before, key=lambda one: not one.is_in_sight):
            if sample.time - one.last_seen <= _LONGEST_HIDDEN and self._is_free(one.head.box):
                one.advance(sample)
                self._followed += [one] * (sample.time - one.end <= _LONGEST_LOST)
        in_sight = [one for one in self._followed if one.is_in_sight]
        for one in sorted(in_sight, key=lambda one: one.looked_at)[:_LOOKS_A_SAMPLE]:
            if one.sightings < 2 or sample.time - one.last_seen >= _LOOK_EVERY:
                one.look(sample)
        return [one for one in before if one not in self._followed]

    def _places(self, sample: Sample, small: Grey) -> list[Box]:
        """Scans are the main cost. They come at a cut or a loss, and else by the clock, which a replay repeats."""
        scale = len(sample.picture) / len(small)
        if not self._shot:
            return places_of_faces(small, scale)
        turns = {second % 4 for second in range(int(self._shot[-1].time) + 1, int(sample.time) + 1)}
        if 0 in turns or (2 in turns and not self._followed):
            return places_of_faces(small, scale)
        return places_of_faces(small, scale, in_profile=True) if 1 in turns and not self._followed else []


def _tracks(followed: list[Followed]) -> list[FaceTrack]:
    """What the cascades saw only once is more often a pattern than a face."""
    return [one.track() for one in followed if one.sightings > 1]
