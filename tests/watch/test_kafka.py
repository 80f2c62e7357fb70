"""The roles against a real Apache Kafka and a real PostgreSQL."""

import json
import shutil
import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import replace

import av
import newsspot
import pytest
import trustme
from conftest import CRAWL, SMALL
from frames import samples_of
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from live import KAFKA_SOCKETS, Kafka, Running, eventually, failing, free_port, webhook
from live import kafka_garbage as kafka_garbage
from live_stages import SinkStage, updates_from
from newsspot.app.demo.footage import Footage, Shown
from newsspot.core.errors import BrokerError
from newsspot.core.records.live import Frame
from newsspot.index.store import Store
from newsspot.pipeline.kafka.cluster import Cluster
from newsspot.pipeline.kafka.frames import packed_frame, unpacked_frame
from newsspot.query.scope import Scope

pytestmark = [
    pytest.mark.kafka,
    pytest.mark.timeout(1200),
    pytest.mark.skipif(not (shutil.which("java") and shutil.which("mvn")), reason="needs Java and Maven"),
    pytest.mark.filterwarnings(KAFKA_SOCKETS),
]
CITIES = ["Lisbon", "Nairobi", "Jakarta", "Toronto", "Helsinki", "Santiago", "Manila", "Dublin", "Tehran", "Vienna"]
WORDS = [*CITIES, "airport", "paintings"]
FOOTAGE = Footage(
    [Shown(f"Talks open in {city} today", 5 * place, 5 * place + 5) for place, city in enumerate(CITIES)],
    CRAWL,
    format=SMALL,
)


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    broker = Kafka(tmp_path_factory.mktemp("kafka"))
    yield broker
    broker.kill()


@pytest.fixture
def kafka(broker, kafka_garbage):
    """A test may leave it dead."""
    if broker.process.poll() is not None:
        broker.start()
    return broker


def config(folder, servers, prefix, rest="", top=""):
    folder.mkdir(exist_ok=True)
    path = folder / "roles.toml"
    path.write_text(f'{top}\n[kafka]\nservers = "{servers}"\nprefix = "{prefix}"\npartitions = 2\n{rest}')
    return path


def read_topic(kafka, name, is_enough):
    records = []

    def read_more():
        records.extend(record for some in consumer.poll(200).values() for record in some)
        return is_enough(records)

    with closing(KafkaConsumer(name, bootstrap_servers=kafka.servers, auto_offset_reset="earliest")) as consumer:
        eventually(read_more)
    return records


def stays_in(store, channel):
    """Each passage with a watched word, and the second at which it begins."""
    passages = store.scan(Scope(channels=(channel,)), newest_first=False)
    return sorted((word, round(one.start)) for one in passages for word in WORDS if word.lower() in one.text.lower())


def watched_in(store):
    return [row.span for row in store.sources.coverage((), 0, 1e10) if row.state == "watched"]


def test_kills_and_restarts_of_every_part_lose_and_repeat_nothing(tmp_path, kafka, postgres, postgres_url):
    channels, zero = ("one", "four"), float(round(time.time()))  # which fall in different partitions
    frames = [Frame("one", zero, number, 0, sample) for number, sample in enumerate(samples_of(FOOTAGE, 50))]
    everything = {(word, channel) for word in WORDS for channel in channels}

    def send(first, end):
        with closing(KafkaProducer(bootstrap_servers=kafka.servers)) as producer:
            for frame in frames[first:end]:
                for channel in channels:
                    value = packed_frame(replace(frame, channel=channel, received=time.time()))
                    producer.send("a.frames", value, channel.encode()).get(120)

    def delivered():
        return {(alert["alert"], alert["channel"]) for message in received[:] for alert in message["alerts"]}

    def reaches(city):
        eventually(lambda: {(city, channel) for channel in channels} <= delivered(), 300)

    def start(role):
        port = free_port()
        top = f'data = "{postgres_url}"\nlisten = "127.0.0.1:{port}"'
        running = stack.enter_context(Running(role, config(tmp_path / str(port), kafka.servers, "a", tables, top)))
        running.port = port
        return running

    with ExitStack() as stack:
        hook, received = stack.enter_context(webhook())
        tables = "".join(f'[[channel]]\nname = "{name}"\nurl = "unused"\nlang = "en"\n' for name in channels)
        tables += "".join(f'[[alert]]\nname = "{word}"\nquery = "{word}"\nnotify = "{hook}"\n' for word in WORDS)
        sinks, worker = [start("sink"), start("sink")], start("work")
        eventually(lambda: "took on" in worker.log and any("took on 1" in sink.log for sink in sinks), 400)
        send(0, 8)
        reaches("Nairobi")

        send(8, 12)
        worker.kill()
        worker = start("work")
        send(12, 18)
        reaches("Toronto")

        leader = eventually(lambda: next((sink for sink in sinks if "does the upkeep" in sink.log), None))
        (sink,) = (sink for sink in sinks if sink is not leader)
        send(18, 22)
        leader.kill()
        send(22, 28)
        reaches("Santiago")
        eventually(lambda: "does the upkeep" in sink.log and failing(sink.port) == [])

        send(28, 31)
        postgres.stop("immediate")
        try:
            send(31, 38)
            eventually(lambda: "storing" in (failing(sink.port) or ()))
        finally:
            postgres.start()
        reaches("Dublin")

        kafka.kill()
        try:
            eventually(lambda: all("Kafka" in (failing(role.port) or ()) for role in (sink, worker)))
        finally:
            kafka.start()
        send(38, None)
        reaches("Vienna")
        published = read_topic(kafka, "a.alerts", lambda records: len({one.key for one in records}) >= len(everything))
        eventually(lambda: failing(sink.port) == failing(worker.port) == [])
        with Store.open(postgres_url) as store:
            eventually(lambda: watched_in(store) == [(zero, zero + 49)] * 2)

    assert {(one["alert"], one["channel"]) for one in (json.loads(record.value) for record in published)} == everything
    assert len({message["id"] for message in received}) == len(everything)
    with Store.open(postgres_url) as store, Store.open(tmp_path / "embedded", create=True) as embedded:
        assert Counter((alert.rule, alert.channel) for alert in store.alerts.newest(1000)) == Counter(everything)
        SinkStage(embedded).take(*updates_from([unpacked_frame(packed_frame(frame)).sample for frame in frames], zero))
        expected = stays_in(embedded, "one")
        for channel in channels:
            found = stays_in(store, channel)
            assert [word for word, _ in found] == [word for word, _ in expected]
            assert all(abs(one[1] - other[1]) <= 1 for one, other in zip(found, expected, strict=True))


def login(authority, password="SECRET"):
    settings = {"security_protocol": "SASL_SSL", "ssl_cafile": str(authority), "sasl_mechanism": "PLAIN"}
    return settings | {"sasl_plain_username": "news", "sasl_plain_password": password}


def test_a_failure_to_connect_names_its_cause(tmp_path, kafka):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    failures = [
        (kafka.tls_port, login(tmp_path / "other.pem"), "certificate is not trusted"),
        (kafka.tls_port, login(kafka.authority, "wrong"), "refuses the user name or the password"),
        (kafka.tls_port, {}, "`security_protocol`"),
        (free_port(), {}, "no broker answers"),
    ]
    for port, client, cause in failures:
        cluster = Cluster(
            servers=[f"127.0.0.1:{port}"], prefix="a", partitions=1, replicas=1, retention=60, client=client
        )

        def names_it(cluster=cluster, cause=cause):
            with pytest.raises(BrokerError) as error:
                cluster.connect(KafkaAdminClient, {"bootstrap_timeout_ms": 2000})
            return cause in str(error.value)

        eventually(names_it)  # a busy broker may not get as far as refusing


def test_three_hosts_over_tls_with_bad_messages_new_rules_subtitles_and_clips(tmp_path, kafka, cli):
    footage = replace(FOOTAGE, subtitles=[(1.0, "The harbour has reopened.")])
    video, servers = footage.write(tmp_path / "cities.ts", 15, sound=True), f"127.0.0.1:{kafka.tls_port}"
    client = "[kafka.client]\n" + "".join(f'{key} = "{value}"\n' for key, value in login("../ca.pem").items())
    shutil.copy(kafka.authority, tmp_path / "ca.pem")
    channel = f'[recording]\nfree = 0\n[[channel]]\nname = "one"\nurl = "{video}"\n'
    sink_config = config(tmp_path / "sink", servers, "b", client + channel)
    ingest_config = config(tmp_path / "ingest", servers, "b", client + channel, f'listen = "127.0.0.1:{free_port()}"')
    with ExitStack() as stack:
        sink = stack.enter_context(Running("sink", sink_config, "--json"))
        worker = stack.enter_context(Running("work", config(tmp_path / "work", servers, "b", client)))
        eventually(lambda: "took on" in worker.log, 400)
        with closing(KafkaProducer(bootstrap_servers=kafka.servers)) as producer:
            for name in ("b.frames", "b.captions"):
                producer.send(name, b"\x80\x04pickle").get(120)
        rules = '[[alert]]\nname = "n"\nquery = "nairobi"\n[[alert]]\nname = "h"\nquery = "harbour"\n'
        sink_config.write_text(sink_config.read_text() + rules)
        eventually(lambda: "reloaded" in sink.log)
        stack.enter_context(Running("ingest", ingest_config))
        (alert,) = eventually(lambda: sink.alerts(alert="n"))
        eventually(lambda: sink.alerts(alert="h", kind="subtitle"))
        letters = read_topic(kafka, "b.dead-letters", lambda records: len(records) >= 2)
        assert [dict(letter.headers)["reason"] for letter in letters] == [b"not a message of format 2"] * 2
        data = tmp_path / "sink/archive"
        cli("clip", alert["id"], "--data", data, "--before", 2, "--after", 2, "-o", tmp_path / "clip.mp4")
        eventually(lambda: list(data.glob("clips/one/*.ts")))
        kafka.kill()  # the roles must still stop cleanly
    with av.open(str(tmp_path / "clip.mp4")) as clip:
        assert 3.5 < clip.duration / av.time_base < 4.5
    assert list(newsspot.spot(tmp_path / "clip.mp4", "nairobi"))
