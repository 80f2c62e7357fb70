"""Alerts that no single hit raises: a channel's trouble, a new story, and a scheduled report."""

import time
from collections.abc import Iterable

from ..core.records.alerts import NEW_STORY, Alert, StoredRule
from ..core.records.samples import Span
from ..index.store import Store
from ..query.hit_ids import passage_number
from .raising import alert_id, raise_alert
from .rules import covers, known_channels
from .schedules import next_time

_STORY_PERIOD = 3600.0
"""A story is new if it reaches its second channel within this time."""


def trouble_alerts(
    store: Store, rules: Iterable[StoredRule], channel: str, state: str, span: Span, reason: str
) -> list[Alert]:
    """`span` is the whole of the trouble so far, in Unix time."""
    alerts = []
    for stored in rules:
        rule = stored.rule
        if state not in rule.on or not covers(rule, channel) or span.end - span.start < rule.after:
            continue
        earlier = store.alerts.of_trouble(stored.id, channel, state, span.start - rule.cooldown)
        if earlier and earlier.span.end >= span.start:
            store.alerts.lengthen(earlier.id, span.end)
        elif earlier and span.start - earlier.span.start < rule.cooldown:
            store.alerts.update(earlier.id, end=span.end, held=earlier.held + 1)
        else:
            alert = Alert(
                id=alert_id(stored.id, channel, state, span.start),
                rule=rule.name,
                cause="trouble",
                channel=channel,
                span=span,
                matched=state,
                caption=f"{channel} is {state}: {reason}" if reason else f"{channel} is {state}",
            )
            alerts.append(raise_alert(store, stored, alert))
    return [alert for alert in alerts if alert]


def story_alerts(store: Store, stored: StoredRule) -> list[Alert]:
    """One for each story that has newly spread, on the rule's channels."""
    from ..index.reports.stories import new_stories

    now = time.time()
    watched = [channel for channel in known_channels(store) if covers(stored.rule, channel)]
    channels = sorted(set(watched) & set(store.sources.channels()))
    if not channels:
        return []
    alerts = []
    for story in new_stories(store, now - _STORY_PERIOD, now, channels, fewest_channels=min(len(watched), 2)):
        passage = store.passages.get(passage_number(story.id))
        alert = Alert(
            id=alert_id(stored.id, NEW_STORY, story.id, round(passage.aired.start)),
            rule=stored.rule.name,
            cause="story",
            channel=passage.origin.channel,
            zero=passage.origin.zero,
            span=passage.aired,
            matched=NEW_STORY,
            terms=tuple(story.names),
            caption=story.headline,
            box=passage.box,
            kind=passage.kind,
            programme=passage.programme,
            hit_id=story.id,
            snapshot=store.passages.snapshot(passage.origin.id or 0, Span(passage.start, passage.end), None),
        )
        alerts.append(raise_alert(store, stored, alert))
    return [alert for alert in alerts if alert]


def report_alert(store: Store, stored: StoredRule, now: float) -> Alert | None:
    """If a time of the rule's schedule has come. Times that were missed while nothing ran make one report."""
    rule, until = stored.rule, stored.reported_until
    while (due := next_time(rule.schedule, rule.zone, until)) is not None and due <= now:
        until = due
    if until == stored.reported_until:
        return None
    alert = Alert(
        id=alert_id(stored.id, "report", until),
        rule=rule.name,
        cause="report",
        channel="",
        span=Span(stored.reported_until, until),
        matched="report",
        caption=f"The scheduled report of {rule.name}",
    )
    with store.transaction():
        return raise_alert(store, stored, alert) if store.alerts.rules.note_reported(stored, until) else None
