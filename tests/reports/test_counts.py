"""Counts, and the report as a page."""

import re
from dataclasses import asdict
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import newsspot
import pytest
from aired_text import CRAWL, DAY, EVENING, HOUR, SUBTITLE, air, archive, still  # noqa: F401
from newsspot.index.reports import html
from newsspot.index.store import Store
from newsspot.query.scope import Scope

# ruff: noqa: F811


def counts(store, *names, **options):
    tallies = newsspot.report("flood", data=store.name, exact=True, **{"zone": "UTC"} | options)
    return [tuple(getattr(tally, name) for name in names) for tally in tallies]


def test_each_moment_counts_once_and_what_was_said_counts_apart(archive):
    lines = [(0, 10, "Flood warning"), (5, 20, "Flood closes road", CRAWL), (7, 30, "The flood is here.", SUBTITLE)]
    air(archive, "one", lines, seconds=HOUR / 2)
    assert counts(archive, "appearances", "screen_seconds", "mentions", "per_hour") == [(2, 20, 1, 4)]


def test_a_hit_counts_where_it_begins_and_only_watched_hours_have_rows(archive):
    air(archive, "one", [(HOUR - 10, HOUR + 30, "Flood warning")], seconds=2 * HOUR)
    air(archive, "one", [], EVENING + 5 * HOUR)
    rows = counts(archive, "period", "appearances", "screen_seconds", by="hour")
    assert [(period.hour, *rest) for period, *rest in rows] == [(18, 1, 10), (19, 0, 30), (23, 0, 0)]
    assert counts(archive, "appearances", "screen_seconds", since="2026-05-04 19:00") == [(0, 30)]
    assert "warning</p>" in newsspot.html_report("flood", since="2026-05-04 19:00Z", data=archive.name)
    halves = counts(archive, "watched_seconds", "appearances", by="hour", zone="Asia/Kolkata")
    assert halves[:3] == [(1800, 0), (3600, 1), (1800, 0)]


def test_a_day_on_which_clocks_go_back_has_25_hours(archive):
    midnight = datetime(2025, 10, 26, tzinfo=ZoneInfo("Europe/London")).timestamp()
    air(archive, "one", [(hour * HOUR, hour * HOUR + 5, "Flood") for hour in range(26)], midnight, 26 * HOUR)
    assert counts(archive, "appearances", "watched_seconds", zone="Europe/London") == [(25, 25 * HOUR), (1, HOUR)]
    assert counts(archive, "appearances", by="hour", zone="Europe/London") == [(1,)] * 26


def test_stills_and_undated_files_are_counted(archive):
    still(archive, "stills", "Flood warning")
    for _ in range(2):
        air(archive, "undated", [(0, 10, "Flood warning")], is_dated=False)
    assert counts(archive, "channel", "period", "appearances", "screen_seconds", "per_hour") == [
        ("stills", datetime(2026, 5, 4, tzinfo=UTC), 1, 0, None),
        ("undated", None, 2, 20, 1),
    ]


def test_by_programme_and_who_was_first(cli, archive):
    lines = [(start, start + 5, "Flood", {"programme": name}) for start, name in [(60, "Six"), (90, "Six"), (99, None)]]
    air(archive, "one", lines)
    air(archive, "two", [(30, 900, "Flood warning"), (40, 45, "Flood again")])
    rows = cli("report", "flood", "--by", "programme", "--channel", "one", "--data", archive.name, "--json").rows
    assert [(row["programme"], row["appearances"]) for row in rows] == [(None, 1), ("Six", 2)]
    firsts = newsspot.firsts("flood", data=archive.name)
    assert [(hit.channel, hit.start) for hit in firsts] == [("two", 30), ("one", 60)]
    table = cli("report", "flood", "--first", "--zone", "Asia/Kolkata", "--data", archive.name).stdout
    assert table.splitlines()[1].split()[:2] == ["2026-05-04T23:30:30+05:30", "two"]


def test_records_are_flat(archive):
    air(archive, "one", [(0, 10, "Flood warning")])
    for record in [*newsspot.report("flood", data=archive.name), *newsspot.coverage(data=archive.name)]:
        assert all(isinstance(value, str | int | float | datetime | None) for value in asdict(record).values())


@pytest.mark.parametrize(
    "arguments", [[], ["flood", "--rising"], ["--stories", "--first"], ["--rising", "--format", "html"]]
)
def test_a_report_must_say_what_it_is_of(cli, arguments):
    assert cli("report", *arguments, expect=1).stderr.count("\n") == 1


def test_the_page_holds_all_that_it_needs_and_no_path(cli, indexed, news):
    options = "--format", "html", "--zone", "Asia/Kolkata", "--link", "https://desk.example/", "--data", indexed
    page = cli("report", "hospital", "absent", *options).stdout
    assert "<mark>Hospital</mark> ward opens in New Delhi" in page
    assert re.search(r"4 May 2026, 23:30:0\d IST", page)
    assert "Asia/Kolkata (UTC+05:30)" in page
    assert "Not found: <bdi>absent</bdi>" in page
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    kinds = [re.match(r"data:image/\w+|https://desk.example/hits/", address)[0] for address in addresses]
    assert sorted(kinds) == sorted(["data:image/png", "data:image/webp", "https://desk.example/hits/"] * 2)
    assert str(news.parent) not in page
    assert str(indexed) not in page


def test_the_page_names_its_gaps_and_keeps_text_as_text(archive):
    air(archive, "<i>one</i>", [(0, 10, "<script>flood</script>")])
    air(archive, "<i>one</i>", [], EVENING + 2 * HOUR)
    air(archive, "undated", [(70, 80, "Flood")], is_dated=False)
    page = newsspot.html_report("flood", title="<u>A</u>", zone="UTC", data=archive.name)
    assert "Not watched: 4 May 2026, 19:00 to 20:00 UTC" in page
    assert "undated.ts, at 1 min 10 s" in page
    assert not re.search("<script|<i>|<u>|/srv/", page)
    with pytest.raises(newsspot.UsageError, match="console's address"):
        newsspot.html_report("flood", link="javascript:alert(1)", data=archive.name)


def test_an_empty_period_is_not_passed_off_as_silence(archive):
    air(archive, "one", [(0, 10, "Flood")])
    page = newsspot.html_report("flood", since="2026-05-06", until="2026-05-06", zone="UTC", data=archive.name)
    assert "Nothing was watched in this period" in page


def test_a_long_report_counts_the_hits_that_it_does_not_list(archive):
    air(archive, "one", [(10 * number, 10 * number + 5, f"Flood {number}") for number in range(130)])
    report = html.mailed_report(archive, Scope(keywords=("flood",), since=EVENING, until=EVENING + DAY), UTC)
    assert report.hits == 130
    assert "the newest 100 of 130 hits" in report.html
    assert "one: 130 shown" in report.text


def test_an_e_mail_has_its_pictures_as_parts(indexed):
    with Store.open(indexed) as store:
        report = html.mailed_report(store, Scope(queries=("zorblatt",)), UTC)
    assert set(re.findall('src="cid:([^"]*)"', report.html)) == set(report.pictures)
    assert sorted(kind for _, kind in report.pictures.values()) == ["image/jpeg", "image/png"]
