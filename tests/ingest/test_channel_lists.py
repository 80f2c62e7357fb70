import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot import NewsspotError
from newsspot.ingest.live.channel_lists import ListedChannel, channels_in

LIST = """#EXTM3U
#EXTINF:-1 tvg-id="a" group-title="News, India" tvg-language="Hindi;English",आज तक, HD
#EXTVLCOPT:http-user-agent=Player/1.0 (x=y)
#EXTVLCOPT:http-referrer=https://tv.example/
https://tv.example/a.m3u8?token=SECRET

#EXTINF:0 tvg-name="Two" tvg-language="ur;Martian",
#EXTHTTP:{"Cookie": "a=1"}
http://tv.example/two|X-Key=a+b%20c
#EXTINF:-1,two
udp://@239.0.0.1:5000
recorded/three.ts
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_list_as_players_write_it(tmp_path, encoding, newline):
    (tmp_path / "a.m3u").write_text(LIST, encoding, newline=newline)
    first_headers = ("User-Agent", "Player/1.0 (x=y)"), ("Referer", "https://tv.example/")
    channels = channels_in(tmp_path / "a.m3u")
    assert channels == [
        ListedChannel("आज तक, HD", "https://tv.example/a.m3u8?token=SECRET", ("hi", "en"), first_headers),
        ListedChannel("Two", "http://tv.example/two", ("ur",), (("X-Key", "a+b c"), ("Cookie", "a=1"))),
        ListedChannel("two (2)", "udp://239.0.0.1:5000"),
        ListedChannel("three", str(tmp_path / "recorded/three.ts")),
    ]
    assert "SECRET" not in repr(channels)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#EXTM3U\n", "lists no channel"),
        ("#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n0.ts", "HLS playlist"),
        ("#EXTM3U\nhttp://tv.example/SECRET|X=a%0D%0AHost:b", "line 2: a header"),
        ("#EXTHTTP:[1]\nhttp://tv.example/", "JSON object"),
        ("http://tv.example/\n" * 1001, "more than 1000"),
    ],
)
def test_bad_lists_name_the_cause(tmp_path, text, cause):
    (tmp_path / "a.m3u").write_text(text)
    with pytest.raises(NewsspotError, match=cause) as refusal:
        channels_in(tmp_path / "a.m3u")
    assert "SECRET" not in str(refusal.value)


PIECES = [*'\n\n,"=|;-[{ ', "#EXTINF:", "#EXTHTTP:", "#EXTVLCOPT:", ' tvg-language="', "http://", "x", "é", "en-"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_list_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.m3u"
    path.write_text(text)
    with contextlib.suppress(NewsspotError):
        names = [channel.name.casefold() for channel in channels_in(path)]
        assert all(names)
        assert len(set(names)) == len(names)
