"""Listing what was on air, its exports, and its clips."""

import csv
import io
import random
from dataclasses import replace
from itertools import count, islice

import av
import newsspot
import pytest
from aired_text import CRAWL, EVENING, SUBTITLE, air, archive, passage, still  # noqa: F401
from conftest import AIRED, HEADLINES
from newsspot.core.records.passages import Line, Origin
from newsspot.core.records.samples import Box
from newsspot.index.captions import folded

ORIGIN = Origin("one", "one.ts", EVENING, is_dated=True, languages=("en",), id=1)


def listed(*lines):
    passages = [passage(ORIGIN, *line) for line in sorted(lines, key=lambda line: line[0])]
    return [(one.text, one.start, one.end) for one in folded(passages)]


def test_a_caption_that_flickers_is_one_and_a_name_that_returns_is_listed_again():
    name = "Dave Calhoun"
    assert listed((0, 5, name), (6, 10, name), (60, 65, name), (120, 125, name)) == [
        (name, 0, 10),
        (name, 60, 65),
        (name, 120, 125),
    ]


def test_a_logo_is_listed_once_across_its_breaks():
    assert listed((0, 300, "NEWS 24"), (420, 900, "NEWS 24"), (1000, 1200, "NEWS 24")) == [("NEWS 24", 0, 1200)]


@pytest.mark.parametrize(
    ("seconds", "later", "left", "count"),
    [
        (40, "gc?com", 260, 1),
        (40, "gc?com", 20, 2),
        (5, "gc?com", 260, 2),
        (40, "lond?on", 260, 2),
        (40, "cctv2c?om", 260, 2),
        (40, "bbccom", 260, 2),
    ],
)
def test_misreadings_of_a_see_through_logo_are_folded_into_it(seconds, later, left, count):
    def seen(start, end, wording, left):
        one = passage(ORIGIN, start, end, wording, {"lines": (Line(Box(left, 20, left + 80, 40), 128, left, 0.6),)})
        return replace(one, reading=replace(one.reading, wording=wording))

    assert len(list(folded([seen(0, seconds, "cct?v?com", 262), seen(seconds + 1, seconds + 3, later, left)]))) == count


@pytest.mark.parametrize("clock", ["19:14", "10:44 PM PT", "LIVE 1:08 AM ET", "22:02:59 GMT", "9:05 p.m."])
def test_clocks_are_left_out(clock):
    assert listed((0, 60, clock)) == []


@pytest.mark.parametrize("text", ["POLLS CLOSE 8:00 PM", "रात 9:58 बजे", "NEXT 21:30", "2024", "3 - 1", "ET"])
def test_other_times_and_numbers_stay(text):
    assert listed((0, 60, text)) == [(text, 0, 60)]


def test_a_ticker_is_read_once_but_a_changed_item_and_a_repeated_sentence_are_new():
    loop = [(start, start + 9, "5 dead in coach crash", CRAWL) for start in (0, 60, 120)]
    said = [(start, start + 1, "Thank you.", SUBTITLE) for start in (200, 201)]
    texts = [text for text, _, _ in listed(*loop, (180, 189, "6 dead in coach crash", CRAWL), *said)]
    assert texts == ["5 dead in coach crash", "6 dead in coach crash", "Thank you.", "Thank you."]


def test_a_part_gives_way_to_the_whole():
    cut_item = (0, 4, "closes northern airport", CRAWL | {"is_cut": True})
    typing = (10, 11, "Hospital ward op", {"is_cut": True})
    whole_item, headline = (60, 69, "Storm closes northern airport", CRAWL), (11, 20, "Hospital ward opens")
    assert listed(cut_item, typing, headline, whole_item) == [("Hospital ward opens", 10, 20), (whole_item[2], 60, 69)]
    assert listed(typing, (11, 12, "Hospital ward opens in", {"is_cut": True})) == [("Hospital ward opens in", 10, 12)]


@pytest.mark.parametrize("seed", range(5))
def test_every_moment_of_every_standing_caption_stays_covered(seed):
    chance = random.Random(seed)
    texts = ["NEWS 24", "Dave Calhoun", "Storm closes northern airport", "Breaking news"]
    starts = sorted(chance.uniform(0, 3 * 3600) for _ in range(200))
    lines = [(start, start + chance.choice([1, 20, 400]), chance.choice(texts)) for start in starts]
    captions = listed(*lines)
    assert len(captions) < len(lines)
    assert [start for _, start, _ in captions] == sorted(start for _, start, _ in captions)
    for start, end, text in lines:
        assert any(text == own and first <= start and end <= last for own, first, last in captions)


def test_an_endless_channel_is_listed_as_it_comes():
    minutes = count()
    lines = ((60 * minute, 60 * minute + 60, text) for minute in minutes for text in ("NEWS 24", f"Item {minute}"))
    assert len(list(islice(folded(passage(ORIGIN, *line) for line in lines), 100))) == 100
    assert next(minutes) < 150


def test_the_command_gives_the_fixed_fields_in_time_order(cli, indexed, news):
    rows = cli("captions", "--data", indexed, "--json").rows
    assert {"id", "source", "channel", "kind", "start", "end", "at", "programme", "box", "text"} <= set(rows[0])
    assert [row["start"] for row in rows] == sorted(row["start"] for row in rows)
    assert {row["source"] for row in rows} == {str(news)}
    for text, start, end in HEADLINES:
        assert text in [row["text"] for row in rows if row["start"] <= (start + end) / 2 <= row["end"]]
    assert rows == [caption.to_json() for caption in newsspot.captions(data=indexed)]


def test_python_takes_typed_times_and_kinds(archive):  # noqa: F811
    air(archive, "one", [(10, 20, "Early news"), (1800, 1810, "Late news"), (1800, 1802, "Said late.", SUBTITLE)])
    late = {"data": archive.name, "since": "2026-05-04 23:45", "zone": "Asia/Kolkata"}
    assert [one.text for one in newsspot.captions(**late)] == ["Late news", "Said late."]
    assert [one.text for one in newsspot.captions(kind="subtitle", **late)] == ["Said late."]
    assert [hit.caption for hit in newsspot.search("news", **late)] == ["Late news"]
    with pytest.raises(newsspot.UsageError, match="not a kind"):
        next(newsspot.captions(kind="ticker", **late))


def test_a_csv_is_in_the_zone_and_holds_no_path_or_formula(cli, archive):  # noqa: F811
    air(archive, "one", [(10, 20, '=HYPERLINK("x") news, late')])
    for command in (["captions"], ["search", "news"]):
        printed = cli(*command, "--data", archive.name, "--format", "csv", "--zone", "Asia/Kolkata").stdout
        (row,) = csv.DictReader(io.StringIO(printed.removeprefix("\ufeff")))
        assert (row["at"], row["source"]) == ("2026-05-04T23:30:10.000+05:30", "one.ts")
        assert row.get("text", row.get("caption")) == '\'=HYPERLINK("x") news, late'


def test_subtitles_are_of_one_recording(cli, archive):  # noqa: F811
    air(archive, "one", [(3661.5, 3661.6, "A <b> & B")], seconds=4000)
    vtt = cli("captions", "--data", archive.name, "--format", "vtt").stdout
    assert vtt == "WEBVTT\n\n1\n01:01:01.500 --> 01:01:02.500\nA &lt;b&gt; &amp; B\n\n"
    air(archive, "two", [(1, 2, "Other news")])
    assert "one recording" in cli("captions", "--data", archive.name, "--format", "srt", expect=1).stderr


def test_a_caption_has_its_pictures_and_a_clip(indexed, tmp_path):
    caption = next(one for one in newsspot.captions(data=indexed) if "opens" in one.text)
    assert (caption.at - AIRED).total_seconds() == pytest.approx(5, abs=1)
    assert newsspot.picture(caption, data=indexed).startswith(b"\x89PNG")
    assert newsspot.snapshot(caption, data=indexed)[8:12] == b"WEBP"
    path = newsspot.clip(caption, tmp_path / "a.mp4", data=indexed, before=1, after=2)
    with av.open(str(path)) as clip:
        assert clip.duration / av.time_base == pytest.approx(3, abs=0.2)
    with pytest.raises(newsspot.UsageError, match="exists already"):
        newsspot.clip(caption, path, data=indexed)


def test_what_has_no_clip_says_why(archive, tmp_path):  # noqa: F811
    still(archive, "one", "A still of the news")
    (caption,) = newsspot.captions(data=archive.name)
    with pytest.raises(newsspot.SourceError, match=r"^frame\.jpg: a still has no clip"):
        newsspot.clip(caption, tmp_path / "a.mp4", data=archive.name)
    with pytest.raises(newsspot.NotFoundError):
        newsspot.clip("nothing", tmp_path / "a.mp4", data=archive.name)
