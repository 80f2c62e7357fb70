import io
import json
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import av
import cv2
import newsspot
import pytest
from click.testing import CliRunner
from drawn_faces import scene
from fastapi.testclient import TestClient
from live_stages import SinkStage
from newsspot.app.commands.people import people
from newsspot.app.demo.footage import Footage, Format, Shown
from newsspot.core.errors import KeywordError, NotFoundError
from newsspot.core.records.alerts import Rule
from newsspot.core.records.live import WATCHED
from newsspot.core.records.passages import Origin
from newsspot.core.records.samples import Sample, Span
from newsspot.core.records.terms import Term
from newsspot.core.times import utc
from newsspot.faces.names import gives_name, may_give_a_name
from newsspot.faces.tracker import FaceTracker
from newsspot.index.batch import Batch
from newsspot.index.people import (
    correct_face,
    face_corrections,
    face_picture,
    forget,
    latest_faces,
    name_faces,
    person_hits,
    undo_face_correction,
)
from newsspot.index.search import search
from newsspot.index.store import Store
from newsspot.match.readings import text_reading
from newsspot.match.term_sets import TermSet
from newsspot.pipeline.extractor import Extractor, ExtractorSettings
from newsspot.pipeline.live.updates import Update
from newsspot.query.forms import Vocabulary
from newsspot.query.scope import Scope
from newsspot.web.console import console
from PIL import Image

SHOTS = [  # when each begins, and who is in it
    (0, [1]), (8, [2]), (16, [3]), (24, [2]), (30, [4, 5]), (38, [6]), (50, [7]), (58, [1]), (66, []), (72, [8]),
    (80, [9]), (88, []),
]  # fmt: skip
CAPTIONS = [
    Shown("Police question Vexley", 1, 6),
    Shown("Mira Zorblatt, architect", 9, 14),
    Shown("Quimby wins election", 17, 22),
    Shown("Talks with Oren Plover", 25, 29),
    Shown("Tessa Grindle", 31, 36),
    Shown("Ivo Marchand", 39, 43),
    Shown("Storm Closes Airport", 43, 47),
    Shown("Dana Whitlock", 51, 63),
    Shown("Hugo Brandt, farmer", 67, 70),
    Shown("Lucan Ferrow\nAdviser to President Ostrander", 73, 78),
    Shown("SPORT", 81, 86),
]
SECONDS, ZERO = 102, 1000
FIRST, SECOND = [(0, 7), (58, 65)], [(8, 15), (24, 29)]  # the stays of the first two people


@cache
def samples():
    footage = Footage(CAPTIONS, ["Lena Harrowgate, pilot", "Rail strike ends"], format=Format(640, 360))
    made = []
    for time in range(SECONDS):
        start, cast = max(shot for shot in SHOTS if shot[0] <= time)
        picture = scene(cast, time, start)
        picture[240:] = cv2.cvtColor(footage.frame(time), cv2.COLOR_RGB2GRAY)[240:]
        made.append(Sample(float(time), picture))
    return made


def stays(store, *names, scope=None):
    return sorted((found.hit.start, found.hit.end) for found in person_hits(store, names, scope or Scope()))


def all_faces(store):
    return store.faces.newest(Scope(), None)


def face_at(store, start):
    return next(f"face-{face.id}" for face in all_faces(store) if face.start == start)


@cache
def live_batches():
    """As a live run gives them, with the open tracks again and again."""
    origin = Origin("news", "news", ZERO, is_dated=True, is_live=True, languages=("en",))
    extractor = Extractor(origin, ExtractorSettings(faces=True, snapshots=False, is_live=True))
    batches = []
    for sample in samples():
        batch = extractor.feed(sample)
        if sample.time % 5 == 0:
            batch.extend(extractor.open())
        batch.coverage.append((WATCHED, Span(0, sample.time)))
        batches.append(batch)
    return batches


def watch_into(store):
    for batch in live_batches():
        store.write(batch)
        name_faces(store)


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    with Store.open(tmp_path_factory.mktemp("faces"), create=True) as store:
        watch_into(store)
        return store.folder


@pytest.fixture
def store(watched, tmp_path):
    with Store.open(shutil.copytree(watched, tmp_path / "archive")) as copy:
        yield copy


def test_each_face_in_each_shot_is_one_track(store):
    ends = [start for start, _ in SHOTS[1:]]
    expected = [(start, end - 1) for (start, cast), end in zip(SHOTS, ends, strict=False) for _ in cast]
    assert sorted((face.start, face.end) for face in all_faces(store)) == expected


def test_a_name_reaches_a_shot_that_has_no_name(store):
    assert stays(store, "Zorblatt") == stays(store, "ज़ोरब्लाट", "mira zorblatt") == SECOND
    later, first = (found.hit for found in person_hits(store, ["Zorblatt"], Scope()))
    assert later.inferred
    assert 0.5 < later.score < first.score < 1
    assert Image.open(io.BytesIO(face_picture(store, later.id))).size == (96, 96)
    assert stays(store, "Zorblatt", scope=Scope(channels=("NEWS",), since=ZERO + 20)) == [(24, 29)]


def test_a_live_channel_alerts_once_on_a_face(tmp_path):
    with Store.open(tmp_path, create=True) as store:
        sink = SinkStage(store, Rule("architect", "person:Zorblatt"))
        for batch in live_batches():
            sink.take(Update(batch))
            name_faces(store)
        (alert,) = sink.stored()
        assert (alert.caption, alert.span.start) == ("Zorblatt (inferred from a face)", ZERO + 8)


def test_a_name_with_its_role_under_it(store):
    assert stays(store, "Ferrow") == [(72, 79)]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("Vexley", id="the object of a headline"),
        pytest.param("Quimby", id="the subject of a headline"),
        pytest.param("Plover", id="within a sentence"),
        pytest.param("Grindle", id="two faces"),
        pytest.param("Marchand", id="one of several headlines"),
        pytest.param("Whitlock", id="outstays the face"),
        pytest.param("Brandt", id="no face"),
        pytest.param("Harrowgate", id="in a crawl"),
        pytest.param("Ostrander", id="in a role"),
        pytest.param("Sport", id="a section's label"),
    ],
)
def test_a_mention_names_nobody(store, name):
    assert stays(store, name) == []


def test_only_names_are_listed(store):
    captions = {face.hit.caption for face in latest_faces(store, Scope(), None)}
    assert {caption.split()[0] for caption in captions - {None}} == {"Mira", "Lucan"}


@pytest.mark.parametrize(
    ("language", "caption", "name", "expected"),
    [
        ("en", "President Zorblatt", "Zorblatt", True),
        ("en", "President Zorblatt resigns", "Zorblatt", False),
        ("en", "MIRA ZORBLATT ARCHITECT", "Zorblatt", True),
        ("en", "ZORBLATT WINS VOTE", "Zorblatt", False),
        ("en", "TALKS WITH ZORBLATT", "Zorblatt", False),
        ("de", "Mira von der Zorblatt, Architektin", "Zorblatt", True),
        ("hi", "अरविंद केजरीवाल, संयोजक", "केजरीवाल", True),
        ("hi", "केजरीवाल ने कहा", "केजरीवाल", False),
        ("zh", "王小明 教授", "王小明", True),
    ],
)
def test_captions_that_give_a_name(language, caption, name, expected):
    reading = text_reading(caption, (language,))
    (match,) = reading.find(TermSet([Term(name)]))
    assert gives_name(reading, match, Vocabulary((language,)).frequency) == expected


@pytest.mark.parametrize(("language", "label"), [("hi", "देश"), ("en", "WORLD"), ("ar", "عاجل"), ("en", "18:00")])
def test_a_label_is_no_name(language, label):
    assert not may_give_a_name(text_reading(label, (language,)), Vocabulary((language,)).frequency)


def test_a_replay_adds_nothing(store):
    before = [(face.id, face.start, face.end) for face in all_faces(store)]
    for first in (0, 11, 33):
        tracker = FaceTracker()
        tracks = [track for sample in samples()[first:38] for track in tracker.update(sample)] + tracker.close()
        store.faces.write(all_faces(store)[0].source, tracks)
    assert [(face.id, face.start, face.end) for face in all_faces(store)] == before


def test_corrections_spread_and_can_be_undone(store):
    named = correct_face(store, face_at(store, 0), "Nora Castellan", True)
    assert stays(store, "castellan") == FIRST
    undo_face_correction(store, named)
    assert stays(store, "castellan") == []
    for start, left in ((24, [(8, 15)]), (8, [])):
        wrong = correct_face(store, face_at(store, start), "Zorblatt", False)
        assert stays(store, "Mira Zorblatt") == left
        undo_face_correction(store, wrong)
        assert stays(store, "Mira Zorblatt") == SECOND


@pytest.mark.parametrize("again", ["Nora Castellan", "Castellan"])
@pytest.mark.parametrize("is_right", [True, False])
def test_undo_brings_back_a_name_taught_earlier(store, again, is_right):
    first = correct_face(store, face_at(store, 0), "Nora Castellan", True)
    undo_face_correction(store, correct_face(store, face_at(store, 0), again, is_right))
    assert stays(store, "Nora Castellan") == FIRST
    assert [(one.id, one.name, one.channel) for one in face_corrections(store)] == [(first, "Nora Castellan", "news")]


def test_of_two_corrections_that_disagree_the_later_holds(store):
    face = face_at(store, 0)
    correct_face(store, face, "Nora Castellan", True)
    correct_face(store, face, "Ivo Castellan", False)
    assert stays(store, "Castellan") == FIRST
    correct_face(store, face, "Castellan", False)
    assert stays(store, "Castellan") == stays(store, "Nora Castellan") == []
    correct_face(store, face, "Castellan", True)
    assert stays(store, "Castellan") == stays(store, "Nora Castellan") == FIRST


def test_wrong_on_a_face_that_was_named_by_likeness(store):
    correct_face(store, face_at(store, 0), "Nora Castellan", True)
    correct_face(store, face_at(store, 58), "Castellan", False)
    assert stays(store, "Castellan") == [(0, 7)]


def test_a_still_takes_a_name_by_likeness(store):
    (track,) = FaceTracker().update(Sample(0, scene([2], 99, 8), page=3))
    photo = store.sources.add(Origin("photo", "photo.png", ZERO), "photo")
    store.write(Batch(photo.origin, faces=[track, replace(track, revision=0)]))
    name_faces(store)
    assert [found.hit.page for found in person_hits(store, ["Zorblatt"], Scope(channels=("photo",)))] == [3]


@pytest.mark.parametrize("way", ["forget", "prune", "remove the source"])
def test_erasing_leaves_no_bytes(store, way):
    faces = [face.id for face in all_faces(store) if (face.start, face.end) in SECOND]
    blobs = [*map(store.faces.portraits, faces), *store.faces.descriptions(faces).values()]
    pieces = [blob[at : at + 40] for blob in blobs for at in (700, 1500)]

    def on_disk():
        files = b"".join(path.read_bytes() for path in store.folder.glob("archive.db*"))
        return [piece for piece in pieces if piece in files]

    assert on_disk()
    if way == "forget":
        assert len(forget(store, ["Zorblatt"])) == 2
    elif way == "prune":
        assert store.faces.prune(ZERO + 30) == {"faces": 4}
        store.empty_log()
    else:
        store.sources.remove(all_faces(store)[0].source)
        store.empty_log()
    assert not on_disk()
    assert not stays(store, "Zorblatt")


def test_the_same_on_postgresql(postgres_url):
    with Store.open(postgres_url, create=True) as store:
        watch_into(store)
        assert stays(store, "Zorblatt") == SECOND
        correct_face(store, face_at(store, 0), "Nora Castellan", True)
        undo_face_correction(store, correct_face(store, face_at(store, 0), "Castellan", False))
        assert stays(store, "Castellan") == FIRST
        assert latest_faces(store, Scope(until=ZERO + 5), 1)[0].corrections == {"Nora Castellan": True}
        assert len(forget(store, ["Zorblatt"])) == 2
        assert store.faces.prune(ZERO + 30) == {"faces": 2}
        assert len(forget(store, None)) == 7


def test_the_faces_of_format_1_keep_their_names(tmp_path):
    archives = Path(__file__).parent.parent / "archives"
    shutil.unpack_archive(archives / "format1.tar.xz", tmp_path, filter="data")
    commands = json.loads((archives / "format1.json").read_text("utf-8"))["commands"]
    answers = {one["arguments"][1]: one["printed"] for one in commands if one["arguments"][1].startswith("person:")}
    with Store.open(tmp_path / "archive") as store:
        for query, hits in answers.items():
            assert [found.hit.id for found in search(store, Scope(queries=(query,)))] == [hit["id"] for hit in hits]


def test_bad_ids_and_names_are_refused(store):
    for face in ("face-99", "face-", "12-3-4", "9" * 40):
        with pytest.raises(NotFoundError, match="no face"):
            face_picture(store, face)
    for number in (1, 10**30):
        with pytest.raises(NotFoundError, match="no correction"):
            undo_face_correction(store, number)
    with pytest.raises(KeywordError):
        correct_face(store, 1, "…", True)


def test_the_commands(store, tmp_path):
    def run(*arguments, expect=0):
        done = CliRunner().invoke(people, [*map(str, arguments), "--data", str(store.folder)])
        assert done.exit_code == expect, done.output
        return done.stdout

    face = face_at(store, 0)
    run("name", face, "Nora", "Castellan")
    assert "Nora Castellan" in run("list")
    assert json.loads(run("list", "--json").splitlines()[-1])["corrections"] == {"Nora Castellan": True}
    run("name", face, "Castellan", "--wrong")
    assert stays(store, "Castellan") == []
    run("name", face, "Castellan", "--undo")
    assert stays(store, "Castellan") == FIRST
    run("name", face, "Quimby", "--undo", expect=1)
    run("picture", face, "-o", tmp_path / "one.jpg")
    run("picture", face, "-o", tmp_path / "one.jpg", expect=1)
    run("forget", expect=1)
    run("forget", "Castellan")
    assert f"{face} " not in run("list")
    run("forget", "--all")
    assert run("list") == ""


def recording(path, start, end):
    with av.open(str(path), "w") as video:
        stream = video.add_stream("ffv1", 1, width=640, height=360, pix_fmt="gray")
        for sample in samples()[start:end]:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(sample.picture, "gray")))
    return path


@pytest.mark.parametrize("parts", [[(6, 27), (7, 32)], [(7, 32), (6, 27)]])
def test_faces_count_once_in_overlapping_recordings(tmp_path, parts):
    """Both recordings hold the first stay whole. One ends within the second."""
    for start, end in parts:
        path = recording(tmp_path / f"{start}.mkv", start, end)
        newsspot.index(path, data=tmp_path, channel="one", start=utc(ZERO + start), lang="en", faces=True)
    hits = newsspot.search("person:Zorblatt", data=tmp_path)
    starts = [hit.at.timestamp() - ZERO for hit in hits]
    assert sorted((start, start + hit.end - hit.start) for start, hit in zip(starts, hits, strict=True)) == SECOND


def test_faces_from_the_command_line_to_the_console(tmp_path, cli):
    recording(tmp_path / "a.mkv", 0, 32)
    cli("index", tmp_path / "a.mkv", "--data", tmp_path)
    assert not cli("search", "person:Zorblatt", "--data", tmp_path, "--json").rows
    cli("index", tmp_path / "a.mkv", "--data", tmp_path, "--faces", "--start", "2026-05-04 18:00")
    hits = cli("search", "person:Zorblatt", "--data", tmp_path, "--json").rows
    assert [(hit["start"], hit["inferred"]) for hit in hits] == [(24, True), (8, True)]
    assert cli("report", "person:Zorblatt plover", "--data", tmp_path, "--json").rows[0]["appearances"] == 1
    with Store.open(tmp_path) as store, TestClient(console(store), "http://127.0.0.1") as client:
        assert all(client.get(f"/api/hits/{hits[0]['id']}/{part}").is_success for part in ("picture", "clip"))
        wrong = {"hit": hits[0]["id"], "word": "Zorblatt", "is_right": False}
        correction = client.post("/api/face-lessons", json=wrong).json()
        assert len(client.get("/api/search?q=person:Zorblatt").json()["hits"]) == 1
        client.delete(f"/api/face-lessons/{correction['id']}")
        assert len(client.get("/api/search?q=person:Zorblatt").json()["hits"]) == 2
