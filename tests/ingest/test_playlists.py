import contextlib
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives import ciphers, padding
from hypothesis import given
from hypothesis import strategies as st
from made_media import files_in, pictures_in, read, serving, shown_time, write
from newsspot import SourceError
from newsspot.core.records.cues import Cue, Sound
from newsspot.ingest.hls.playlists import MediaPlaylist, read_playlist
from newsspot.ingest.http import FetchError

AIRED = datetime(2024, 2, 1, 6, tzinfo=UTC)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Eight seconds as the segments 0 to 3, which have no suffix, and an advert of two with other timestamps."""
    folder = tmp_path_factory.mktemp("site")
    for number in range(4):
        segment = write(folder / "made.ts", 2, first=250 + 50 * number, counted_from=50 * number)
        segment.rename(folder / str(number))
    write(folder / "advert.ts", 2, first=250 + 300 * 25, counted_from=100)
    write(folder / "other-codec.ts", 2, "mpeg2video", size=(320, 192), counted_from=100)
    return folder


def listing(*lines, end="#EXT-X-ENDLIST"):
    entries = [line if str(line).startswith("#") else f"#EXTINF:2,\n{line}" for line in lines]
    return "\n".join(["#EXTM3U", "#EXT-X-TARGETDURATION:2", *entries, end])


def dated(seconds):
    return f"#EXT-X-PROGRAM-DATE-TIME:{(AIRED + timedelta(seconds=seconds)).isoformat()}"


@contextlib.contextmanager
def served(site, pages, asked=None, has_ranges=False):
    files = files_in(site, asked, has_ranges)
    with serving(lambda request: pages.get(request.path) or files(request)) as url:
        yield url


def assert_truly_timed(items, programmes, seconds=8):
    samples = pictures_in(items)
    assert [shown_time(sample) for sample in samples] == pytest.approx([sample.time for sample in samples], abs=0.15)
    assert programmes[0].covered == [pytest.approx((0, seconds), abs=0.15)]
    assert not programmes[0].damaged_packets


@pytest.mark.parametrize(
    "middle",
    [
        ["#EXT-X-DISCONTINUITY", "advert.ts", "#EXT-X-DISCONTINUITY"],
        ["#EXT-X-DISCONTINUITY", "other-codec.ts", "#EXT-X-DISCONTINUITY"],
        ["advert.ts"],
    ],
)
def test_an_advert_with_other_timestamps_moves_nothing(site, middle):
    with served(site, {"/": listing(0, 1, *middle, 3)}) as url:
        assert_truly_timed(*read(url))


def test_date_times_place_the_segments(site):
    with served(site, {"/": listing(0, dated(2), 1, dated(64), 2, 3)}) as url:
        items, (programme,) = read(url)
    assert programme.aired == AIRED.timestamp()
    assert programme.covered == [pytest.approx((0, 4), abs=1), pytest.approx((64, 68), abs=0.15)]
    assert {round(sample.time - shown_time(sample)) for sample in items} == {0, 60}


def test_only_the_best_variant_that_works_is_fetched(site):
    variants = {"huge": "3840x2160", "dead": "1920x1080", "empty": "1600x900", "good": "1280x720", "small": "640x360"}
    lines = [f"#EXT-X-STREAM-INF:BANDWIDTH=1,RESOLUTION={size}\n{name}" for name, size in variants.items()]
    pages = {"/good": listing(dated(0), 0, 1, 2, 3), "/empty": listing("missing")}
    asked = []
    with served(site, pages | {"/": "\n".join(["#EXTM3U", *lines])}, asked) as url:
        items, programmes = read(url)
    assert_truly_timed(items, programmes)
    assert programmes[0].aired == AIRED.timestamp()
    assert [path for path in asked if path != "/missing"] == ["/dead", "/0", "/1", "/2", "/3"]


def test_a_redirect_and_a_cookie(site):
    def answer(request):
        if request.path == "/watch":
            return request.reply(302, Location="/tv/list", Set_Cookie="pass=1; Path=/")
        if request.headers.get("Cookie") != "pass=1":
            return 403
        return listing(0, 1, 2, 3) if request.path == "/tv/list" else (site / request.path[4:]).read_bytes()

    with serving(answer) as url:
        assert_truly_timed(*read(f"{url}/watch"))


def test_aes_128(site):
    def encrypted(number, key, vector):
        padder = padding.PKCS7(128).padder()
        encryptor = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CBC(vector.to_bytes(16))).encryptor()
        return encryptor.update(padder.update((site / str(number)).read_bytes()) + padder.finalize())

    first, second = b"a" * 16, b"b" * 16
    playlist = listing(
        "#EXT-X-MEDIA-SEQUENCE:7", '#EXT-X-KEY:METHOD=AES-128,URI="first"', "e0", "e1",
        '#EXT-X-KEY:METHOD=AES-128,URI="second",IV=0x1F', "e2", "#EXT-X-KEY:METHOD=NONE", 3,
    )  # fmt: skip
    pages = {"/": playlist, "/first": first, "/second": second}
    pages |= {"/e0": encrypted(0, first, 7), "/e1": encrypted(1, first, 8), "/e2": encrypted(2, second, 31)}
    with served(site, pages) as url:
        assert_truly_timed(*read(url))
        pages["/second"] = b"short"
        with pytest.raises(SourceError, match="cannot be decrypted"):
            read(url)
        pages["/"] = listing('#EXT-X-KEY:METHOD=SAMPLE-AES,URI="first"', 0)
        with pytest.raises(SourceError, match="DRM"):
            read(url)


@pytest.mark.parametrize("has_ranges", [False, True])
@pytest.mark.parametrize("kind", ["mpegts", "fmp4"])
def test_byte_ranges_and_initialisation_sections(tmp_path, kind, has_ranges):
    playlist = write(tmp_path / "a.m3u8", 8, muxer={"hls_segment_type": kind, "hls_flags": "single_file"})
    assert "BYTERANGE" in playlist.read_text()
    assert_truly_timed(*read(playlist))
    with served(tmp_path, {}, has_ranges=has_ranges) as url:
        assert_truly_timed(*read(f"{url}/a.m3u8"))


def test_a_range_without_an_offset_follows_the_one_before():
    playlist = read_playlist(listing("#EXT-X-BYTERANGE:10@5", "a", "#EXT-X-BYTERANGE:20", "a").encode())
    assert [segment.media.part for segment in playlist.segments] == [(5, 10), (15, 20)]


def test_sound_and_subtitle_renditions(site, tmp_path):
    write(tmp_path / "sound.m3u8", 8, first=250, streams=0, sound=True)
    pages = {f"/{path.name}": path.read_bytes() for path in tmp_path.iterdir()}
    pages |= {
        "/": '#EXTM3U\n#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="Main",DEFAULT=YES,URI="sound.m3u8"\n'
        '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="English",LANGUAGE="en",URI="text"\n'
        '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="Gone",URI="gone"\n'
        '#EXT-X-STREAM-INF:BANDWIDTH=1,AUDIO="a",SUBTITLES="s"\npicture',
        "/picture": listing(0, 1, 2, 3),
        "/text": listing("t0", "t1", "t2", "t3"),
    }
    for number in range(4):
        cue = f"00:00:0{2 * number}.500 --> 00:00:0{2 * number + 1}.500\nLine {number}\n"
        pages[f"/t{number}"] = f"WEBVTT\nX-TIMESTAMP-MAP=LOCAL:00:00:00.000,MPEGTS:900000\n\n{cue}"
    with served(site, pages) as url:
        items, programmes = read(url, speech=True)
        assert not any(isinstance(item, Sound) for item in read(url)[0])
    assert_truly_timed(items, programmes)
    cues = {item.lines[0]: item.time for item in items if isinstance(item, Cue) and item.lines}
    assert cues == pytest.approx({f"Line {number}": 2 * number + 0.5 for number in range(4)}, abs=0.15)
    sounds = [item for item in items if isinstance(item, Sound)]
    assert sum(sound.end - sound.time for sound in sounds) == pytest.approx(8, abs=0.3)
    assert sounds[-1].end == pytest.approx(8, abs=0.3)


@pytest.mark.parametrize(("name", "languages"), [("en", [None]), ("both", ["en", "de"])])
def test_subtitles_alone(site, name, languages):
    entry = '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="{0}",LANGUAGE="{0}",URI="{0}"'
    pages = {"/both": "\n".join(["#EXTM3U", entry.format("en"), entry.format("de")])}
    for language in ("en", "de"):
        pages[f"/{language}"] = listing(dated(0), *(f"{language}{number}" for number in range(3)))
        pages[f"/{language}0"] = "WEBVTT\n"
        for number in (1, 2):
            pages[f"/{language}{number}"] = f"WEBVTT\n\n00:0{2 * number + 1}.500 --> 00:0{2 * number + 2}.000\nLine\n"
    with served(site, pages) as url:
        items, (programme,) = read(f"{url}/{name}")
        with pytest.raises(SourceError, match="only subtitles"):
            read(f"{url}/{name}", subtitles=False)
    assert {(cue.language, cue.time) for cue in items} == {(one, time) for one in languages for time in (3.5, 5.5)}
    assert (programme.has_picture, programme.aired) == (False, AIRED.timestamp())
    assert programme.covered == [pytest.approx((0, 6))]


def test_subtitles_alone_count_from_a_discontinuity(site):
    pages = {"/": listing("text", "#EXT-X-DISCONTINUITY", "more"), "/text": "WEBVTT\n\n00:01.000 --> 00:02.000\nNews\n"}
    with served(site, pages | {"/more": pages["/text"].replace("News", "Advert")}) as url:
        assert [(cue.time, cue.lines) for cue in read(url)[0]] == [(1, ("News",)), (3, ("Advert",))]


def test_a_missing_segment_is_a_gap_and_on_the_web_an_error(site, tmp_path, caplog):
    (tmp_path / "a.m3u8").write_text(listing(site / "0", "missing", "missing", site / "3", end=""))
    _, (programme,) = read(tmp_path / "a.m3u8")
    assert programme.gaps == [pytest.approx((2, 6), abs=0.15)]
    assert "2 of the segments cannot be read" in caplog.text
    with served(site, {"/": listing(0, "missing", 2, 3)}) as url, pytest.raises(SourceError, match="answered 404"):
        read(url)


def test_a_growing_playlist_is_followed_to_its_end(site):
    early_answers = [listing(0, 1, end="")] * 2  # one tells that it is a playlist, and one is followed

    def answer(request):
        if request.path != "/":
            return (site / request.path[1:]).read_bytes()
        return early_answers.pop() if early_answers else listing("#EXT-X-MEDIA-SEQUENCE:1", 1, 2, 3)

    with serving(answer) as url:
        assert_truly_timed(*read(url))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#EXTM3U\n#EXTINF:-1,News\nnews.ts", "a list of channels"),
        (listing("http://127.0.0.1/0.ts"), "only local files"),
        (listing(), "lists no segment"),
        ("#EXTM3U\n#EXTINF:nan,\n0.ts", "malformed"),
    ],
)
def test_bad_playlists_name_the_cause(tmp_path, text, cause):
    (tmp_path / "a.m3u8").write_text(text)
    with pytest.raises(SourceError, match=cause):
        read(tmp_path / "a.m3u8")


TAGS = "INF -X-BYTERANGE -X-KEY -X-MAP -X-MEDIA -X-STREAM-INF -X-MEDIA-SEQUENCE -X-PROGRAM-DATE-TIME -X-TARGETDURATION"
VALUES = ["", "2,", "-1", "1e999", "5@", "9@3", 'URI="a"', "METHOD=AES-128,URI=k", "IV=0xZ", "TYPE=AUDIO", "0001-01-01"]
LINES = st.just("a.ts") | st.builds("#EXT{}:{}".format, st.sampled_from(TAGS.split()), st.sampled_from(VALUES))


@given(st.lists(LINES | st.text(max_size=8), max_size=12))
def test_any_playlist_is_read_or_refused(lines):
    with contextlib.suppress(FetchError):
        playlist = read_playlist("\n".join(["#EXTM3U", *lines]).encode())
        assert not isinstance(playlist, MediaPlaylist) or all(one.seconds >= 0 for one in playlist.segments)
