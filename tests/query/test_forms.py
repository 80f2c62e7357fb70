import base64
import contextlib
import gzip
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.core.errors import KeywordError
from newsspot.core.text import fold, scripts_in
from newsspot.match.language import word_sources
from newsspot.match.language.tags import scripts_of
from newsspot.match.language.word_sources import installed_words, words_from
from newsspot.query.forms import Vocabulary, other_forms
from newsspot.query.forms.glossaries import Glossary
from newsspot.query.forms.inflection.affixes import DOUBLED, Affix, learn_affixes
from newsspot.query.forms.numbers import number_forms
from newsspot.query.forms.transliteration.beam_search import MOST_GENERATED

WITHOUT_A_LIST = ["te", "kn", "ml", "gu", "pa", "or", "mr"]


@pytest.fixture(scope="module", autouse=True)
def no_system_dictionaries(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("NEWSSPOT_DICTD", "DICPATH"):
            patch.setenv(variable, str(tmp_path_factory.mktemp("empty")))
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def inflected(text, language, own=()):
    return other_forms(text, Vocabulary((language,), own), stems=True, translate=False)


def translated(text, language, own=()):
    return other_forms(text, Vocabulary((language,), own), stems=False, translate=True)


@pytest.mark.parametrize(
    ("language", "word", "form"),
    [
        ("en", "possess", "possessed"),
        ("en", "easing", "ease"),
        ("en", "stop", "stopped"),
        ("en", "Prime Minister", "Prime ministers"),
        ("en", "Zorblatt", "zorblatts"),
        ("hi", "चुनाव", "चुनावों"),
        ("tr", "yangın", "yangından"),
        ("el", "εκλογή", "εκλογέσ"),  # wordfreq has no final sigma
        ("sr", "избор", "избори"),
        ("ar", "انتخابات", "الانتخابات"),
        ("te", "మోదీ", "మోదీకి"),
        ("te", "విశాఖపట్నం", "విశాఖపట్నంలో"),
        ("te", "హైదరాబాద్", "హైదరాబాద్\u200cలో"),
        ("ml", "കേരളം", "കേരളത്തിൽ"),
        ("ko", "미국", "미국을"),
        ("ko", "서울 시청", "서울 시청에서"),
        ("ko", "러시아", "러시아가"),
        ("ru", "Украина", "Украины"),
        ("ru", "Сырский", "Сырскому"),
        ("ru", "Эльвира Набиуллина", "Эльвирой Набиуллиной"),
        ("ru", "Белый дом", "Белом доме"),
        ("ru", "министр обороны", "министром обороны"),
        ("uk", "Харків", "Харкові"),
        ("pl", "Donald Tusk", "Donaldem Tuskiem"),
        ("cs", "Babiš", "Babišovi"),
        ("sr", "Вучић", "Вучићем"),
        ("el", "Νίκος Ανδρουλάκης", "Νίκου Ανδρουλάκη"),
        ("de", "Habeck", "Habecks"),
        ("ar", "ترامب", "لترامب"),
        ("ar", "القاهرة", "للقاهرة"),
        ("he", "עזה", "בעזה"),
        ("he", 'ארה"ב', 'בארה"ב'),
    ],
)
def test_a_word_finds_its_inflections(language, word, form):
    assert form in inflected(word, language)


@pytest.mark.parametrize(
    "pair",
    ["ease lease", "Modi modify", "war ward", "news new", "internal international", "home homeless"],
)
def test_a_word_does_not_find_another_that_holds_it(pair):
    one, other = pair.split()
    assert other not in inflected(one, "en")
    assert fold(one) not in inflected(other, "en")


def test_a_rule_does_not_lead_to_a_far_commoner_word():
    assert "לילה" not in inflected("ילה", "he")
    assert "Mais" not in inflected("Mai", "de")


@pytest.mark.parametrize("text", ["5", "2024", "$5", "50%", "U.S.", "AT&T", "S&P 500", "#MeToo", "COVID-19", "G20"])
def test_numbers_and_words_with_signs_have_no_other_forms(text):
    assert other_forms(text, Vocabulary(("en", "hi", "te")), stems=True, translate=True) == []


@given(st.sampled_from(["$5", "1.5", "500", "U.S.", "#India", "G20"]), st.sampled_from(["billion", "Modi", "India"]))
def test_signs_and_digits_survive_in_every_form(first, word):
    forms = other_forms(f"{first} {word}", Vocabulary(("en", "hi")), stems=True, translate=True)
    assert forms
    assert all(form.startswith(f"{first} ") for form in forms)


def test_a_short_everyday_word_is_not_spelt_in_an_abjad():
    assert translated("soon", "ar") == []
    assert "جون" in translated("John", "ar")
    assert "بنك" in translated("Bank", "ar")
    assert "बैंक" in translated("bank", "hi")
    assert "آرمی" in translated("army", "ur")


def test_a_hyphen_stays_where_it_is():
    assert "vice-presidents" in inflected("vice-president", "en")
    assert "मोदी-शाह" in translated("Modi-Shah", "hi")


@pytest.mark.parametrize(
    ("language", "text", "form"),
    [
        ("zh", "选举", "選舉"),
        ("zh", "選舉", "选举"),
        ("zh-Hant", "头发", "頭髮"),
        ("zh-Hant", "台湾群众", "台灣群眾"),
        ("zh", "Germany", "德國"),
        ("sr", "Đoković", "Ђоковић"),
        ("sr", "Љубљана", "Ljubljana"),
        ("sr-Latn", "Београд 2027", "Beograd 2027"),
        ("ru", "Vučić", "Вучић"),
        ("en", "Schröder", "schroeder"),
        ("de", "Muenchen", "münchen"),
        ("sr", "Djokovic", "đokovic"),
        ("en", "cease fire", "ceasefire"),
        ("hi", "नरेंद्र", "नरेन्द्र"),
        ("hi", "सम्बन्ध", "संबंध"),
        ("hi", "नयी दिल्ली", "नई दिल्ली"),
        ("ar", "عبد الله", "عبدالله"),
        ("ur", "وزیراعظم", "وزیر اعظم"),
        ("fa", "خامنه ای", "خامنهای"),
        ("ko", "정상회담", "정상 회담"),
    ],
)
def test_another_way_to_write_the_same_word(language, text, form):
    assert form in translated(text, language)
    assert form not in inflected(text, language)


@pytest.mark.parametrize(
    ("language", "text", "forms"),
    [
        ("de", "25000 Menschen", ["25.000 Menschen"]),
        ("de", "25.000", ["25000"]),
        ("de", "$1,500.50", ["$1.500,50", "$1500,50"]),
        ("fr", "10000", ["10 000"]),
        ("fr", "10 000", ["10000"]),
        ("ru", "2.5%", ["2,5%"]),
        ("hi", "125,000", ["1,25,000", "125000"]),
        ("de", "007 am 24.12.2026 um 10:30, A3800", []),
    ],
)
def test_numbers_as_the_language_writes_them(language, text, forms):
    assert number_forms(text, language) == forms
    assert translated(text, language)[: len(forms)] == forms


@given(st.text("0159٣.,: -x%", max_size=25), st.sampled_from(["en", "de", "fr", "hi", "ar", "de-CH", "und-Cher"]))
def test_a_number_keeps_its_digits(text, language):
    def digits(text):
        return [int(character) for character in text if character.isdecimal()]

    assert all(digits(form) == digits(text) for form in number_forms(text, language))


def test_a_word_keeps_letters_that_only_look_like_a_transcription():
    assert translated("Israel", "de") == translated("a part", "en") == translated("notable", "en") == []


def test_a_name_is_not_the_plural_of_a_rare_word():
    assert inflected("Paris", "en") == []


def test_suffixes_are_learned_from_a_users_words():
    own = tuple(name + ending for name in ("తిరుపతి", "అమరావతి", "గోదావరి", "కాకినాడ") for ending in ("", "వద్ద"))
    assert learn_affixes(own)[0][:3] == ("", "", "వద్ద")
    assert "కాకినాడవద్ద" in inflected("కాకినాడ", "te", own)
    assert "విజయవాడవద్ద" in inflected("విజయవాడ", "te", own)
    assert "విజయవాడవద్ద" not in inflected("విజయవాడ", "te")


@given(
    st.text("abc", min_size=3, max_size=6), st.sampled_from([("", "c", "ab"), ("", "", DOUBLED + "a"), ("b", "", "")])
)
def test_taking_an_affix_undoes_adding_it(base, parts):
    affix = Affix(*parts)
    word = affix.added_to(base)
    assert word is None or affix.taken_from(word) == base


@pytest.mark.parametrize(
    ("language", "text", "form"),
    [
        ("hi", "Modi", "मोदी"),
        ("ur", "Modi", "مودی"),
        ("hi", "BJP", "बीजेपी"),
        ("ru", "Putin", "путин"),
        ("en", "మోదీ", "modi"),
    ],
)
def test_a_lexicon_gives_at_most_three_spellings(language, text, form):
    forms = translated(text, language)
    assert forms[0] == form
    assert len(forms) <= 3


@pytest.mark.parametrize(
    "case",
    ["te మోదీ", "kn ಮೋದಿ", "ml മോദി", "gu મોદી", "pa ਮੋਦੀ", "or ମୋଦୀ", "mr मोदी", "ta மோடி", "bn মোদী"],
)
def test_a_name_is_spelt_in_each_indic_script(case):
    language, form = case.split()
    assert form in translated("Modi", language)


def test_phrases_other_scripts_and_endings_combine():
    assert "నరేంద్ర మోదీ" in translated("Narendra Modi", "te")
    assert "మోదీ" in translated("मोदी", "te")
    assert "మోదీకి" in other_forms("Modi", Vocabulary(("en", "te")), stems=True, translate=True)
    assert other_forms("Modi", Vocabulary(("en", "te")), stems=False, translate=False) == []


def test_a_name_that_the_lexicon_lacks_is_still_spelt():
    assert "ज़ोरपिल" in translated("Zorpil", "hi")


def test_the_users_spelling_comes_first():
    assert translated("Modi", "te", ("మోడీ",))[0] == "మోడీ"


def test_a_dictionarys_ordinary_word_does_not_hide_a_name():
    dictionary = ("మోడి", *(first + second + "ము" for first in map(chr, range(0xC15, 0xC29)) for second in "కగచజటడ"))
    assert "మోదీ" in translated("Modi", "te", dictionary)


def test_place_names_are_translated_both_ways():
    assert "भारत" in translated("India", "hi")
    assert "India" in translated("भारत", "en")
    assert "德国" in translated("Germany", "zh")


@given(st.text("abcdefghijklmnopqrstuvwxyz", min_size=2, max_size=12), st.sampled_from(WITHOUT_A_LIST))
def test_generated_spellings_are_few_and_well_formed(word, language):
    forms = translated(word, language)
    assert 0 < len(forms) <= MOST_GENERATED + 3
    for form in forms:
        assert scripts_in(form) == scripts_of(language)
        assert unicodedata.category(form[0]) == "Lo"


@given(st.text(st.characters(max_codepoint=0xE7F) | st.sampled_from("aeiou mn\u200c中"), max_size=20))
def test_any_text_has_forms_other_than_itself(text):
    forms = other_forms(text, Vocabulary(("en", "hi", "te", "ur", "th", "und-Ethi")), stems=True, translate=True)
    assert len(set(forms)) == len(forms)
    assert all(fold(form) not in ("", fold(text)) for form in forms)


def test_a_search_with_a_warm_cache_imports_no_word_data():
    search = "from newsspot.query.forms import *; other_forms('Modi', Vocabulary(('en', 'hi')), True, True)"
    for check in ("", "; import sys; assert not {'wordfreq', 'babel'} & set(sys.modules)"):
        subprocess.run([sys.executable, "-c", search + check], check=True)


def write_dictd(folder, name, entries):
    def number(value):
        return base64.b64encode(value.to_bytes(3)).decode().lstrip("A") or "A"

    body, index = b"", ""
    for headword, senses in entries:
        entry = f"{headword} /x/ <N>\n{senses}\n".encode()
        index, body = f"{index}{headword}\t{number(len(body))}\t{number(len(entry))}\n", body + entry
    (folder / f"{name}.index").write_text(index, "utf-8")
    (folder / f"{name}.dict.dz").write_bytes(gzip.compress(body))


def test_freedict_is_read_where_installed(tmp_path, monkeypatch):
    entries = [("election", '1. चुनाव, निर्वाचन\n      "An example."'), ("rain", "1. वर्षा~होना"), ("rain", "1. बरसना")]
    write_dictd(tmp_path, "freedict-eng-hin", entries)
    monkeypatch.setenv("NEWSSPOT_DICTD", str(tmp_path))
    monkeypatch.setenv("NEWSSPOT_CACHE", str(tmp_path))
    glossary = Glossary("hi")
    assert glossary.from_english("Election") == ["चुनाव", "निर्वाचन"]
    assert glossary.from_english("rain") == ["वर्षा होना"]
    assert glossary.to_english("चुनाव") == ["election"]
    assert translated("election", "hi", ("नया",))[0] == "चुनाव"


@given(st.text("ab\tAB/\n", max_size=20), st.binary(max_size=30), st.booleans())
def test_a_damaged_dictionary_leaves_the_place_names(folder, index, body, zipped):
    (folder / "freedict-eng-ell.index").write_text(index)
    (folder / "freedict-eng-ell.dict.dz").write_bytes(gzip.compress(body) if zipped else body)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEWSSPOT_DICTD", str(folder))
        patch.setenv("NEWSSPOT_CACHE", str(folder))
        assert Glossary("el").from_english("Greece") == ["Ελλάδα"]


def test_a_list_keeps_its_phrases_and_a_corpus_is_counted(tmp_path):
    (tmp_path / "list.txt").write_text("New Delhi\nమోదీ\n", "utf-8")
    (tmp_path / "corpus.txt").write_text("The rain in the hills fell on the town in 1999.", "utf-16")
    assert words_from(tmp_path / "list.txt") == {"New Delhi": 0.5, "మోదీ": 0.5}
    assert list(words_from(tmp_path / "corpus.txt").items())[:2] == [("the", 0.3), ("in", 0.2)]


def test_a_hunspell_dictionary_is_read_in_its_encoding(tmp_path, monkeypatch):
    (tmp_path / "be_BY.aff").write_text("SET microsoft-cp1251\n")
    (tmp_path / "be_BY.dic").write_text("3\n\ta note\nмова/AB\nгорад po:noun\nкм\\/г\n", "cp1251")
    monkeypatch.setenv("DICPATH", str(tmp_path))
    assert list(words_from(tmp_path / "be_BY.dic")) == ["мова", "горад", "км/г"]
    assert set(installed_words("be")) == {"мова", "горад", "км/г"}
    assert installed_words("bem") == {}


def test_limits_are_named(tmp_path, monkeypatch):
    (tmp_path / "words.txt").write_text("one\ntwo\nthree\n")
    with pytest.raises(KeywordError, match="No such file"):
        words_from(tmp_path / "missing.txt")
    for limit in ("MOST_WORDS", "MOST_BYTES"):
        monkeypatch.setattr(word_sources, limit, 2)
        with pytest.raises(KeywordError, match="limit"):
            words_from(tmp_path / "words.txt")


@given(
    st.binary(max_size=40) | st.text("ab /\\\t\n,1మ్", max_size=60).map(str.encode),
    st.sampled_from(["words.txt", "words.dic"]),
    st.sampled_from(["", "SET UTF-8", "SET hex", "SET idna", "SET nothing", "SET UTF-16"]),
)
def test_any_file_gives_words_or_a_clear_error(folder, content, name, rules):
    (folder / name).write_bytes(content)
    (folder / "words.aff").write_text(rules)
    with contextlib.suppress(KeywordError):
        assert sum(words_from(folder / name).values()) == pytest.approx(1)
