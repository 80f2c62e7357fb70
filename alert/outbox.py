"""Alerts, and their deliveries, as the archive keeps them."""

import json
import sqlite3
import time
from dataclasses import dataclass
from typing import Self

from ..core.records import Box, Hit, Span
from ..core.times import utc
from ..index.archive import Archive
from .rules import Rule

PENDING, SENT, FAILED, DROPPED, SNOOZED = "pending", "sent", "failed", "dropped", "snoozed"
LEAD_IN, LEAD_OUT = 5.0, 15.0


@dataclass(frozen=True)
class Alert:
    """`span` is in Unix time, and `zero` is when its source began. An alert of a channel's trouble has no box."""

    id: str
    rule: str
    channel: str
    zero: float
    span: Span
    matched: str
    caption: str
    score: float = 1.0
    box: Box | None = None
    picture: bytes | None = None
    held: int = 0

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        box = Box(*json.loads(row["box"])) if row["box"] else None
        place = row["id"], row["rule"], row["channel"], row["zero"], Span(row["start"], row["end"])
        return cls(*place, row["matched"], row["caption"], row["score"], box, row["picture"], row["held"])

    @property
    def clip(self) -> Span:
        return Span(self.span.start - LEAD_IN, self.span.start + LEAD_OUT)

    def to_json(self, link_base: str | None = None) -> dict[str, object]:
        zero = self.zero or self.span.start
        start, end, box = self.span.start - zero, self.span.end - zero, self.box or Box(0, 0, 0, 0)
        hit = Hit(self.channel, self.channel, self.matched, start, end, self.score, box, utc(self.span.start))
        link = {"link": f"{link_base}/alerts/{self.id}"} if link_base else {}
        return hit.to_json() | {"alert": self.rule, "id": self.id, "caption": self.caption, "held": self.held} | link


def queue(archive: Archive, rule: Rule, alert: Alert) -> Alert | None:
    """None if it was queued before. A digest falls due with the first alert that waits in it."""
    now, box = time.time(), json.dumps(alert.box) if alert.box else None
    added = archive.rows(
        "INSERT OR IGNORE INTO alerts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?) RETURNING id",
        *(alert.id, alert.rule, alert.channel, alert.zero, *alert.span, alert.matched, alert.caption),
        *(alert.score, box, alert.picture, now),
    )
    if not added:
        return None
    is_snoozed = archive.value("SELECT 1 FROM snoozes WHERE rule = ? AND until > ?", rule.name, now)
    for target in rule.targets:
        open_digest = (
            "SELECT batch, due FROM deliveries WHERE (target, digest, state, tries) = (?, ?, ?, 0) AND due > ?"
        )
        waiting = (
            archive.rows(open_digest, target, rule.name, PENDING, now + 1) if rule.digest and not is_snoozed else []
        )
        batch, due = waiting[0] if waiting else (alert.id, now + rule.digest)
        archive.rows(
            "INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?, 0)",
            *(alert.id, target, batch, rule.name if rule.digest else None, SNOOZED if is_snoozed else PENDING, due),
        )
    if alert.box:
        archive.rows("INSERT INTO wanted_clips VALUES (NULL, ?, ?, ?, TRUE)", alert.channel, *alert.clip)
    return alert
