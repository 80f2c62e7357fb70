"""The three roles against a real Apache Kafka."""

import json
import shutil
import sqlite3
import time
from contextlib import ExitStack, closing

import av
import newsspot
import pytest
from conftest import CRAWL, SMALL
from kafka import KafkaConsumer, KafkaProducer
from live import Kafka, Running, eventually
from newsspot.app.demo.footage import Footage, Shown
from newsspot.app.kafka.messages import packed
from newsspot.core.live import Frame
from newsspot.ingest.files.source import open_source

pytestmark = [
    pytest.mark.kafka,
    pytest.mark.skipif(not (shutil.which("java") and shutil.which("mvn")), reason="needs Java and Maven"),
]
CITIES = ["Lisbon", "Nairobi", "Jakarta", "Toronto", "Helsinki", "Santiago", "Manila", "Dublin", "Tehran", "Vienna"]
WORDS = [*CITIES, "airport", "paintings"]


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    broker = Kafka(tmp_path_factory.mktemp("kafka"))
    yield broker
    broker.kill()


@pytest.fixture(scope="module")
def cities(tmp_path_factory):
    shown = [Shown(f"Talks open in {city} today", 5 * place, 5 * place + 5) for place, city in enumerate(CITIES)]
    return Footage(shown, CRAWL, format=SMALL).write(tmp_path_factory.mktemp("cities") / "cities.ts", 50, sound=True)


def config(folder, servers, prefix, rest):
    folder.mkdir(exist_ok=True)
    path = folder / "roles.toml"
    path.write_text(f'[kafka]\nservers = "{servers}"\nprefix = "{prefix}"\npartitions = 2\n{rest}')
    return path


def topic(kafka, name, count):
    with closing(KafkaConsumer(name, bootstrap_servers=kafka.servers, auto_offset_reset="earliest")) as consumer:
        records = []
        eventually(
            lambda: records.extend(r for some in consumer.poll(200).values() for r in some) or len(records) >= count
        )
    return records


def test_kills_rebalances_and_a_broker_restart_lose_and_repeat_nothing(tmp_path, kafka, cities):
    channels, zero = ("one", "four"), round(time.time())
    rules = "".join(f'[[alert]]\nname = "{word}"\nquery = "{word}"\n' for word in WORDS)
    path = config(tmp_path, kafka.servers, "a", rules)
    with open_source(str(cities)) as source:
        samples = [sample for _, sample in source.samples()]
    data = tmp_path / "archive"

    def send(first, end):
        with closing(KafkaProducer(bootstrap_servers=kafka.servers)) as producer:
            for number, sample in enumerate(samples[first:end], first):
                for channel in channels:
                    frame = Frame(channel, zero, number, time.time(), sample)
                    producer.send("a.frames", packed(frame), channel.encode()).get(60)

    def reaches(city):
        eventually(lambda: len(newsspot.search(city, data=data, exact=True)) == len(channels), 90)

    with ExitStack() as stack:
        sink, worker = (stack.enter_context(Running(role, path)) for role in ("sink", "work"))
        eventually(lambda: "took on 2" in worker.log, 120)
        send(0, 8)
        reaches("Nairobi")
        send(8, 12)
        worker.kill()
        stack.enter_context(Running("work", path))
        send(12, 18)
        reaches("Toronto")
        send(18, 22)
        sink.kill()
        send(22, 28)
        stack.enter_context(Running("sink", path))
        reaches("Santiago")
        added = stack.enter_context(Running("work", path))
        send(28, 33)
        eventually(lambda: "took on 1" in added.log, 60)
        send(33, 38)
        kafka.kill()
        kafka.start()
        send(38, None)
        reaches("Vienna")
        everything = {(word, channel) for word in WORDS for channel in channels}
        published = [json.loads(record.value) for record in topic(kafka, "a.alerts", len(everything))]
    assert len({alert["id"] for alert in published}) == len(everything)
    with closing(sqlite3.connect(data / "archive.db")) as db:
        assert sorted(db.execute("SELECT rule, channel FROM alerts")) == sorted(everything)
        assert [
            round(end - start) for start, end in db.execute("SELECT start, end FROM coverage WHERE state = 'watched'")
        ] == [50, 50]
    embedded = sorted((hit.keyword, round(hit.start)) for hit in newsspot.spot(cities, WORDS))
    for channel in channels:
        hits = newsspot.search(keywords=WORDS, data=data, channel=channel, exact=True)
        found = sorted((hit.keyword, round(hit.start)) for hit in hits)
        assert [word for word, _ in found] == [word for word, _ in embedded]
        assert all(abs(one[1] - other[1]) <= 1 for one, other in zip(found, embedded, strict=True))


def test_three_hosts_with_a_password_bad_messages_new_rules_and_clips(tmp_path, kafka, cities, cli):
    login = (
        '[kafka.client]\nsecurity_protocol = "SASL_PLAINTEXT"\nsasl_mechanism = "PLAIN"\n'
        'sasl_plain_username = "news"\nsasl_plain_password = "SECRET"\n'
    )
    channel, servers = (
        f'[recording]\nfree = 0\n[[channel]]\nname = "one"\nurl = "{cities}"\n',
        f"127.0.0.1:{kafka.sasl_port}",
    )
    paths = {
        role: config(tmp_path / role, servers, "b", login + channel * (role != "work"))
        for role in ("sink", "work", "ingest")
    }
    data = tmp_path / "sink/archive"
    with ExitStack() as stack:
        sink = stack.enter_context(Running("sink", paths["sink"], "--json"))
        worker = stack.enter_context(Running("work", paths["work"]))
        eventually(lambda: "took on" in worker.log, 120)
        with closing(KafkaProducer(bootstrap_servers=kafka.servers)) as producer:
            for name in ("b.frames", "b.captions"):
                producer.send(name, b"\x80\x04pickle").get(30)
        paths["sink"].write_text(paths["sink"].read_text() + '[[alert]]\nname = "n"\nquery = "nairobi"\n')
        eventually(lambda: "following 1 rules" in worker.log)
        stack.enter_context(Running("ingest", paths["ingest"]))
        (alert,) = eventually(sink.alerts, 60)
        letters = topic(kafka, "b.dead-letters", 2)
        assert [dict(letter.headers)["reason"] for letter in letters] == [b"not a message of format 1"] * 2
        cli("clip", alert["id"], "--data", data, "--before", 2, "--after", 2, "-o", tmp_path / "clip.mp4")
        kafka.kill()  # the roles must still stop cleanly
    kafka.start()
    with av.open(str(tmp_path / "clip.mp4")) as clip:
        assert 3.5 < clip.duration / av.time_base < 4.5
    assert list(newsspot.spot(tmp_path / "clip.mp4", "nairobi"))
