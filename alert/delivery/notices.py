"""What a message says: one alert, a digest of several, or a scheduled report."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from jinja2 import Environment
from PIL import Image

from ...core.records.alerts import Alert, Rule
from ...core.times import zone_named
from ...index.store import Store
from ...query.scope import Scope
from ..rules import question_of

_MOST_LISTED, _MOST_PICTURES = 100, 10

_MAIL = Environment(autoescape=True).from_string("""\
<div style="font-family: sans-serif; max-width: 640px">
{% for entry in entries %}
<p dir="auto" style="font-size: 18px; margin: 24px 0 4px">{{ entry.caption }}</p>
<p style="color: #555; margin: 0 0 8px">{{ entry.facts }}
{% if entry.link %}<a href="{{ entry.link }}">Open</a>{% endif %}</p>
{% for picture in entry.pictures | reverse %}
<img src="cid:{{ picture.name }}" alt="" style="max-width: 100%; display: block; margin-bottom: 4px">
{% endfor %}
{% endfor %}
<p>{{ remainder }}</p>
</div>""")


class Picture(NamedTuple):
    name: str
    content: bytes
    media_type: str


@dataclass(frozen=True)
class Notice:
    id: str
    """The same whenever the same alerts are sent again."""
    title: str
    text: str
    html: str
    """It shows each picture as `cid:NAME`."""
    pictures: Sequence[Picture]
    alerts: Sequence[dict[str, object]] = field(default=())


class _Entry(NamedTuple):
    caption: str
    facts: str
    link: str | None
    pictures: list[Picture]


def notice_of(store: Store, batch: str, alerts: Sequence[Alert], link: str | None) -> Notice:
    """`link` is the console's address."""
    first = alerts[0]
    rule = store.alerts.rules.get(first.rule_id or 0) or Rule(first.rule)
    zone = zone_named(rule.zone) or UTC
    fields = [alert.to_json(link) for alert in alerts]
    if first.cause == "report":
        return _report(store, rule, first, zone, link)
    entries: list[_Entry] = []
    room = _MOST_PICTURES
    for alert in alerts[:_MOST_LISTED]:
        pictures = _pictures_of(alert, zone) if room >= 2 else []
        room -= len(pictures)
        entries.append(_Entry(alert.caption, _facts_of(alert, zone), link and f"{link}/alerts/{alert.id}", pictures))
    remainder = f"And {len(alerts) - _MOST_LISTED} more." if len(alerts) > _MOST_LISTED else ""
    paragraphs = [
        f"{entry.caption}\n{entry.facts}\n{entry.link or f'id {alert.id}'}"
        for entry, alert in zip(entries, alerts, strict=False)
    ]
    return Notice(
        id=batch,
        title=" ".join(_title_of(alerts).split()),
        text="\n\n".join([*paragraphs, remainder]).rstrip(),
        html=_MAIL.render(entries=entries, remainder=remainder),
        pictures=[picture for entry in entries for picture in entry.pictures],
        alerts=fields,
    )


def _title_of(alerts: Sequence[Alert]) -> str:
    first = alerts[0]
    if len(alerts) > 1:
        return f"{first.rule}: {len(alerts)} alerts"
    if first.cause == "hit" and first.terms and first.terms[0].casefold() != first.rule.casefold():
        return f"{first.rule}: {first.terms[0]} on {first.channel}"
    return f"{first.rule} on {first.channel}"


def _facts_of(alert: Alert, zone: tzinfo) -> str:
    facts = [alert.channel, alert.programme, f"{datetime.fromtimestamp(alert.span.start, zone):%Y-%m-%d %H:%M:%S %Z}"]
    if alert.cause == "hit":
        how = "said" if alert.kind in ("subtitle", "speech") else "shown"
        terms = ", ".join(f"“{term}”" for term in alert.terms)
        is_other_form = alert.matched.casefold() not in map(str.casefold, alert.terms)
        facts += [f"{terms} {how} as “{alert.matched}”" if is_other_form else f"{terms} {how}"]
        facts += [f"score {alert.score:.2f}"]
    return ", ".join(filter(None, facts))


def _pictures_of(alert: Alert, zone: tzinfo) -> list[Picture]:
    channel = re.sub(r"[^A-Za-z0-9]+", "-", alert.channel).strip("-")[:30] or "channel"
    name = f"{channel}_{datetime.fromtimestamp(alert.span.start, zone):%Y-%m-%d_%H-%M-%S}_{alert.number}"
    pictures = []
    if alert.picture:
        pictures.append(Picture(f"{name}_caption.png", alert.picture, "image/png"))
    if alert.snapshot:
        pictures.append(Picture(f"{name}.jpg", _as_jpeg(alert.snapshot), "image/jpeg"))
    return pictures


def _as_jpeg(webp: bytes) -> bytes:
    """Outlook shows no WebP, and Telegram takes one for a sticker."""
    file = io.BytesIO()
    with Image.open(io.BytesIO(webp), formats=["WEBP"]) as image:
        image.convert("RGB").save(file, "JPEG", quality=85)
    return file.getvalue()


def _report(store: Store, rule: Rule, alert: Alert, zone: tzinfo, link: str | None) -> Notice:
    from ...index.reports.html import mailed_report

    scope = Scope(since=alert.span.start, until=alert.span.end, by_start=True, channels=rule.channels)
    report = mailed_report(store, scope, zone, rule.name, link, store.live.mutes(), questions=[question_of(rule)])
    until = f"{datetime.fromtimestamp(alert.span.end, zone):%Y-%m-%d %H:%M %Z}"
    return Notice(
        id=alert.id,
        title=" ".join(f"{rule.name}: {report.hits} {'hit' if report.hits == 1 else 'hits'} until {until}".split()),
        text=report.text,
        html=report.html,
        pictures=[Picture(name, content, media_type) for name, (content, media_type) in report.pictures.items()],
        alerts=[alert.to_json(link)],
    )
