"""What an analyst asks of an archive."""

import csv
import io
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import newsspot
import numpy as np
import pytest
from conftest import AIRED, SMALL
from hypothesis import given
from hypothesis import strategies as st
from newsspot.app.demo.footage import Footage, Shown
from newsspot.app.exports import as_csv, as_subtitles
from newsspot.core.records import Box, Hit, Span
from newsspot.index import teaching, vocabulary
from newsspot.index.archive import Archive
from newsspot.index.coverage import Coverage
from newsspot.index.places import Place
from newsspot.index.ranking import idf
from newsspot.index.reports import tallies
from newsspot.index.search import Scope
from newsspot.match.render.fonts import reference_fonts
from newsspot.match.render.shaping import render
from PIL import Image


def stills(folder, lines, start=AIRED, **options):
    """Index each line as a still of its own."""
    (folder / "media").mkdir(exist_ok=True)
    for number, line in enumerate(lines):
        path = folder / f"media/{start:%d}-{number}.png"
        Image.fromarray(Footage([Shown(line, 0, 1)], format=SMALL, seed=number).frame(0)).save(path)
        newsspot.index(path, data=folder, channel="one", start=start + timedelta(minutes=number), **options)
    return folder


def captions(query, data, **options):
    return [hit.caption for hit in newsspot.search(query, data=data, **options)]


def test_stems_other_languages_and_aliases(tmp_path):
    lines = ["He possessed a lease", "Plans to modify the law", "मोदी सरकार का बजट", "The premier speaks"]
    data = stills(tmp_path, lines, lang=["en", "hi"])
    assert [hit.matched for hit in newsspot.search("possess", data=data)] == ["possessed"]
    assert not captions("ease", data)
    assert [hit.matched for hit in newsspot.search("Modi", data=data)] == ["मोदी"]
    (data / "aliases.csv").write_bytes("\ufeffModi; premier\r\n\r\n".encode())
    assert [hit.matched for hit in newsspot.search("modi", data=data)] == ["premier", "मोदी"]
    assert not captions("possess OR Modi", data, exact=True)


@pytest.mark.parametrize(
    ("query", "starts"),
    [
        ("zorblatt NEAR/3s opens", [1]), ("zorblatt NEAR/2s closes delhi", []),
        ("closes kind:caption NEAR zorblatt", [9]),
        ("(zorblatt NEAR opens) channel:one", [1]), ("zorblatt NEAR nobody OR opens", [5]),
    ],
)  # fmt: skip
def test_nearness_in_time(indexed, query, starts):
    assert [round(hit.start) for hit in newsspot.search(query, data=indexed, exact=True, limit=1)] == starts


@pytest.mark.parametrize(
    "query", ["a NEAR/soon b", "a NEAR", "a NEAR/2h b", "a NOT (b NEAR c)", "person:", "person:a NOT b"]
)
def test_malformed_nearness_is_pointed_at(indexed, query):
    with pytest.raises(newsspot.QueryError, match="▶"):
        newsspot.search(query, data=indexed)


def test_relevance_and_pages(tmp_path):
    data = stills(tmp_path, ["Volcano erupts again", "Storm after storm", "Storm nears the coast", "Storm is over"])
    newest, ranked = (captions("storm OR volcano", data, order=order) for order in ("newest", "relevance"))
    assert newest[0] == "storm is over"
    assert ranked[:2] == ["storm after storm", "volcano erupts again"]
    assert captions("storm OR volcano", data, limit=2, offset=1) == newest[1:3]
    assert idf(900, 1000) == 0 < idf(9, 1000)


def test_a_picture_of_a_word_is_a_query(tmp_path, indexed):
    Image.fromarray(255 - np.pad(render("Zorblatt", reference_fonts(), 40).picture, 3)).save(tmp_path / "word.png")
    assert [round(hit.start) for hit in newsspot.search(picture=tmp_path / "word.png", data=indexed)] == [1]
    Image.new("L", (90, 30)).save(tmp_path / "blank.png")
    with pytest.raises(newsspot.UsageError, match="no clear word"):
        newsspot.search(picture=tmp_path / "blank.png", data=indexed)


def test_clusters_gather_repeats_keep_near_misses_apart_and_can_be_named(tmp_path, cli):
    data = stills(tmp_path, ["Quixtrel opens the ward", "Quixtrel ends the war", "Quixtral and Quixtrel meet"])
    with Archive(data) as archive:
        labels = dict(map(tuple, archive.rows("SELECT label, images FROM clusters WHERE label NOT NULL")))
        assert (labels["the"], labels["war"], labels["ward"]) == (2, 1, 1)
        frequent, rare = vocabulary.unlabelled(archive)
        assert (frequent.images, rare.images) == (3, 1)
        assert len(captions(frequent.query, data)) == 3
        lesson = teaching.teach(archive, Place.named(frequent.id), "Kwikstrel", True, everywhere=True)
        archive.rows("UPDATE lessons SET model = 'older', shapes = ''")
        cli("reindex", "--all", "--data", data)
        assert len(captions("kwikstrel", data, exact=True)) == 3
        assert captions("opens", data) == ["kwikstrel opens the ward"]
        assert [cluster.images for cluster in vocabulary.unlabelled(archive)] == [1]
        teaching.undo(archive, lesson)
    assert not captions("kwikstrel", data, exact=True)


def test_rejecting_a_word_as_it_is_spelt_hides_only_that_caption(data):
    with Archive(data) as archive:
        teaching.teach(archive, Place.named(newsspot.search("hospital", data=data)[0].id), "hospital", False)
    assert [round(hit.start) for hit in newsspot.search("hospital", data=data)] == [9]


def test_rising_words(tmp_path):
    stills(tmp_path, ["Budget talks", "Budget vote", "Budget passed"], AIRED - timedelta(days=3))
    stills(tmp_path, ["The volcano budget", "The volcano erupts", "Volcano hits the budget"])
    with Archive(tmp_path) as archive:
        assert [cluster.word for cluster in vocabulary.rising(archive, Scope())] == ["volcano"]


def test_reports_and_exports(indexed, cli):
    asked = "--data", indexed, "--zone", "Asia/Kolkata", "--since", "2026-05-04 23:00"
    rows = cli("report", "zorblatt", "nobody", "--by", "hour", "--json", *asked).rows
    assert [(row["period"], row["appearances"]) for row in rows] == [("2026-05-04T23:00:00+05:30", n) for n in (1, 0)]
    assert rows[0]["per_hour"] == pytest.approx(200, rel=0.02)
    assert "2026-05-04T23:30:01+05:30  one" in cli("report", "zorblatt", "--first", *asked).stdout
    (row,) = csv.DictReader(io.StringIO(cli("search", "zorblatt", "--format", "csv", *asked).stdout.lstrip("\ufeff")))
    assert (row["channel"], row["caption"]) == ("one", "zorblatt wins the election")
    assert cli("search", "zorblatt", "--format", "vtt", *asked).stdout.startswith("WEBVTT\n\n1\n00:00:01.000 --> ")


def test_exported_text_stays_text():
    cells = ["=1+1", " @x", "-2", "+3", "\tx"]
    rows = list(csv.reader(io.StringIO(as_csv(["a"], [{"a": cell} for cell in cells]).decode("utf-8-sig"))))
    assert rows[1:] == [[f"'{cell}"] for cell in cells]
    hit = Hit("a", "a", "k", 3661.5, 3663, 1, Box(0, 0, 1, 1), caption="<b>\n\n--> x")
    assert as_subtitles([hit], "srt") == b"1\n01:01:01,500 --> 01:01:03,000\n&lt;b&gt; --&gt; x\n"


@given(st.integers(0, 200_000), st.integers(1, 200_000), st.sampled_from(["hour", "day"]))
def test_tallies_lose_no_second_when_the_clocks_change(start, seconds, by):
    start += datetime(2026, 10, 24, tzinfo=UTC).timestamp()
    hit = Hit("a", "a", "k", 0, seconds, 1, Box(0, 0, 1, 1), datetime.fromtimestamp(start, UTC))
    rows = tallies(
        ["k"], [hit], [Coverage("a", {"watched": [Span(start, start + seconds)]})], by, ZoneInfo("Europe/Berlin")
    )
    assert sum(row.watched_seconds for row in rows) == sum(row.screen_seconds for row in rows) == seconds
    assert sum(row.appearances for row in rows) == 1
    assert max(row.watched_seconds for row in rows) <= (3600 if by == "hour" else 25 * 3600)
