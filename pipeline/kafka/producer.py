"""Send to Kafka with a bound on what is unconfirmed. kafka-python has none, and reports a failure only if asked."""

import itertools
import logging
import threading
import time
from collections.abc import Sequence
from functools import partial

from kafka import KafkaProducer, errors

from ...core.errors import BrokerError
from ...core.runtime import metrics
from ..live.tasks import Tasks
from .broker import DEAD_LETTERS, LARGEST_MESSAGE, Broker, close

log = logging.getLogger(__name__)

_MOST_UNCONFIRMED = 48_000_000
_BATCH_BYTES = 500_000  # a full batch would not linger
_OVERHEAD = 2000  # bytes that the client holds for each message
_FOR_EVER = 2**31 - 1
_LONGEST_SILENCE = 20.0

type Headers = Sequence[tuple[str, bytes]]


class Producer:
    """Retries for as long as it takes. A refusal, which no retry would mend, ends the service."""

    def __init__(self, tasks: Tasks, broker: Broker, linger_ms: int = 0) -> None:
        """A request costs a millisecond at each end, so a message may wait `linger_ms` for others to share it."""
        self._tasks, self._cluster = tasks, broker.cluster
        self._client = broker.connect(
            KafkaProducer,
            {"max_request_size": LARGEST_MESSAGE, "linger_ms": linger_ms, "batch_size": _BATCH_BYTES},
            acks=-1,
            delivery_timeout_ms=_FOR_EVER,
            max_block_ms=1000,
        )
        self._changed = threading.Condition()
        self._numbers = itertools.count()
        self._unconfirmed: dict[int, float] = {}
        """When each message was sent, oldest first."""
        self._unconfirmed_bytes = 0
        self._has_lost_one = False
        tasks.every(2, "sending", self._check_progress)
        tasks.cleanup.callback(close, self._client, timeout=3)

    def offer(self, topic: str, key: str, value: bytes, headers: Headers = ()) -> bool:
        """False, and nothing is sent, if too much is unconfirmed."""
        size = len(value) + _OVERHEAD
        with self._changed:
            if self._unconfirmed_bytes + size > _MOST_UNCONFIRMED:
                return False
            number = next(self._numbers)
            self._unconfirmed_bytes += size
            self._unconfirmed[number] = time.monotonic()
        try:
            sent = self._client.send(self._cluster.topic(topic), value, key.encode(), list(headers))
        except errors.KafkaTimeoutError:
            self._settle(number, size)
            return False
        except errors.KafkaError as error:
            self._settle(number, size, error)
            return False
        sent.add_both(partial(self._settle, number, size))
        return True

    def send(self, topic: str, key: str, value: bytes, headers: Headers = ()) -> None:
        """Waits for room."""
        while not self.offer(topic, key, value, headers):
            if self._tasks.stopping.wait(0.05):
                self._has_lost_one = True
                return

    def confirm(self) -> bool:
        """Wait for the broker to have all that was sent so far. False if the service stops first."""
        with self._changed:
            later = next(self._numbers)
            while not self._changed.wait_for(lambda: next(iter(self._unconfirmed), later) >= later, 2):
                if self._tasks.stopping.is_set():
                    return False
        return not self._has_lost_one

    def set_aside(self, origin: str, value: bytes | None, reason: Exception) -> None:
        """Keep a message that cannot be used, so that it stops nothing and can be looked into."""
        log.warning("%s is set aside in %s: %s", origin, self._cluster.topic(DEAD_LETTERS), str(reason)[:200])
        metrics.dead_letters.inc()
        headers = [("origin", origin.encode()), ("reason", str(reason)[:1000].encode(errors="replace"))]
        self.send(DEAD_LETTERS, origin, (value or b"")[: LARGEST_MESSAGE - 10_000], headers)

    def _settle(self, number: int, size: int, result: object = None) -> None:
        with self._changed:
            if isinstance(result, Exception):
                self._has_lost_one = True
                self._tasks.fail(BrokerError(f"Kafka refused a message: {result}"))
            del self._unconfirmed[number]
            self._unconfirmed_bytes -= size
            self._changed.notify_all()

    def _check_progress(self) -> None:
        with self._changed:
            oldest = next(iter(self._unconfirmed.values()), None)
        if oldest and time.monotonic() - oldest > _LONGEST_SILENCE:
            raise BrokerError("Kafka confirms nothing that is sent")
