"""Wait for Kafka, make the topics, and connect to them."""

import logging
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition, errors

from ..live.tasks import Tasks
from .cluster import Cluster, errors_named

log = logging.getLogger(__name__)

FRAMES, SOUND, CAPTIONS, CHANNELS = "frames", "sound", "captions", "channels"
ALERTS, DEAD_LETTERS = "alerts", "dead-letters"
LARGEST_MESSAGE = 16_000_000
CONSUMING = {"fetch_max_bytes": 8_000_000, "session_timeout_ms": 10_000, "heartbeat_interval_ms": 2000}
_DAY, _WEEK = 86_400, 7 * 86_400
_CHECKED_EVERY = 10.0


def close(client: Any, **timeout: float) -> None:
    try:
        client.close(**timeout)
    except errors.KafkaError:
        log.warning("stopping while Kafka does not answer; frames that it has not confirmed are lost")


def records_from(consumer: Any, tasks: Tasks, most: int) -> list[Any]:
    """Nothing while the broker is away. The client now and then raises for that, and otherwise retries."""
    with errors_named(), suppress(errors.KafkaConnectionError):
        return [record for records in consumer.poll(500, most).values() for record in records]
    tasks.stopping.wait(0.5)
    return []


class Broker:
    """Making one waits for the cluster. From then on, the service is unhealthy while no broker answers."""

    def __init__(self, tasks: Tasks, cluster: Cluster) -> None:
        self._tasks, self.cluster = tasks, cluster
        tasks.until_done("Kafka", self._create_topics)
        tasks.every(_CHECKED_EVERY, "Kafka", lambda: cluster.connect(KafkaAdminClient, {}).close())

    def connect(self, kind: Any, defaults: Mapping[str, object], **fixed: object) -> Any:
        return self._tasks.until_done("Kafka", lambda: self.cluster.connect(kind, defaults, **fixed))

    def _create_topics(self) -> None:
        cluster, large = self.cluster, {"max.message.bytes": str(LARGEST_MESSAGE)}

        def topic(partitions: int, seconds: float, configs: Mapping[str, str]) -> dict[str, object]:
            # Kafka deletes only whole segments, so one holds a quarter of the time.
            kept = {"retention.ms": str(int(seconds * 1000)), "segment.ms": str(int(max(seconds / 4, 60) * 1000))}
            return {
                "num_partitions": partitions,
                "replication_factor": cluster.replicas,
                "configs": kept | dict(configs),
            }

        topics = {
            cluster.topic(FRAMES): topic(cluster.partitions, cluster.retention, {}),
            cluster.topic(SOUND): topic(cluster.partitions, cluster.retention, {}),
            cluster.topic(CAPTIONS): topic(cluster.partitions, max(_DAY, cluster.retention), large),
            cluster.topic(CHANNELS): topic(1, _WEEK, large | {"cleanup.policy": "compact"}),
            cluster.topic(ALERTS): topic(1, _WEEK, {}),
            cluster.topic(DEAD_LETTERS): topic(1, _WEEK, large),
        }
        with errors_named(), closing(cluster.connect(KafkaAdminClient, {})) as admin:
            known = set(admin.list_topics())
            missing = {name: one for name, one in topics.items() if name not in known}
            if missing:
                with suppress(errors.TopicAlreadyExistsError):  # another role was quicker
                    admin.create_topics(missing)
            admin.wait_for_topics(list(topics))

    def follow(self, name: str, take: Callable[[bytes], None]) -> None:
        """On a thread, give `take` the last message of a topic of one partition, and then each new one."""
        consumer = self.connect(KafkaConsumer, CONSUMING | {"fetch_max_wait_ms": 5000}, group_id=None)
        partition = TopicPartition(self.cluster.topic(name), 0)
        consumer.assign([partition])

        def seek() -> None:
            with errors_named():
                consumer.seek(partition, max(consumer.end_offsets([partition])[partition] - 1, 0))

        def read() -> None:
            while not self._tasks.stopping.is_set():
                for record in records_from(consumer, self._tasks, 100)[-1:]:
                    with self._tasks.trying(name):
                        take(record.value)
            close(consumer, timeout_ms=1000)

        self._tasks.until_done("Kafka", seek)
        self._tasks.start(name, read)
