"""Turn one channel's samples into tracks of faces."""

from collections import deque

import cv2

from ..core.arrays import Grey
from ..core.records.samples import Box, Sample
from .detection import SCAN_ROWS, face_near, faces_in_still, overlap, places_of_faces, shrunk
from .following import FEWEST_SIGHTINGS, FollowedFace
from .tracks import FaceTrack

# In seconds.
_FOLLOW_BACK = 6.0
_LONGEST_STEP = 6.0  # between two samples of one shot
_LONGEST_FACELESS = 10.0  # for a head that is followed, but shows no face
_LONGEST_OUT_OF_SIGHT = 2.5
_CHECK_EVERY = 1.5
_SCAN_EVERY = 4

_CHECKS_A_SAMPLE, _NEW_PLACES_A_SAMPLE = 2, 4
_CHANGED_LEVELS, _CUT_SHARE = 24, 0.5  # at a cut, this share of the pixels changes by so many grey levels


class FaceTracker:
    """A face in doubt starts a new track. Clustering can join two tracks, but cannot part the people in one."""

    def __init__(self) -> None:
        self._followed: list[FollowedFace] = []
        self._shot: deque[Sample] = deque(maxlen=8)
        self._small: Grey | None = None
        self._run: float | None = None

    def update(self, sample: Sample) -> list[FaceTrack]:
        """Take in a sample, and return the tracks that are now over."""
        if sample.page is not None:
            return [FollowedFace(sample, face, 0, []).track() for face in faces_in_still(sample.picture)]
        if self._run is None:
            self._run = sample.time
        small = shrunk(sample.picture, SCAN_ROWS)
        over = [] if self._is_same_shot(sample, small) else self.close()
        were_in_sight = self._in_sight()
        over += _tracks(self._advance(sample))
        self._check_some(sample)
        if not all(one.is_in_sight for one in were_in_sight):  # a new face must not be followed back into a lost one
            self._shot.clear()
        earlier = [one for one in self._shot if sample.time - one.time <= _FOLLOW_BACK]
        places = [place for place in self._scan(sample, small) if self._is_free(place)]
        for place in places[:_NEW_PLACES_A_SAMPLE]:
            face = face_near(sample.picture, place)
            if face and self._is_free(face.box):
                self._followed.append(FollowedFace(sample, face, self._run, earlier))
        self._shot.append(sample)
        self._small = small
        return over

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

    def _in_sight(self) -> list[FollowedFace]:
        return [one for one in self._followed if one.is_in_sight]

    def _is_free(self, place: Box) -> bool:
        return not any(overlap(place, one.head.box) for one in self._in_sight())

    def _advance(self, sample: Sample) -> list[FollowedFace]:
        """Move each head to its place in the sample, and return those that are lost for good."""
        before, self._followed = self._followed, []
        for one in sorted(before, key=lambda one: not one.is_in_sight):  # those in sight claim their places first
            if sample.time - one.last_seen <= _LONGEST_FACELESS and self._is_free(one.head.box):
                one.advance(sample)
                if sample.time - one.end <= _LONGEST_OUT_OF_SIGHT:
                    self._followed.append(one)
        return [one for one in before if one not in self._followed]

    def _check_some(self, sample: Sample) -> None:
        """A panel's faces take turns at the cascades, so that it costs little more than one face."""
        for one in sorted(self._in_sight(), key=lambda one: one.checked_at)[:_CHECKS_A_SAMPLE]:
            if one.sightings < FEWEST_SIGHTINGS or sample.time - one.last_seen >= _CHECK_EVERY:
                one.check(sample)

    def _scan(self, sample: Sample, small: Grey) -> list[Box]:
        """Scans of the whole frame are the main cost, so most samples get none.

        One comes after a cut or a loss, and otherwise at fixed seconds of the source's clock, which a replay repeats.
        A frame with no face gets two more in each round: a frontal one and one for profiles.
        """
        scale = len(sample.picture) / len(small)
        if not self._shot:
            return places_of_faces(small, scale)
        seconds_passed = range(int(self._shot[-1].time) + 1, int(sample.time) + 1)
        turns = {second % _SCAN_EVERY for second in seconds_passed}
        if 0 in turns or (2 in turns and not self._followed):
            return places_of_faces(small, scale)
        if 1 in turns and not self._followed:
            return places_of_faces(small, scale, in_profile=True)
        return []


def _tracks(followed: list[FollowedFace]) -> list[FaceTrack]:
    return [one.track() for one in followed if one.sightings >= FEWEST_SIGHTINGS]
