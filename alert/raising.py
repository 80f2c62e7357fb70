"""Store an alert together with its deliveries, so that neither can be lost without the other."""

import hashlib
import time
from dataclasses import replace

from ..core.records.alerts import Alert, StoredRule
from ..index.store import Store

TOPIC = "Kafka topic"
"""The target that every alert has, where there is Kafka. No address in a config can have this name."""

_EVERY_RULE = 0  # stands for a rule's id in the topic's digests, which gather whatever is waiting


def alert_id(*parts: object) -> str:
    """The same whichever sink makes it, so that an alert is stored once."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def raise_alert(store: Store, stored: StoredRule, alert: Alert) -> Alert | None:
    """None if it has been raised before, or if its rule has just been deleted."""
    rule, now, outbox = stored.rule, time.time(), store.alerts.outbox
    with store.transaction():
        snoozed_until = store.alerts.rules.snoozed_until(stored.id)
        if snoozed_until is None:
            return None
        raised = store.alerts.add(replace(alert, rule_id=stored.id, raised=now))
        if raised is None:
            return None
        targets = () if rule.schedule and alert.cause != "report" else rule.targets
        if snoozed_until > now:
            outbox.add(alert.id, targets, "snoozed", now)
        else:
            outbox.add(alert.id, targets, "pending", now + rule.digest, stored.id if rule.digest else None)
        if outbox.has_topic():
            outbox.add(alert.id, [TOPIC], "pending", now, _EVERY_RULE)
    return raised
