"""Characters that look the same are quoted as the language's writers type them."""

import pytest
from newsspot.core.text import fold
from newsspot.match.language.conventions import as_typed
from newsspot.match.language.lexicon import lexicon_of
from typeset_strips import met, picture_reading


@pytest.mark.parametrize(
    ("language", "seen", "typed"),
    [
        ("si", "ශ්රී ලංකා අවශ්ය", "ශ්\u200dරී ලංකා අවශ්\u200dය"),
        ("si", "දුම්රිය කාර්ය", "දුම්රිය කාර්ය"),
        ("fa", "ميشود ميدان", "می\u200cشود میدان"),
        ("ur", "تها", "تھا"),
        ("ar", "ھذا", "هذا"),
        ("ps", "كابل", "کابل"),
        ("ckb", "ههولێر", "هەولێر"),
        ("ug", "جاھان مهن", "جاھان مەن"),
        ("ps", "سړى", "سړی"),
        ("fa", "خانە", "خانه"),
        ("as", "নির্বাচন", "নিৰ্বাচন"),
        ("bn", "নির্বাচন", "নির্বাচন"),
        ("ja", "フォルダ一選択 デ一夕 力メラ", "フォルダー選択 データ カメラ"),
        ("ja", "人ロ 協力チーム 一ドル 数カ月 エネルギー", "人口 協力チーム 一ドル 数カ月 エネルギー"),
        ("ja", "ドナルド· トランプ", "ドナルド・トランプ"),
        ("hy", "եւ բառ:", "և բառ։"),
        ("ka", "Ჩაურ ᲩᲐᲣᲠ", "ჩაურ ᲩᲐᲣᲠ"),
        ("am", "ነው::", "ነው፡፡"),
        ("sk", "zobrať' pol'a d'Artagnan", "zobrať poľa d'Artagnan"),
        ("fr", "l'an d'un", "l'an d'un"),
        ("it", "per I'Italia e I'euro", "per l'Italia e l'euro"),
        ("en", "I'm sure I'LL go, I'd say", "I'm sure I'LL go, I'd say"),
        ("th", "นํ้า", "น้ำ"),
    ],
)
def test_twins_are_told_apart_by_the_language(language, seen, typed):
    text, places = as_typed(seen, lexicon_of((language,)))
    assert text == typed
    assert len(places) == len(text)
    assert places == sorted(places)
    assert (places[0], places[-1] >= len(seen) - 2) == (0, True)


def test_a_language_without_words_still_has_its_letters():
    letters = lexicon_of(("et",)).letters
    assert letters["õ"] > 0.001
    assert "ố" not in letters
    assert picture_reading("Lõigu võimalik", ("et",)).text == "Lõigu võimalik"


@pytest.mark.parametrize(
    ("language", "text"),
    [("az", "Prezident məktəb açdı"), ("kk", "жаңа қала үшін"), ("mn", "өнөөдөр үнэ"), ("as", "অসমৰ খবৰ")],
)
def test_a_languages_own_letters_are_quoted(language, text):
    assert picture_reading(text, (language,)).text == text


def test_a_korean_ending_is_not_parted_from_its_stem():
    assert picture_reading("항목을 추가합니다", ("ko",)).text == "항목을 추가합니다"


def test_a_korean_noun_with_its_particle_is_a_listed_word():
    lexicon = lexicon_of(("ko",))
    assert all(lexicon.frequency_of(word) > 0 for word in ["주인을", "우리가", "서울로", "미국으로"])
    assert not any(lexicon.frequency_of(word) for word in ["주인를", "서울으로"])


def test_a_code_keeps_its_digits():
    assert picture_reading("H5N1 and B2B").text == "H5N1 and B2B"


@pytest.mark.parametrize(
    ("language", "one", "other"), [("or", "ଅନ୍ୟ", "ଅନ୍ଯ"), ("km", "ផ្តើម", "ផ្ដើម"), ("mr", "ॲपल", "अॅपल")]
)
def test_spellings_that_are_drawn_alike_are_one(language, one, other):
    assert fold(one) == fold(other)
    assert sorted(met(picture_reading(one, (language,)), one, other)) == sorted([one, other])


def test_a_kurdish_word_is_found_with_its_vowel():
    assert met(picture_reading("سەرۆک پەرلەمان", ("ckb",)), "پەرلەمان") == ["پەرلەمان"]


@pytest.mark.parametrize(("language", "word"), [("si", "ප්\u200dරධාන"), ("fa", "می\u200cشود")])
def test_a_joiner_that_is_put_back_does_not_hide_its_word(language, word):
    reading = picture_reading(word, (language,))
    assert reading.text == word
    assert met(reading, word) == [word]
