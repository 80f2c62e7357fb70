"""The alerts that have been raised."""

from collections.abc import Collection
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import Row, Select, bindparam, delete, select, update

from ....core.errors import NotFoundError
from ....core.records.alerts import Alert
from ....core.records.samples import Box, Span
from .appearances import Appearances
from .outbox import Outbox
from .rules import Rules
from .tables import alerts

if TYPE_CHECKING:
    from .. import Store

_PRUNED_AT_ONCE = 2000
_PLAIN_FIELDS = [field.name for field in fields(Alert) if field.name not in ("span", "box", "terms", "number")]
_SOME = select(alerts).where(alerts.c.id.in_(bindparam("alert_ids"))).order_by(alerts.c.number)
_UPDATE = update(alerts).where(alerts.c.id == bindparam("alert_id"))
_LENGTHEN = (
    update(alerts)
    .where(alerts.c.id == bindparam("alert_id"), alerts.c.end < bindparam("until"))
    .values(end=bindparam("until"))
)


def _alert(row: Row[*tuple[Any, ...]]) -> Alert:
    return Alert(
        span=Span(row.start, row.end),
        box=Box(*row.box) if row.box else None,
        terms=tuple(row.terms),
        number=row.number,
        **{name: getattr(row, name) for name in _PLAIN_FIELDS},
    )


class Alerts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.rules = Rules(store)
        self.outbox = Outbox(store)
        self.appearances = Appearances(store)
        self._insert = store.insert(alerts).on_conflict_do_nothing().returning(alerts.c.number)

    def add(self, alert: Alert) -> Alert | None:
        """Returns it with its number, or None if one with its id is stored already."""
        values = {name: getattr(alert, name) for name in _PLAIN_FIELDS}
        values |= {"start": alert.span.start, "end": alert.span.end, "box": alert.box, "terms": alert.terms}
        values["clip_due"] = alert.clip.end if alert.has_clip else None
        with self._store.transaction() as connection:
            number = connection.scalar(self._insert, values)
        return None if number is None else replace(alert, number=number)

    def get(self, alert_id: str) -> Alert:
        for alert in self.some([alert_id]):
            return alert
        raise NotFoundError("there is no such alert; it may have been pruned")

    def some(self, alert_ids: Collection[str]) -> list[Alert]:
        """Those that exist, oldest first."""
        return self._all(_SOME, alert_ids=list(alert_ids))

    def newest(self, limit: int = 20, after: int | None = None, before: int | None = None) -> list[Alert]:
        """Those whose numbers lie between two, newest first."""
        statement = select(alerts).order_by(alerts.c.number.desc()).limit(limit)
        most = 2**31 - 1  # the column's, in PostgreSQL
        if after is not None:
            statement = statement.where(alerts.c.number > min(after, most))
        if before is not None and before <= most:
            statement = statement.where(alerts.c.number < before)
        return self._all(statement)

    def of_trouble(self, rule_id: int, channel: str, state: str, since: float) -> Alert | None:
        """The newest alert of this trouble, if it lasted until then or longer."""
        same = select(alerts).where(alerts.c.rule_id == rule_id, alerts.c.channel == channel, alerts.c.matched == state)
        found = self._all(same.where(alerts.c.end >= since).order_by(alerts.c.end.desc()).limit(1))
        return found[0] if found else None

    def _all(self, statement: Select[*tuple[Any, ...]], **parameters: object) -> list[Alert]:
        with self._store.reading() as connection:
            return [_alert(row) for row in connection.execute(statement, parameters)]

    def lengthen(self, alert_id: str, until: float) -> None:
        with self._store.transaction() as connection:
            connection.execute(_LENGTHEN, {"alert_id": alert_id, "until": until})

    def update(self, alert_id: str, **values: object) -> None:
        with self._store.transaction() as connection:
            connection.execute(_UPDATE, {"alert_id": alert_id, **values})

    def clips_due(self, now: float, limit: int = 2000) -> list[tuple[str, str, float]]:
        """The id, channel and start of each alert whose clip has aired and is not yet saved."""
        due = select(alerts.c.id, alerts.c.channel, alerts.c.start).where(alerts.c.clip_due <= now)
        with self._store.reading() as connection:
            rows = connection.execute(due.order_by(alerts.c.clip_due).limit(limit))
            return [(row.id, row.channel, row.start) for row in rows]

    def set_clips_due(self, alert_ids: Collection[str], due: float | None) -> None:
        """None says that they are done with."""
        if alert_ids:
            with self._store.transaction() as connection:
                connection.execute(update(alerts).where(alerts.c.id.in_(alert_ids)).values(clip_due=due))

    def prune(self, before: float) -> dict[str, int]:
        """Remove the alerts that ended before a time, a few at a time so that writers never wait long."""
        old = select(alerts.c.number).where(alerts.c.end < before).limit(_PRUNED_AT_ONCE)
        removed = 0
        while True:
            with self._store.transaction() as connection:
                count = connection.execute(delete(alerts).where(alerts.c.number.in_(old))).rowcount
            removed += count
            if count < _PRUNED_AT_ONCE:
                break
        self.appearances.prune(before)
        return {"alerts": removed}
