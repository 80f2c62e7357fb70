"""Deliver what waits for one target, at least once. Each sink has a sender for each target, and they share the work."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from ...core.errors import ArchiveError, NewsspotError
from ...core.records.alerts import Alert
from ...core.runtime import metrics
from ...index.store import Store
from ...index.store.alerts.outbox import Message
from .outcomes import Outcome

log = logging.getLogger(__name__)

CLAIM_SECONDS = 15.0
"""What a dead sender had claimed is sent by another after this long."""

_LONGEST_PAUSE, _LONGEST_ASKED_PAUSE = 60.0, 6 * 3600.0
_GIVE_UP_AFTER = 3 * 86_400.0
_MOST_UNANSWERED_TRIES = 3

type Send = Callable[[str, Sequence[Alert]], Outcome]
"""Takes a message's id and its alerts."""


class Sender:
    def __init__(self, store: Store, target: str, send: Send) -> None:
        self._store, self._target, self.send = store, target, send
        self._claimed: Message | None = None
        self._claim_lock = threading.Lock()

    def send_next(self) -> bool:
        """True if a message went. False if none is due, or if it failed and is to be tried later."""
        message = self._store.alerts.outbox.claim(self._target, CLAIM_SECONDS)
        if message is None:
            return False
        self._claimed = message
        try:
            alerts = self._store.alerts.some(message.alert_ids)
            if not alerts:  # they were pruned
                return True
            outcome = self._try(message, alerts)
        finally:
            with self._claim_lock:
                self._claimed = None
        self._settle(message, alerts, outcome)
        return outcome.is_sent

    def renew_claim(self) -> None:
        """To be called every few seconds from another thread, since a server may be slow."""
        with self._claim_lock:
            if self._claimed:
                self._store.alerts.outbox.extend_claim(self._claimed, CLAIM_SECONDS)

    def _try(self, message: Message, alerts: Sequence[Alert]) -> Outcome:
        try:
            return self.send(message.batch, alerts)
        except ArchiveError:
            raise
        except NewsspotError as error:
            return Outcome(is_sent=False, reason=str(error))
        except Exception as error:  # one message that cannot be made must not stop the others
            log.debug("sending %s failed", message.batch, exc_info=True)
            return Outcome(is_sent=False, reason=f"the message could not be made or sent: {type(error).__name__}")

    def _settle(self, message: Message, alerts: Sequence[Alert], outcome: Outcome) -> None:
        outbox, now = self._store.alerts.outbox, time.time()
        metrics.deliveries.labels(self._target, "sent" if outcome.is_sent else "failed").inc()
        if outcome.is_sent:
            outbox.settle(message, "sent")
            if not message.is_digest and alerts[0].cause == "hit":
                metrics.alert_delay.observe(now - alerts[0].span.start)
            return
        is_too_old = now - alerts[-1].raised > _GIVE_UP_AFTER
        is_likely_doubled = outcome.may_have_arrived and message.tries + 1 >= _MOST_UNANSWERED_TRIES
        if is_too_old or is_likely_doubled:
            outbox.settle(message, "failed", outcome.reason)
            log.warning("alert %s did not reach %s, and is given up: %s", message.batch, self._target, outcome.reason)
            return
        asked_pause = min(outcome.retry_after, _LONGEST_ASKED_PAUSE)
        own_pause = min(2.0 ** min(message.tries, 9), _LONGEST_PAUSE)
        with self._store.transaction():
            outbox.settle(message, "pending", outcome.reason, max(own_pause, asked_pause))
            if asked_pause:
                outbox.pause_address(self._target, now + asked_pause)
        if not message.tries:
            log.warning("alert %s did not reach %s: %s; trying again", message.batch, self._target, outcome.reason)
