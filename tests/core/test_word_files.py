import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.core.errors import KeywordError
from newsspot.core.word_files import read_rows, read_words

SHEET = 'Client,Term,Notes\nAcme,"10,000 workers","layoffs, maybe"\nBolt,New Delhi,\nBolt,मोदी,urgent\n'
TERMS = ["10,000 workers", "New Delhi", "मोदी"]


@pytest.fixture
def words(tmp_path):
    def read(saved, column=None, name="words.txt"):
        (tmp_path / name).write_bytes(saved if isinstance(saved, bytes) else saved.encode())
        return read_words(tmp_path / name, column)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        "modi\nNew Delhi\nमोदी\n",
        "\ufeffmodi\r\n\r\n New Delhi \r\nमोदी",
        "modi\r\nNew Delhi\r\nमोदी\r\n".encode("utf-16"),
        'sep=;\nKeyword;\nmodi;\n"New Delhi";\n;\nमोदी;\nmodi',
        "# names\nmodi, New Delhi\tमोदी",
        "modi, New Delhi\nमोदी",
        "Our list for May\n\nKeywords\nmodi\nNew Delhi\nमोदी",
    ],
)
def test_lists_as_people_save_them(words, saved):
    assert words(saved) == ["modi", "New Delhi", "मोदी"]


def test_a_comma_in_a_number_parts_nothing(words):
    assert words("10,000 workers\n1,00,000 किसान\n1,5 Millionen") == [
        "10,000 workers",
        "1,00,000 किसान",
        "1,5 Millionen",
    ]
    assert words("G7,G20,2019,2020, 100") == ["G7", "G20", "2019", "2020", "100"]


def test_a_list_may_hold_the_word_term(words):
    assert words("prison\nterm\nlimit") == ["prison", "term", "limit"]
    assert words("term, limit") == ["term", "limit"]


@pytest.mark.parametrize(
    "saved",
    [
        SHEET,
        SHEET.replace('"10,000 workers"', "10,000 workers"),
        SHEET.replace("layoffs, maybe", "layoffs,\nmaybe"),
        SHEET.replace("Term", " SEARCH TERMS "),
        "Watch list for May,,\n\n" + SHEET + ",,\n" + SHEET,
        "Client;Term;Notes\rAcme;10,000 workers;layoffs, maybe\rBolt;New Delhi\rBolt;मोदी;urgent",
        "Term\tClient\r\n10,000 workers\tAcme\r\n\tNobody\r\nNew Delhi\tBolt\r\nमोदी\tBolt".encode("utf-16"),
    ],
)
def test_only_the_terms_of_a_sheet_are_read(words, saved):
    assert words(saved) == TERMS


def test_headings_alone_are_no_keywords(words):
    with pytest.raises(KeywordError, match="no words"):
        words("Client,Term,Notes\n", name="list.csv")


def test_a_column_can_be_named(words):
    assert words(SHEET, "client") == ["Acme", "Bolt"]
    assert words(SHEET.replace("Term", "Begriff"), "Begriff") == TERMS
    assert words("For May\nName\nSmith, John", "Name") == ["Smith, John"]


@pytest.mark.parametrize(
    ("saved", "column", "message"),
    [
        (SHEET.replace("Term", "Begriff"), None, "columns Client, Begriff, Notes; choose one with --column"),
        (SHEET.replace("Notes", "Keyword"), None, "columns Client, Term, Keyword; choose"),
        (SHEET, "Topic", "no column 'Topic'; its columns are Client, Term, Notes"),
        (SHEET + "Bolt,Smith, John,chair\n", None, "line 5 has more cells"),
        (SHEET.replace("New Delhi", '"New Delhi'), None, "quote on line 3"),
        ("\n ,\n", None, "no words"),
        ("café\nété".encode("cp1252"), None, "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(words, saved, column, message):
    with pytest.raises(KeywordError, match=message):
        words(saved, column)


def test_every_cell_of_the_aliases_counts(tmp_path):
    (tmp_path / "aliases.csv").write_text('Modi, मोदी, "Prime Minister"\nUS,"U.S."\n', "utf-8")
    assert read_rows(tmp_path / "aliases.csv") == [("Modi", "मोदी", "Prime Minister"), ("US", "U.S.")]


@given(
    st.binary(max_size=60)
    | st.lists(st.sampled_from([*',;\t"\n\r 1#', "Term", "000", "sep=", "a"])).map("".join).map(str.encode),
    st.sampled_from([None, "a", ""]),
)
def test_any_file_gives_words_or_a_clear_error(tmp_path_factory, saved, column):
    path = tmp_path_factory.getbasetemp() / "fuzzed"
    path.write_bytes(saved)
    with contextlib.suppress(KeywordError):
        assert all(any(map(str.isalnum, word)) for word in read_words(path, column))
