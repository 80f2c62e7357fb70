"""A topic as a transport. Its partitions are shared with the other processes of the same role."""

import logging
import queue
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition, errors
from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor

from ...core.errors import MessageError
from ...core.records.cues import Sound
from ...core.records.live import Frame
from ...core.runtime import metrics
from ..live.runner import Moved, ReplayFrom
from ..live.tasks import Tasks
from .broker import CONSUMING, Broker, close, records_from
from .producer import Producer

log = logging.getLogger(__name__)


class _Polled(NamedTuple):
    """A frame that may have to be replayed."""

    until: float
    offset: int


class _Revocations(ConsumerRebalanceListener):  # type: ignore[misc]
    """It is called on the client's own thread, which must not wait."""

    def __init__(self) -> None:
        self.partitions = queue.SimpleQueue[set[Any]]()

    def on_partitions_revoked(self, revoked: Iterable[Any]) -> None:
        self.partitions.put(set(revoked))

    def on_partitions_assigned(self, assigned: Iterable[Any]) -> None:
        log.info("took on %d partitions", len(list(assigned)))


class TopicTransport[T]:
    """Begins at the group's last commit. A message that `unpack` refuses goes to the dead letters."""

    def __init__(
        self,
        tasks: Tasks,
        broker: Broker,
        producer: Producer,
        topic: str,
        group: str,
        unpack: Callable[[bytes | None], T],
        most_at_once: int,
    ) -> None:
        self._tasks, self._producer, self._unpack, self._most_at_once = tasks, producer, unpack, most_at_once
        self._revocations = _Revocations()
        self._ends: dict[Any, int] = {}
        self._partition_of: dict[str, Any] = {}
        self._frames: dict[str, deque[_Polled]] = defaultdict(deque)
        self._consumer = broker.connect(
            KafkaConsumer,
            CONSUMING | {"partition_assignment_strategy": [CooperativeStickyAssignor]},
            group_id=broker.cluster.topic(group),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
        )
        self._consumer.subscribe([broker.cluster.topic(topic)], listener=self._revocations)

    def poll(self) -> list[T | Moved] | None:
        if self._tasks.stopping.is_set():
            return None
        records = records_from(self._consumer, self._tasks, self._most_at_once)
        messages: list[T | Moved] = []
        while not self._revocations.partitions.empty():
            messages.append(self._give_up(self._revocations.partitions.get()))
        for record in records:
            partition = TopicPartition(record.topic, record.partition)
            self._ends[partition] = record.offset + 1
            try:
                message = self._unpack(record.value)
            except MessageError as error:
                self._producer.set_aside(f"{record.topic}/{record.partition}/{record.offset}", record.value, error)
                continue
            if isinstance(message, Frame):
                until = message.sample.end if isinstance(message.sample, Sound) else message.sample.time
                self._partition_of[message.channel] = partition
                self._frames[message.channel].append(_Polled(message.zero + until, record.offset))
            messages.append(message)
        return messages

    def _give_up(self, partitions: set[Any]) -> Moved:
        channels = [channel for channel, partition in self._partition_of.items() if partition in partitions]
        for channel in channels:
            del self._partition_of[channel]
            self._frames.pop(channel, None)
        self._ends = {partition: end for partition, end in self._ends.items() if partition not in partitions}
        return Moved(channels)

    def commit(self, replay_from: ReplayFrom) -> None:
        """A commit that fails only means a replay."""
        offsets = dict(self._ends)
        self._frames = defaultdict(deque, {name: kept for name, kept in self._frames.items() if name in replay_from})
        for channel, frames in self._frames.items():
            while frames and frames[0].until < replay_from[channel]:
                frames.popleft()
            if frames:
                partition = self._partition_of[channel]
                offsets[partition] = min(offsets[partition], frames[0].offset)
        try:
            assigned = self._consumer.assignment()
            own = {partition: OffsetAndMetadata(end) for partition, end in offsets.items() if partition in assigned}
            self._consumer.commit(own, timeout_ms=3000)
            self._note_lag()
        except errors.KafkaError as error:
            log.debug("no commit: %r", error)

    def _note_lag(self) -> None:
        metrics.consumer_lag.clear()
        for partition in self._consumer.assignment():
            end, position = self._consumer.highwater(partition), self._consumer.position(partition, 0)
            if end is not None and position is not None:
                metrics.consumer_lag.labels(partition.topic, partition.partition).set(max(end - position, 0))

    def close(self) -> None:
        close(self._consumer, timeout_ms=2000)
