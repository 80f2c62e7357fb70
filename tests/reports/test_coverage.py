"""What a search says that it covered."""

import random

import newsspot
import pytest
from aired_text import EVENING, HOUR, air, archive, still  # noqa: F401
from newsspot.core.records.samples import Span
from newsspot.core.spans import seconds_covered, without
from newsspot.index.coverage import coverage, duration
from newsspot.query.scope import Scope

# ruff: noqa: F811


def lines(store, *queries, **scope):
    return [str(channel) for channel in coverage(store, Scope(queries=queries, **scope))]


@pytest.mark.parametrize(
    ("seconds", "text"), [(0, "0 s"), (135, "2 min 15 s"), (3600, "1 h"), (3605, "1 h"), (8100, "2 h 15 min")]
)
def test_lengths_name_their_units(seconds, text):
    assert duration(seconds) == text


def test_gaps_between_files_show_without_a_period_and_overlaps_count_once(archive):
    for start in (0, HOUR / 2, 3 * HOUR):
        air(archive, "one", [], EVENING + start)
    assert lines(archive) == ["one: 2 h 30 min watched, 1 h 30 min not watched"]
    assert lines(archive, since=EVENING - HOUR, until=EVENING + HOUR) == ["one: 1 h watched, 1 h not watched"]
    assert lines(archive, since=EVENING - 2 * HOUR, until=EVENING - HOUR) == ["one: 1 h not watched"]
    records = [(one.state, one.seconds) for one in newsspot.coverage(data=archive.name)]
    assert records == [("watched", 5400), ("not watched", 5400), ("watched", 3600)]


def test_undated_files_do_not_share_a_clock(archive):
    for _ in range(2):
        air(archive, "one", [], is_dated=False)
    still(archive, "one", "News", is_dated=False)
    assert lines(archive) == ["one: 2 h watched, 1 still"]


def test_channels_that_the_query_excludes_are_not_listed(archive):
    air(archive, "one", [])
    air(archive, "two", [])
    assert lines(archive, "news channel:two") == lines(archive, "news NOT channel:one") == ["two: 1 h watched"]


def test_a_search_for_a_face_or_for_subtitles_says_where_there_were_none(archive):
    air(archive, "faces", [], with_faces=True, coverage=[("subtitled", Span(0, 600))])
    air(archive, "plain", [])
    assert lines(archive, "person:Blair")[1] == "plain: 1 h with no faces stored"
    assert lines(archive, "Blair OR person:Blair")[1] == "plain: 1 h watched, 1 h with no faces stored"
    assert lines(archive, "Blair kind:subtitle") == [
        "faces: 1 h watched, 10 min subtitled",
        "plain: 1 h watched, nothing subtitled",
    ]


@pytest.mark.parametrize("seed", range(20))
def test_periods_subtract_as_sets_of_seconds_do(seed):
    chance = random.Random(seed)
    spans, holes = ([Span(*sorted(chance.choices(range(60), k=2))) for _ in range(4)] for _ in range(2))

    def seconds(some):
        return {second for start, end in some for second in range(start, end)}

    assert seconds(without(spans, holes)) == seconds(spans) - seconds(holes)
    assert seconds_covered(spans) == len(seconds(spans))
