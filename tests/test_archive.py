import sqlite3
import tempfile
from datetime import timedelta
from pathlib import Path

import newsspot
import numpy as np
import pytest
from conftest import AIRED
from hypothesis import given
from hypothesis import strategies as st
from newsspot.app import captioning
from newsspot.core.records import Span
from newsspot.index import shortlist
from newsspot.index.archive import Archive
from newsspot.index.row_runs import RowRuns
from newsspot.index.sources import united, without

WORDS = ["zorblatt", "hospital", "opens", "closes", "New Delhi", "in new", "airport", "budget", "war", "elect*"]


def places(hits):
    return sorted((hit.keyword, round(hit.start), round(hit.end)) for hit in hits)


def found(data):
    return places(newsspot.search(keywords=WORDS, data=data, exact=True))


def test_search_gives_what_spot_gives(indexed, news):
    assert found(indexed) == places(newsspot.spot(news, WORDS)) != []


def test_a_word_in_no_lexicon_is_unlabelled_but_found(indexed):
    assert newsspot.search("election", data=indexed)[0].caption == "… wins the election"
    (hit,) = newsspot.search("Zorblatt", data=indexed)
    assert hit.caption == "zorblatt wins the election"
    assert hit.at == AIRED + timedelta(seconds=hit.start)


def test_a_script_that_was_not_named_is_found_and_what_was_seen_is_kept(data):
    assert [round(hit.start) for hit in newsspot.search("सरकार", data=data)] == [13]
    with Archive(data) as archive:
        archive.rows("DELETE FROM pictures")
    assert [round(hit.start) for hit in newsspot.search("बजट", data=data, exact=True)] == [13]


def test_a_prefix_finds_the_word_that_it_spells(indexed):
    assert len(newsspot.search("hospital*", data=indexed)) == len(newsspot.search("hospital", data=indexed)) == 1


@given(
    st.lists(st.lists(st.tuples(st.sampled_from([0, 1, 7, 2**31 - 2]), st.integers(1, 2000)), max_size=9), max_size=6)
)
def test_row_runs_hold_all_that_was_added(batches):
    with tempfile.TemporaryDirectory() as folder:
        for until, batch in enumerate(batches, 1):
            filler = [(9, segment) for segment in range(8000 // until**3)]  # so that not all runs merge
            RowRuns(Path(folder)).add(until, *np.array(batch + filler).T)
        runs = RowRuns(Path(folder))
        assert runs.until == len(batches)
        for wanted in (0, 1, 2, 7, 2**31 - 2):
            expected = {segment for batch in batches for signature, segment in batch if signature == wanted}
            assert set(runs.segments_with(wanted).tolist()) == expected


@pytest.mark.parametrize(
    ("query", "starts"),
    [
        ("hospital NOT opens", [9]), ("hospital AND opens", [5]), ("hospital election", []),
        ('"ward closes" OR "wins the"', [9, 1]), ("closes kind:caption", [9]), ("markets airport", []),
        ("zorblatt channel:two", []),
    ],
)  # fmt: skip
def test_queries_apply_within_one_caption_or_item(indexed, query, starts):
    assert [round(hit.start) for hit in newsspot.search(query, data=indexed)] == starts


def test_filters(indexed):
    assert newsspot.search("zorblatt", data=indexed, channel="ONE", until=AIRED + timedelta(seconds=3))
    assert not newsspot.search("zorblatt", data=indexed, since=AIRED + timedelta(seconds=8))
    with pytest.raises(newsspot.UsageError, match="it has one"):
        newsspot.search("zorblatt", data=indexed, channel="two")


def test_indexing_again_adds_nothing(data, news):
    before = found(data)
    assert not newsspot.index(news, data=data, channel="one")[0].is_new
    assert found(data) == before


def test_other_languages_relabel(data, news):
    newsspot.index(news, data=data, channel="one", lang=["en", "hi"], words=["Zorblatt"])
    assert newsspot.search("election", data=data)[0].caption == "zorblatt wins the election"
    assert "मोदी सरकार" in newsspot.search("सरकार", data=data)[0].caption


def test_a_stopped_run_resumes(tmp_path, news, indexed, monkeypatch, cli):
    class Stopper(newsspot.Observer):
        def progress(self, source, seconds, total):
            if seconds > 10:
                raise KeyboardInterrupt

    monkeypatch.setattr(captioning, "CHECKPOINT_SECONDS", 4)
    with pytest.raises(KeyboardInterrupt):
        newsspot.index(news, data=tmp_path, observer=Stopper())
    assert "not indexed to the end" in cli("search", "opens", "--data", tmp_path).stderr
    assert newsspot.index(news, data=tmp_path)[0].seconds == pytest.approx(18, abs=0.2)
    assert [place[0] for place in found(tmp_path)] == [place[0] for place in found(indexed)]


def test_a_recording_that_grew_is_not_doubled(tmp_path, news):
    for size in (news.stat().st_size // 376 * 188, None):
        (tmp_path / "a.ts").write_bytes(news.read_bytes()[:size])
        newsspot.index(tmp_path / "a.ts", data=tmp_path)
    assert [len(newsspot.search(word, data=tmp_path)) for word in ("zorblatt", "सरकार")] == [1, 1]


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:99])])
@pytest.mark.parametrize("suffix", ["seg", "npy"])
def test_a_lost_or_torn_search_index_loses_no_hit(data, indexed, harm, suffix, cli):
    (path,) = data.glob(f"whoosh-*/*.{suffix}")
    harm(path)
    assert found(data) == found(indexed)
    cli("reindex", "--all", "--data", data)
    assert found(data) == found(indexed)


def test_the_search_index_sheds_what_was_pruned(tmp_path, news):
    def size():
        return sum(path.stat().st_size for path in tmp_path.glob("whoosh-*/*"))

    for channel in ("old", "older"):
        newsspot.index(news, data=tmp_path, channel=channel)
    with Archive(tmp_path) as archive:
        archive.rows("DELETE FROM sources")
        newsspot.index(news, data=tmp_path, channel="new")
        before, hits = size(), found(tmp_path)
        shortlist.shed(archive)
        assert size() < 0.7 * before
        with shortlist.lookup(archive) as segments_with:
            assert segments_with(-1) == set()
    assert found(tmp_path) == hits != []


def test_readings_of_another_model_are_not_believed(data, indexed, caplog):
    with Archive(data) as archive:
        archive.rows("UPDATE readings SET model = 'old', signatures = x''")
        archive.rows("UPDATE lattices SET lattice = x''")
    assert found(data) == found(indexed)
    assert "reindex" in caplog.text


def test_missing_damaged_and_newer_archives(tmp_path, data, cli):
    assert "no archive is here" in cli("search", "a", "--data", tmp_path / "none", expect=1).stderr
    sqlite3.connect(data / "archive.db").execute("PRAGMA user_version = 99").connection.close()
    assert "upgrade newsspot" in cli("search", "a", "--data", data, expect=1).stderr
    (data / "archive.db").write_bytes(b"x" * 5000)
    assert "not a database" in cli("search", "a", "--data", data, expect=1).stderr


def test_the_table_and_the_coverage(indexed, cli):
    done = cli("search", "hospital", "opens", "--data", indexed)
    assert done.stdout.split()[:3] == ["CHANNEL", "TIME", "SCORE"]
    assert "hospital ward opens in new delhi" in done.stdout
    assert "one: 0:18 watched" in done.stderr


periods = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9)).map(lambda p: Span(p[0], p[0] + p[1])), max_size=6)


@given(periods, periods)
def test_subtracting_periods(spans, holes):
    def seconds(some):
        return {second for start, end in some for second in range(start, end)}

    assert seconds(without(united(spans), holes)) == seconds(spans) - seconds(holes)
