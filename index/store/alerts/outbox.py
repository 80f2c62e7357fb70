"""Deliveries, and the names of the addresses that they go to. Any number of senders may share them."""

import time
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select, update

from ....core.records.alerts import Delivery, DeliveryState
from ..schema import facts
from .tables import addresses, deliveries

if TYPE_CHECKING:
    from .. import Store

MOST_IN_A_DIGEST = 500

_TOPIC_FACT = "alerts go to Kafka"
_HAS_TOPIC = select(facts.c.value).where(facts.c.name == _TOPIC_FACT)
_IS_PENDING = deliveries.c.state == "pending"
_PAUSED_UNTIL = select(addresses.c.paused_until).where(addresses.c.name == bindparam("target")).scalar_subquery()
_NEXT_DUE = (
    select(deliveries)
    .where(deliveries.c.target == bindparam("target"), _IS_PENDING, deliveries.c.due <= bindparam("now"))
    .where(func.coalesce(_PAUSED_UNTIL, 0.0) <= bindparam("now"))
    .order_by(deliveries.c.due, deliveries.c.alert)
    .limit(1)
)
_ADD = insert(deliveries)

# An UPDATE's parameters cannot have the names of its columns.
_OF_TARGET = update(deliveries).where(deliveries.c.target == bindparam("of_target"), _IS_PENDING)
_OF_MESSAGE = _OF_TARGET.where(deliveries.c.batch == bindparam("of_batch"))
_SETTLE = _OF_MESSAGE.values(tries=deliveries.c.tries + 1)
_CLAIM_FIRST = _OF_TARGET.where(deliveries.c.alert == bindparam("first"), deliveries.c.due == bindparam("was_due"))
_CLAIM_AGAIN = _OF_MESSAGE.returning(deliveries.c.alert)
_other = deliveries.alias()
_GATHERED = (
    select(_other.c.alert)
    .where(_other.c.target == bindparam("of_target"), _other.c.state == "pending")
    .where(_other.c.digest_of == bindparam("of_rule"), _other.c.batch.is_(None))
    .order_by(_other.c.due)
    .limit(MOST_IN_A_DIGEST - 1)
)
_CLAIM_GATHERED = _OF_TARGET.where(deliveries.c.alert.in_(_GATHERED)).returning(deliveries.c.alert)


class Message(NamedTuple):
    """Alerts that go to one address together. `batch` is the same whenever they are sent again."""

    target: str
    batch: str
    alert_ids: list[str]
    tries: int
    is_digest: bool


class Outbox:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(
        self, alert_id: str, targets: Collection[str], state: DeliveryState, due: float, digest_of: int | None = None
    ) -> None:
        """With `digest_of`, a rule's id, it goes with the first of that rule's alerts to fall due."""
        shared = {"alert": alert_id, "state": state, "due": due, "tries": 0, "reason": "", "digest_of": digest_of}
        batch = alert_id if digest_of is None else None
        if targets:
            with self._store.transaction() as connection:
                rows = [{**shared, "target": target, "batch": batch} for target in targets]
                connection.execute(_ADD, rows)

    def claim(self, target: str, seconds: float) -> Message | None:
        """The next message that is due. No other sender takes it for `seconds`, after which it is due again."""
        while True:
            with self._store.reading() as connection:
                first = connection.execute(_NEXT_DUE, {"target": target, "now": time.time()}).first()
            if first is None:
                return None
            batch = first.batch or first.alert
            claim = {"of_target": target, "batch": batch, "due": time.time() + seconds}
            with self._store.transaction() as connection:
                # Two senders pick the same first alert, and only one of them finds its time unchanged.
                if not connection.execute(_CLAIM_FIRST, {**claim, "first": first.alert, "was_due": first.due}).rowcount:
                    continue
                alert_ids = {first.alert}
                if first.digest_of is not None and first.batch:
                    alert_ids.update(connection.scalars(_CLAIM_AGAIN, {**claim, "of_batch": batch}))
                elif first.digest_of is not None:
                    alert_ids.update(connection.scalars(_CLAIM_GATHERED, {**claim, "of_rule": first.digest_of}))
            return Message(target, batch, sorted(alert_ids), first.tries, first.digest_of is not None)

    def extend_claim(self, message: Message, seconds: float) -> None:
        own = {"of_target": message.target, "of_batch": message.batch}
        with self._store.transaction() as connection:
            connection.execute(_OF_MESSAGE, {**own, "due": time.time() + seconds})

    def settle(self, message: Message, state: DeliveryState, reason: str = "", pause: float = 0.0) -> None:
        """Note a try. A message that stays pending is due again after `pause`."""
        own = {"of_target": message.target, "of_batch": message.batch}
        with self._store.transaction() as connection:
            connection.execute(_SETTLE, {**own, "state": state, "reason": reason, "due": time.time() + pause})

    def withdraw_digests(self, rule_id: int, state: DeliveryState, reason: str) -> None:
        waiting = update(deliveries).where(deliveries.c.digest_of == rule_id, _IS_PENDING)
        with self._store.transaction() as connection:
            connection.execute(waiting.values(state=state, reason=reason, due=time.time()))

    def of_alerts(self, alert_ids: Collection[str]) -> dict[str, list[Delivery]]:
        found: dict[str, list[Delivery]] = {alert_id: [] for alert_id in alert_ids}
        wanted = select(deliveries).where(deliveries.c.alert.in_(alert_ids)).order_by(deliveries.c.target)
        with self._store.reading() as connection:
            for row in connection.execute(wanted):
                found[row.alert].append(Delivery(row.target, row.state, row.tries, row.reason, row.due))
        return found

    def overdue(self, targets: Collection[str]) -> dict[str, int]:
        """For each address, how many deliveries wait after a failed try."""
        failing = select(deliveries.c.target, func.count()).where(deliveries.c.target.in_(targets), _IS_PENDING)
        with self._store.reading() as connection:
            rows = connection.execute(failing.where(deliveries.c.tries > 0).group_by(deliveries.c.target))
            return dict.fromkeys(targets, 0) | {row[0]: row[1] for row in rows}

    def drop_unaddressed(self, kept: Collection[str], due_before: float, reason: str) -> None:
        """Give up what has waited for an address that is not among those `kept`."""
        stranded = update(deliveries).where(
            _IS_PENDING, deliveries.c.target.not_in(kept), deliveries.c.due < due_before
        )
        with self._store.transaction() as connection:
            connection.execute(stranded.values(state="dropped", reason=reason))

    def addresses(self) -> dict[str, str]:
        """Each name, with its service, such as `mailtos`."""
        with self._store.reading() as connection:
            return {row.name: row.service for row in connection.execute(select(addresses).order_by(addresses.c.name))}

    def set_addresses(self, services: Mapping[str, str]) -> None:
        with self._store.transaction() as connection:
            connection.execute(delete(addresses).where(addresses.c.name.not_in(services)))
            for name, service in sorted(services.items()):
                statement = self._store.insert(addresses).values(name=name, service=service, paused_until=0.0)
                connection.execute(statement.on_conflict_do_update(index_elements=["name"], set_={"service": service}))

    def has_topic(self) -> bool:
        """Whether alerts are also published to Kafka."""
        return bool(self._store.value(_HAS_TOPIC))

    def set_has_topic(self, has_topic: bool) -> None:
        self._store.note(_TOPIC_FACT, has_topic)

    def pause_address(self, name: str, until: float) -> None:
        with self._store.transaction() as connection:
            connection.execute(update(addresses).where(addresses.c.name == name).values(paused_until=until))

    def rename_target(self, old: str, new: str) -> None:
        other = deliveries.alias()
        is_doubled = select(other.c.alert).where(other.c.alert == deliveries.c.alert, other.c.target == new).exists()
        with self._store.transaction() as connection:
            connection.execute(update(deliveries).where(deliveries.c.target == old, ~is_doubled).values(target=new))
