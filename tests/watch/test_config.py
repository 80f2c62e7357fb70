from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot import UsageError
from newsspot.app.config import load
from newsspot.core.times import seconds_in

CHANNEL = '[[channel]]\nname = "one"\nurl = "rtsp://user:SECRET@127.0.0.1/a"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CHANNEL + 'lnag = "hi"', "did you mean `lang`"),
        (CHANNEL + 'lang = "hindi!"', "not a language tag"),
        (CHANNEL * 2, "rename one"),
        ('[channel]\nname = "one"', "double brackets"),
        (CHANNEL.replace("SECRET", "${NO_SUCH_VARIABLE}"), "NO_SUCH_VARIABLE is not set"),
        ('[[alert]]\nname = "a"\nquery = "(a"', "never closed"),
        ('[[alert]]\nname = "a"\nquery = "a"\ncooldown = 10', "such as 90s"),
        ('[[alert]]\nname = "a"\nquery = "a"\nchannels = "two"', "no .*channel.* is named 'two'"),
        ('[[alert]]\nname = "a"\nquery = "a"\nnotify = "http://SECRET"', "not an Apprise URL"),
        ('[[alert]]\nname = "a"', "give one of"),
        ("data = ", "line 1|end of document"),
    ],
)
def test_a_fault_is_named_without_any_secret(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(UsageError, match=message) as error:
        load(tmp_path / "a.toml")
    assert "SECRET" not in str(error.value)


def test_a_file_from_notepad_loads(tmp_path):
    (tmp_path / "a.toml").write_bytes(("\ufeff" + CHANNEL).replace("\n", "\r\n").encode())
    assert load(tmp_path / "a.toml").data == tmp_path / "archive"


def test_the_example_loads(monkeypatch):
    monkeypatch.setenv("NEWSSPOT_PASSWORD", "long enough")
    for path in Path(__file__).parent.parent.glob("deploy/*.toml"):
        assert load(path).orders().rules


@given(st.text("0123456789. smhdwinour", max_size=12))
def test_any_length_of_time_is_read_or_refused(text):
    try:
        assert seconds_in(text) >= 0
    except UsageError as error:
        assert "such as" in str(error)
