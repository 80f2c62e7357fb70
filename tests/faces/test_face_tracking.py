import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from math import inf

import msgspec
import numpy as np
import pytest
from drawn_faces import scene
from newsspot.core.records.samples import Sample
from newsspot.faces.clusters import SAME_PERSON, same_people
from newsspot.faces.constrained_kmeans import constrained_kmeans, first_members
from newsspot.faces.detection import faces_in_still, portrait
from newsspot.faces.features import description
from newsspot.faces.tracker import FaceTracker
from newsspot.faces.tracks import FaceTrack


def tracks_in(samples):
    tracker = FaceTracker()
    return [track for sample in samples for track in tracker.update(sample)] + tracker.close()


def test_a_track_survives_a_message_and_a_damaged_one_is_known():
    (track,) = tracks_in([Sample(0, scene([2], 99, 8), page=3)])
    assert (track.page, track.frame) == (3, (640, 360))
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(track), type=FaceTrack) == track
    assert track.is_sound
    for fault in ({"portraits": b""}, {"portraits": track.portraits[:700]}, {"description": b"1"}, {"end": inf}):
        assert not replace(track, **fault).is_sound


def test_storing_and_searching_load_no_face_detector():
    program = (
        "import sys, newsspot.index.people, newsspot.pipeline.extractor;"
        "assert not {'newsspot.faces.detection', 'newsspot.faces.features'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (360, 640)])
def test_blank_and_odd_frames_have_no_faces(shape):
    blank = np.zeros(shape, np.uint8)
    assert tracks_in([*(Sample(time, blank) for time in range(6)), Sample(0, blank, page=1)]) == []


def described(person, take):
    picture = scene([person], take, 1000 * take + person)
    return [description([portrait(picture, face.box)]) for face in faces_in_still(picture)[:1]]


def test_the_threshold_parts_drawn_strangers():
    pairs = np.array([both for person in range(50) if len(both := described(person, 0) + described(person, 1)) == 2])
    likeness = pairs[:, 0] @ pairs[:, 1].T
    assert (likeness[~np.eye(len(pairs), dtype=bool)] >= SAME_PERSON).mean() < 0.001
    assert (np.diag(likeness) >= SAME_PERSON).mean() > 0.8


def test_faces_in_one_frame_are_never_one_person():
    twins = np.array(described(2, 0) * 3)
    assert same_people(twins, [], [])[0, 1:].all()
    assert np.count_nonzero(same_people(twins, [], [(1, 2)])[0, 1:]) == 1


def test_constraints_teach_the_metric():
    """Two long clouds side by side, which plain k-means cuts across."""
    truth = np.arange(60) % 2
    points = (np.random.default_rng(0).normal(size=(60, 2)) * [1.5, 0.08] + np.outer(truth, [0, 1])).astype(np.float32)

    def agreement(labelled):
        pairs = list(combinations(range(labelled), 2))
        must, cannot = ([(a, b) for a, b in pairs if (truth[a] == truth[b]) == same] for same in (True, False))
        right = (constrained_kmeans(points, first_members(points, 2, must, cannot), must, cannot) == truth).mean()
        return max(right, 1 - right)

    assert agreement(0) < 0.7
    assert agreement(20) == 1


def test_a_cut_between_guests_before_one_backdrop_ends_the_track():
    tracks = tracks_in([Sample(time, scene([1 + time // 6], 0, 1)) for time in range(12)])
    assert [(track.start, track.end) for track in tracks] == [(0, 5), (6, 11)]


def test_a_track_outlasts_a_passing_arm():
    pictures = [scene([1], time, 1) for time in range(8)]
    pictures[3][60:200, 230:410] = 255
    assert [(one.start, one.end) for one in tracks_in(map(Sample, range(8), pictures, strict=False))] == [(0, 7)]
