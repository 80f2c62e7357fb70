import shutil
from datetime import UTC, datetime, timedelta

import av
import newsspot
import pytest
from made_media import files_in, serving
from newsspot import SourceError, UsageError
from newsspot.app.demo.footage import Footage, Format, Shown

SIX = datetime(2024, 2, 1, 6, tzinfo=UTC)
TINY = Format(480, 270, "libx264", 1.0, 300_000)
WORDS = "election", "hospital", "airport"


@pytest.fixture(scope="module")
def bulletin(tmp_path_factory):
    """Twelve seconds, with one headline for each four."""
    headlines = ["Party wins the election", "New hospital opens today", "Storm closes the airport"]
    shown = [Shown(text, 4 * place, 4 * place + 4) for place, text in enumerate(headlines)]
    return Footage(shown, format=TINY).write(tmp_path_factory.mktemp("bulletin") / "bulletin.ts", 12)


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "archive"


def remuxed(source, target, start=0, end=99, **options):
    """From the first key frame at `start` or later. Returns that frame's time."""
    began = None
    with av.open(str(source)) as given, av.open(str(target), "w", container_options=options) as made:
        stream = made.add_stream_from_template(given.streams.video[0])
        for packet in (one for one in given.demux(video=0) if one.size):
            time = float((packet.pts - given.streams.video[0].start_time) * packet.time_base)
            if began is None and packet.is_keyframe and time >= start:
                began = time
            if time >= end:
                break
            if began is not None:
                packet.stream = stream
                made.mux(packet)
    return began


def counts(archive):
    return [len(newsspot.search(word, data=archive)) for word in WORDS]


def held(cli, archive):
    return cli("sources", "--data", archive, "--json").rows


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.m3u8"])
def test_a_recording_that_grows_goes_on(bulletin, tmp_path, archive, name):
    options = {"hls_list_size": "0", "hls_flags": "omit_endlist"} if name == "a.m3u8" else {}
    remuxed(bulletin, tmp_path / name, end=6.5, **options)
    (first,) = newsspot.index(tmp_path / name, data=archive)
    assert counts(archive) == [1, 1, 0]
    remuxed(bulletin, tmp_path / name, **options)
    (second,) = newsspot.index(tmp_path / name, data=archive)
    assert (second.id, second.is_new, second.seconds) == (first.id, True, pytest.approx(12, abs=0.2))
    assert counts(archive) == [1, 1, 1]
    assert not newsspot.index(tmp_path / name, data=archive)[0].is_new


def test_copies_and_new_names_add_nothing_and_keep_what_was_given(bulletin, tmp_path, archive):
    data = bulletin.read_bytes()
    (tmp_path / "a.ts.part").write_bytes(data[: len(data) // 2])
    (first,) = newsspot.index(tmp_path / "a.ts.part", data=archive, lang="de", channel="one", start="2024-02-01 06:00Z")
    (tmp_path / "a.ts.part").unlink()
    for name, length in {"whole.ts": len(data), "copy.ts": len(data), "cut.ts": len(data) * 2 // 3}.items():
        (tmp_path / name).write_bytes(data[:length])
    results = [newsspot.index(tmp_path / name, data=archive)[0] for name in ("whole.ts", "copy.ts", "cut.ts")]
    assert [one.is_new for one in results] == [True, False, False]
    assert {(one.id, one.channel, one.at, one.languages) for one in results} == {(first.id, "one", SIX, ("de",))}
    assert counts(archive) == [1, 1, 1]

    (tmp_path / "copy.ts").unlink()
    moved = (tmp_path / "whole.ts").rename(tmp_path / "moved.ts")
    assert not newsspot.index(moved, data=archive)[0].is_new
    hit = newsspot.search("airport", data=archive)[0]
    newsspot.clip(hit.id, tmp_path / "clip.mp4", data=archive, before=0, after=1)
    Footage([Shown("Other news", 0, 12)], format=TINY).write(moved, 12)
    with pytest.raises(SourceError, match="no longer holds the footage"):
        newsspot.clip(hit.id, tmp_path / "other.mp4", data=archive, before=0, after=1)
    assert not (tmp_path / "other.mp4").exists()


def test_a_folder_of_named_recordings(bulletin, tmp_path, archive, cli):
    folder = tmp_path / "tv"
    folder.mkdir()
    for name in ("CNNW_20240201_060000_The_Lead.ts", "2024-02-01 1130 - Aaj Tak HD - News.ts"):
        shutil.copy(bulletin, folder / name)
    Footage([Shown("Other news", 0, 2)], format=TINY).write(folder / "unclear 01-02-2024.ts", 2)
    done = cli("index", folder, "--data", archive, "--zone", "Asia/Kolkata")
    assert "as CNNW (by its name), from 2024-02-01 11:30:00 IST (by its name)" in done.stdout
    assert "1 undated" in done.stderr
    assert not any(one.is_new for one in newsspot.index(folder, data=archive))
    hits = newsspot.search("election", data=archive, since="2024-02-01 06:00Z", until="2024-02-01 07:00Z")
    assert {(hit.channel, hit.programme) for hit in hits} == {("CNNW", "The Lead"), ("Aaj Tak HD", "News")}

    cli(
        "sources",
        "set",
        "unclear 01-02-2024.ts",
        "--channel",
        "CNNW",
        "--start",
        "2024-02-01 08:00Z",
        "--data",
        archive,
    )
    newsspot.index(folder, data=archive)
    (hit,) = newsspot.search(
        "other", data=archive, channel="CNNW", since="2024-02-01 08:00Z", until="2024-02-01 08:01Z"
    )
    assert hit.at - SIX < timedelta(hours=2, seconds=2)
    rows = {row["source"].rpartition("/")[2][:4]: row for row in held(cli, archive)}
    assert (rows["uncl"]["start_from"], rows["2024"]["at"]) == ("option", "2024-02-01T06:00:00.000+00:00")
    cli("sources", "remove", rows["CNNW"]["id"], "--data", archive)
    assert [hit.channel for hit in newsspot.search("election", data=archive)] == ["Aaj Tak HD"]
    assert "no source" in cli("sources", "remove", "nothing.ts", "--data", archive, expect=1).stderr


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_overlapping_recordings_count_once(bulletin, tmp_path, archive, order, cli):
    parts = [(tmp_path / "early.ts", 0, 7), (tmp_path / "late.ts", 2, 99)]
    for path, start, end in (parts[place] for place in order):
        began = remuxed(bulletin, path, start, end)
        newsspot.index(path, data=archive, channel="one", start=SIX + timedelta(seconds=began))
    assert counts(archive) == [1, 1, 1]
    (hit,) = newsspot.search("hospital", data=archive)
    assert ((hit.at - SIX).total_seconds(), hit.end - hit.start) == pytest.approx((4, 3.5), abs=1)
    assert "12 s watched" in cli("search", "hospital", "--data", archive).stderr

    assert "index that again" in cli("sources", "remove", parts[order[0]][0], "--data", archive).stderr
    newsspot.index(parts[order[1]][0], data=archive)
    assert counts(archive)[1] == 1


def test_one_start_for_several_files(bulletin, tmp_path, archive):
    middle = remuxed(bulletin, tmp_path / "part10.ts", 7)
    remuxed(bulletin, tmp_path / "part9.ts", 0, middle)
    parts = [tmp_path / "part10.ts", tmp_path / "part9.ts"]
    for media, channel in ((parts, None), ([parts[0], bulletin], "one")):
        with pytest.raises(UsageError, match="same moment"):
            newsspot.index(media, data=archive, channel=channel, start=SIX)
    results = newsspot.index(parts, data=archive, channel="one", start=SIX)
    assert [(one.at - SIX).total_seconds() for one in results] == pytest.approx([0, middle], abs=0.2)


def test_a_url_is_indexed_again_until_it_is_whole_and_when_it_changes(bulletin, tmp_path, archive):
    data, files, breaks_off = bulletin.read_bytes(), files_in(tmp_path), [True]
    shutil.copy(bulletin, tmp_path / "a.ts")

    def answer(request):
        return request.reply(200, data[: len(data) // 2], Content_Length=len(data)) if breaks_off else files(request)

    with serving(answer) as url:
        with pytest.raises(SourceError, match="stopped at 50%"):
            newsspot.index(f"{url}/a.ts", data=archive)
        breaks_off.clear()
        assert [newsspot.index(f"{url}/a.ts", data=archive)[0].is_new for _ in range(2)] == [True, False]
        assert counts(archive) == [1, 1, 1]
        Footage([Shown("Another airport story", 0, 2)], format=TINY).write(tmp_path / "a.ts", 2)
        assert newsspot.index(f"{url}/a.ts", data=archive)[0].is_new
    assert counts(archive) == [1, 1, 2]


def test_a_playlist_with_a_hole_is_mended_and_later_subtitles_are_added(bulletin, tmp_path, archive):
    remuxed(bulletin, tmp_path / "a.m3u8", hls_list_size="0")
    hidden = [(tmp_path / name).rename(tmp_path / f"hidden-{name}") for name in ("a2.ts", "a3.ts")]
    with serving(files_in(tmp_path)) as url:
        with pytest.raises(SourceError, match="2 of the segments"):
            newsspot.index(f"{url}/a.m3u8", data=archive)
        assert counts(archive) == [1, 0, 1]
        for path in hidden:
            path.rename(tmp_path / path.name.removeprefix("hidden-"))
        newsspot.index(f"{url}/a.m3u8", data=archive)
    assert counts(archive) == [1, 1, 1]

    newsspot.index(shutil.copy(bulletin, tmp_path / "b.ts"), data=tmp_path / "other")
    (tmp_path / "b.srt").write_text("1\n00:00:09,000 --> 00:00:10,000\nThe airport is shut.\n")
    assert newsspot.index(tmp_path / "b.ts", data=tmp_path / "other")[0].is_new
    assert counts(tmp_path / "other") == [1, 1, 2]


def test_probe_says_what_index_would_take(bulletin, tmp_path, cli):
    path = shutil.copy(bulletin, tmp_path / "CNNW_20240201_060000_Show.ts")
    (tmp_path / "CNNW_20240201_060000_Show.en.srt").write_text("1\n00:00:02,000 --> 00:00:03,000\nGood evening\n")
    (row,) = cli("probe", path, "--json", "--at", 2, "--frame", tmp_path / "frame.png").rows
    assert (row["channel"], row["at"], row["titles"]) == ("CNNW", "2024-02-01T06:00:00.000+00:00", ["Show"])
    assert (row["sizes"], row["lines"], row["subtitles"][0]["language"]) == (["480x270"], 1, "en")
    assert (tmp_path / "frame.png").exists()
