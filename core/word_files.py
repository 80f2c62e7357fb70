"""Read words as people keep them: a list typed in an editor, or one column of a spreadsheet saved as CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .errors import KeywordError

MOST_BYTES = 20_000_000
_HEADING = re.compile(r"(search ?|watch ?)?(keyword|key word|word|term|phrase)s?|watch ?list")
_DELIMITERS = "\t;,|"
_MOST_TITLE_ROWS = 10
_LIST_SEPARATORS = str.maketrans("\t;،，", ",,,,")
_COMMA_IN_A_NUMBER = re.compile(r"(?<=\d),(?=\d{1,3}(?!\d))")  # 10,000 and 1,00,000 and 1,5 but not 2019,2020
_HIDDEN_COMMA = "\0"  # text_of refuses a file that holds one


class _Header(NamedTuple):
    delimiter: str
    row: int
    """Counted from 0, among the rows that are not blank."""
    width: int
    column: int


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
    from charset_normalizer import from_bytes

    # A few words are too little to guess a legacy code page from, and a wrong guess would be a silent miss.
    found = from_bytes(bytes_of(path, most), cp_isolation=["utf_8", "utf_16", "utf_32"], threshold=10).best()
    if found is None or "\0" in str(found):
        raise KeywordError(f"{path}: not Unicode text; save it as plain text or CSV in UTF-8")
    return str(found)


def read_words(path: Path, column: str | None = None) -> list[str]:
    """Every entry of a list once, in order. Of a sheet, those under `column`, or else under a heading such as Term."""
    text = text_of(path, MOST_BYTES)
    try:
        if header := _find_header(text, column):
            words = list(_column_of(text, header))
        else:
            words = _entries_of_list(text, column, is_spreadsheet=path.suffix.lower() in (".csv", ".tsv"))
    except (csv.Error, ValueError) as error:
        raise KeywordError(f"{path}: {error}") from None
    if not words:
        raise KeywordError(f"{path}: holds no words")
    return list(dict.fromkeys(words))


def read_rows(path: Path) -> list[tuple[str, ...]]:
    """Each line's entries, for a file in which every cell counts."""
    try:
        return _list_rows(text_of(path, MOST_BYTES))
    except csv.Error as error:
        raise KeywordError(f"{path}: {error}") from None


def _list_rows(text: str) -> list[tuple[str, ...]]:
    """Tabs, commas and semicolons all part entries, except within quotes or a number."""
    rows = []
    for line in map(str.strip, text.splitlines()):
        if line and not _is_remark(line):
            parted = _COMMA_IN_A_NUMBER.sub(_HIDDEN_COMMA, line).translate(_LIST_SEPARATORS)
            cells = next(csv.reader([parted], skipinitialspace=True))
            rows.append(tuple(_tidied(cell.replace(_HIDDEN_COMMA, ",")) for cell in cells if _is_entry(cell)))
    return [row for row in rows if row]


def _entries_of_list(text: str, column: str | None, is_spreadsheet: bool) -> list[str]:
    """A file whose rows line up is refused, as its clients and notes would be taken for keywords."""
    rows = _list_rows(text)
    wide = [row for row in rows if len(row) > 1]
    if column is not None:
        raise ValueError(f"has no column {column!r}; its columns are {_named(wide or rows)}")
    if len(wide) > 1:
        ((_, alike),) = Counter(map(len, wide)).most_common(1)
        if is_spreadsheet or (alike > 1 and 2 * len(wide) > len(rows)):
            raise ValueError(
                f"has the columns {_named(wide)}; choose one with --column, or head it Term, or put one entry on a line"
            )
    if is_spreadsheet and len(rows) == 1 and len(rows[0]) > 1 and any(_is_heading(cell, None) for cell in rows[0]):
        return []  # headings, with no rows under them
    return [word for row in _under_any_heading(rows) for word in row]


def _under_any_heading(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Term or Word may be a keyword, and so heads a list only on its first line. Keyword may stand under a title."""
    for number, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        is_heading = len(row) == 1 and _is_heading(row[0], None)
        if is_heading and (row[0].casefold().startswith("keyword") or (number == 0 and len(rows) > 1)):
            return rows[number + 1 :]
    return rows


def _find_header(text: str, column: str | None) -> _Header | None:
    """The first row of a sheet, under any titles, if just one of its cells is the heading that is wanted."""
    found = []
    for delimiter in _DELIMITERS:
        rows = [row for _, row in islice(_sheet_rows(text, delimiter), _MOST_TITLE_ROWS + 2)]
        widest_title = 0
        for number, row in enumerate(rows[:-1]):
            filled = sum(map(bool, row))
            places = [place for place, cell in enumerate(row) if _is_heading(cell, column)]
            # A lone "Term" further down a list is a keyword, unless the user has named it as the column.
            if len(places) == 1 and (filled > max(widest_title, 1) or column is not None):
                found.append(_Header(delimiter, number, len(row), places[0]))
                break
            widest_title = max(widest_title, filled)
    return max(found, key=lambda header: header.width, default=None)


def _column_of(text: str, header: _Header) -> Iterator[str]:
    rows = islice(_sheet_rows(text, header.delimiter, is_strict=True), header.row, None)
    _, headings = next(rows)
    for line, row in rows:
        if any(row[header.width :]):
            row = _with_numbers_joined(row) if header.delimiter == "," else row
            if any(row[header.width :]):
                raise ValueError(f"line {line} has more cells than the heading; put quotes round a cell with a comma")
        if row != headings and header.column < len(row) and _is_entry(row[header.column]):
            yield row[header.column]


def _sheet_rows(text: str, delimiter: str, is_strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with its line's number. If strict, a quote that is left open is refused."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if is_strict and cells and cells[-1].endswith("\n") and reader.line_num > line:
            raise ValueError(f"a quote on line {line} is never closed")
        row = [_tidied(cell) for cell in cells]
        if any(row) and not _is_remark(row[0]):
            yield line, row
        line = reader.line_num + 1


def _with_numbers_joined(row: list[str]) -> list[str]:
    """A sheet that was typed by hand may have no quotes round 10,000."""
    joined = row[:1]
    for cell in row[1:]:
        if _COMMA_IN_A_NUMBER.match(f"{joined[-1]},{cell}", len(joined[-1])):
            joined[-1] += f",{cell}"
        else:
            joined.append(cell)
    return joined


def _is_heading(cell: str, column: str | None) -> bool:
    if column is not None:
        return cell.casefold() == _tidied(column).casefold()
    return _HEADING.fullmatch(cell.casefold().replace("_", " ").strip(":* ")) is not None


def _is_remark(start: str) -> bool:
    return start.startswith(("# ", "sep="))


def _is_entry(cell: str) -> bool:
    return any(map(str.isalnum, cell))


def _tidied(cell: str) -> str:
    return " ".join(cell.replace("\ufeff", "").split())


def _named(rows: list[tuple[str, ...]]) -> str:
    """The first of the widest rows near the top, which is the likeliest to hold the headings."""
    headings = max(rows[: _MOST_TITLE_ROWS + 1], key=len, default=("none",))
    return ", ".join(heading[:40] for heading in headings[:20])
