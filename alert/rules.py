"""Check, list and edit rules. Those of the config file and those made in the console are kept together."""

import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from ..core.errors import NotFoundError, UsageError
from ..core.records.alerts import NEW_STORY, UNSUBTITLED, Rule, StoredRule
from ..core.records.live import TROUBLES
from ..core.times import zone_named
from ..index.store import Store
from ..match.term_sets import check_terms
from ..query.evaluator import Question
from ..query.grammar import channels_in, keywords_query, parse, terms_in
from ..query.scope import channels_called, is_called
from .schedules import next_time

MOST_RULES = 1000
EVENTS = (*TROUBLES, UNSUBTITLED, NEW_STORY)


class EditConflictError(UsageError):
    """A rule has changed since it was opened for editing."""


def question_of(rule: Rule, name: str | None = None) -> Question:
    query = parse(rule.query) if rule.query else keywords_query(rule.keywords)
    return Question(name or rule.name, query, stems=rule.stems, translate=rule.translate, channels=rule.channels)


def covers(rule: Rule, channel: str) -> bool:
    return not rule.channels or any(is_called(channel, name) for name in rule.channels)


def check(rule: Rule, known_channels: Collection[str]) -> None:
    """Refuse a rule that could never fire, or never be sent."""
    if sum(map(bool, (rule.query, rule.keywords, rule.on))) != 1:
        raise UsageError("give one of `query`, `keywords` and `on`")
    for event in rule.on:
        if event not in EVENTS:
            raise UsageError(f"`on` takes {', '.join(EVENTS)}, and not {event[:40]!r}")
    channels_called(rule.channels, known_channels)
    if not rule.on:
        query = question_of(rule).query
        check_terms(term.text for term in terms_in(query))
        channels_called(channels_in(query), known_channels)
    zone_named(rule.zone)
    if rule.schedule:
        if rule.on or rule.digest:
            raise UsageError("a `schedule` sends a report of a query or of keywords, and takes no `on` or `digest`")
        if next_time(rule.schedule, rule.zone, time.time()) is None:
            raise UsageError(f"the schedule {rule.schedule!r} never comes")


def known_channels(store: Store) -> list[str]:
    """With the live ones that have given nothing yet."""
    return sorted({*store.sources.channels(), *store.live.mutes()})


def in_force(store: Store) -> list[StoredRule]:
    """A rule of the config file hides one of the same name that was made in the console."""
    stored = store.alerts.rules.all()
    from_config = {one.rule.name for one in stored if one.is_from_config}
    return [one for one in stored if one.is_from_config or one.rule.name not in from_config]


def listed(store: Store) -> list[dict[str, object]]:
    """Each rule as JSON, the console's first. `missing_targets` are those that the config no longer has."""
    addresses, now = store.alerts.outbox.addresses(), time.time()
    described = []
    for stored in sorted(store.alerts.rules.all(), key=lambda one: one.is_from_config):
        rule = stored.rule
        facts = {
            "keywords": len(rule.keywords),
            "id": stored.id,
            "version": stored.version,
            "editable": not stored.is_from_config,
            "snoozed_until": stored.snoozed_until if stored.snoozed_until > now else None,
            "next_report": next_time(rule.schedule, rule.zone, now) if rule.schedule else None,
            "missing_targets": [target for target in rule.targets if target not in addresses],
        }
        described.append(asdict(replace(rule, keywords=())) | facts)
    return described


def save(store: Store, rule: Rule, replacing: str | None = None, version: int | None = None) -> None:
    """Add a rule, or put it in the place of the one named. With `version`, only if nobody has edited that since."""
    check(rule, known_channels(store))
    with store.transaction():
        stored = store.alerts.rules.all()
        old = _editable(stored, replacing) if replacing else None
        is_taken = any(one.rule.name == rule.name and one is not old for one in stored)
        taken = UsageError(f"there is a rule named {rule.name!r} already")
        if is_taken:
            raise taken
        unknown = set(rule.targets) - set(store.alerts.outbox.addresses())
        if unknown:
            raise UsageError(f"the config file has no address called {min(unknown)!r}")
        if old is None:
            if len(stored) >= MOST_RULES:
                raise UsageError(f"there are {MOST_RULES:,} rules already, which is the limit")
            if not store.alerts.rules.add(rule):
                raise taken
        elif version not in (None, old.version) or not store.alerts.rules.replace(old, rule):
            raise EditConflictError(f"{replacing!r} has been edited since you opened it; reload it and edit it again")


def delete(store: Store, name: str) -> None:
    """Its alerts stay, but a digest that is waiting is not sent."""
    with store.transaction():
        _remove(store, _editable(store.alerts.rules.all(), name))


def snooze(store: Store, name: str, seconds: float) -> None:
    """Its alerts are recorded meanwhile but not sent, and nor is a digest that is waiting. 0 wakes the rule."""
    with store.transaction():
        stored = next((one for one in in_force(store) if one.rule.name == name), None)
        if stored is None:
            raise NotFoundError(f"there is no rule named {name!r}")
        store.alerts.rules.snooze(stored.id, time.time() + seconds if seconds else 0.0)
        if seconds:
            store.alerts.outbox.withdraw_digests(stored.id, "snoozed", "the rule was snoozed")


def set_config_rules(store: Store, rules: Sequence[Rule]) -> None:
    """A rule keeps its snooze and its cooldown if it keeps its name, or else what it watches for."""
    with store.transaction():
        unclaimed = {one.rule.name: one for one in store.alerts.rules.all() if one.is_from_config}
        named = {rule.name: unclaimed.pop(rule.name) for rule in rules if rule.name in unclaimed}
        for rule in rules:
            old = named.get(rule.name)
            if old is None:
                renamed = (name for name, one in unclaimed.items() if _condition(one.rule) == _condition(rule))
                old = unclaimed.pop(next(renamed, ""), None)
            if old is None:
                store.alerts.rules.add(rule, is_from_config=True)
            elif old.rule != rule:
                store.alerts.rules.replace(old, rule)
        for stored in unclaimed.values():
            _remove(store, stored)


def _condition(rule: Rule) -> object:
    return rule.query, rule.keywords, rule.on, rule.channels


def _editable(stored: Sequence[StoredRule], name: str) -> StoredRule:
    for one in stored:
        if one.rule.name == name and not one.is_from_config:
            return one
    raise NotFoundError(f"no rule named {name!r} was made here; the config file's are edited there")


def _remove(store: Store, stored: StoredRule) -> None:
    store.alerts.rules.remove(stored.id)
    store.alerts.outbox.withdraw_digests(stored.id, "dropped", "the rule was deleted")
