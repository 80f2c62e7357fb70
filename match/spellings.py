"""The ways in which a term may be written: its words, and the signs that must stand around them."""

import sys
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import regex

from ..core.records.terms import Term
from ..core.text import WORD, fold_word, is_unspaced, without_accents
from .render.written import written

_INITIALS = r"(?<![\w.])(?:\p{L}\.){1,5}\p{L}(?!\w)"  # U.S
_ACRONYM = r"\b\p{Lu}{2,4}\b(?!-\w)"  # US
_GROUPED_NUMBER = r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)"  # 5,000
_LONG_NUMBER = r"(?<![\d.,])\b[1-9]\d{3,11}\b"  # 5000
_HYPHENATED = r"\b\w+(?:(?:(?<=[\p{L}\p{M}])[-‐‑–]|[-‐‑–](?=\p{L}))\w+)+"  # COVID-19
_LETTERS_AND_DIGITS = r"\b(?:\p{L}+\d+s?|\d+\p{L}{2,})\b"  # COVID19, F16s, 5bn
_ARABIC_POINT = r"(?<=\d)٫(?=\d)"
_VARIABLE = regex.compile(
    f"(?<initials>{_INITIALS})|(?<joinable>{_GROUPED_NUMBER}|{_HYPHENATED})|(?<acronym>{_ACRONYM})"
    f"|(?<number>{_LONG_NUMBER})|(?<code>{_LETTERS_AND_DIGITS})|(?<point>{_ARABIC_POINT})"
)
_MAY_VARY = regex.compile(r"[\d.‐‑–-]|\p{Lu}{2}")
_CHANGE_OF_KIND = regex.compile(r"(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L}{2})")
_LONG_CODE = 5  # characters. A shorter one, such as A1, would be met in ordinary prose if a space could part it.
_MOST_VARIANTS, _LONG_TERM = 8, 80  # a longer term is a quotation, which is copied as it stands
_PUNCTUATION = str.maketrans("", "", "-.,:;·•'\"()[]«»،؛۔।。、「」《》")
"""Signs that come and go in prose, so that a term does not need them."""

# Private characters that a variant's text uses to say more than a user can type.
_HYPHEN, _CAPITALS = "\ue000", "\ue001"


class Spelling(NamedTuple):
    term: Term
    words: tuple[str, ...]
    """Folded, in reading order."""
    signs: tuple[str, ...]
    """What must stand before each word, and after the last."""
    cased: tuple[str, ...]
    """Each word as it was typed if its case counts, or else ''."""
    is_prefix: bool
    """Whether the last word may go on."""


def signs_in(text: str) -> str:
    """The signs in a stretch between two words, in the forms that are read."""
    return written(text).replace(" ", "").replace("٪", "%").replace("؟", "?")


def spellings_of(term: Term) -> list[Spelling]:
    """As it was typed first. Empty if the term has no letter or digit."""
    text = term.text.strip().replace(_HYPHEN, " ").replace(_CAPITALS, " ")
    spellings = [_parsed(term, variant, is_prefix=text.endswith("*")) for variant in _variants(text.rstrip("*"))]
    if term.is_loose and not text.isascii():
        spellings += [one._replace(words=tuple(map(without_accents, one.words))) for one in spellings]
    return [spelling for spelling in dict.fromkeys(spellings) if spelling.words]


def _variants(text: str) -> Iterator[str]:
    """The text with its hyphens, dots and thousands separators, and without them."""
    choices: list[tuple[str, ...]] = []
    done = 0
    for found in _VARIABLE.finditer(text) if _MAY_VARY.search(text) else ():
        choices += [(text[done : found.start()],), _forms(found[0], found.lastgroup)]
        done = found.end()
    choices.append((text[done:],))
    return map("".join, islice(product(*choices), _MOST_VARIANTS if len(text) < _LONG_TERM else 2))


def _forms(part: str, kind: str | None) -> tuple[str, str]:
    match kind:
        case "initials":
            letters = part.split(".")
            return " ".join(letters), _CAPITALS + "".join(letters).upper()
        case "joinable":
            return part, "".join(WORD.findall(part))
        case "acronym":
            return part, ".".join(part)
        case "number":
            return part, f"{int(part):,}"
        case "point":  # it is drawn like a comma
            return ".", ","
        case _:
            return part, _CHANGE_OF_KIND.sub(" " if len(part) >= _LONG_CODE else _HYPHEN, part)


def _parsed(term: Term, text: str, is_prefix: bool) -> Spelling:
    words, signs, cased = [], [], []
    done = 0
    for found in WORD.finditer(text):
        folded = fold_word(found[0])
        if not folded:
            continue
        between = text[done : found.start()]
        words.append(sys.intern(folded))
        signs.append(_needed_signs(text[done - 1 : done] if done else "", between, found[0][0]))
        cased.append(found[0] if term.match_case or between.endswith(_CAPITALS) else "")
        done = found.end()
    signs.append(_needed_signs(text[done - 1 : done], text[done:], ""))
    is_prefix = is_prefix and bool(words) and not signs[-1] and not is_unspaced(words[-1][0])
    return Spelling(term, tuple(words), tuple(signs), tuple(cased), is_prefix)


def _needed_signs(before: str, between: str, after: str) -> str:
    """`before` and `after` are the neighbouring letters or digits, if there are any."""
    if between in ("", " "):
        return ""
    if between == _HYPHEN:
        return "-"
    signs = signs_in(between)
    if len(between) == 1 and after:
        is_in_number = before.isdigit() and after.isdigit()
        is_minus = signs == "-" and not before and after.isdigit()
        if is_in_number or is_minus or signs == ".":
            return signs
    return signs.translate(_PUNCTUATION)
