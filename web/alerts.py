"""Alerts and their rules."""

import sqlite3
import time
from dataclasses import asdict
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from ..alert import rule_store
from ..alert.outbox import Alert
from ..alert.rules import DEFAULT_COOLDOWN, Rule
from ..app.config import Name, Seconds, checked_query
from ..app.searching import Request
from ..core.errors import NotFoundError
from ..index.archive import Archive
from ..index.coverage import coverage
from ..index.search import Scope
from ..match.looks import look_words
from ..query.grammar import Term, terms_in
from .context import Opened

router = APIRouter(tags=["alerts"])

_TRIED_SECONDS, _MOST_TRIED, _MOST_FORMS = 86_400, 200, 24
_SNOOZED = "SELECT 1 FROM snoozes WHERE rule = ? AND until > ?"


class RuleForm(BaseModel, extra="forbid"):
    name: Name
    query: str
    channels: list[Name] = []
    cooldown: Seconds = Field(DEFAULT_COOLDOWN, description="Such as 10m.")
    digest: Seconds = 0
    stems: bool = False
    translate: bool = False
    targets: list[str] = Field([], description="Names from GET /api/rules. Addresses are set in the config file.")

    def rule(self) -> Rule:
        checked_query(self.query)
        return msgspec.convert(self.model_dump() | {"targets": sorted(set(self.targets))}, Rule)


class Snooze(BaseModel):
    name: str
    length: Seconds = Field(description="Such as 1h. 0 wakes the rule.")


def _described(archive: Archive, row: sqlite3.Row) -> dict[str, object]:
    deliveries = archive.rows("SELECT target, state, tries FROM deliveries WHERE alert = ?", row["id"])
    extra = {
        "number": row["number"],
        "has_picture": bool(row["picture"]),
        "has_clip": bool(row["box"]),
        "deliveries": list(map(dict, deliveries)),
    }
    return (
        Alert.from_row(row).to_json()
        | extra
        | {"is_snoozed": bool(archive.value(_SNOOZED, row["rule"], row["raised"]))}
    )


@router.get("/alerts")
def alerts(
    archive: Opened,
    after: Annotated[int, Query(ge=0, lt=2**62)] = 0,
    before: Annotated[int, Query(ge=0, le=2**62)] = 2**62,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
) -> dict[str, Any]:
    """The newest alerts whose `number` lies between two, with the state of their deliveries."""
    between = "SELECT * FROM alerts WHERE number > ? AND number < ? ORDER BY number DESC LIMIT ?"
    return {"alerts": [_described(archive, row) for row in archive.rows(between, after, before, limit)]}


@router.get("/alerts/{alert}")
def alert(archive: Opened, alert: str) -> dict[str, object]:
    """One alert."""
    for row in archive.rows("SELECT * FROM alerts WHERE id = ?", alert):
        return _described(archive, row)
    raise NotFoundError("there is no such alert; it may have been pruned")


@router.get("/rules")
def rules(archive: Opened) -> dict[str, Any]:
    """Every rule, the names of the places that can be notified, and whether a service is applying the rules."""
    snoozes = dict(map(tuple, archive.rows("SELECT rule, until FROM snoozes WHERE until > ?", time.time())))
    listed = [
        asdict(rule) | {"keywords": len(rule.keywords), "editable": editable, "snoozed_until": snoozes.get(rule.name)}
        for editable, some in ((True, rule_store.own_rules(archive)), (False, rule_store.config_rules(archive)))
        for rule in some
    ]
    is_running = bool(archive.value("SELECT 1 FROM live WHERE updated > ?", time.time() - 30))
    return {"rules": listed, "targets": rule_store.targets(archive), "is_running": is_running}


@router.post("/rules")
def save_rule(archive: Opened, form: RuleForm, replacing: str | None = None) -> dict[str, str]:
    """Add a rule, or put it in the place of another."""
    Scope(form.channels).checked(archive)
    rule_store.save(archive, form.rule(), replacing)
    return {"name": form.name}


@router.delete("/rules", status_code=204)
def delete_rule(archive: Opened, name: str) -> None:
    """Delete a rule. Its alerts stay."""
    rule_store.delete(archive, name)


@router.post("/rules/snooze", status_code=204)
def snooze_rule(archive: Opened, snooze: Snooze) -> None:
    """Send none of a rule's alerts for a while. They are still recorded."""
    rule_store.snooze(archive, snooze.name, snooze.length)


@router.post("/rules/test")
def test_rule(archive: Opened, form: RuleForm) -> dict[str, Any]:
    """The `forms` that a rule looks for, and its `hits` in the last 24 hours, before any cooldown."""
    rule, scope = form.rule(), Scope(form.channels, time.time() - _TRIED_SECONDS)
    request = Request([rule.query], stems=rule.stems, translate=rule.translate, scope=scope, limit=_MOST_TRIED)
    widening, typed = request.widening(archive), list(terms_in(rule.parsed))
    widened = (form for term in typed for one in archive.readers() for form in terms_in(widening.of(Term(term), one)))
    forms = [form for form in dict.fromkeys([*typed, *widened]) if not look_words(form)]
    hits = request.hits(archive)
    return {
        "forms": forms[:_MOST_FORMS],
        "more_forms": max(len(forms) - _MOST_FORMS, 0),
        "hits": [hit.to_json() for hit in hits],
        "more": len(hits) == _MOST_TRIED,
        "searched": [str(channel) for channel in coverage(archive, scope)],
    }
