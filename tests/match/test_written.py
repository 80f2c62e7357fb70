import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.match.render.fonts import FontStack, bundled_fonts
from newsspot.match.render.written import SIGNS, written


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AT&T pays  $83.3M", "AT&T pays $83.3M"),
        ("Straße İzmir ılık οδός", "Straße İzmir ılık οδός"),
        ("“It’s over” — ► wait…", '"It\'s over" - • wait...'),
        ("天气，晴。", "天气,晴。"),
        ("أَحْمـــد ٢٠٣٤", "أحمد ٢٠٣٤"),
        ("کراچی یک", "كراچى يک"),
        ("ज़्यादा हूँ", "ज़्यादा हूँ"),
        ("win 🎉 now", "win now"),
    ],
)
def test_text_keeps_what_the_encoder_tells_apart(text, expected):
    assert written(text) == expected


@given(st.text())
def test_written_text_has_only_single_spaces(text):
    assert written(text) == " ".join(written(text).split())


def test_each_sign_stands_for_itself_and_has_a_bundled_font():
    fonts = FontStack(bundled_fonts())
    for sign in SIGNS:
        assert written(sign) == sign
        assert fonts.font_for(sign).covers(sign)
