"""The parts of the live path, without real time."""

import io
import sqlite3
import threading
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import sqlalchemy
from conftest import CRAWL, SMALL
from fastapi.testclient import TestClient
from frames import samples_of
from live import eventually
from live_stages import ENGLISH, ZERO, SinkStage, said, updates_from
from newsspot.app.demo.footage import Footage, Shown
from newsspot.app.recorder import recorder_app
from newsspot.core.pictures import unpacked
from newsspot.core.records.alerts import Rule
from newsspot.core.records.cues import Cue
from newsspot.core.records.live import Frame, Outage
from newsspot.core.records.samples import Sample, Span
from newsspot.index import upkeep
from newsspot.index.batch import Batch
from newsspot.index.store import Store
from newsspot.ingest.recording import recordings
from newsspot.match.learned.reader import Reader
from newsspot.pipeline.live import tasks as task_module
from newsspot.pipeline.live.queues import FrameQueue
from newsspot.pipeline.live.runner import Moved, run
from newsspot.pipeline.live.tasks import Tasks
from newsspot.pipeline.live.updates import Update
from newsspot.pipeline.live.work.channel import ChannelWorker
from newsspot.pipeline.live.work.troubles import PictureTroubles
from newsspot.pipeline.live.work.workers import Workers
from newsspot.query.scope import Scope
from PIL import Image


def flicker(second):
    return np.full((90, 160), 99 + second % 2 * 50, np.uint8)


def frame(second, channel="one", **others):
    return Frame(channel, ZERO, second, time.time(), Sample(second, flicker(second)), **others)


def through_a_worker(messages):
    worker = ChannelWorker("one")
    return [update for message in messages for update in worker.take(message, ENGLISH)] + worker.close()


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_offsets_move_only_after_a_flush_has_been_confirmed(is_confirmed):
    steps, polls = [], iter([["a"], ["b"], None])

    class Transport:
        def poll(self):
            return next(polls)

        def commit(self, replay_from):
            steps.append(replay_from)

    class Stage:
        take = steps.extend

        def flush(self):
            steps.append("flush")
            return {"one": 5}

    run(Transport(), Stage(), lambda: steps.append("confirm") or is_confirmed, 0, lambda: None)
    commit = ["flush", "confirm", {"one": 5}] if is_confirmed else ["flush", "confirm"]
    assert steps == ["a", *commit, "b", *commit, *commit]


def test_a_thread_that_dies_ends_the_service_and_one_that_hangs_is_unhealthy(monkeypatch):
    monkeypatch.setattr(task_module, "_LONGEST_STALL", 0.01)
    with pytest.raises(ZeroDivisionError), Tasks() as tasks:
        tasks.start("hanging", lambda: (tasks.beat(), tasks.stopping.wait()))
        eventually(lambda: "hanging" in tasks.faults)
        tasks.every(0.01, "dying", lambda: 1 / 0)
        assert tasks.stopping.wait(60)
        assert "service" in tasks.faults


def test_a_channel_whose_frames_fail_stops_no_other_and_is_unhealthy_until_it_recovers(caplog):
    tasks, updates = Tasks(), []
    workers = Workers(tasks, ChannelWorker, {"one": ENGLISH, "two": ENGLISH}, updates.append)
    workers.take([replace(frame(0), sample=Sample(0, np.zeros(3))), frame(0, "two")])
    workers.flush()
    assert (list(tasks.faults), {update.channel for update in updates}) == (["reading: one"], {"two"})
    workers.take([frame(1), frame(1, "two"), Moved(["two"])])
    assert workers.flush() == {"one": ZERO + 1}
    assert not tasks.faults
    caplog.clear()


def test_overload_thins_every_channel_alike_and_drops_no_subtitle():
    queue = FrameQueue()
    for second in range(100):
        for channel in "ab":
            cues = (Cue(second, "CC2"), Cue(second, "CC3")) if channel == "b" else ()
            queue.put(replace(frame(second, channel), received=time.time() + 600, cues=cues))
        queue.put(replace(frame(second, "a"), sample=Cue(second, "CC1")))
    queue.close()
    polled = [message for messages in iter(queue.poll, None) for message in messages]
    pictures = [(one.channel, one.number) for one in polled if isinstance(one.sample, Sample)]
    assert pictures == [(channel, number) for number in range(84, 100) for channel in "ab"]
    cues = [item for one in polled for item in (*one.cues, one.sample) if isinstance(item, Cue)]
    for track in "CC1", "CC2", "CC3":
        assert [cue.time for cue in cues if cue.track == track] == list(range(100))


def test_dropped_frames_and_outages_show_in_the_coverage(store):
    outage = Outage("one", Span(ZERO + 39, ZERO + 50), "no picture")
    SinkStage(store).take(*through_a_worker([*map(frame, (*range(10), *range(30, 40))), outage]))
    rows = store.sources.coverage(["one"], 0, time.time())
    assert sorted((round(row.span.start - ZERO), round(row.span.end - ZERO), row.state) for row in rows) == [
        (0, 9, "watched"),
        (9, 30, "lagging"),
        (30, 39, "watched"),
        (39, 50, "down"),
    ]
    assert [(one.state, one.reason) for one in store.live.all("one")] == [("down", "no picture")]


def test_a_recording_or_subtitles_that_stop_fire_trouble_rules(store):
    sink = SinkStage(store, Rule("trouble", on=("unrecorded", "unsubtitled"), after=5))
    cue = replace(frame(0), sample=Cue(0, "CC1", ("Good evening.",), duration=2))
    sink.writer.take(through_a_worker([cue, *(frame(second, trouble="the disk is full") for second in range(70))]))
    sink.writer.flush()
    assert sorted(alert.caption for alert in sink.alerts) == [
        "one is unrecorded: the disk is full",
        "one is unsubtitled: its subtitles have stopped",
    ]
    assert store.live.all()[0].state == "unrecorded"


@pytest.mark.parametrize(
    ("state", "picture", "counts"),
    [
        ("black", lambda second: flicker(0) * 0, (0, 0, 0)),
        ("frozen", lambda second: flicker(0), (4, 20, 18)),
        ("blind", flicker, (4, 20, 1)),
        ("blind", flicker, (0, 0, 0)),
    ],
)
def test_troubles_of_the_picture_are_noticed(state, picture, counts):
    troubles = PictureTroubles()
    for second in range(3000):
        assert not troubles.of(flicker(second), second, 4, 20, 18)
    for second in range(3000, 3400):
        found = troubles.of(picture(second), second, *counts)
    assert list(found) == [state]


def test_a_tile_has_a_colour_frame_and_the_headline_first(store):
    footage = Footage([Shown("Zorblatt wins the election", 0, 9)], CRAWL, "WORLD NEWS", SMALL)
    red = np.tile(np.array([90, 220], np.uint8), (9, 16, 1))
    SinkStage(store).take(*updates_from([replace(one, chroma=red) for one in samples_of(footage, 4)]))
    one, two = store.live.all()
    assert (one.state, two.state, one.captions[0].lower()) == ("watched", "not watched", "zorblatt wins the election")
    assert len(one.captions) > 2
    reds, _, blues = np.asarray(Image.open(io.BytesIO(store.live.frame("one")))).mean((0, 1))
    assert reds > blues + 50


def test_frames_that_meet_no_rule_share_one_transaction(tmp_path):
    with Store.open(tmp_path, create=True) as store:
        sink, commits = SinkStage(store, Rule("z", "flood")), []
        sqlalchemy.event.listen(store.backend.engine, "commit", commits.append)
        for number in range(20):
            sink.writer.take([said(f"Item {number}", 10 * number)])
        assert not commits
        sink.writer.take([said("A flood", 300)])
        assert (len(commits), len(sink.alerts), len(list(store.scan(Scope())))) == (1, 1, 21)


def test_only_what_may_alert_is_written_at_once(tmp_path):
    with Store.open(tmp_path, create=True) as store:
        sink, commits = SinkStage(store, Rule("z", "flood")), []
        sqlalchemy.event.listen(store.backend.engine, "commit", commits.append)

        def take(start, *texts):
            """A sentence as it grows. Returns how many transactions and alerts there have been."""
            for text in texts:
                sink.writer.take([said(text, start, is_whole=text.endswith("."))])
            return len(commits), len(sink.alerts)

        assert take(0, "A flood", "A flood closes the", "A flood closes the old bridge.") == (1, 1)
        sink.writer.flush()
        assert take(60, "A flood", "A flood closes the", "A flood closes the old bridge.") == (3, 1)
        assert take(120, "A flood", "A flood closes the") == (4, 1)
        assert take(120, "A flood closes the airport") == (5, 2)
        assert [(alert.caption, alert.held) for alert in sink.stored()] == [
            ("A flood closes the old bridge.", 1),
            ("A flood closes the airport", 0),
        ]


def is_read_as_stored(passage, pictures):
    return Reader(("en",)).read([unpacked(one) for one in pictures]).stored() == passage.reading


def test_an_item_that_is_scrolling_in_alerts_at_once_and_is_stored_only_as_its_picture_reads(store):
    item = "The council votes to close seven libraries and two pools before the winter as its budget shrinks"
    updates = updates_from(samples_of(Footage([], [item], format=SMALL), 9))
    drafts = [passage for update in updates for passage in update.batch.passages if passage.is_draft]
    assert ["pools" in draft.text for draft in drafts[:2] + drafts[-2:]] == [False, False, True, True]
    sink = SinkStage(store, Rule("pools", "pools"))
    for draft in drafts:
        sink.take(Update(Batch(draft.origin, [draft])))
        assert len(sink.alerts) == len(list(store.scan(Scope()))) == ("pools" in draft.text)
    (stored,) = store.scan(Scope())
    assert is_read_as_stored(stored, store.passages.pictures(stored.id))


def test_early_pictures_are_read_as_stored_and_a_clear_caption_keeps_its_first():
    footage = Footage([Shown("Zorblatt wins the election", 1, 4)], CRAWL, "WORLD NEWS", SMALL)
    given = [passage for update in updates_from(samples_of(footage, 9)) for passage in update.batch.passages]
    early = [passage for passage in given if not passage.is_whole]
    assert {passage.kind for passage in early} == {"caption", "crawl"}
    for passage in given:
        assert passage.is_draft == (passage.kind == "crawl" and not passage.is_whole)
        assert passage.is_draft or is_read_as_stored(passage, passage.pictures)
    last = {passage.key: passage for passage in given if passage.is_whole}
    assert all(last[one.key].revision > one.revision for one in early if one.kind == "crawl")
    assert len({one.pictures for one in given if one.text == "Zorblatt wins the election"}) == 1


def test_a_busy_worker_reads_crawls_less_often_and_ends_with_the_same_passages_and_alerts(tmp_path):
    samples = samples_of(Footage([Shown("Zorblatt wins the election", 4, 7)], CRAWL, format=SMALL), 18)

    def outcome(is_busy, lag):
        updates = updates_from(samples, is_busy=is_busy, lag=lag)
        given = {(one.kind, one.key, one.revision) for update in updates for one in update.batch.passages}
        with Store.open(tmp_path / f"{is_busy}{lag}", create=True) as store:
            sink = SinkStage(store, *(Rule(word, word, cooldown=0) for word in ("zorblatt", "storm", "airport")))
            sink.take(*updates)
            stored = Counter(one.reading for one in store.scan(Scope()))
        return Counter(kind for kind, *_ in given), stored, sorted(alert.rule for alert in sink.alerts)

    (calm_counts, *calm), (busy_counts, *busy) = outcome(False, 0), outcome(True, -600)  # never behind
    behind_counts, *behind = outcome(True, 5)
    assert behind == busy == calm
    assert behind_counts["crawl"] < busy_counts["crawl"]
    assert set(busy[1]) == {"zorblatt", "storm", "airport"}
    assert behind_counts["caption"] == busy_counts["caption"] == calm_counts["caption"]
    assert busy_counts["crawl"] < 0.7 * calm_counts["crawl"]


def test_pruning_takes_the_oldest_pieces_of_any_channel_and_no_saved_clip(tmp_path):
    now = round(time.time())
    for channel, age in ("one", 30), ("two", 20), ("one", 10), ("two", 0):
        piece = recordings.folder_of(tmp_path, recordings.ROLLING, channel) / f"{(now - age) * 1000}.ts"
        piece.parent.mkdir(parents=True, exist_ok=True)
        piece.write_bytes(bytes(100))
    (saved,) = recordings.save(tmp_path, "one", Span(now - 25, now - 15))
    recordings.prune(tmp_path, recordings.Limits(size=250, free=0))
    assert sorted(now - recordings.began(piece) for piece in tmp_path.glob("recordings/*/*")) == [0, 10]
    assert (now - recordings.began(saved), saved.stat().st_size) == (30, 100)


def test_a_full_disk_is_named_and_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(task_module, "_PAUSE_BEFORE_RETRY", 0.01)
    with Store.open(tmp_path, create=True) as store:
        sink, pages = SinkStage(store, Rule("z", "flood")), [1]

        def limit(connection: sqlite3.Connection, *_):
            connection.execute(f"PRAGMA max_page_count = {pages[0]}")

        sqlalchemy.event.listen(store.backend.engine, "checkout", limit)
        updates = [said(f"Flood {number} " + "in the north " * 100, 10 * number) for number in range(20)]
        writing = threading.Thread(target=sink.writer.take, args=(updates,))
        writing.start()
        assert "full" in eventually(lambda: sink.tasks.faults.get("storing"))
        pages[0] = 10**6
        writing.join()
        assert (len(sink.alerts), len(sink.stored()), sink.tasks.faults) == (20, 20, {})


def test_an_update_that_cannot_be_stored_is_set_aside_and_stops_no_other(store):
    sink, bad = SinkStage(store, Rule("z", "flood")), said("A storm", 20, channel="two")
    bad.batch.coverage.append(("watched", None))
    sink.writer.take([bad, said("A flood", 0)])
    assert (sink.set_aside, len(sink.alerts)) == ([bad], 1)


def test_pruning_by_age_takes_alerts_too(store):
    sink = SinkStage(store, Rule("z", "flood", targets=("hook",)))
    sink.take(said("A flood", 0), said("The flood is over", 1000))
    upkeep.prune(store, ZERO + 500)
    assert [alert.caption for alert in sink.stored()] == ["The flood is over"]


def test_a_lease_has_one_holder_until_it_lapses(store):
    lease = store.live.lease
    assert [lease("a", "one", 600), lease("a", "two", 600), lease("a", "one", -1), lease("a", "two", 600)] == [
        True,
        False,
        True,
        True,
    ]


def test_a_recorder_serves_only_pieces_and_only_with_its_token(tmp_path):
    folder = recordings.folder_of(tmp_path, recordings.ROLLING, "../one")
    folder.mkdir(parents=True)
    (folder / "5000.ts").write_bytes(b"piece")
    (folder / "notes.txt").write_text("private")
    asked = {"channel": "../one", "start": 0, "end": 9}
    with TestClient(recorder_app(tmp_path, "token"), headers={"Authorization": "Bearer token"}) as client:
        assert client.get("/recordings", params=asked).json() == {"5000.ts": 5}
        assert client.get("/recordings/5000.ts", params=asked).content == b"piece"
        assert client.get("/recordings/notes.txt", params=asked).status_code == 404
        assert client.get("/recordings/5000.ts", params=asked, headers={"Authorization": "x"}).status_code == 401
