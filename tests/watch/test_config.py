from pathlib import Path

import pytest
from newsspot import NewsspotError, UsageError
from newsspot.alert.delivery.services import service_at
from newsspot.app.service import Service

CHANNEL = '[[channel]]\nname = "one"\nurl = "rtsp://user:SECRET@127.0.0.1/a"\n'
ALERT = CHANNEL + '[[alert]]\nname = "a"\n'


def service_of(folder, text, name="a.toml"):
    (folder / name).write_bytes(text.encode())
    return Service(folder / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CHANNEL + 'lnag = "hi"', "did you mean `lang`"),
        (CHANNEL + 'lang = "hindi!"', "not a language tag"),
        (CHANNEL + 'playlist = "a.m3u"', "or else `playlist`"),
        (CHANNEL + 'headers = { Cookie = "SECRET\\r\\nHost: b" }', "one line"),
        (CHANNEL + "mute_regions = [[0.9, 0, 0.1, 1]]", "left, top, right"),
        (CHANNEL * 2, "rename one"),
        ('[channel]\nname = "one"', "double brackets"),
        ('[[channel]]\nplaylist = "missing.m3u"', "missing.m3u"),
        (CHANNEL.replace("SECRET", "${NO_SUCH_VARIABLE}"), "NO_SUCH_VARIABLE is not set"),
        ('password = "${BLANK}"', "`password`: it is blank"),
        ('keep = "6M"', "6M"),
        ('folder = "here"', "PostgreSQL"),
        (ALERT + 'query = "(a"', "never closed"),
        (ALERT + 'query = "a"\ncooldown = 10', "such as 90s"),
        (ALERT + 'query = "a"\nchannels = "two"', "the config has no channel 'two'"),
        (ALERT + 'query = "person:Modi channel:typo"', "the config has no channel 'typo'"),
        (ALERT + 'query = "a"\nnotify = "http://SECRET"', "not an Apprise URL"),
        (ALERT + 'query = "a"\nnotify = "SECRET"', r"nor a name in \[addresses\]"),
        (ALERT + 'query = "a"\nschedule = "weekdays"', "not a schedule"),
        (ALERT + 'query = "a"\ncolumn = "Term"', "`keywords` file"),
        (ALERT, "give one of"),
        ("data = ", "line 1|end of document"),
    ],
)
def test_a_fault_is_named_in_one_line_without_any_secret(tmp_path, monkeypatch, text, message):
    monkeypatch.setenv("BLANK", " ")
    with pytest.raises(NewsspotError, match=message) as error:
        service_of(tmp_path, text)
    assert "SECRET" not in str(error.value)
    assert "\n" not in str(error.value)


def test_a_file_from_notepad_loads_with_the_defaults(tmp_path):
    service = service_of(tmp_path, ("\ufeff" + CHANNEL).replace("\n", "\r\n"))
    feed, channel = service.settings.feeds["one"], service.settings.channels["one"]
    assert service.config.data == str(tmp_path / "archive")
    assert (channel.languages, channel.speech, feed.subtitles, feed.speech) == ((), None, True, False)


def test_a_variable_is_quoted_as_its_place_in_a_url_needs(tmp_path, monkeypatch):
    secret = "a/b#c?d@e:f&g %41"
    for name, value in {
        "PW": secret,
        "HOST": "127.0.0.1:8000",
        "PATH_": "a/b c#",
        "ALL": "udp://127.0.0.1:5?a=%2F",
    }.items():
        monkeypatch.setenv(name, value)
    service = service_of(
        tmp_path,
        'data = "postgresql://news:${PW}@${HOST}/news"\n'
        '[addresses]\ndesk = "mailtos://news:${PW}@example.org"\n'
        '[[channel]]\nname = "a"\nurl = "http://${HOST}/${PATH_}?token=${PW}"\n'
        '[[channel]]\nname = "b"\nurl = "${ALL}"\n',
    )
    quoted = "a%2Fb%23c%3Fd%40e%3Af%26g%20%2541"
    assert service.config.data == f"postgresql://news:{quoted}@127.0.0.1:8000/news"
    assert service_at(service.settings.addresses["desk"]).password == secret
    assert [feed.url for feed in service.settings.feeds.values()] == [
        f"http://127.0.0.1:8000/a/b%20c%23?token={quoted}",
        "udp://127.0.0.1:5?a=%2F",
    ]


def test_a_password_that_would_go_in_clear_is_warned_of(tmp_path, caplog):
    service_of(tmp_path, 'notify = "mailto://news:SECRET@example.org"')
    assert "write mailtos://" in caplog.text


def test_rules_name_addresses_and_columns(tmp_path):
    (tmp_path / "list.csv").write_text('Client,Name,Notes\nAcme,"10,000 workers",x\nGlobex,Hank,y\n')
    addresses = '[addresses]\ndesk = "json://127.0.0.1/a"\n'
    rule = 'keywords = "list.csv"\nnotify = ["desk", "json://127.0.0.1/a", "json://127.0.0.1/b"]\n'
    with pytest.raises(UsageError, match="choose one with `column`"):
        service_of(tmp_path, addresses + ALERT + rule)
    settings = service_of(tmp_path, addresses + ALERT + rule + 'column = "Name"').settings
    assert settings.rules[0].keywords == ("10,000 workers", "Hank")
    assert [settings.addresses[name][-1] for name in settings.rules[0].targets] == ["a", "b"]
    assert settings.rules[0].targets[0] == "desk"


def test_a_playlist_is_a_config_or_a_part_of_one(tmp_path):
    playlist = (
        '#EXTM3U\n#EXTINF:-1 tvg-language="Hindi",Aaj Tak\n#EXTVLCOPT:http-user-agent=Box\nhttp://127.0.0.1/a.m3u8\n'
        "#EXTINF:-1,Two\nudp://127.0.0.1:5000\n"
    )
    alone = service_of(tmp_path, playlist, "all.m3u").settings
    assert {name: one.languages for name, one in alone.channels.items()} == {"Aaj Tak": ("hi",), "Two": ()}
    table = '[[channel]]\nplaylist = "all.m3u"\nspeech = true\nheaders = { Referer = "here" }\n'
    within = service_of(tmp_path, CHANNEL + table).settings
    assert [bool(one.speech) for one in within.channels.values()] == [False, True, True]
    assert dict(within.feeds["Aaj Tak"].headers) == {"User-Agent": "Box", "Referer": "here"}


@pytest.mark.parametrize("name", ["newsspot.toml", "roles.toml"])
def test_the_examples_load(monkeypatch, name):
    monkeypatch.setenv("NEWSSPOT_PASSWORD", "long enough")
    assert Service(Path(__file__).parents[2] / "deploy" / name).settings.rules
