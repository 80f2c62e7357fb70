"""The rules that are kept in the archive, for the web console, beside those of the config file."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec

from ..core.errors import NotFoundError, UsageError
from ..index.archive import Archive
from ..index.teaching import lessons_in
from .rules import Orders, Rule

MOST_RULES = 1000


def own_rules(archive: Archive) -> list[Rule]:
    return [msgspec.json.decode(row[0], type=Rule) for row in archive.rows("SELECT rule FROM rules ORDER BY name")]


def config_rules(archive: Archive) -> list[Rule]:
    """As they were when a service last ran."""
    return msgspec.json.decode(archive.fact("config rules") or "[]", type=list[Rule])


def targets(archive: Archive) -> list[str]:
    return msgspec.json.decode(archive.fact("targets") or "[]", type=list[str])


def publish_config(archive: Archive, rules: Sequence[Rule], addresses: Mapping[str, str]) -> None:
    """Only the names of the addresses are stored."""
    with archive.transaction():
        archive.note("config rules", msgspec.json.encode(rules).decode())
        archive.note("targets", msgspec.json.encode(list(addresses)).decode())


def with_edits(archive: Archive, orders: Orders) -> Orders:
    """A rule of the config file hides a stored one of the same name."""
    names = {rule.name for rule in orders.rules}
    rules = *orders.rules, *(rule for rule in own_rules(archive) if rule.name not in names)
    return replace(orders, rules=rules, aliases=archive.aliases(), lessons=tuple(lessons_in(archive).values()))


def save(archive: Archive, rule: Rule, replacing: str | None = None) -> None:
    with archive.transaction():
        if replacing:
            delete(archive, replacing, keep_snooze=replacing == rule.name)
        others = [*own_rules(archive), *config_rules(archive)]
        if any(other.name == rule.name for other in others):
            raise UsageError(f"there is a rule named {rule.name!r} already")
        if len(others) >= MOST_RULES:
            raise UsageError(f"there are {MOST_RULES:,} rules already, which is the limit")
        if unknown := set(rule.targets) - set(targets(archive)):
            raise UsageError(f"the config file has no address called {min(unknown)!r}")
        archive.rows("INSERT INTO rules VALUES (?, ?)", rule.name, msgspec.json.encode(rule).decode())
        archive.edited()


def delete(archive: Archive, name: str, keep_snooze: bool = False) -> None:
    with archive.transaction():
        if not archive.rows("DELETE FROM rules WHERE name = ? RETURNING name", name):
            raise NotFoundError(f"no rule named {name!r} was made here; the config file's are edited there")
        archive.rows("DELETE FROM snoozes WHERE rule = ? AND NOT ?", name, keep_snooze)
        archive.edited()


def snooze(archive: Archive, name: str, seconds: float) -> None:
    """Its alerts are still recorded meanwhile, but not sent."""
    if name not in {rule.name for rule in (*own_rules(archive), *config_rules(archive))}:
        raise NotFoundError(f"there is no rule named {name!r}")
    archive.rows("REPLACE INTO snoozes VALUES (?, ?)", name, time.time() + seconds)
