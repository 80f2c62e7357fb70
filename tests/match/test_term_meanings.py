"""A term means the same in a picture and in plain text."""

import pytest
from newsspot.core.errors import KeywordError, MissingGlyphError
from newsspot.core.records.terms import MOST_TERMS, Term
from newsspot.core.text import fold
from newsspot.match.learned.reader import reader_for
from newsspot.match.readings import text_reading
from newsspot.match.term_sets import TermSet, check_terms
from typeset_strips import MARGIN, met, picture_reading, strip_of


@pytest.fixture(params=["picture", "text"])
def read(request):
    if request.param == "picture":
        return picture_reading
    return lambda text, languages=("en",): text_reading(text.replace("\n", " "), languages)


@pytest.mark.parametrize(
    ("language", "shown", "found", "absent"),
    [
        (
            "en",
            "Trump's aides fly to New-Delhi",
            "trump|new delhi|New-Delhi|aid*|to new del*",
            "aid|delhi new|trump aides|des*",
        ),
        ("en", "Profits fall at the Bank of\nAmerica as rates bite", "bank of america", "bank america|bite profits"),
        ("en", "They said that the govern-\nment would fall", "government|the government would", "governs"),
        ("en", "AT&T and H&M lift the S&P 500", "AT&T|H&M|S&P 500|at t", "S&P 600|M&S|H+M"),
        ("en", "Meet at T junction", "at t", "AT&T"),
        ("en", "Deal worth $5 billion agreed", "$5 billion|5 billion|worth $5", "£5 billion|5%|$1.5 billion"),
        ("en", "Merger to cost $1.5 billion", "$1.5 billion|1.5", "5 billion|$1|15|1 5|1,5"),
        ("en", "Jury awards $83.3M, up 3.5%", "$83.3M|3.5%", "$3M|3M|35%|5%"),
        ("en", "About 5,000 flee and 12000 stay", "5,000|5000|12,000", "5|000|500"),
        ("en", "FTSE 100 250 up .5% today", "FTSE 100|250|.5%", "5%"),
        ("fr", "En 2024 300 villes et 10 500 emplois", "2024|300|10 500|10 500 emplois", "10|500|500 emplois"),
        ("fr", "Aide à l'Ukraine votée", "l'Ukraine|à l'Ukraine", "d'Ukraine"),
        ("en", "Covid 19 grounds F-16s on a 1 day ban", "COVID19|F16s", "A1"),
        ("ar", "بلغ السعر 3.5 دولار", "3.5|٣٫٥", "5|35"),
        ("en", "Cease-fire holds as stars re-sign", "ceasefire|cease fire|fire", "resign"),
        ("ja", "ドナルドトランプ氏が来日", "ドナルド・トランプ", "ドナルド・ダック"),
        ("en", "United win 3-1 at home", "3-1|3", "31|3.1"),
        ("en", "COVID-19 cases rise", "COVID-19|COVID19|covid|covid 19", "COVID-20"),
        ("en", "Tests for COVID19 run short", "COVID-19|covid19", "covid|19"),
        ("en", "U.S. strikes two targets", "U.S.|US|US strikes", "us|U.K."),
        ("en", "US troops leave the base", "U.S.|u.s. troops|us", "U.K."),
        ("en", "Tell us what you think", "us|US", "U.S."),
        ("en", "Join #MeToo in St Louis today", "MeToo|#MeToo|St. Louis|Louis, today", "@MeToo|#Louis"),
        ("de", "Großbrand auf der STRASSE", "Grossbrand|Großbrand|Straße", "Grobbrand"),
        ("tr", "İZMİR İÇİN YANGIN UYARISI", "izmir|yangın|uyarısı", "izmit"),
        ("el", "ΣΕΙΣΜΟΣ ΣΤΗΝ ΕΛΛΑΔΑ", "σεισμός|Ελλάδα", "σεισμό"),
        ("ru", "ВОР НА МОРЕ, BBC НЕТ", "вор|море|на море|bbc", "морс"),
        ("ar", "تنظيم كأس العالم ٢٠٣٤\nفي خمس مدن", "2034|٢٠٣٤|۲۰۳۴|العالم ٢٠٣٤ في|كاس|تنظ*", "٤٣٠٢|العالم كأس"),
        ("hi", "चुनाव २०२४ की स्थिति", "2024|की स्थिति|चुन*", "2042|चुन"),
        ("zh", "2024年全国天气\n预报发布", "天气预报|2024|2024年全国|气", "天空|202"),
        ("th", "รัฐบาลประกาศ\nตำรวจกรุงเทพ", "ตำรวจ|ประกาศตำรวจ|รัฐบาล", "รัฐสภา"),
    ],
)
def test_terms(read, language, shown, found, absent):
    reading = read(shown, (language,))
    assert sorted(met(reading, *found.split("|"), *absent.split("|"))) == sorted(found.split("|"))


@pytest.mark.parametrize(
    ("shown", "found"),
    [
        ("WHO declares an emergency", ["WHO"]),
        ("Man who saved a child", ["who"]),
        ("MAN WHO SAVED A CHILD", ["WHO", "who"]),
    ],
)
def test_case_counts_except_in_a_line_of_capitals(read, shown, found):
    assert met(read(shown), "WHO", "who", match_case=True) == found


@pytest.mark.parametrize("shown", ["Erdoğan", "Erdogan"])
def test_accents_come_and_go_in_a_loose_term(read, shown):
    reading = read(f"{shown} meets his rivals")
    assert met(reading, "Erdogan", "Erdoğan", is_loose=True) == ["Erdogan", "Erdoğan"]
    assert met(reading, "Erdogán", "Erdoğan", "Erdogan") == [shown]


def test_doubt_between_two_accents_does_not_hide_a_word_that_was_typed_without_them():
    assert met(picture_reading("Ședință la București", ("ro",)), "Bucuresti", is_loose=True) == ["Bucuresti"]


def test_a_phrase_has_an_extent_on_each_line():
    (match,) = picture_reading("Profits fall at the Bank of\nAmerica as rates bite").find(
        TermSet([Term("Bank of America")])
    )
    first, second = match.extents
    assert (first.line, second.line) == (0, 1)
    assert first.left == pytest.approx(strip_of("Profits fall at the").shape[1] - MARGIN, abs=14)
    assert second.right == pytest.approx(strip_of("America").shape[1] - MARGIN, abs=10)


def test_each_stay_of_a_term_is_a_match(read):
    assert met(read("Storm after storm hits the coast"), "storm") == ["storm", "storm"]


def test_a_word_that_the_edge_cuts_is_no_hit():
    strip = strip_of("president opens Indiana")
    left = strip_of("p").shape[1] - MARGIN + 1
    right = strip_of("president opens India").shape[1] - MARGIN
    assert met(reader_for(("en",)).read([strip[:, left:right]]), "resident", "opens", "India", "res*") == ["opens"]


def test_a_name_that_was_spelt_by_ear_is_found_at_a_lower_score():
    terms = TermSet([Term("Governor Dukakis", is_loose=True), Term("Dukakis"), Term("Gurney", is_loose=True)])
    for name in ("Ducakis", "DeCoccus"):
        heard = text_reading(f"Governor {name} turns the corner", ("en",), is_heard=True)
        assert [(match.term.text, match.score < 0.9) for match in heard.find(terms)] == [("Governor Dukakis", True)]
        assert any(keys <= set(heard.stored().keys) for keys in terms.keys_for(terms.terms[0], ("en",), ()))
    assert not text_reading("Governor Ducakis", ("en",)).find(terms)


@pytest.mark.parametrize(
    ("one", "other"),
    [("NEW  Delhi", "new-delhi"), ("Straße", "STRASSE"), ("أَحمد", "احمد"), ("e\u0301", "É"), ("ज़", "ज"), ("๒๕", "25")],
)
def test_spellings_that_are_one_word(one, other):
    assert fold(one) == fold(other) != ""


@pytest.mark.parametrize(
    ("texts", "error", "message"),
    [
        (["$ %"], KeywordError, "no letter or digit"),
        (["a" * 201], KeywordError, "limit of 200"),
        (["a"] * (MOST_TERMS + 1), KeywordError, "limit of 100,000"),
        (["\U00018b00"], MissingGlyphError, r"U\+18B00 KHITAN.*NEWSSPOT_FONTS"),
    ],
)
def test_bad_terms_are_refused(texts, error, message):
    with pytest.raises(error, match=message):
        check_terms(texts)
