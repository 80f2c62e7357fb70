"""A report as one page that needs no other file, or as an e-mail with its pictures as parts."""

import base64
import hashlib
import io
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import cache
from math import isfinite
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import jinja2
from PIL import Image

from ...core.errors import UsageError
from ...core.pictures import marked
from ...core.records.samples import Span
from ...core.times import utc
from ...query.evaluator import Found, Mutes, Question
from ...query.scope import Scope
from ..coverage import Coverage, coverage, duration
from ..evidence.exports import file_name
from ..evidence.media import cropped, has_clip, media_type, picture_of, snapshot_of
from ..evidence.quotes import Part, quote_of
from ..search import answers, questions_of
from ..store import Store
from .counts import Counts, Tally, is_said
from .stories import told_stories
from .timeline import timeline_of
from .wordings import settled, stale_warning

_STRIP_WIDTH = 640
_BINS = 48
_MOST_TERMS, _MOST_PROGRAMMES, _MOST_GAPS = 40, 10, 6


class Limits(NamedTuple):
    """Totals and charts count every hit. Past these numbers, a page would grow too large to send."""

    hits: int
    pictured: int


_IN_A_FILE, _IN_A_MAIL = Limits(hits=5000, pictured=300), Limits(hits=100, pictured=30)


class Report(NamedTuple):
    html: str
    text: str
    pictures: dict[str, tuple[bytes, str]]
    """The content and media type of each, by the content id that `html` names it with."""
    hits: int


class _Pictures:
    """Gives the address of each picture: its own bytes in a file, and a content id in an e-mail."""

    def __init__(self, as_parts: bool) -> None:
        self._as_parts = as_parts
        self.parts: dict[str, tuple[bytes, str]] = {}

    def address(self, picture: bytes | None) -> str | None:
        if picture is None:
            return None
        if not self._as_parts:
            return f"data:{media_type(picture)};base64,{base64.b64encode(picture).decode()}"
        name = f"{hashlib.sha256(picture).hexdigest()[:16]}@newsspot"
        if media_type(picture) == "image/webp":  # which several mail programs cannot show
            file = io.BytesIO()
            with Image.open(io.BytesIO(picture)) as image:
                image.convert("RGB").save(file, "JPEG", quality=80)
            picture = file.getvalue()
        self.parts[name] = picture, media_type(picture)
        return f"cid:{name}"


@dataclass
class _Quote:
    """The hits of one query that have the same text on one channel, oldest first."""

    hits: list[Found] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    strip: str | None = None
    frame: str | None = None


@dataclass
class _Total:
    name: str
    appearances: int = 0
    screen_seconds: float = 0.0
    mentions: int = 0
    watched_seconds: float = 0.0
    first: Found | None = None

    @property
    def hits(self) -> int:
        return self.appearances + self.mentions


class _Times:
    """Writes times in one zone."""

    def __init__(self, zone: tzinfo | None) -> None:
        self._zone = zone

    def written(self, time: float, layout: str = "%d %b %Y, %H:%M:%S %Z") -> str:
        return utc(time).astimezone(self._zone).strftime(layout).removeprefix("0" if layout[:2] == "%d" else "")

    def of_hit(self, found: Found, layout: str = "%d %b %Y, %H:%M:%S %Z") -> str:
        hit = found.hit
        if hit.at:
            return self.written(found.aired.start, layout)
        place = f"page {hit.page}" if hit.page else f"at {duration(hit.start)}"
        return f"{file_name(hit.source)}, {place}"

    def period(self, span: Span) -> str:
        is_one_day = self.written(span.start, "%F") == self.written(span.end, "%F")
        time = "%H:%M:%S" if span.end - span.start < 600 else "%H:%M"
        end = self.written(span.end, f"{time} %Z" if is_one_day else f"%d %b %Y, {time} %Z")
        return f"{self.written(span.start, f'%d %b %Y, {time}')} to {end}"

    def zone_at(self, time: float) -> str:
        offset = self.written(time, "UTC%:z")
        name = str(self._zone) if self._zone else self.written(time, "%Z")
        return "UTC" if name == "UTC" else f"{name} ({offset})"


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"duration": duration, "number": "{:,}".format}
    environment.globals |= {"is_said": is_said, "has_clip": has_clip}
    return environment


def _console_at(link: str | None) -> str | None:
    if link and urlsplit(link).scheme not in ("http", "https"):
        raise UsageError("the link is the console's address, such as https://news.example.org")
    return link and link.rstrip("/")


def _totals(tallies: Sequence[Tally], firsts: Sequence[Found], name_of: str) -> list[_Total]:
    """By `query` or by `channel`, largest first."""
    totals: dict[str, _Total] = {}
    for tally in tallies:
        name = tally.query if name_of == "query" else tally.channel
        total = totals.setdefault(name, _Total(name))
        total.appearances += tally.appearances
        total.screen_seconds += tally.screen_seconds
        total.mentions += tally.mentions
    for found in reversed(firsts):
        totals[found.hit.keyword if name_of == "query" else found.hit.channel].first = found
    return sorted(totals.values(), key=lambda total: -total.hits)


def _quotes(store: Store, hits: Sequence[Found], pictures: _Pictures, pictured: int) -> list[_Quote]:
    """Of hits that come newest first."""
    quotes: dict[tuple[str, str, str | None, bool], _Quote] = defaultdict(_Quote)
    for found in hits:
        hit = found.hit
        quotes[hit.keyword, hit.channel, hit.caption, is_said(hit)].hits.insert(0, found)
    for number, quote in enumerate(quotes.values()):
        found = quote.hits[0]
        quote.parts = quote_of(store, found)
        if number < pictured and found.hit.id:
            quote.frame = pictures.address(snapshot_of(store, found.hit.id))
            quote.strip = pictures.address(_strip_of(store, found))
    return list(quotes.values())


def _strip_of(store: Store, found: Found) -> bytes | None:
    if found.passage is None:
        return picture_of(store, found.hit.id or "")
    lines = store.passages.pictures(found.passage.id or 0)
    return cropped(marked(lines, found.extents), _STRIP_WIDTH) if lines else None


type _Starts = Mapping[tuple[str, bool], list[float]]
"""When dated hits began, by channel and by whether they were said."""


def _chart(
    scope: Scope, channels: Sequence[Coverage], starts: _Starts, zone: tzinfo | None
) -> dict[str, object] | None:
    timeline = timeline_of(scope, channels, (time for some in starts.values() for time in some), zone, _BINS)
    if timeline is None or not starts:
        return None
    rows = {}
    for one in channels:
        shown, said = (timeline.histogram(starts.get((one.channel, was_said), ())) for was_said in (False, True))
        gaps = [span for _, span in timeline.gaps(one)]
        missed = [
            sum(max(-span.gap_to(gap), 0) for gap in gaps) > (span.end - span.start) / 2 for span in timeline.bins
        ]
        if one.periods or one.still_times:
            rows[one.channel] = list(zip(timeline.bins, shown, said, missed, strict=True))
    most = max((shown + said for bins in rows.values() for _, shown, said, _ in bins), default=0)
    has_gaps = any(missed for bins in rows.values() for *_, missed in bins)
    return {"rows": rows, "most": max(most, 1), "span": timeline.span, "step": timeline.step, "has_gaps": has_gaps}


def _gaps_of(channel: Coverage) -> list[tuple[str, Span]]:
    longest = sorted(channel.gaps, key=lambda gap: gap[1].start - gap[1].end)
    return sorted(longest[:_MOST_GAPS], key=lambda gap: gap[1])


def _frame(scope: Scope, channels: Sequence[Coverage], zone: tzinfo | None, link: str | None) -> dict[str, object]:
    """What every page has: its period, its zone and its coverage."""
    times = _Times(zone)
    whole = timeline_of(scope, channels, (), zone, _BINS)
    period = Span(scope.since, scope.until) if isfinite(scope.until - scope.since) else whole and whole.span
    return {
        "times": times,
        "period": times.period(period) if period else "Footage with no date",
        "zone": times.zone_at(period.end) if period else None,
        "link": _console_at(link),
        "coverage": [(channel, _gaps_of(channel)) for channel in channels],
    }


def _report(
    store: Store,
    scope: Scope,
    questions: Sequence[Question],
    hits: Iterable[Found],
    zone: tzinfo | None,
    title: str | None,
    link: str | None,
    is_mail: bool,
) -> Report:
    limits, pictures = _IN_A_MAIL if is_mail else _IN_A_FILE, _Pictures(as_parts=is_mail)
    names = [question.name for question in questions]
    channels = coverage(store, scope)
    frame = _frame(scope, channels, zone, link)
    counts = Counts(names, scope, channels, "channel", zone)
    starts: dict[tuple[str, bool], list[float]] = defaultdict(list)
    programmes: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])  # shown, and said
    listed: list[Found] = []
    for found in hits:
        counts.add(found)
        if found.hit.at:
            starts[found.hit.channel, is_said(found.hit)].append(max(found.aired.start, scope.since))
        if found.hit.programme:
            programmes[found.hit.programme, found.hit.channel][is_said(found.hit)] += 1
        if len(listed) < limits.hits:
            listed.append(found)

    tallies, firsts = counts.tallies(), counts.firsts()
    by_query, by_channel = _totals(tallies, firsts, "query"), _totals(tallies, firsts, "channel")
    watched = {one.channel: one.seconds() for one in channels}
    for total in by_channel:
        total.screen_seconds = counts.screen_seconds(total.name)
        total.watched_seconds = watched.get(total.name, 0.0)
    hit_count = sum(total.hits for total in by_channel)
    context = frame | {
        "title": title or (", ".join(names) if len(names) <= 4 else f"{len(names):,} terms"),
        "names": names,
        "by_channel": by_channel,
        "by_query": [total for total in by_query if total.hits][:_MOST_TERMS],
        "met": sum(total.hits > 0 for total in by_query),
        "absent": [total.name for total in by_query if not total.hits],
        "programmes": sorted(programmes.items(), key=lambda item: -sum(item[1]))[:_MOST_PROGRAMMES],
        "first": firsts[0] if firsts else None,
        "chart": _chart(scope, channels, starts, zone),
        "quotes": _quotes(store, listed, pictures, limits.pictured),
        "hit_count": hit_count,
        "was_watched": any(one.was_watched for one in channels),
        "limits": limits,
    }
    html, text = (_templates().get_template(name).render(context) for name in ("report.html", "report.txt"))
    return Report(html, text, pictures.parts, hit_count)


def html_report(
    store: Store,
    scope: Scope,
    zone: tzinfo | None,
    title: str | None = None,
    link: str | None = None,
    hits: Iterable[Found] | None = None,
) -> str:
    """Of the scope's hits, or of those among them that are given. `link` is the console's address, for clips."""
    questions = questions_of(store, scope)
    if hits is None:
        hits = answers(store, questions, scope)
    return _report(store, scope, questions, hits, zone, title, link, is_mail=False).html


def mailed_report(
    store: Store,
    scope: Scope,
    zone: tzinfo | None,
    title: str | None = None,
    link: str | None = None,
    mutes: Mapping[str, Mutes] | None = None,
    questions: Sequence[Question] = (),
) -> Report:
    """The same for an e-mail. A rule's `questions` stand in for the scope's queries.

    It has the hits that begin in the period, so that none is in two reports running.
    """
    scope, questions = replace(scope, by_start=True), questions or questions_of(store, scope)
    return _report(store, scope, questions, answers(store, questions, scope, mutes), zone, title, link, is_mail=True)


def html_stories(
    store: Store, scope: Scope, zone: tzinfo | None, title: str | None = None, link: str | None = None
) -> str:
    scope, pictures = settled(store, scope), _Pictures(as_parts=False)
    stories = [
        (told.story, pictures.address(snapshot_of(store, told.headline_id))) for told in told_stories(store, scope)
    ]
    context = _frame(scope, coverage(store, scope), zone, link)
    context |= {"title": title or "In the news", "stories": stories, "warning": stale_warning(store)}
    return _templates().get_template("stories.html").render(context)
