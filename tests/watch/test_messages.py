"""What the Kafka roles send each other, and the settings with which they could never connect."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from frames import samples_of
from hypothesis import given
from hypothesis import strategies as st
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from live import KAFKA_SOCKETS, eventually, free_port
from live import kafka_garbage as kafka_garbage
from live_stages import said, updates_from
from newsspot.core.errors import BrokerError, MessageError, UsageError
from newsspot.core.records.cues import Cue, Sound
from newsspot.core.records.live import Frame, Outage
from newsspot.core.records.samples import Sample, Span
from newsspot.pipeline.kafka import cluster
from newsspot.pipeline.kafka.frames import packed_frame, unpacked_frame
from newsspot.pipeline.kafka.updates import packed_channels, packed_update, unpacked_channels, unpacked_update
from newsspot.pipeline.live.settings import ChannelSettings

CHANNELS = dict.fromkeys(["one", "two"], ChannelSettings(("en",), ("Zorblatt",), speech="small"))
RAMP = np.arange(4096, dtype=np.uint8).reshape(64, 64)


def frame(item):
    return Frame("one", 1e9, 3, 1e9 + 2, item, "News", "the disk is full")


def test_the_noisiest_4k_frame_fits_the_default_limit_and_keeps_its_size():
    noise = np.random.default_rng(0).integers(0, 255, (2160, 3840), np.uint8)
    value = packed_frame(frame(Sample(2.0, noise, chroma=noise.reshape(2160, 1920, 2)[::2])))
    assert len(value) < 1_000_000
    assert unpacked_frame(value).sample.picture.shape == (2160, 3840)


def test_a_frame_keeps_its_colour():
    chroma = np.dstack([np.full((16, 16), 90, np.uint8), np.full((16, 16), 220, np.uint8)])
    sample = unpacked_frame(packed_frame(frame(Sample(2.0, RAMP, True, chroma=chroma)))).sample
    assert (sample.time, sample.interlaced) == (2.0, True)
    assert np.abs(sample.chroma.astype(int) - chroma).max() <= 2


@pytest.mark.parametrize(
    "message",
    [
        Outage("एक", Span(1.0, 2.0), "gone"),
        replace(frame(Cue(1.0, "CC1", ("Hello",), (b"x",), 2.0)), cues=(Cue(0.5, "CC3", ("Hola",)),)),
        frame(Sound(1.0, b"ab")),
    ],
)
def test_other_messages_of_a_channel_come_back_as_they_went(message):
    assert unpacked_frame(packed_frame(message)) == message


def test_updates_come_back_as_they_went_and_word_lists_travel_once(footage):
    assert unpacked_channels(packed_channels(CHANNELS)) == CHANNELS
    assert packed_channels(CHANNELS).count(b"Zorblatt") == 1
    settings = replace(CHANNELS["one"], own_words=("Quuxington",), speech=None)
    updates = updates_from(samples_of(footage, 3), settings=settings)
    assert any(update.batch.passages for update in updates)
    for update in updates:
        assert b"Quuxington" not in packed_update(update)
        assert unpacked_update(packed_update(update), {"one": settings}) == update


@given(st.integers(0, 2000), st.binary(max_size=8), st.integers(0, 8))
def test_a_damaged_frame_is_read_or_refused(place, junk, dropped):
    value = packed_frame(frame(Sample(2.0, RAMP, chroma=RAMP.reshape(64, 32, 2))))
    place %= len(value)
    try:
        sample = unpacked_frame(value[:place] + junk + value[place + dropped :]).sample
    except MessageError:
        return
    assert sample.picture.ndim == 2
    assert sample.chroma is None or sample.chroma.shape[2] == 2


@pytest.mark.parametrize("value", [None, b"", b"\x01\x80", b"\x02\x80", b"\x02" + b"\x91" * 100_000])
def test_other_formats_are_refused(value):
    with pytest.raises(MessageError):
        unpacked_frame(value)
    with pytest.raises(MessageError):
        unpacked_update(value, {})


@pytest.mark.parametrize("kind", [KafkaAdminClient, KafkaConsumer, KafkaProducer])
@pytest.mark.filterwarnings(KAFKA_SOCKETS)
@pytest.mark.usefixtures("kafka_garbage")
def test_a_failed_connection_leaves_no_thread_behind(kind):
    servers, before = [f"127.0.0.1:{free_port()}"], set(threading.enumerate())
    away = cluster.Cluster(servers=servers, prefix="a", partitions=1, replicas=1, retention=60, client={})
    with pytest.raises(BrokerError):
        away.connect(kind, {"bootstrap_timeout_ms": 100})
    eventually(lambda: set(threading.enumerate()) <= before, 30)


def test_an_impossible_time_is_refused():
    with pytest.raises(MessageError, match="impossible"):
        unpacked_update(packed_update(said("A flood", 0, float("nan"))), {})


@pytest.mark.parametrize(
    ("client", "message"),
    [
        ({"sasl_mechanisms": "PLAIN"}, "no setting `sasl_mechanisms`"),
        ({"security_protocol": "TLS"}, "one of PLAINTEXT, SSL"),
        ({"security_protocol": "SASL_SSL"}, "needs a `sasl_mechanism`"),
        ({"security_protocol": "SASL_SSL", "sasl_mechanism": "PLAIN"}, "needs `sasl_plain_username`"),
        ({"ssl_cafile": __file__}, "no effect unless"),
        ({"security_protocol": "SSL", "ssl_cafile": "/missing.pem"}, "there is no file /missing.pem"),
        ({"security_protocol": "SSL", "ssl_cafile": __file__}, "cannot be read as certificates"),
        ({"compression_type": "zip"}, "one of gzip"),
        ({"compression_type": "zstd"}, "needs the package zstandard"),
    ],
)
def test_client_settings_that_could_never_work_are_refused(monkeypatch, client, message):
    monkeypatch.setattr(cluster.codec, "zstd", None)
    with pytest.raises(UsageError, match=message):
        cluster.Cluster(servers=["127.0.0.1:1"], prefix="a", partitions=1, replicas=1, retention=60, client=client)
