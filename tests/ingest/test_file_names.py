import contextlib
from datetime import datetime
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot import UsageError
from newsspot.ingest.evidence.names import Named, NamePattern, read_name, stem_of


def named(channel, start, title=None):
    return Named(channel, start and datetime.fromisoformat(start), title)


@pytest.mark.parametrize(
    ("name", "channel", "start", "title"),
    [
        ("CNNW_20240201_060000_The_Lead.mp4", "CNNW", "2024-02-01 06:00Z", "The Lead"),
        ("CNNW_20240201_060000_The_Lead-000138.jpg", "CNNW", "2024-02-01 06:02:18Z", "The Lead"),
        ("RUSSIA24_20240201_060000_Vesti.mp4", "RUSSIA24", "2024-02-01 06:00Z", "Vesti"),
        ("2024-02-01 0600 - Aaj Tak HD - News.ts", "Aaj Tak HD", "2024-02-01 06:00", "News"),
        ("20240201 0600 - Das Erste - Tagesschau.ts", "Das Erste", "2024-02-01 06:00", "Tagesschau"),
        ("BBC News-Breakfast.2024-02-01.06-00.ts", "BBC News", "2024-02-01 06:00", "Breakfast"),
        ("Al-Jazeera-Inside Story.2024-02-01.06-00-1.ts", "Al-Jazeera", "2024-02-01 06:00", "Inside Story"),
        ("1051_20240201060000.ts", "1051", "2024-02-01 06:00Z", None),
        ("Sky News live 2024-02-01 06_00 [9Auq9mYxFEE].mp4", "Sky News", "2024-02-01 06:00", None),
        ("Sky News live 2024-02-01 06_00 [9Auq9mYxFEE].mp4.part", "Sky News", "2024-02-01 06:00", None),
        ("ndtv_2024-02-01T06:00:30+05:30.mkv", "ndtv", "2024-02-01 06:00:30+05:30", None),
        ("wabc-2024-02-01T06-00-00-0500.ts", "wabc", "2024-02-01 06:00-05:00", None),
        ("wabc-2024-02-01T06-00-0500.ts", "wabc", "2024-02-01 06:00-05:00", None),
        ("dw_20240201T060000Z.ts", "dw", "2024-02-01 06:00Z", None),
        ("dw 2024-02-01 0600 UTC.ts", "dw", "2024-02-01 06:00Z", None),
        ("dw 2024-02-01 0600-0700.ts", "dw", "2024-02-01 06:00", None),
        ("aajtak_20240201_060000.ts", "aajtak", "2024-02-01 06:00", None),
        ("आज तक - ख़बरें 2024-02-01 06.00.ts", "आज तक", "2024-02-01 06:00", "ख़बरें"),
        ("2024-02-01_06-00-15.mkv", None, "2024-02-01 06:00:15", None),
        ("VID_20240201_060000.mp4", None, "2024-02-01 06:00", None),
        ("Screen Recording 2024-02-01 at 6.00.00\u202fPM.mov", None, "2024-02-01 18:00", None),
    ],
)
def test_recorders_names(name, channel, start, title):
    assert read_name(stem_of(name)) == named(channel, start, title)


@pytest.mark.parametrize(
    "stem",
    [
        "bulletin", "news 2024-02-01", "01-02-2024 0600", "2024-13-01 0600", "cnn 2024-02-01 2500", "1706767200",
        "news 2024-02-01 1080p", "news 2024-02-01 1920x1080", "news_20240201_2160p", "202402010600001234",
    ],
)  # fmt: skip
def test_what_is_unclear_stays_undated(stem):
    assert read_name(stem) == Named()


def test_a_users_pattern():
    pattern = NamePattern("{channel}/%d.%m.%y %H%M {title}")
    assert pattern.read(PurePath("/tv/ZDF/01.02.24 0600 heute.ts")) == named("ZDF", "2024-02-01 06:00", "heute")
    assert pattern.read(PurePath("/tv/ZDF/heute.ts")) is None
    assert NamePattern("*-%s.ts").read(PurePath("/cam-1706767200.ts")) == named(None, "2024-02-01 06:00Z")
    assert NamePattern("%d%b%Y_%H%p").read(PurePath("/01Feb2024_6pm.ts")) == named(None, "2024-02-01 18:00")


@pytest.mark.parametrize("text", ["news", "%Y-%m-%d", "{chanel}", "%Y%m%d%H%Q", "%s%s", "***{title}"])
def test_bad_patterns_are_refused(text):
    with pytest.raises(UsageError, match="pattern"):
        NamePattern(text)


PIECES = [*"0123456789-_.:+ TZ[]/*%{(\\٣", "2024", "02", "0600", "PM", "%Y%m%d%H", "%z", "{channel}", "{title}"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_any_name_and_pattern_is_read_or_refused(name, pattern):
    for found in (read_name(name), read_name(f"a 2024-02-01T0600{name}")):
        assert found.start or found == Named()
    with contextlib.suppress(UsageError):
        assert isinstance(NamePattern(pattern).read(PurePath(name)), Named | None)
