"""The five things that always hold, each on seeded footage and on both databases."""

import csv
import io
import random
import shutil
import time
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import newsspot
import pytest
import sqlalchemy
from conftest import SMALL
from fastapi.testclient import TestClient
from live_stages import ENGLISH, SinkStage, updates_from
from newsspot.alert.trial import try_rule
from newsspot.app.demo.footage import Footage, Shown
from newsspot.core.pictures import unpacked
from newsspot.core.records.alerts import Rule
from newsspot.core.records.live import Frame
from newsspot.core.records.samples import Sample
from newsspot.index import upkeep
from newsspot.index.corrections import correct
from newsspot.index.search import scanned
from newsspot.index.store import Store
from newsspot.index.store.schema import passage_data
from newsspot.ingest.files.source import open_source
from newsspot.match.learned.reader import Reader
from newsspot.pipeline.kafka.frames import packed_frame, unpacked_frame
from newsspot.pipeline.kafka.updates import packed_update, unpacked_update
from newsspot.query.scope import Scope
from newsspot.web.console import console

NAMES = ["Zorblatt", "Minister", "Police", "Farmers", "Doctors", "Boeing"]
DEEDS = ["rejects", "welcomes", "questions", "delays", "demands", "defends"]
THINGS = ["the budget", "new airport", "rail strike", "peace talks", "election date", "flood aid"]
WORDS = [*NAMES, *DEEDS, *THINGS, "nobody"]
QUERIES = ["police OR boeing", "minister NOT budget", "the budget", "farmers kind:crawl", "zorblatt NEAR/4s police"]
SECONDS = 24


class Broadcast(NamedTuple):
    path: Path
    headlines: list[Shown]
    samples: list[Sample]
    zero: float
    rng: random.Random

    def indexed(self, location):
        newsspot.index(self.path, data=location, lang="en", channel="one", start=datetime.fromtimestamp(self.zero, UTC))
        return location


@pytest.fixture(scope="module", params=[1, 2])
def broadcast(request, tmp_path_factory):
    """Headlines that may wrap, and that slide or type in, above a crawl. The last headline is the first again."""
    rng = random.Random(request.param)

    def sentences(count, joint):
        parts = zip(rng.sample(NAMES, count), rng.sample(DEEDS, count), rng.sample(THINGS, count), strict=True)
        return [f"{name} {deed}{rng.choice(joint)}{thing}" for name, deed, thing in parts]

    texts = sentences(3, " \n")
    headlines = [Shown(text, 6 * number + 0.3, 6 * number + 6) for number, text in enumerate([*texts, texts[0]])]
    arrival = {rng.choice(["slide_seconds", "type_seconds"]): rng.uniform(0.8, 1.6)}
    footage = Footage(headlines, sentences(6, " "), format=SMALL, seed=request.param, **arrival)
    path = footage.write(tmp_path_factory.mktemp("broadcast") / "news.ts", SECONDS)
    with open_source(str(path)) as source:
        samples = [item for _, item in source.samples()]
    # The footage runs across the start of an hour, so that counts have two periods.
    return Broadcast(path, headlines, samples, time.time() // 3600 * 3600 - 3600 - SECONDS / 2, rng)


def places(hits):
    return sorted((hit.keyword, hit.kind, hit.start, hit.end, hit.score, hit.box, hit.caption) for hit in hits)


def all_hits(location):
    hits = newsspot.search(keywords=WORDS, data=location, exact=True)
    return hits + [hit for query in QUERIES for hit in newsspot.search(query, data=location, exact=True)]


def assert_alike(hits, expected):
    """Live, a crawl is cut as it arrives, so its times may differ by a fraction of a sample."""
    hits, expected = (sorted(some, key=lambda one: (one[0], one[1], one[2])) for some in (hits, expected))
    assert [hit[:2] for hit in hits] == [hit[:2] for hit in expected]
    assert [hit[2] for hit in hits] == pytest.approx([hit[2] for hit in expected], abs=1.5)


def test_what_is_stored_is_what_is_read(broadcast, location):
    before = all_hits(broadcast.indexed(location))
    with Store.open(location) as store:
        passages = [store.passages.get(passage.id) for passage in scanned(store, Scope())]
        for passage in passages:
            assert Reader(("en",)).read([unpacked(one) for one in passage.pictures]).stored() == passage.reading
        assert upkeep.reindex(store, everything=True) == len(passages) > 8
    assert all_hits(location) == before != []


def test_spot_search_and_reports_give_one_answer(broadcast, location):
    hits = newsspot.search(keywords=WORDS, data=broadcast.indexed(location), exact=True)
    assert places(newsspot.spot(broadcast.path, WORDS, lang="en")) == places(hits)
    counts = Counter()
    for tally in newsspot.report(keywords=WORDS, data=location, exact=True, by="hour"):
        counts[tally.query] += tally.appearances
    assert +counts == Counter(hit.keyword for hit in hits)


@pytest.mark.parametrize("transport", ["queue", "kafka"])
def test_search_a_rules_test_and_live_alerts_give_one_answer(broadcast, store, tmp_path, transport):
    queries = [*QUERIES, *NAMES]
    indexed = broadcast.indexed(tmp_path / "indexed")
    expected = [(one, hit.kind, hit.start) for one in queries for hit in newsspot.search(one, data=indexed, exact=True)]
    samples = broadcast.samples
    if transport == "kafka":
        samples = [unpacked_frame(packed_frame(Frame("one", 0.0, 0, 0.0, sample))).sample for sample in samples]
    updates = updates_from(samples, broadcast.zero)
    if transport == "kafka":
        updates = [unpacked_update(packed_update(update), {"one": ENGLISH}) for update in updates]
    rules = [Rule(query, query, cooldown=0) for query in queries]
    sink = SinkStage(store, *rules)
    sink.take(*updates)
    tested = [(rule.name, one.hit.kind, one.hit.start) for rule in rules for one in try_rule(store, rule).found]
    assert_alike(tested, expected)
    assert_alike([(alert.rule, alert.kind, alert.span.start - alert.zero) for alert in sink.stored()], expected)


def test_one_sameness_serves_tracking_replays_cooldowns_and_corrections(broadcast, location, store):
    first = broadcast.headlines[0].text.replace("\n", " ")
    query = f'"{first}" kind:caption'
    sink = SinkStage(store, Rule("first", query))
    restart = broadcast.rng.randrange(2, SECONDS - 4)
    sink.take(*updates_from(broadcast.samples[: restart + 2], broadcast.zero))
    sink.take(*updates_from(broadcast.samples[restart:], broadcast.zero))

    captions = [one.text for one in scanned(store, Scope(kinds=("caption",)), newest_first=False)]
    assert captions == [headline.text.replace("\n", " ") for headline in broadcast.headlines]
    assert [alert.held for alert in sink.stored()] == [1]
    hits = newsspot.search(query, data=location, exact=True)
    assert len(hits) == 2
    correct(store, hits[0].id, first, is_right=False)
    assert not newsspot.search(query, data=location, exact=True)


def test_derived_data_only_saves_time(broadcast, location):
    expected = all_hits(broadcast.indexed(location))
    with Store.open(location) as store:
        store.postings.update("afresh")
        for part in store.folder.glob("postings/*"):
            part.write_bytes(bytes(part.stat().st_size))
        assert all_hits(location) == expected
        shutil.rmtree(store.folder / "postings", ignore_errors=True)
        with store.transaction() as connection:
            for number, lattices in connection.execute(
                sqlalchemy.select(passage_data.c.passage, passage_data.c.lattices)
            ).all():
                damaged = broadcast.rng.choice(
                    [b"", lattices[:-9], lattices[:9] + broadcast.rng.randbytes(len(lattices))]
                )
                connection.execute(
                    passage_data.update().where(passage_data.c.passage == number).values(lattices=damaged)
                )
        assert all_hits(location) == expected
        passages = [store.passages.get(passage.id) for passage in scanned(store, Scope())]
        outdated = {"model": "older", "text": "x", "keys": ("x",)}
        store.passages.replace_readings([replace(one, reading=replace(one.reading, **outdated)) for one in passages])
    assert all_hits(location) == expected


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "America/St_Johns"])
def test_a_number_leads_to_its_hits(broadcast, location, zone):
    broadcast.indexed(location)
    tallies = newsspot.report([*QUERIES, *NAMES], data=location, by="hour", zone=zone)
    assert sum(tally.appearances for tally in tallies) > 8
    with Store.open(location) as store, TestClient(console(store), "http://127.0.0.1:8765") as client:
        for tally in tallies:
            period = {"since": tally.period.isoformat(), "until": (tally.period + timedelta(hours=1)).isoformat()}
            asked = {"q": tally.query, "by_start": True, "zone": "Europe/London", **period}
            assert len(client.get("/api/search", params=asked).json()["hits"]) == tally.appearances
            exported = client.get("/api/export", params=asked).content.decode("utf-8-sig")
            assert len(list(csv.DictReader(io.StringIO(exported)))) == tally.appearances
