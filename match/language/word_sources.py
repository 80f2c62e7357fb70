"""Read a lexicon from a word list, a Hunspell dictionary or any text."""

import os
import re
from collections import Counter
from pathlib import Path

import regex

from ...core.errors import KeywordError
from ...core.text import fold, is_unspaced
from ...core.word_files import bytes_of, read_rows, text_of
from .tags import LONGEST_WORD

HUNSPELL_VARIABLE = "DICPATH"  # Hunspell's own
MOST_BYTES, MOST_WORDS = 100_000_000, 200_000
_HUNSPELL_FOLDERS = ("/usr/share/hunspell", "/usr/share/myspell", "/usr/local/share/hunspell", "~/Library/Spelling")
_LONGEST_UNSPACED_WORD, _WORDS_IN_AN_ENTRY = 8, 4
_WORD = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+")
_ENTRY_END = re.compile(r"(?<!\\)/|\t| \w\w:")  # where flags or notes such as po:noun begin


def words_from(path: Path) -> dict[str, float]:
    """Each word or phrase with its share of the file, commonest first. Those of a list all have the same share."""
    if path.suffix.lower() == ".dic":
        counts = Counter(dict.fromkeys(_hunspell_words(path), 1))
    elif path.suffix.lower() not in (".csv", ".tsv") and _is_prose(text := text_of(path, MOST_BYTES)):
        counts = Counter(dict(_corpus_words(text).most_common(MOST_WORDS)))
    else:
        counts = Counter(dict.fromkeys((cell for row in read_rows(path) for cell in row), 1))
    if not counts:
        raise KeywordError(f"{path}: holds no words; text in a script without spaces must have one word to a line")
    if len(counts) > MOST_WORDS:
        raise KeywordError(f"{path}: holds {len(counts):,} words, and the limit is {MOST_WORDS:,}; give a shorter list")
    total = counts.total()
    return {word: count / total for word, count in counts.most_common()}


def installed_words(language: str) -> dict[str, float]:
    """The words of the language's Hunspell dictionary, or none. Of a very large one, the shortest are kept."""
    code, *subtags = language.split("-")
    folders = os.environ[HUNSPELL_VARIABLE].split(os.pathsep) if HUNSPELL_VARIABLE in os.environ else _HUNSPELL_FOLDERS
    found = [path for folder in folders for path in sorted(Path(folder).expanduser().glob("*.dic"))]
    found = [path for path in found if re.split("[-_]", path.stem)[0] == code]
    if not found:
        return {}
    path = max(found, key=lambda path: len(set(subtags) & set(re.split("[-_]", path.stem))))
    words = sorted(dict.fromkeys(_hunspell_words(path)), key=len)[:MOST_WORDS]
    return dict.fromkeys(words, 1 / max(len(words), 1))


def _is_prose(text: str) -> bool:
    """Whether most of the text is in stretches too long to be the entries of a list."""
    entries = [entry for entry in re.split("[\n\r\t,;،，]", text[:100_000]) if not entry.startswith("# ")]
    long = [entry for entry in entries if len(entry.split()) > _WORDS_IN_AN_ENTRY or len(entry) > 2 * LONGEST_WORD]
    return 2 * sum(map(len, long)) > sum(map(len, entries))


def _corpus_words(text: str) -> Counter[str]:
    """Spellings that fold alike count as the commonest of them. A run without spaces is a clause, not a word."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for word, count in Counter(found[0] for found in _WORD.finditer(text.lower())).most_common():
        if fold(word) and len(word) <= (_LONGEST_UNSPACED_WORD if is_unspaced(word[0]) else LONGEST_WORD):
            counts[spellings.setdefault(fold(word), word)] += count
    return counts


def _hunspell_words(path: Path) -> list[str]:
    """The headwords. Their flags are not expanded: a dictionary's affix rules can make millions of forms."""
    raw, rules = bytes_of(path, MOST_BYTES), path.with_suffix(".aff")
    stated = (
        re.search(rb"(?m)^(?:\xef\xbb\xbf)?SET\s+([\w-]+)", bytes_of(rules, MOST_BYTES)) if rules.exists() else None
    )
    encoding = stated[1].decode() if stated else "ISO8859-1" if rules.exists() else "UTF-8"
    try:
        lines = raw.decode(encoding.removeprefix("microsoft-").removesuffix("-2533")).lstrip("\ufeff").splitlines()
    except LookupError, ValueError:
        raise KeywordError(f"{path}: not text in {encoding}; {rules.name} must name its encoding") from None
    entries = (_ENTRY_END.split(line, maxsplit=1)[0].strip() for line in lines if line[:1] not in "# \t")
    return [entry.replace("\\/", "/") for entry in entries if _WORD.search(entry) and len(entry) <= LONGEST_WORD]
