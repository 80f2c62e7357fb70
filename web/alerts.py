"""Alerts and their rules."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query
from pydantic import BaseModel, BeforeValidator, Field

from ..alert import rules
from ..alert.history import described
from ..alert.trial import try_rule
from ..core.records.alerts import DEFAULT_COOLDOWN, Rule
from ..core.times import seconds_in
from ..index.coverage import coverage
from .cards import hit_cards
from .context import Opened

router = APIRouter(tags=["alerts"])

_MOST_FORMS = 24

Name = Annotated[str, Field(min_length=1, max_length=100)]
Seconds = Annotated[float, BeforeValidator(lambda length: seconds_in(str(length)))]
Number = Annotated[int | None, Query(ge=0, le=2**62)]


class RuleForm(BaseModel, extra="forbid"):
    name: Name
    query: str = ""
    on: list[str] = Field([], description="In place of a query: `story`, or troubles such as `down`.")
    channels: list[Name] = []
    cooldown: Seconds = Field(DEFAULT_COOLDOWN, description="Such as 10m.")
    digest: Seconds = 0
    schedule: str = Field("", max_length=100, description="Such as Mon..Fri 07:00. A report is sent at those times.")
    zone: str = Field("", max_length=100, description="Of the schedule, and of the times in messages.")
    stems: bool = False
    translate: bool = False
    targets: list[str] = Field([], description="Names from GET /api/rules. Addresses are set in the config file.")

    def rule(self) -> Rule:
        return msgspec.convert(self.model_dump() | {"targets": sorted(set(self.targets))}, Rule)


class Snooze(BaseModel):
    name: str
    length: Seconds = Field(description="Such as 1h. 0 wakes the rule.")


@router.get("/alerts")
def alerts(
    store: Opened, after: Number = None, before: Number = None, limit: Annotated[int, Query(ge=1, le=200)] = 20
) -> dict[str, Any]:
    """The newest alerts whose `number` lies between two, with the state of their deliveries."""
    return {"alerts": described(store, store.alerts.newest(limit, after, before))}


@router.get("/alerts/{alert}")
def alert(store: Opened, alert: str) -> dict[str, object]:
    """One alert."""
    return described(store, [store.alerts.get(alert)])[0]


@router.get("/rules")
def listed(store: Opened) -> dict[str, Any]:
    """Every rule, the addresses and channels that one can name, and whether a service is applying the rules."""
    addresses = store.alerts.outbox.addresses()
    return {
        "rules": rules.listed(store),
        "targets": sorted(addresses),
        "services": addresses,
        "channels": rules.known_channels(store),
        "is_running": store.live.is_running(),
    }


@router.post("/rules")
def save_rule(store: Opened, form: RuleForm, replacing: str | None = None, version: Number = None) -> dict[str, str]:
    """Add a rule, or put it in the place of another. With that one's `version`, only if nobody has edited it since."""
    rules.save(store, form.rule(), replacing, version)
    return {"name": form.name}


@router.delete("/rules", status_code=204)
def delete_rule(store: Opened, name: str) -> None:
    """Delete a rule. Its alerts stay."""
    rules.delete(store, name)


@router.post("/rules/snooze", status_code=204)
def snooze_rule(store: Opened, snooze: Snooze) -> None:
    """Send none of a rule's alerts for a while. They are still recorded."""
    rules.snooze(store, snooze.name, snooze.length)


@router.post("/rules/test")
def test_rule(store: Opened, form: RuleForm) -> dict[str, Any]:
    """The `forms` that a rule looks for, and its `hits` in the last 24 hours, before any cooldown."""
    trial = try_rule(store, form.rule())
    return {
        "forms": trial.forms[:_MOST_FORMS],
        "more_forms": max(len(trial.forms) - _MOST_FORMS, 0),
        "hits": hit_cards(store, trial.found),
        "more": trial.has_more,
        "searched": [str(channel) for channel in coverage(store, trial.scope)],
    }
