"""The sink role: the captions topic to the archive, with rules going out to the workers and alerts to their topic."""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

from kafka import TopicPartition

from ...alert.outbox import Alert
from ...alert.rules import Orders
from ...core.errors import MessageError
from ...core.live import DOWN
from ...core.records import Span
from ...index.archive import Archive
from ..service import Service
from ..stages import SinkStage, prune_recordings
from ..worker import Report
from .broker import ALERTS, CAPTIONS, ORDERS, Broker, close
from .footage import Fetcher
from .messages import decoded, packed_orders
from .sender import Sender

_COMMIT_EVERY = 2.0
_LONGEST_SILENCE = 60.0


class _Role:
    def __init__(self, service: Service, announce: Callable[[Alert], None]) -> None:
        self._service, self._broker = service, Broker(service)
        self._sender = Sender(service, self._broker)
        self._stage = SinkStage(service, announce, Fetcher(service, self._broker, self._sender).fetch)
        self._heard: dict[str, float] = {}
        self._publish_orders(service.config, service.orders)
        service.on_reload.append(self._publish_orders)
        service.every(0.5, "publishing alerts", self._publish_alerts)
        service.every(30, "announcing recorders", self._announce_recorders)
        self._announce_recorders()
        prune_recordings(service)

    def _publish_orders(self, _: object, orders: Orders) -> None:
        self._sender.send(ORDERS, ORDERS, packed_orders(orders))

    def _announce_recorders(self) -> None:
        with Archive(self._service.config.data) as archive:
            archive.note("remote recorders", time.time())

    def _publish_alerts(self) -> None:
        with Archive(self._service.config.data) as archive:
            last = archive.fact("alerts published") or 0
            rows = archive.rows("SELECT * FROM alerts WHERE number > ? ORDER BY number LIMIT 500", last)
            for row in rows:
                fields = Alert.from_row(row).to_json(self._service.config.link_base)
                self._sender.send(ALERTS, row["id"], json.dumps(fields, ensure_ascii=False).encode())
            if rows and self._sender.confirmed():
                archive.note("alerts published", rows[-1]["number"])

    def run(self) -> None:
        consumer, committed = self._broker.member(CAPTIONS, "sink"), time.monotonic()
        stored: dict[Any, int] = {}
        while not self._service.stopping.is_set():
            records = self._broker.poll(consumer)
            if records and not self._stage.take(list(self._reports(records))):
                break
            stored |= {TopicPartition(record.topic, record.partition): record.offset + 1 for record in records}
            if time.monotonic() - committed > _COMMIT_EVERY:
                self._stage.take(list(self._silences()))
                if self._sender.confirmed():
                    self._broker.commit(consumer, stored)
                committed = time.monotonic()
        close(consumer, timeout_ms=2000)

    def _reports(self, records: list[Any]) -> Iterator[Report]:
        for record in records:
            try:
                report = decoded(record.value, Report)
                if not report.is_sound:
                    raise MessageError("the report holds impossible times or readings")
            except MessageError as error:
                self._sender.dead_letter(record, error)
                continue
            self._heard[report.channel] = time.time()
            yield report

    def _silences(self) -> Iterator[Report]:
        """A dead ingest, worker or broker cannot report itself."""
        now = time.time()
        for channel in self._service.orders.channels:
            if now - (heard := self._heard.setdefault(channel, now)) > _LONGEST_SILENCE:
                reason = "nothing comes through Kafka; check the ingest, the workers and the broker"
                yield Report(channel, 0, states={DOWN: Span(heard, now)}, reason=reason, is_surmised=True)


def start(service: Service, announce: Callable[[Alert], None]) -> None:
    service.cleanup.callback(service.spawn("sink", _Role(service, announce).run).join, 15)
