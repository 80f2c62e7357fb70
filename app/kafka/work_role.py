"""The work role: the frames topic to the captions topic."""

import logging
import queue
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from kafka import ConsumerRebalanceListener, TopicPartition

from ...alert.rules import Orders
from ...core.errors import MessageError, NewsspotError
from ...detect.tracker import warm_up_tracking
from ..service import Service
from ..worker import Report, Worker, warm_up
from .broker import CAPTIONS, FRAMES, ORDERS, Broker, close
from .messages import encoded, unpacked, unpacked_orders
from .sender import Sender

log = logging.getLogger(__name__)

_COMMIT_EVERY = 5.0


@dataclass
class _Share:
    """A channel that this process works on, and where its last message lay."""

    worker: Worker
    partition: Any
    offset: int
    is_fresh: bool = True


class _Revocations(ConsumerRebalanceListener):  # type: ignore[misc]
    """It is called on the client's own thread, which must not wait."""

    def __init__(self) -> None:
        self.partitions = queue.SimpleQueue[Iterable[Any]]()

    def on_partitions_revoked(self, revoked: Iterable[Any]) -> None:
        self.partitions.put(set(revoked))

    def on_partitions_assigned(self, assigned: Iterable[Any]) -> None:
        log.info("took on %d partitions", len(list(assigned)))


class _Role:
    def __init__(self, service: Service) -> None:
        self._service, self._broker = service, Broker(service)
        self._sender = Sender(service, self._broker)
        self._orders, self._has_orders = Orders(), threading.Event()
        self._shares: dict[str, _Share] = {}
        self._ends: dict[Any, int] = {}
        self._broker.follow(ORDERS, self._take_orders, last=1)

    def _take_orders(self, value: bytes) -> None:
        orders = unpacked_orders(value)
        warm_up(orders)
        self._orders = orders
        self._has_orders.set()
        log.info("following %d rules", len(orders.rules))

    def run(self) -> None:
        warm_up_tracking()
        log.info("waiting for the sink's rules")
        while not self._has_orders.wait(0.2):
            if self._service.stopping.is_set():
                return
        revocations, committed = _Revocations(), time.monotonic()
        consumer = self._broker.member(FRAMES, "workers", revocations)
        while not self._service.stopping.is_set():
            records = self._broker.poll(consumer, 30)
            while not revocations.partitions.empty():  # the next owner goes on from the last commit
                gone = revocations.partitions.get()
                self._shares = {name: one for name, one in self._shares.items() if one.partition not in gone}
                self._ends = {partition: end for partition, end in self._ends.items() if partition not in gone}
            for record in records:
                self._take(record)
            if time.monotonic() - committed > _COMMIT_EVERY:
                self._commit(consumer)
                committed = time.monotonic()
        self._commit(consumer)
        close(consumer, timeout_ms=2000)

    def _take(self, record: Any) -> None:
        partition = TopicPartition(record.topic, record.partition)
        self._ends[partition] = record.offset + 1
        try:
            message = unpacked(record.value)
        except MessageError as error:
            self._sender.dead_letter(record, error)
            return
        share = self._shares.get(message.channel)
        worker = share.worker if share else Worker(message.channel, self._orders)
        self._shares[message.channel] = _Share(worker, partition, record.offset)
        try:
            reports = worker.take(message, self._orders)
        except NewsspotError:
            raise
        except Exception as error:  # or this frame would stop each worker in turn
            del self._shares[message.channel]
            self._sender.dead_letter(record, error)
        else:
            self._send(reports)

    def _send(self, reports: list[Report]) -> None:
        for report in reports:
            self._sender.send(CAPTIONS, report.channel, encoded(report))

    def _commit(self, consumer: Any) -> None:
        """Open captions are sent, all is confirmed, and only then do the offsets move.

        They stop short of each channel's last frame. A successor sees it again, and so continues its captions.
        """
        offsets = dict(self._ends)
        for share in (share for share in self._shares.values() if share.is_fresh):
            self._send(share.worker.checkpoint())
            offsets[share.partition], share.is_fresh = min(offsets[share.partition], share.offset), False
        if self._sender.confirmed():
            self._broker.commit(consumer, offsets)


def start(service: Service) -> None:
    service.cleanup.callback(service.spawn("work", _Role(service).run).join, 15)
