"""Faces here are drawn, so that no photograph of a real person is in the repository."""

import json
import shutil
import time
from dataclasses import replace
from functools import cache
from itertools import combinations
from math import inf

import av
import cv2
import msgspec
import numpy as np
import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from newsspot.alert.polling import Poller
from newsspot.alert.rules import Orders, Rule, Tuning
from newsspot.app.commands.people import people
from newsspot.app.demo.footage import Footage, Format, Shown
from newsspot.app.sink import Sink
from newsspot.app.worker import Worker
from newsspot.core.errors import KeywordError, UsageError
from newsspot.core.live import WATCHED, Frame
from newsspot.core.records import Sample, Span
from newsspot.detect.tracker import Tracker
from newsspot.faces.clusters import SAME_PERSON, same_people
from newsspot.faces.constrained_kmeans import constrained_kmeans, first_members
from newsspot.faces.detection import faces_in_still, portrait
from newsspot.faces.features import description
from newsspot.faces.tracker import FaceTrack, FaceTracker
from newsspot.index.archive import Archive
from newsspot.index.captions import entry_of, store
from newsspot.index.face_links import name_faces
from newsspot.index.faces import face_picture, store_faces
from newsspot.index.people import person_hits
from newsspot.index.people_upkeep import correct_face, forget, prune_faces
from newsspot.index.search import Scope
from newsspot.index.sources import Origin, add_source, cover
from newsspot.web.console import console

SHOTS = [  # when each begins, and who is in it
    (0, [1]), (8, [2]), (16, [3]), (24, [2]), (30, [4, 5]), (38, [6]), (50, [7]), (58, [1]), (66, []),
]  # fmt: skip
CAPTIONS = [
    Shown("Police question Vexley", 1, 6),
    Shown("Mira Zorblatt, architect", 9, 14),
    Shown("Quimby wins election", 17, 22),
    Shown("Talks with Oren Plover", 25, 29),
    Shown("Tessa Grindle", 31, 36),
    Shown("Ivo Marchand resigns", 39, 43),
    Shown("Storm closes airport", 43, 47),
    Shown("Dana Whitlock", 51, 63),
    Shown("Hugo Brandt, farmer", 67, 70),
]
SECONDS = 72


def drawn_head(person, take):
    """A head on 200 by 200 pixels, and its mask. Another `take` has another tilt, size, light and mouth."""
    own, chance = np.random.default_rng(person), np.random.default_rng([person, take])
    head, mask = np.zeros((2, 200, 200), np.uint8)

    def vary(middle, spread):
        return int(middle + own.uniform(-spread, spread))

    def oval(x, y, across, down, tone, tilt=0, line=-1):
        for layer, ink in ((head, tone), (mask, 255)):
            cv2.ellipse(layer, (x, y), (across, down), tilt, 0, 360, int(ink), line, cv2.LINE_AA)

    skin, width, eyes, apart, mouth = vary(150, 70), vary(50, 7), vary(90, 4), vary(22, 3), vary(138, 6)
    oval(100, vary(90, 10), width + vary(8, 8), vary(66, 10), vary(90, 80))
    oval(100, 106, width, vary(62, 8), skin)
    oval(vary(100, 20), vary(46, 8), vary(35, 12), vary(14, 8), vary(60, 50), vary(0, 30))
    brow, slant, thick, socket, has_glasses = vary(13, 4), vary(0, 16), vary(4, 2), vary(8, 2), own.random() < 0.3
    for side in (-1, 1):
        oval(100 + side * apart, eyes, 15, socket, skin * 0.6)
        oval(100 + side * apart, eyes, 7, 4, skin * 0.15)
        oval(100 + side * apart, eyes - brow, 14, thick, skin * 0.35, side * slant)
        if has_glasses:
            oval(100 + side * apart, eyes, 18, 13, 30, line=2)
    oval(100, mouth - vary(19, 3), vary(10, 4), 4, skin * 0.6)
    oval(100, mouth, vary(19, 6), int(chance.integers(3, 6)), skin * 0.45)
    folds = cv2.GaussianBlur(own.normal(size=(200, 200)), (0, 0), 3.5)
    light = 1 + chance.uniform(-0.2, 0.2) * np.linspace(-1, 1, 200)
    head = cv2.GaussianBlur(head * light * (1 + 0.6 * (folds + folds[:, ::-1])), (0, 0), 1.5)
    turn = cv2.getRotationMatrix2D((100, 100), chance.uniform(-5, 5), chance.uniform(0.92, 1.05))
    return cv2.warpAffine(head, turn, (200, 200)).clip(0, 255), cv2.warpAffine(mask, turn, (200, 200)) / 255


def scene(cast, take, backdrop):
    tones = np.random.default_rng(backdrop).integers(20, 220, (5, 8), np.uint8)
    picture = cv2.resize(tones, (640, 360), interpolation=cv2.INTER_CUBIC)
    for place, person in enumerate(cast, 1):
        head, mask = drawn_head(person, take)
        area = picture[30:230, 640 * place // (len(cast) + 1) - 100 + take % 3 * 4 :][:, :200]
        area[:] = head * mask + area * (1 - mask)
    return picture


class People(Footage):
    def sample(self, time):
        start, cast = max(shot for shot in SHOTS if shot[0] <= time)
        picture = scene(cast, time, start)
        picture[265:] = cv2.cvtColor(self.frame(time), cv2.COLOR_RGB2GRAY)[265:]
        return Sample(float(time), picture)


@cache
def samples():
    footage = People(CAPTIONS, ["Lena Harrowgate, pilot", "Rail strike ends"], format=Format(640, 360))
    return [footage.sample(time) for time in range(SECONDS)]


def tracks_in(samples):
    tracker = FaceTracker()
    return [track for sample in samples for track in tracker.update(sample)] + tracker.close()


def new_source(archive, name="news", live=False):
    return add_source(
        archive, Origin(name, name, 0, name, None, None, archive.reader_id(("en",), ()), 1000, True, live)
    )


def found(archive, *names, scope=None):
    return sorted((hit.start, hit.end) for hit in person_hits(archive, names, scope or Scope()))


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """Stored as a live run does: open tracks again and again, with names given along the way."""
    with Archive(tmp_path_factory.mktemp("faces"), create=True) as archive:
        archive.rows("PRAGMA synchronous = OFF")
        source = new_source(archive, live=True)
        reader, faces = archive.reader(1), FaceTracker()
        lines = Tracker(reader.same_text)
        for sample in samples():
            captions, tracks, is_due = lines.update(sample), faces.update(sample), sample.time % 5 == 0
            store(archive, source, [entry_of(one, reader) for one in captions + lines.open_captions() * is_due])
            store_faces(archive, source, tracks + faces.open_tracks() * is_due)
            cover(archive, source, WATCHED, [Span(0, sample.time)])
            name_faces(archive)
        assert found(archive, "Zorblatt")
        archive.rows("UPDATE sources SET done_until = ?", inf)
        name_faces(archive)
    return archive.folder


@pytest.fixture
def archive(watched, tmp_path):
    with Archive(shutil.copytree(watched, tmp_path / "archive")) as copy:
        yield copy


def test_each_face_in_each_shot_is_one_track(archive):
    ends = [start for start, _ in SHOTS[1:]]
    expected = [(start, end - 1) for (start, cast), end in zip(SHOTS, ends, strict=False) for _ in cast]
    assert sorted(map(tuple, archive.rows("SELECT start, end FROM faces"))) == expected


def test_a_name_reaches_a_shot_that_has_no_name(archive):
    assert found(archive, "Zorblatt") == found(archive, "ज़ोरब्लाट", "mira zorblatt") == [(8, 15), (24, 29)]
    later, first = person_hits(archive, ["Zorblatt"], Scope())
    assert later.inferred
    assert 0.5 < later.score < first.score < 1
    assert cv2.imdecode(np.frombuffer(face_picture(archive, later.id), np.uint8), 0).shape == (96, 96)
    assert found(archive, "Zorblatt", scope=Scope(["news"], since=1020)) == [(24, 29)]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("Quimby", id="the subject of a headline"),
        pytest.param("Plover", id="within a sentence"),
        pytest.param("Grindle", id="two faces"),
        pytest.param("Marchand", id="one of several headlines"),
        pytest.param("Whitlock", id="outstays the face"),
        pytest.param("Brandt", id="no face"),
        pytest.param("Harrowgate", id="in a crawl"),
    ],
)
def test_a_mention_names_nobody(archive, name):
    assert found(archive, name) == []


def test_a_replay_adds_nothing(archive):
    before = [tuple(row) for row in archive.rows("SELECT id, start, end FROM faces")]
    for first in (0, 11, 33):
        store_faces(archive, 1, tracks_in(samples()[first:38]))
    assert [tuple(row) for row in archive.rows("SELECT id, start, end FROM faces")] == before


def test_corrections_spread_and_can_be_undone(archive):
    correct_face(archive, "face-1", "Nora Castellan", True)
    assert found(archive, "castellan") == [(0, 7), (58, 65)]
    correct_face(archive, "face-1", "nora castellan", None)
    assert found(archive, "castellan") == []
    later, first = person_hits(archive, ["Zorblatt"], Scope())
    for wrong, left in ((later, [(8, 15)]), (first, [])):
        correct_face(archive, wrong.id, "Zorblatt", False)
        assert found(archive, "Mira Zorblatt") == left
        correct_face(archive, wrong.id, "Zorblatt", None)
        assert len(found(archive, "Mira Zorblatt")) == 2


def test_a_still_takes_a_name_by_likeness(archive):
    (track,) = FaceTracker().update(Sample(0, scene([2], 99, 8), page=3))
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(track), type=FaceTrack) == track
    assert track.is_sound
    for fault in ({"portraits": b""}, {"portraits": track.portraits[:700]}, {"end": inf}):
        assert not replace(track, **fault).is_sound
    store_faces(archive, new_source(archive, "photo"), [track, replace(track, revision=0)])
    name_faces(archive)
    assert [hit.page for hit in person_hits(archive, ["Zorblatt"], Scope(["photo"]))] == [3]


def test_forgetting_leaves_no_bytes(archive):
    ids = [int(hit.id.removeprefix("face-")) for hit in person_hits(archive, ["Zorblatt"], Scope())]
    stored = "SELECT portraits, description FROM face_portraits JOIN face_descriptions USING (face) WHERE face = ?"
    pieces = [blob[at : at + 40] for face in ids for blob in archive.rows(stored, face)[0] for at in (700, 1500)]

    def on_disk():
        files = b"".join(path.read_bytes() for path in archive.folder.glob("archive.db*"))
        return [piece for piece in pieces if piece in files]

    assert on_disk()
    assert len(forget(archive, "Zorblatt")) == 2
    assert not on_disk()
    assert not found(archive, "Zorblatt")
    prune_faces(archive, 1040)
    assert len(forget(archive, None)) == 3
    assert not any(archive.value(f"SELECT count(*) FROM face_{table}") for table in ("portraits", "ties", "links"))


def test_bad_ids_and_names_are_refused(archive):
    for face in ("face-99", "face-", "12-3-4", "9" * 40):
        with pytest.raises(UsageError, match="no face"):
            face_picture(archive, face)
    with pytest.raises(KeywordError):
        correct_face(archive, 1, "…", True)


def test_the_commands(archive, tmp_path):
    def run(*arguments, expect=0):
        done = CliRunner().invoke(people, [*map(str, arguments), "--data", str(archive.folder)], catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done.stdout

    run("name", "face-1", "Nora", "Castellan")
    assert "Nora Castellan" in run("list")
    assert json.loads(run("list", "--json").splitlines()[-1])["corrections"] == {"Nora Castellan": True}
    run("picture", "face-1", "-o", tmp_path / "one.jpg")
    run("picture", "face-1", "-o", tmp_path / "one.jpg", expect=1)
    run("forget", expect=2)
    run("forget", "Castellan")
    assert "face-1 " not in run("list")
    run("forget", "--all")
    assert run("list") == ""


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


def test_faces_from_the_command_line_to_the_console(tmp_path, cli):
    with av.open(str(tmp_path / "a.mkv"), "w") as video:
        stream = video.add_stream("ffv1", 1, width=640, height=360, pix_fmt="gray")
        for sample in samples()[:32]:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(sample.picture, "gray")))
    cli("index", tmp_path / "a.mkv", "--data", tmp_path)
    assert not cli("search", "person:Zorblatt", "--data", tmp_path, "--json").rows
    cli("index", tmp_path / "a.mkv", "--data", tmp_path, "--faces", "--start", "2026-05-04 18:00")
    hits = cli("search", "person:Zorblatt", "--data", tmp_path, "--json").rows
    assert [(hit["start"], hit["inferred"]) for hit in hits] == [(24, True), (8, True)]
    assert cli("report", "person:Zorblatt plover", "--data", tmp_path, "--json").rows[0]["appearances"] == 1
    client = TestClient(console(tmp_path), "http://127.0.0.1")
    assert all(client.get(f"/api/hits/{hits[0]['id']}/{part}").is_success for part in ("picture", "clip"))
    lesson = client.post("/api/face-lessons", json={"hit": hits[0]["id"], "word": "Zorblatt", "is_right": False}).json()
    assert len(client.get("/api/search?q=person:Zorblatt").json()["hits"]) == 1
    client.delete(f"/api/face-lessons/{lesson['id']}")
    assert len(client.get("/api/search?q=person:Zorblatt").json()["hits"]) == 2


def test_a_live_channel_alerts_on_a_face(tmp_path):
    orders, zero = Orders((Rule("p", "person:Zorblatt"),), {"one": Tuning(faces=True)}), time.time() - 32
    worker = Worker("one", orders)
    with Archive(tmp_path, create=True) as archive:
        for number, sample in enumerate(samples()[:32]):
            Sink(archive, orders).take(worker.take(Frame("one", zero, number, time.time(), sample, b"preview"), orders))
        name_faces(archive)
        (alert,) = Poller(archive).alerts(orders)
    assert (alert.caption, alert.picture) == ("Zorblatt (inferred from a face)", None)
