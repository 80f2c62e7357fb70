"""The work and sink stages, fed frames without waiting for them."""

import sqlite3
import time

import cv2
import numpy as np
import pytest
from conftest import CRAWL, SMALL
from live import eventually, webhook
from newsspot.alert import rule_store
from newsspot.alert.delivery import Courier
from newsspot.alert.polling import Poller
from newsspot.alert.rules import Orders, Rule, Tuning
from newsspot.app.demo.footage import Footage, Shown
from newsspot.app.health import Health
from newsspot.app.mailboxes import Mailboxes
from newsspot.app.sink import Sink
from newsspot.app.worker import Worker
from newsspot.core.errors import ArchiveError
from newsspot.core.live import Frame
from newsspot.core.records import Sample
from newsspot.index.archive import Archive
from newsspot.index.upkeep import forget_before
from newsspot.ingest.recording import recordings

HEADLINES = [
    Shown("Zorblatt wins the election", 1, 4),
    Shown("Zorblatt visits the flooded north", 4, 8),
    Shown("Zorblatt wins the election", 14, 18),
]


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path, create=True) as archive:
        yield archive


def reports(orders, seconds=20, footage=None):
    footage, zero = footage or Footage(HEADLINES, logo="ZORBLATT", format=SMALL), time.time() - seconds
    worker, made = Worker("one", orders), []
    for second in range(seconds):
        sample = Sample(second, cv2.cvtColor(footage.frame(second), cv2.COLOR_RGB2GRAY))
        made += worker.take(Frame("one", zero, second, time.time(), sample, b"preview"), orders)
    return made + worker.close()


def raised(archive, *rules, tuning=None, **options):
    orders = Orders(rules, {"one": tuning or Tuning(muted_regions=((0, 0, 1, 0.3),))})
    made, sink = reports(orders, **options), Sink(archive, orders)
    alerts = sink.take(made)
    assert not sink.take(made), "a replay must change nothing"
    return [(alert.rule, round(alert.span.start - alert.zero)) for alert in alerts]


def test_the_cooldown_holds_a_repeat_but_not_a_new_headline(archive):
    assert raised(archive, Rule("z", "zorblatt")) == [("z", 1), ("z", 4)]
    assert [row[0] for row in archive.rows("SELECT held FROM alerts")] == [1, 0]


def test_without_a_cooldown_each_appearance_alerts_once(archive):
    assert raised(archive, Rule("z", "election", cooldown=0)) == [("z", 1), ("z", 14)]


def test_rules_are_exact_unless_they_ask(archive):
    rules = Rule("exact", "flood"), Rule("stems", "flood", stems=True), Rule("not", "zorblatt NOT wins")
    assert sorted(raised(archive, *rules)) == [("not", 4), ("stems", 4)]


def test_a_phrase_can_be_muted(archive):
    tuning = Tuning(muted_phrases=("zorblatt wins",))
    assert raised(archive, Rule("z", "zorblatt"), tuning=tuning, footage=Footage(HEADLINES, format=SMALL)) == [("z", 4)]


def test_a_looping_ticker_alerts_once_and_its_items_stay_apart(archive):
    rules = Rule("airport", "airport"), Rule("across", "budget storm"), Rule("not", "storm NOT airport")
    assert raised(archive, *rules, seconds=45, footage=Footage([], CRAWL, format=SMALL)) == [("airport", 0)]
    assert archive.value("SELECT held FROM alerts") == 2


def test_nearness_is_answered_from_the_archive(archive):
    orders = Orders((Rule("near", "flooded NEAR/5s election"), Rule("far", "flooded NEAR/5s nobody")))
    assert not Sink(archive, orders).take(reports(orders))
    (alert,) = Poller(archive).alerts(orders)
    assert (alert.rule, alert.matched, round(alert.span.start - alert.zero)) == ("near", "flooded", 4)
    assert alert.picture.startswith(b"\x89PNG")
    assert not Poller(archive).alerts(orders)


def test_a_digest_goes_as_one_message_and_a_snoozed_rule_sends_nothing(archive):
    rules = Rule("z", "zorblatt", digest=2, targets=("hook",)), Rule("quiet", "election", targets=("hook",))
    rule_store.publish_config(archive, rules, {})
    rule_store.snooze(archive, "quiet", 60)
    assert len(raised(archive, *rules)) == 3
    with webhook() as (url, received):
        courier = Courier(archive.folder, "hook", url, None)
        eventually(lambda: received)
        courier.stop(5)
    assert [[alert["alert"] for alert in message["alerts"]] for message in received] == [["z", "z"]]


def test_a_full_disk_is_named_and_loses_nothing(archive):
    orders = Orders((Rule("z", "election"),))
    made, sink = reports(orders), Sink(archive, orders)
    archive.rows(f"PRAGMA max_page_count = {archive.value('PRAGMA page_count')}")
    with pytest.raises(ArchiveError, match="disk is full"):
        sink.take(made)
    archive.rows("PRAGMA max_page_count = 1000000")
    assert len(sink.take(made)) == 1
    assert sqlite3.connect(archive.folder / "archive.db").execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_pruning_by_age(archive):
    raised(archive, Rule("z", "election"))
    forget_before(archive, time.time() - 3600)
    assert archive.value("SELECT count(*) FROM captions")
    forget_before(archive, time.time() + 60)
    assert [archive.value(f"SELECT count(*) FROM {table}") for table in ("captions", "pictures", "alerts")] == [0] * 3


def test_pruning_recordings_spares_saved_clips(tmp_path):
    folder, now = recordings.folder_of(tmp_path, recordings.ROLLING, "../one"), time.time()
    folder.mkdir(parents=True)
    for age in (300, 200, 100):
        (folder / f"{round((now - age) * 1000)}.ts").write_bytes(b"x" * 100)
    recordings.save(tmp_path, "../one", recordings.Span(now - 299, now - 290))
    recordings.prune(tmp_path, recordings.ROLLING, recordings.Limits(250, 150, 0))
    ages = {
        kind: [round(now - recordings.began(piece)) for piece in tmp_path.glob(f"{kind}/*/*")]
        for kind in ("recordings", "clips")
    }
    assert ages == {"recordings": [100], "clips": [300]}


@pytest.mark.parametrize(
    ("state", "tone", "counts"),
    [("black", lambda second: 0, (0, 0, 0)), ("frozen", lambda second: 99, (4, 20, 18)),
     ("blind", lambda second: 99 + second % 2 * 50, (4, 20, 1)),
     ("blind", lambda second: 99 + second % 2 * 50, (0, 0, 0))],
)  # fmt: skip
def test_troubles_are_noticed(state, tone, counts):
    health = Health()
    for second in range(3000):
        assert not health.troubles(Sample(0, np.full((216, 384), 99 + second % 2 * 50, np.uint8)), second, 4, 20, 18)
    for second in range(3000, 3400):
        troubles = health.troubles(Sample(0, np.full((216, 384), tone(second), np.uint8)), second, *counts)
    assert list(troubles) == [state]


def test_overload_thins_every_channel_alike():
    boxes = Mailboxes()
    for number in range(100):
        for channel in "ab":
            boxes.put(Frame(channel, 0, number, time.time(), None))
    boxes.close()
    assert [(one.channel, one.number) for one in boxes.messages()] == [(c, n) for n in range(84, 100) for c in "ab"]


def test_frames_dropped_on_the_way_show_in_the_coverage(archive):
    worker, sink, zero = Worker("one", Orders()), Sink(archive, Orders()), time.time() - 40
    for second in (*range(10), *range(30, 40)):
        picture = np.full((90, 160), 99 + second % 2 * 50, np.uint8)
        sink.take(worker.take(Frame("one", zero, second, time.time(), Sample(second, picture)), Orders()))
    rows = archive.rows("SELECT state, round(start), round(end) FROM coverage ORDER BY start")
    assert list(map(tuple, rows)) == [("watched", 0, 9), ("lagging", 9, 30), ("watched", 30, 39)]
