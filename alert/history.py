"""Alerts as the console lists them, with what became of each delivery."""

import time
from collections.abc import Collection, Sequence

from ..core.records.alerts import Alert, Delivery
from ..index.store import Store
from .raising import TOPIC

NO_ADDRESS = "the config has no address of this name"


def described(store: Store, alerts: Sequence[Alert]) -> list[dict[str, object]]:
    """As JSON."""
    deliveries = store.alerts.outbox.of_alerts([alert.id for alert in alerts])
    addresses = {*store.alerts.outbox.addresses(), TOPIC}
    snoozes = {stored.id: stored.snoozed_until for stored in store.alerts.rules.all()}
    listed = []
    for alert in alerts:
        facts = {
            "number": alert.number,
            "hit_id": alert.hit_id,
            "has_picture": alert.picture is not None,
            "has_snapshot": alert.snapshot is not None,
            "has_clip": alert.has_clip,
            "is_snoozed": snoozes.get(alert.rule_id or 0, 0.0) > alert.raised,
            "deliveries": [_described_delivery(delivery, addresses) for delivery in deliveries[alert.id]],
        }
        listed.append(alert.to_json() | facts)
    return listed


def _described_delivery(delivery: Delivery, addresses: Collection[str]) -> dict[str, object]:
    """`status` tells the kinds of pending delivery apart."""
    status: str = delivery.state
    reason, next_try = delivery.reason, None
    if delivery.state == "pending" and delivery.target not in addresses:
        status, reason = "unaddressed", NO_ADDRESS
    elif delivery.state == "pending":
        status, next_try = "failing" if delivery.tries else "waiting", max(delivery.due, time.time())
    facts = {"target": delivery.target, "state": delivery.state, "tries": delivery.tries}
    return facts | {"status": status, "reason": reason, "next_try": next_try}
