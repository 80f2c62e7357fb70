import contextlib
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot import KeywordError, MissingGlyphError, QueryError, UsageError
from newsspot.core.secrets import redacted
from newsspot.core.text import fold
from newsspot.core.times import moment_in, seconds_in
from newsspot.core.word_files import read_words
from newsspot.match.language.tags import checked, covering
from newsspot.match.render.fonts import FontStack, bundled_fonts
from newsspot.match.render.glyphs import spell
from newsspot.match.render.shaping import runs
from newsspot.query.grammar import All, Any, Field, Not, Term, evidence, parse

FONTS = FontStack(bundled_fonts())


@pytest.mark.parametrize(
    ("one", "other"),
    [("NEW  Delhi", "new-delhi"), ("Straße", "STRASSE"), ("أَحمد", "احمد"), ("e\u0301", "É"), ("ज़", "ज")],
)
def test_spellings_that_are_one_word(one, other):
    assert fold(one) == fold(other) != ""


def test_the_vowel_sign_i_is_drawn_before_its_consonant():
    assert spell("कि", FONTS)[-1] == spell("क", FONTS)[0]


def test_right_to_left_words_are_laid_out_backwards():
    assert [run.text for run in runs("שלום 12 עולם", FONTS) if run.text != " "] == ["עולם", "12", "שלום"]


def test_a_missing_glyph_is_named():
    with pytest.raises(MissingGlyphError, match=r"U\+13000 EGYPTIAN HIEROGLYPH.*NEWSSPOT_FONTS"):
        spell("\U00013000", FONTS)


def test_languages():
    assert checked(["EN_us,hi"]) == ["en-US", "hi"]
    assert covering(["ur"], {"Arab", "Deva"}) == ["hi", "ur"]
    with pytest.raises(KeywordError, match="hindi"):
        checked(["hindi"])


@pytest.mark.parametrize(
    "saved",
    [
        "modi\nNew Delhi\nमोदी\n".encode(),
        "\ufeffmodi\r\n\r\n New Delhi \r\nमोदी".encode(),
        "modi\r\nNew Delhi\r\nमोदी\r\n".encode("utf-16"),
        'sep=;\nKeyword;\nmodi;\n"New Delhi";\n;\nमोदी;\nmodi'.encode(),
        "# names\nmodi, New Delhi\tमोदी".encode(),
    ],
)
def test_word_files_as_people_save_them(tmp_path, saved):
    (tmp_path / "words").write_bytes(saved)
    assert read_words(tmp_path / "words") == ["modi", "New Delhi", "मोदी"]


@pytest.mark.parametrize(("saved", "message"), [(b"\n ,\n", "no words"), ("café\nété".encode("cp1252"), "UTF-8")])
def test_word_files_that_cannot_be_trusted(tmp_path, saved, message):
    (tmp_path / "words").write_bytes(saved)
    with pytest.raises(KeywordError, match=message):
        read_words(tmp_path / "words")


@given(st.binary(max_size=60) | st.text(max_size=60).map(lambda text: text.encode()))
def test_fuzz_word_files(tmp_path_factory, saved):
    path = tmp_path_factory.getbasetemp() / "fuzzed"
    path.write_bytes(saved)
    with contextlib.suppress(KeywordError):
        assert all(map(fold, read_words(path)))


def test_query_precedence():
    a, b, c = map(Term, "abc")
    assert parse('a b OR “New Delhi” AND NOT (c OR a) channel:"x y"') == Any(
        (All((a, b)), All((Term("New Delhi"), Not(Any((c, a))), Field("channel", "x y"))))
    )


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("a OR", "missing, at character 5"), ("a (b", r"never closed, at character 3: a ▶\(b"), ('a "b', "quote"),
        ("a)", "closes nothing"), ("NOT a", "must be there"), ("a OR NOT b", "must be there"), ("a -b", "write NOT"),
        ("(" * 50 + "a", "deeper"), ("a kind:x", "caption or crawl"), ("a" * 20_000, "limit"), ("", "missing"),
    ],
)  # fmt: skip
def test_malformed_queries(query, message):
    with pytest.raises(QueryError, match=message):
        parse(query)


@given(
    st.lists(st.sampled_from(["a", "b", "OR", "AND", "NOT", "(", ")", '"', "kind:crawl", " "]) | st.text(max_size=3))
)
def test_fuzz_queries(tokens):
    with contextlib.suppress(QueryError):
        assert evidence(parse(" ".join(tokens)), {}, {"kind": "crawl", "channel": "x"}) is None


def test_times():
    assert seconds_in("1h30m") == seconds_in("90 minutes") == 5400
    assert moment_in("2027-01-03 18:00", "Asia/Kolkata") == datetime(2027, 1, 3, 12, 30, tzinfo=UTC)
    assert (datetime.now(UTC) - moment_in("2h")).total_seconds() == pytest.approx(7200, abs=60)
    for bad in ("01/02/2027", "soon-ish", "12"):
        with pytest.raises(UsageError):
            moment_in(bad)


@pytest.mark.parametrize(
    "url",
    ["rtsp://me:SECRET@cam/live", "http://h/SECRET/a.m3u8", "srt://h:1?passphrase=SECRET", "http://me:SE/CRET@h/"],
)
def test_secrets_are_left_out(url):
    assert "SE" not in redacted(url)
    assert "CRET" not in redacted(url)
