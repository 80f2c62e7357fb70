"""Decide which candidates become alerts: one for each appearance, and none for a caption that alerted lately."""

import hashlib
import json
import sqlite3
from collections.abc import Callable

from ..core.appearances import LONGEST_BREAK
from ..core.pictures import marked
from ..core.records import Box, Span
from ..index.archive import Archive
from ..index.captions import caption_at, picture_of
from .candidates import Candidate
from .outbox import Alert, queue
from .rules import Rule
from .wording import Wording

_ALERTED, _UNDECIDED, _HELD = "alerted", "undecided", "held"


def _id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _wording(row: sqlite3.Row) -> Wording:
    return Wording(row["glyphs"], bool(row["whole"]))


def _is_same_image(row: sqlite3.Row, one: Candidate, start: float, end: float) -> bool:
    """A line may be detected both whole and in pieces, which are worded differently."""
    if not (one.is_standing and row["box"] and row["start"] <= end and start <= row["end"]):
        return False
    box = Box(*json.loads(row["box"]))
    return box.in_row_with(one.box) and box.shared_width(one.box) > one.box.width / 2


def consider(
    archive: Archive, rule: Rule, channel: str, zero: float, one: Candidate, picture: Callable[[], bytes | None]
) -> Alert | None:
    """The same candidate may come any number of times, and with more of its caption each time."""
    start, end = zero + one.span.start, zero + one.span.end
    recent = archive.rows(
        "SELECT * FROM appearances WHERE rule = ? AND channel = ? AND end >= ? ORDER BY start DESC",
        *(rule.name, channel, start - max(rule.cooldown, LONGEST_BREAK)),
    )
    alike = [row for row in recent if one.wording.agrees_with(_wording(row))]
    own = next((r for r in alike if r["start"] <= end + LONGEST_BREAK and start <= r["end"] + LONGEST_BREAK), None)
    own = own or next((row for row in recent if _is_same_image(row, one, start, end)), None)
    fuller = max([one.wording, *([_wording(own)] if own else [])], key=lambda one: (one.whole, len(one.glyphs)))
    if own and own["state"] != _UNDECIDED:
        archive.rows(
            "UPDATE appearances SET end = max(end, ?), glyphs = ?, whole = ? WHERE id = ?", end, *fuller, own["id"]
        )
        archive.rows(
            "UPDATE alerts SET end = max(end, ?) WHERE id = ? AND ?", end, own["alert"], own["state"] == _ALERTED
        )
        return None
    start = min(start, own["start"]) if own else start
    earlier = next((r for r in alike if r["state"] == _ALERTED and 0 <= start - r["start"] < rule.cooldown), None)
    # "Modi…" may yet turn out to be the last item again, or a new one.
    state = _ALERTED if not earlier else _HELD if fuller.whole else _UNDECIDED
    alert = earlier["alert"] if earlier else _id(rule.name, channel, round(start, 1), fuller.glyphs)
    archive.rows(
        "REPLACE INTO appearances VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(own["id"] if own else None, rule.name, channel, start, end, *fuller, state, alert),
        json.dumps(one.box) if one.is_standing else None,
    )
    if earlier:
        archive.rows(
            "UPDATE alerts SET held = (SELECT count(*) - 1 FROM appearances WHERE alert = ?1) WHERE id = ?1", alert
        )
        return None
    found = one.matched, one.text, one.score, one.box
    return queue(archive, rule, Alert(alert, rule.name, channel, zero, Span(start, end), *found, picture()))


def stored_picture(archive: Archive, source: int, one: Candidate) -> bytes | None:
    caption = caption_at(archive, source, one.key, one.span.start, one.box)
    return marked(picture_of(archive, caption), *one.columns, one.shown) if caption else None


def consider_trouble(archive: Archive, rule: Rule, channel: str, state: str, span: Span, reason: str) -> Alert | None:
    """`span` is the whole period so far, in Unix time."""
    if state not in rule.on or span.end - span.start < rule.after:
        return None
    lately = "SELECT id FROM alerts WHERE (rule, channel, matched) = (?, ?, ?) AND (end >= ? OR start > ?)"
    if earlier := archive.value(lately, rule.name, channel, state, span.start, span.start - rule.cooldown):
        again = "UPDATE alerts SET held = held + (end < ?), end = max(end, ?) WHERE id = ?"
        archive.rows(again, span.start, span.end, earlier)
        return None
    text = f"{channel} is {state}" + f": {reason}" * bool(reason)
    return queue(
        archive, rule, Alert(_id(rule.name, channel, state, span.start), rule.name, channel, 0, span, state, text)
    )
