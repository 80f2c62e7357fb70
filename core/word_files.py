"""Read a list of words as people save one: from an editor, or as a column of a spreadsheet."""

import csv
from pathlib import Path

from charset_normalizer import from_bytes

from .errors import KeywordError
from .text import fold

MOST_BYTES = 20_000_000
_HEADINGS = {"keyword", "keywords", "word", "words", "watchlist", "watch list"}


def bytes_of(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(most + 1)
    except OSError as error:
        raise KeywordError(f"{path}: {error.strerror}") from None
    if len(raw) > most:
        raise KeywordError(f"{path}: larger than the limit of {most // 10**6} MB")
    return raw


def text_of(path: Path, most: int) -> str:
    # A few words are too little to guess a legacy code page from, and a wrong guess would be a silent miss.
    found = from_bytes(bytes_of(path, most), cp_isolation=["utf_8", "utf_16", "utf_32"], threshold=10).best()
    if found is None or "\0" in str(found):
        raise KeywordError(f"{path}: not Unicode text; save it as plain text or CSV in UTF-8")
    return str(found)


def read_words(path: Path) -> list[str]:
    """Every entry once, in order."""
    words = [word for row in read_rows(path) for word in row]
    if len(words) > 1 and fold(words[0]) in _HEADINGS:
        del words[0]
    if not words:
        raise KeywordError(f"{path}: holds no words")
    return list(dict.fromkeys(words))


def read_rows(path: Path) -> list[tuple[str, ...]]:
    """Each line's entries. Tabs, commas and semicolons all part them, except within quotes."""
    text = text_of(path, MOST_BYTES)
    lines = (line.strip().translate(str.maketrans("\t;،，", ",,,,")) for line in text.splitlines())
    try:
        rows = [next(csv.reader([line], skipinitialspace=True)) for line in lines if line and line[:2] != "# "]
    except csv.Error as error:
        raise KeywordError(f"{path}: {error}") from None
    return [tuple(cell.strip() for cell in row if fold(cell)) for row in rows if row[0] != "sep="]
