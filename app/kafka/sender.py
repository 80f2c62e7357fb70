"""Send to Kafka with a bound on what is unconfirmed. kafka-python has none, and reports a failure only if asked."""

import itertools
import logging
import threading
import time
from collections.abc import Sequence
from typing import Any

from kafka import KafkaProducer, errors

from ...core import metrics
from ...core.errors import BrokerError
from ..service import Service
from .broker import DEAD_LETTERS, LARGEST_MESSAGE, Broker, close

log = logging.getLogger(__name__)

_MOST_UNCONFIRMED = 48_000_000
_OVERHEAD = 2000  # bytes that the client holds for each message
_FOR_EVER = 2**31 - 1
_LONGEST_SILENCE = 20.0


class Sender:
    """Retries for as long as it takes. A refusal, which no retry would mend, ends the service."""

    def __init__(self, service: Service, broker: Broker) -> None:
        self._service, self._broker = service, broker
        self._producer = broker.client(
            KafkaProducer,
            {"max_request_size": LARGEST_MESSAGE},
            acks=-1,
            delivery_timeout_ms=_FOR_EVER,
            max_block_ms=1000,
        )
        self._changed = threading.Condition()
        self._numbers, self._bytes = itertools.count(), 0
        self._unconfirmed: dict[int, float] = {}
        self._refused = False
        service.every(2, "sending", self._check_progress)
        service.cleanup.callback(close, self._producer, timeout=3)

    def offer(self, topic: str, key: str, value: bytes, headers: Sequence[tuple[str, bytes]] = ()) -> bool:
        """False, and nothing is sent, if too much is unconfirmed."""
        size = len(value) + _OVERHEAD
        with self._changed:
            if self._bytes + size > _MOST_UNCONFIRMED:
                return False
            number, self._bytes = next(self._numbers), self._bytes + size
            self._unconfirmed[number] = time.monotonic()
        try:
            sent = self._producer.send(self._broker.topic(topic), value, key.encode(), list(headers))
        except errors.KafkaTimeoutError:
            self._settle(number, size)
            return False
        except errors.KafkaError as error:
            self._settle(number, size, error)
            return False
        sent.add_both(lambda result: self._settle(number, size, result))
        return True

    def send(self, topic: str, key: str, value: bytes, headers: Sequence[tuple[str, bytes]] = ()) -> None:
        """Waits for room."""
        while not self.offer(topic, key, value, headers):
            if self._service.stopping.wait(0.05):
                self._refused = True
                return

    def confirmed(self) -> bool:
        """Wait for the broker to have all that was sent so far. False if the service stops first."""
        with self._changed:
            last = next(self._numbers)
            while not self._changed.wait_for(lambda: next(iter(self._unconfirmed), last) >= last, 2):
                if self._service.stopping.is_set():
                    return False
        return not self._refused

    def dead_letter(self, record: Any, reason: Exception) -> None:
        origin = f"{record.topic}/{record.partition}/{record.offset}"
        log.warning("%s is set aside in %s: %s", origin, self._broker.topic(DEAD_LETTERS), reason)
        metrics.dead_letters.inc()
        headers = [("origin", origin.encode()), ("reason", str(reason)[:1000].encode(errors="replace"))]
        self.send(DEAD_LETTERS, origin, (record.value or b"")[: LARGEST_MESSAGE - 10_000], headers)

    def _settle(self, number: int, size: int, result: object = None) -> None:
        with self._changed:
            if isinstance(result, Exception):
                self._refused = True
                self._service.fail(BrokerError(f"Kafka refused a message: {result}"))
            del self._unconfirmed[number]
            self._bytes -= size
            self._changed.notify_all()

    def _check_progress(self) -> None:
        with self._changed:
            oldest = next(iter(self._unconfirmed.values()), None)
        if oldest and time.monotonic() - oldest > _LONGEST_SILENCE:
            raise BrokerError("Kafka confirms nothing that is sent")
