"""Translations between English and another language: CLDR's place names, and FreeDict where it is installed."""

import base64
import gzip
import logging
import os
import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import langcodes
import numpy as np

from ...core.runtime.cache import Arrays, cached
from ...core.text import fold
from ...match.language.tags import locale_of

log = logging.getLogger(__name__)

DICTIONARIES_VARIABLE = "NEWSSPOT_DICTD"
_FOLDERS = ("/usr/share/dictd", "/usr/local/share/dictd")
_MOST_BYTES, _MOST_WORDS, _MOST_SENSES, _MOST_TRANSLATIONS = 200_000_000, 3, 2, 3
_ASIDE = re.compile(r"^\d+\.|\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>")
_CACHE_VERSION = 3  # raise it when what is kept in the cache changes


class Glossary:
    """Rows of `key, tab, translation` in one string of bytes, which loads and is searched in a millisecond."""

    def __init__(self, language: str) -> None:
        indexes = _installed(language)
        stamps = [(str(index), index.stat().st_mtime_ns) for index, _ in indexes]
        make = partial(_rows, language, indexes)
        arrays = cached(f"the glossary of {language}", (_CACHE_VERSION, stamps), make, quick=True)
        self._rows = {direction: rows.tobytes() for direction, rows in arrays.items()}

    def from_english(self, text: str) -> list[str]:
        return self._looked_up(text, self._rows["from_english"])

    def to_english(self, text: str) -> list[str]:
        return self._looked_up(text, self._rows["to_english"])

    @staticmethod
    def _looked_up(text: str, rows: bytes) -> list[str]:
        start = rows.find(f"\n{fold(text)}\t".encode())
        if start < 0:
            return []
        row = rows[start + 1 : rows.index(b"\n", start + 1)]
        return row.decode().split("\t")[1:]


def _installed(language: str) -> list[tuple[Path, bool]]:
    """Each FreeDict index for the language, and whether its headwords are the English ones."""
    try:
        code = langcodes.get(language).to_alpha3()
    except LookupError:
        return []
    folders = os.environ[DICTIONARIES_VARIABLE].split(os.pathsep) if DICTIONARIES_VARIABLE in os.environ else _FOLDERS
    names = ((f"freedict-eng-{code}.index", True), (f"freedict-{code}-eng.index", False))
    indexes = ((Path(folder, name), from_english) for folder in folders for name, from_english in names)
    return [entry for entry in indexes if entry[0].is_file()]


def _rows(language: str, indexes: list[tuple[Path, bool]]) -> Arrays:
    pairs = list(_place_names(language))
    for index, from_english in indexes:
        try:
            pairs += [pair if from_english else pair[::-1] for pair in dictd_pairs(index)]
        except (OSError, ValueError, EOFError, zlib.error) as error:
            log.warning("%s: cannot be read as a dictd dictionary: %s", index, error)
    return {"from_english": _packed(pairs), "to_english": _packed([pair[::-1] for pair in pairs])}


def _packed(pairs: list[tuple[str, str]]) -> np.ndarray:
    rows: dict[str, dict[str, str]] = {}
    for word, translation in pairs:
        if fold(word) and fold(translation):
            rows.setdefault(fold(word), {}).setdefault(fold(translation), " ".join(translation.split()))
    lines = ("\t".join([key, *list(row.values())[:_MOST_TRANSLATIONS]]) for key, row in rows.items())
    return np.frombuffer("\n".join(["", *lines, ""]).encode(), np.uint8)


def _place_names(language: str) -> Iterator[tuple[str, str]]:
    """Countries, regions, and the cities that time zones are named after."""
    english, locale = locale_of("en"), locale_of(language)
    if english is None or locale is None:
        return
    names = [(english.territories[code], name) for code, name in locale.territories.items() if code != "ZZ"]
    for zone, about in locale.time_zones.items():
        if "city" in about and not zone.startswith("Etc/"):
            names.append((english.time_zones.get(zone, {}).get("city") or zone.rpartition("/")[2], about["city"]))
    yield from ((_ASIDE.sub("", one), _ASIDE.sub("", other)) for one, other in names)


def dictd_pairs(index: Path) -> Iterator[tuple[str, str]]:
    """Each headword with the translations of its first senses. Examples and notes are indented, and are left out."""
    zipped = index.with_suffix(".dict.dz")
    with gzip.open(zipped) if zipped.exists() else index.with_suffix(".dict").open("rb") as file:
        entries = file.read(_MOST_BYTES)
    seen = set()
    for row in index.read_text("utf-8").splitlines():
        key, start, length = row.split("\t")[:3]
        if key in seen or key.startswith("00"):  # later entries are rarer parts of speech; 00 describes the file
            continue
        seen.add(key)
        heading, _, body = entries[_number(start) : _number(start) + _number(length)].decode().partition("\n")
        headword = _ASIDE.sub("", heading.partition(" /")[0]).strip()
        for sense in [line for line in body.splitlines() if line and line[:2] != "  "][:_MOST_SENSES]:
            for translation in re.split("[,;/،]", _ASIDE.sub("", sense.strip()).replace("~", " ")):
                if 0 < len(translation.split()) <= _MOST_WORDS and ":" not in translation:
                    yield headword, translation.strip()


def _number(digits: str) -> int:
    """A dictd index writes its offsets in base 64."""
    return int.from_bytes(base64.b64decode(digits.rjust(8, "A"), validate=True))
