import os
import random
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from dvb_tables import crc, event_table, time_table, with_tables
from hypothesis import given
from hypothesis import strategies as st
from made_media import files_in, read, serving, write
from newsspot.ingest.evidence import dvb
from newsspot.ingest.evidence.airing import Given, airing_of
from newsspot.ingest.evidence.dvb_text import text_of
from newsspot.ingest.evidence.names import NamePattern
from newsspot.ingest.files.source import open_source

AIRED = datetime(2024, 2, 1, 6, tzinfo=UTC)
SIX = AIRED.timestamp()


def airing(path, **given):
    with open_source(str(path)) as source:
        found = airing_of(source, source.programmes[0], Given(**given))
    return found.channel, found.channel_from, found.start and round(found.start - SIX), found.start_from


@pytest.mark.parametrize("time_from", [0, 6])
@pytest.mark.parametrize("title_from", [0, 1, 3])
def test_a_broadcast_names_and_dates_itself(tmp_path, time_from, title_from):
    path = write(tmp_path / "a.ts", 8, "mpeg2video", first=2**33 // 3600 - 100, tags={"service_name": "Das Erste"})
    titles = [None] * title_from + [b"Tagesschau"] * (5 - title_from) + [b"Wetter"] * 4
    _, (programme,) = read(with_tables(path, AIRED, titles.__getitem__, time_from))
    assert (programme.service, programme.aired) == ("Das Erste", pytest.approx(SIX, abs=0.3))
    assert [programme.title_at(second) for second in (0, 4, 6)] == ["Tagesschau", "Tagesschau", "Wetter"]


@pytest.mark.parametrize("has_ranges", [False, True])
def test_a_download_is_dated_by_its_broadcast_and_loses_nothing(tmp_path, has_ranges):
    path, asked = with_tables(write(tmp_path / "a.ts", 24, "mpeg2video"), AIRED, time_from=20), []
    with serving(files_in(tmp_path, asked, has_ranges)) as url:
        _, (programme,) = read(f"{url}/a.ts")
    assert programme.aired == pytest.approx(SIX, abs=0.3)
    assert str(programme.fingerprint) == str(read(path)[1][0].fingerprint)
    assert has_ranges or len(asked) == 1


def test_a_playlists_segments_give_titles_however_late(tmp_path):
    for number, title in enumerate([None, b"Tagesschau", b"Wetter"]):
        with_tables(write(tmp_path / f"{number}.ts", 3, first=75 * number), None, lambda _, title=title: title)
    entries = [f"#EXTINF:3,\n{number}.ts" for number in range(3)]
    (tmp_path / "a.m3u8").write_text("\n".join(["#EXTM3U", *entries, "#EXT-X-ENDLIST"]))
    _, (programme,) = read(tmp_path / "a.m3u8")
    assert [programme.title_at(second) for second in (4, 7)] == ["Tagesschau", "Wetter"]


def test_a_title_that_is_first_sent_late(tmp_path):
    path = with_tables(write(tmp_path / "a.ts", 30, "mpeg2video"), None, lambda second: second > 20 and b"Wetter")
    assert read(path)[1][0].title_at(25) == "Wetter"


def test_the_best_evidence_wins(tmp_path):
    plain = write(tmp_path / "ARD_20240201_070000_Show.ts", 2)
    assert airing(plain) == ("ARD", "name", 3600, "name")
    broadcast = with_tables(write(plain, 2, tags={"service_name": "Das Erste"}), AIRED)
    assert airing(broadcast) == ("Das Erste", "broadcast", 0, "broadcast")
    pattern = NamePattern("{channel}_%Y%m%d_%H%M%S_*")
    assert airing(broadcast, pattern=pattern, zone=ZoneInfo("Etc/GMT+1")) == ("ARD", "pattern", 7200, "pattern")
    assert airing(broadcast, pattern=pattern, channel="one", start=SIX + 5) == ("one", "option", 5, "option")


def test_a_time_alone_takes_the_folders_name(tmp_path):
    (tmp_path / "zdf").mkdir()
    path = write(tmp_path / "zdf" / "2024-02-01 07-00.mp4", 0.2)
    assert airing(path, zone=ZoneInfo("Europe/Berlin")) == ("zdf", "folder", 0, "name")
    twice = path.rename(path.with_name("2024-10-27 02-30.mp4"))
    assert airing(twice, zone=ZoneInfo("Europe/Berlin"))[2:] == (None, "nothing")


def test_a_creation_time_counts_only_where_it_is_of_the_recording(tmp_path):
    path = write(tmp_path / "a.mp4", 61, "mpeg4", size=(32, 32), tags={"creation_time": "2024-02-01T06:00:00Z"})
    assert airing(path) == ("a", "nothing", 0, "container")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Tube"))
    assert airing(path) == ("a", "nothing", None, "nothing")
    os.utime(path, (SIX + 62, SIX + 62))
    assert airing(path) == ("a", "nothing", 0, "container")


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"Z\xc2azraky p\xcfr\xc2irody", "Zázraky přírody"),
        (b"Gro\xfbe \x86Preis\x87\x8a5 \xa4 \xe8\xc2od\xc2z", "Große Preis 5 € Łódź"),
        (b"\x05sant\xe9", "santé"),
        (b"\x01" + "Вести".encode("iso8859-5"), "Вести"),
        (b"\x10\x00\x02" + "Łódź".encode("iso8859-2"), "Łódź"),
        (b"\x11" + "ख़बर".encode("utf-16-be"), "ख़बर"),
        (b"\x15" + "新闻".encode(), "新闻"),
        (b"\x1f\x01compressed", ""),
    ],
)
def test_character_sets(data, text):
    assert text_of(data) == text


def test_damaged_tables_say_nothing():
    table = event_table(b"News", service=7)
    assert dvb.present_event(table) == (7, "News")
    assert dvb.present_event(table.replace(b"News", b"Mews")) is None
    assert dvb.stated_time(time_table(AIRED)) == SIX
    assert dvb.stated_time(time_table(datetime(1970, 1, 1))) is None
    assert dvb.stated_time(time_table(AIRED)[:-1] + b"\xff") is None


@given(st.binary(max_size=60))
def test_any_table_is_read_or_passed_over(data):
    assert "\n" not in text_of(data)
    for head in (event_table(b"x")[:24], event_table(b"x")[:24] + b"\x0f\xff\x4d"):
        assert isinstance(dvb.present_event(head + data + crc(head + data)), dvb.Event | None)
    assert isinstance(dvb.stated_time(b"\x70" + data), int | None)


def test_the_time_is_found_or_not_in_any_damaged_stream(tmp_path):
    intact, chance = with_tables(write(tmp_path / "a.ts", 3), AIRED, time_from=1).read_bytes(), random.Random(1)
    found = []
    for _ in range(200):
        data = bytearray(intact[chance.randrange(200) : chance.randrange(len(intact) // 2, len(intact))])
        for _ in range(chance.randrange(600)):
            data[chance.randrange(len(data))] = chance.choice([0, 0x14, 0x47, 0xFF, chance.randrange(256)])
        size = chance.choice([100, 5000, len(data)])
        found.append(dvb.time_at((data[place : place + size] for place in range(0, len(data), size)), 0, 0x100))
    assert sum(time is not None and abs(time - SIX) < 1 for time in found) > 100
