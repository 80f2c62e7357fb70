"""Connect to Kafka, make the topics, and read them."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, OffsetAndMetadata, TopicPartition, errors
from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor

from ...core import metrics
from ...core.errors import BrokerError, UsageError
from ..service import Service

log = logging.getLogger(__name__)

FRAMES, CAPTIONS, ORDERS, ALERTS, DEAD_LETTERS = "frames", "captions", "orders", "alerts", "dead-letters"
CLIP_REQUESTS, CLIP_PIECES = "clip-requests", "clip-pieces"
LARGEST_MESSAGE = 16_000_000
_WEEK, _DAY, _MINUTES = 7 * 86_400, 86_400, 600
_CLIENTS = KafkaAdminClient, KafkaConsumer, KafkaProducer
_SETTINGS = {"reconnect_backoff_max_ms": 2000, "bootstrap_timeout_ms": 5000, "allow_auto_create_topics": False}
_CONSUMING = {"fetch_max_bytes": 8_000_000, "session_timeout_ms": 10_000, "heartbeat_interval_ms": 1000}


@contextmanager
def errors_named() -> Iterator[None]:
    try:
        yield
    except errors.KafkaError as error:
        raise BrokerError(f"Kafka: {error}") from None


def close(client: Any, **timeout: float) -> None:
    try:
        client.close(**timeout)
    except errors.KafkaError:
        log.warning("stopping while Kafka does not answer; frames that it has not confirmed are lost")


class Broker:
    """Waits for the cluster, and makes the topics that are missing."""

    def __init__(self, service: Service) -> None:
        if not service.config.kafka:
            raise UsageError('the config has no [kafka] table; add one with servers = ["HOST:9092"]')
        self._service, self._table = service, service.config.kafka
        for key in self._table.client:
            if not any(key in client.DEFAULT_CONFIG for client in _CLIENTS):
                raise UsageError(f"`kafka` `client`: kafka-python has no setting `{key}`")
        logging.getLogger("kafka").addHandler(logging.NullHandler())  # it would log every retry
        service.until_done("connecting", self._create_topics)

    def topic(self, name: str) -> str:
        return f"{self._table.prefix}.{name}"

    def client(self, kind: Any, defaults: Mapping[str, object], **fixed: object) -> Any:
        """The user's settings override `defaults`, but not those on which delivery depends."""
        settings = {**_SETTINGS, **defaults, **self._table.client, **fixed, "bootstrap_servers": self._table.servers}
        with errors_named():
            return kind(**{key: value for key, value in settings.items() if key in kind.DEFAULT_CONFIG})

    def _create_topics(self) -> None:
        table, large = self._table, {"max.message.bytes": str(LARGEST_MESSAGE)}

        def topic(partitions: int, seconds: float, configs: Mapping[str, str] = large) -> dict[str, object]:
            kept = {"retention.ms": str(int(seconds * 1000)), "segment.ms": str(int(max(seconds * 250, 60_000)))}
            return {"num_partitions": partitions, "replication_factor": table.replicas, "configs": {**kept, **configs}}

        topics = {
            FRAMES: topic(table.partitions, table.retention, {}),
            CAPTIONS: topic(table.partitions, max(_DAY, table.retention)),
            ORDERS: topic(1, _WEEK, large | {"cleanup.policy": "compact"}),
            ALERTS: topic(1, _WEEK, {}),
            DEAD_LETTERS: topic(1, _WEEK),
            CLIP_REQUESTS: topic(1, _MINUTES, {}),
            CLIP_PIECES: topic(1, _MINUTES, {}),
        }
        with errors_named(), closing(self.client(KafkaAdminClient, {})) as admin:
            known = set(admin.list_topics())
            if missing := {self.topic(name): one for name, one in topics.items() if self.topic(name) not in known}:
                with suppress(errors.TopicAlreadyExistsError):  # another role was quicker
                    admin.create_topics(missing)
            admin.wait_for_topics([self.topic(name) for name in topics])

    def member(self, name: str, group: str, listener: object = None) -> Any:
        """A consumer that shares a topic with its group, from the last commit or else the beginning."""
        consumer = self.client(
            KafkaConsumer,
            _CONSUMING | {"partition_assignment_strategy": [CooperativeStickyAssignor]},
            group_id=self.topic(group),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
        )
        consumer.subscribe([self.topic(name)], listener=listener)
        return consumer

    def follow(self, name: str, take: Callable[[bytes], None], last: int = 0) -> None:
        """Give `take` the `last` few messages of a topic of one partition, and each new one, on a thread."""
        consumer = self.client(KafkaConsumer, _CONSUMING, group_id=None, auto_offset_reset="earliest")
        partition = TopicPartition(self.topic(name), 0)
        consumer.assign([partition])
        with errors_named():
            consumer.seek(partition, max(consumer.end_offsets([partition])[partition] - last, 0))

        def read() -> None:
            while not self._service.stopping.is_set():
                for record in self.poll(consumer):
                    with self._service.trying(name):
                        take(record.value)
            close(consumer, timeout_ms=1000)

        self._service.cleanup.callback(self._service.spawn(name, read).join, 5)

    def poll(self, consumer: Any, most: int = 200) -> list[Any]:
        """Nothing while the broker is away. The client now and then raises for that, and otherwise retries."""
        with errors_named(), suppress(errors.KafkaConnectionError):
            return [record for records in consumer.poll(500, most).values() for record in records]
        self._service.stopping.wait(0.5)
        return []

    def commit(self, consumer: Any, offsets: Mapping[Any, int]) -> None:
        """A commit that fails only means a replay, which the sink merges."""
        try:
            own = {one: OffsetAndMetadata(offset) for one, offset in offsets.items() if one in consumer.assignment()}
            consumer.commit(own, timeout_ms=3000)
            _note_lag(consumer)
        except errors.KafkaError as error:
            log.debug("no commit: %r", error)


def _note_lag(consumer: Any) -> None:
    metrics.consumer_lag.clear()
    for one in consumer.assignment():
        if (end := consumer.highwater(one)) is not None and (position := consumer.position(one, 0)) is not None:
            metrics.consumer_lag.labels(one.topic, one.partition).set(max(end - position, 0))
