"""Pictures are written out as they were typed, in every script."""

import unicodedata

import cv2
import numpy as np
import pytest
from babel import Locale
from newsspot.core.errors import KeywordError
from newsspot.core.records.terms import Term
from newsspot.core.text import WORD, fold, fold_word, script_of, scripts_in
from newsspot.match.language.alphabets import words_of_names
from newsspot.match.language.lexicon import lexicon_of
from newsspot.match.language.tags import checked, covering, scripts_of
from newsspot.match.learned.reader import reader_for
from newsspot.match.readings import TermSet, reading_of
from newsspot.match.render.fonts import reference_fonts
from newsspot.match.render.glyphs import spell
from newsspot.match.render.inventory import inventory_of
from newsspot.match.render.order import row_of, text_of
from newsspot.match.render.written import written
from typeset_strips import MARGIN, met, passage_of, picture_reading, strip_of

LINES = {
    "en": "I am happy: McDonald's paid $1.5 billion (up 20%)",
    "ru": "Совет ООН и CNN о море",
    "ar": "ارتفاع أسعار النفط (برنت) 35% في 2024",
    "fa": "یک کشتی ایرانی در دریا",
    "he": "ראש הממשלה נפגש עם 12 שרים",
    "hi": "कार्यक्रम की स्थिति पर चर्चा",
    "bn": "কোন দেশে নির্বাচন হবে",
    "ta": "கொழும்பு செய்திகள் இன்று",
    "kn": "ಕರ್ನಾಟಕ ಸುದ್ದಿ ಪತ್ರಿಕೆ",
    "th": "ตำรวจกรุงเทพแถลงข่าว",
    "km": "ព័ត៌មានប្រទេសចិន",
    "ko": "대통령 오늘 국회 연설",
    "zh": "全国天气预报，今天发布",
    "ja": "東京のニュースをお伝えします",
}


@pytest.mark.parametrize("language", LINES)
def test_a_line_is_written_as_it_was_typed(language):
    assert picture_reading(LINES[language], (language,)).text == LINES[language]


@pytest.mark.parametrize("language", sorted(LINES.keys() - {"fa"}))
def test_a_script_is_found_by_sight(language):
    reading = picture_reading(LINES[language], ())
    assert reading.text == LINES[language]
    assert set(reading.languages) - {"en"} == {language} - {"en"}


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fa", "رئیس جمهور برای گفتگو به چین رفت"),
        ("ur", "حکومت نے بجلی کی قیمت میں اضافہ کر دیا"),
        ("ar", "الرئيس يصل إلى مستشفى في القاهرة"),
        ("uk", "Уряд ухвалив рішення про її роботу"),
        ("zh-Hant", "總統說這個問題還沒有解決"),
        ("fr", "Le président a été élu à Paris"),
        ("vi", "Chính phủ họp về giá điện"),
        ("en", "Beyoncé opens a café in the city"),
    ],
)
def test_a_language_is_found_by_its_letters_and_words(language, text):
    reading = picture_reading(text, ())
    assert (reading.languages, reading.text) == ((language,), text)


def test_a_language_that_was_named_is_kept():
    assert picture_reading("Le président a été élu à Paris", ("en",)).languages == ("en",)


def test_a_line_takes_the_script_of_its_passage():
    assert picture_reading("ПУТИН ПРИНЯЛ\nСОВЕТ", ()).text == "ПУТИН ПРИНЯЛ СОВЕТ"


def test_marks_that_are_not_text_have_no_wording():
    rng = np.random.default_rng(0)
    blocks = [np.kron(rng.integers(0, 256, (32 // side, 96 // side)), np.ones((side, side))) for side in (1, 4, 8, 16)]
    for strip in [*blocks, np.zeros((32, 1)), np.full((32, 200), 90)]:
        reading = reader_for(()).read([strip.astype(np.uint8)])
        assert (reading.wording, reading.languages, reading.words) == ("", (), [])


def test_the_lexicon_is_a_prior_and_no_gate():
    reading = picture_reading("Xqzvor meets the minister")
    assert [(word.text, word.is_listed) for word in reading.words][:2] == [("Xqzvor", False), ("meets", True)]
    assert "minister" in picture_reading("Xqzvor meets the minister", blur=1.6).text


def test_a_wording_keeps_the_signs_of_an_amount():
    assert picture_reading("Up 3.5%, to $20!").wording.replace("?", "") == "up3.5%to$20"


def test_words_that_run_on_are_parted():
    assert [word.text for word in picture_reading("中国政府今天发布", ("zh",)).words][-2:] == ["今天", "发布"]


def test_a_rare_glyph_is_found_in_the_pictures():
    assert "喆" not in inventory_of("Hani").names
    assert met(reading_of(passage_of("歌手陶喆今天抵达北京", ("zh",))), "陶喆", "喆", "陶犇") == ["陶喆", "喆"]


def test_the_items_of_a_crawl_are_parted():
    strip = strip_of("Markets fall • Storm nears coast        Talks resume")
    (left, right), (next_left, next_right) = reader_for(("en",)).item_edges(strip)
    items = strip[:, :left], strip[:, right:next_left], strip[:, next_right:]
    texts = [reader_for(("en",)).read([item]).text for item in items]
    assert texts == ["Markets fall", "Storm nears coast", "Talks resume"]


def test_a_letter_that_is_scrolling_in_is_no_separator():
    strip = strip_of("Markets fall    •    Museum")
    letter = strip.shape[1] - strip_of("Museum").shape[1] + MARGIN
    for shown in range(2, 24, 2):
        assert all(right <= letter for _, right in reader_for(("en",)).item_edges(strip[:, : letter + shown]))


def words_in(language):
    """Unicode's names for countries and languages."""
    locale = Locale.parse(language, sep="-")
    return sorted(set(WORD.findall(written(" ".join([*locale.territories.values(), *locale.languages.values()])))))


@pytest.mark.parametrize("language", ["hi", "bn", "ta", "te", "kn", "ml", "gu", "pa", "si", "th", "lo", "my"])
def test_glyphs_turn_back_into_their_text(language):
    words = [word for word in words_in(language) if not word.isascii()]
    name_of = inventory_of(script_of(words[0][0])).name_of
    wrong = []
    for word in words:
        names = [name_of.get(glyph, "?") for glyph in spell(word, reference_fonts())]
        if text_of(names)[0] != word or "".join(map(fold_word, names)) != row_of(fold(word)):
            wrong.append(word)
    assert len(wrong) <= len(words) / 200, wrong


WITH_MANY_GLYPHS = "ar fa ur ps sd ug ckb ha hi bn ta te kn ml th km my am vi tt"


@pytest.mark.parametrize("language", WITH_MANY_GLYPHS.split())
def test_a_languages_words_are_drawn_with_glyphs_that_are_read(language):
    """Training leaves out every line with any other glyph, so the encoder would never see such words."""
    (script,) = scripts_of(language)
    known = set(inventory_of(script).glyphs)
    words = [word for word in words_of_names(language) if scripts_in(word) == {script}]
    unknown = [word for word in words if not known.issuperset(spell(written(word), reference_fonts()))]
    assert len(unknown) <= len(words) / 200, unknown


ALPHABETS = "de fr es pl cs sk ro hu tr az is vi ha yo ru uk sr kk el hy ka he ar fa ur hi mr bn ta te th lo"


@pytest.mark.parametrize("language", ALPHABETS.split())
def test_every_letter_is_found_in_both_cases(language):
    """Each letter is shown in a word. One word may be misread, but a letter that cannot be read loses several."""
    words = [word.lower() for word in words_in(language) if len(word) > 3]
    lost = []
    for letter in sorted(set("".join(words))):
        examples = [word for word in words if letter in word][:3]
        for in_case in {"lower", "upper"} if letter != letter.upper() else {"lower"}:
            passages = (passage_of(getattr(word, in_case)(), (language,)) for word in examples)
            if not any(met(reading_of(passage), word) for passage, word in zip(passages, examples, strict=True)):
                lost.append((unicodedata.name(letter), in_case, examples))
    assert not lost


@pytest.mark.parametrize(
    ("language", "zero"), [("ar", "٠"), ("fa", "۰"), ("hi", "०"), ("bn", "০"), ("th", "๐"), ("my", "၀")]
)
def test_any_digits_find_any_digits(language, zero):
    numbers = ["1945", "2038", "2067"]
    own = " ".join(numbers).translate({ord("0") + digit: ord(zero) + digit for digit in range(10)})
    assert sorted(met(picture_reading(own, (language,)), *numbers)) == numbers
    assert len(met(picture_reading(" ".join(numbers), (language,)), *own.split())) == 3


def test_serbian_has_words_in_both_alphabets():
    assert lexicon_of(("sr",)).frequency_of("буџет") == lexicon_of(("sr",)).frequency_of("budžet") > 0


def test_languages():
    assert checked(["EN_us,hi"]) == ["en-US", "hi"]
    assert covering(["ur"], {"Arab", "Deva"}) == ["hi", "ur"]
    with pytest.raises(KeywordError, match="hindi"):
        checked(["hindi"])


def test_a_crowded_line_is_read_wider_and_its_hits_keep_their_place():
    strip = strip_of("The minister will visit Illinois in April", blur=0.5)
    squeezed = cv2.resize(strip, None, fx=0.35, fy=1, interpolation=cv2.INTER_AREA)
    readings = [reader_for(("en",)).read([picture]) for picture in (strip, squeezed)]
    assert [reading.layout.stretches[0] > 1 for reading in readings] == [False, True]
    usual, crowded = (next(iter(reading.find(TermSet([Term("visit")])))).extents[0] for reading in readings)
    assert (crowded.left + crowded.right) / 2 == pytest.approx(0.35 * (usual.left + usual.right) / 2, abs=4)


@pytest.mark.parametrize(("language", "word"), [("te", "క్లెయిమ్\u200cలు"), ("te", "ఫోన్\u200cలో"), ("kn", "ಟನ್\u200cಗೆ")])
def test_a_word_is_found_with_its_virama_shown_or_in_a_conjunct(language, word):
    spellings = [word, word.replace("\u200c", "")]
    for shown in spellings:
        reading = reading_of(passage_of(shown, (language,)))
        assert reading.text.find("\u200c") == shown.find("\u200c")
        assert sorted(met(reading, *spellings)) == sorted(spellings)
