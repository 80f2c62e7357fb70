"""Rules as they are kept: those of the config file, and those that were made in the console."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec
from sqlalchemy import bindparam, delete, select, update

from ....core.records.alerts import Rule, StoredRule
from .tables import appearances, rules

if TYPE_CHECKING:
    from .. import Store

_VERSIONS = select(rules.c.id, rules.c.version).order_by(rules.c.id)
_SNOOZED_UNTIL = select(rules.c.snoozed_until).where(rules.c.id == bindparam("rule_id"))


@lru_cache(16)  # a list of keywords may be long
def _decoded(definition: str) -> Rule:
    return msgspec.json.decode(definition, type=Rule)


def _columns(rule: Rule) -> dict[str, str]:
    return {"name": rule.name, "definition": msgspec.json.encode(rule).decode()}


class Rules:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[StoredRule]:
        """By name, with those that a rule of the config hides."""
        with self._store.reading() as connection:
            rows = connection.execute(select(rules).order_by(rules.c.name)).all()
        return [
            StoredRule(
                rule=_decoded(row.definition),
                id=row.id,
                version=row.version,
                is_from_config=row.is_from_config,
                snoozed_until=row.snoozed_until,
                reported_until=row.reported_until,
            )
            for row in rows
        ]

    def get(self, rule_id: int) -> Rule | None:
        definition = self._store.value(select(rules.c.definition).where(rules.c.id == rule_id))
        return _decoded(definition) if definition else None

    def versions(self) -> Sequence[tuple[int, int]]:
        """Changes whenever a rule is added, edited or removed."""
        with self._store.reading() as connection:
            rows = connection.execute(_VERSIONS)
            return [(row.id, row.version) for row in rows]

    def add(self, rule: Rule, is_from_config: bool = False) -> bool:
        """False if the name is taken."""
        values = {"is_from_config": is_from_config, "version": 1, "snoozed_until": 0.0, "reported_until": time.time()}
        with self._store.transaction() as connection:
            statement = self._store.insert(rules).values(_columns(rule) | values).on_conflict_do_nothing()
            return connection.scalar(statement.returning(rules.c.id)) is not None

    def replace(self, stored: StoredRule, rule: Rule) -> bool:
        """False if it has been edited or removed since `stored` was read."""
        values: dict[str, object] = {**_columns(rule), "version": stored.version + 1}
        if rule.schedule != stored.rule.schedule and not stored.rule.schedule:
            values["reported_until"] = time.time()
        unchanged = update(rules).where(rules.c.id == stored.id, rules.c.version == stored.version)
        with self._store.transaction() as connection:
            return bool(connection.execute(unchanged.values(values)).rowcount)

    def remove(self, rule_id: int) -> None:
        with self._store.transaction() as connection:
            connection.execute(delete(rules).where(rules.c.id == rule_id))
            connection.execute(delete(appearances).where(appearances.c.rule_id == rule_id))

    def snooze(self, rule_id: int, until: float) -> None:
        with self._store.transaction() as connection:
            connection.execute(update(rules).where(rules.c.id == rule_id).values(snoozed_until=until))

    def snoozed_until(self, rule_id: int) -> float | None:
        """None if the rule is gone."""
        with self._store.reading() as connection:
            until: float | None = connection.scalar(_SNOOZED_UNTIL, {"rule_id": rule_id})
        return until

    def note_reported(self, stored: StoredRule, until: float) -> bool:
        """False if another sink has reported on this period."""
        unchanged = update(rules).where(rules.c.id == stored.id, rules.c.reported_until == stored.reported_until)
        with self._store.transaction() as connection:
            return bool(connection.execute(unchanged.values(reported_until=until)).rowcount)

    def rename_target(self, old: str, new: str) -> None:
        for stored in self.all():
            if old in stored.rule.targets:
                targets = dict.fromkeys(new if target == old else target for target in stored.rule.targets)
                self.replace(stored, replace(stored.rule, targets=tuple(targets)))
