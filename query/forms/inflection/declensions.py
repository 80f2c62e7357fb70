"""The cases of names and nouns in European languages. A word list has only a few of those of a name in the news."""

import re
from itertools import product

from ..vocabulary import SERBIAN_AND_ITS_KIN

_MOST_WORDS = 3
_SHORTEST_WORD = 3
# For each language: how a word ends, and what stands in that ending's place in each case. "/" parts alternatives, and
# "~" is the ending itself. The first row that fits is used.
# The Slavic cases are the genitive, dative, accusative, instrumental and locative.
_RUSSIAN = [
    ("(?<=[гкх])ий", "ого ому ого им ом"),
    ("(?<=[жншчщ])ий", "его/ия ему/ию его/ия им/ием ем/ии"),
    ("ый", "ого ому ого ым ом"),
    ("ой", "ого/оя ому/ою ого/оя ым/им/оем ом/ое"),
    ("ая", "ой ой ую ой ой"),
    ("и[йя]", "ия/ии ию/ии ия/ию ием/ией ии"),
    ("(?<=[оеё]в|[иы]н)а", "ой/ы ой/е у ой ой/е"),
    ("(?<=[гкхжшчщ])а", "и е у ой/ей е"),
    ("а", "ы е у ой/ей е"),
    ("я", "и е ю ей е"),
    ("й", "я ю я ем е"),
    ("ь", "я/и ю/и я/ь ем/ью е/и"),
    ("(?<=[оеё]в|[иы]н)", "а у а ым/ом е"),
    ("[^аеёиоуыэюя]", "~а ~у ~а ~ом/~ем ~е"),
]
_UKRAINIAN = [
    ("ий", "ого ому ого им ому"),
    ("(?<=ьк)а", "ої ій у ою ій"),
    ("ія", "ії ії ію ією ії"),
    ("ка", "ки ці ку кою ці"),
    ("а", "и/і і у ою/ею і"),
    ("я", "і і ю ею і"),
    ("їв", "єва єву їв євом єві"),
    ("ів", "ова ову ова овом ові"),
    ("о", "а у а ом у/і"),
    ("[ьй]", "я ю я ем/єм і/ї"),
    ("[^аеєиіїоуюя]", "~а/~у ~у/~ові ~а ~ом/~ем/~им ~і/~у"),
]
_POLISH = [
    ("(?<=[gk])i", "iego iemu iego im im"),
    ("y", "ego emu ego ym ym"),
    ("(?<=[csz]k)a", "iej iej ą ą iej"),
    ("ka", "ki ce kę ką ce"),
    ("a", "y/i ie/i ę ą ie/i"),
    ("[gk]", "~a/~u ~owi ~a ~iem ~u"),
    ("[^aąeęiouy]", "~a/~u ~owi ~a ~em ~ie/~u"),
]
_CZECH_AND_SLOVAK = [
    ("á", "é/ej é/ej ou/ú ou é/ej"),
    ("ý", "ého ému ého ým ém/om"),
    ("a", "y ovi/ě/e u ou/om ovi/ě/e"),
    ("o", "a ovi/u a em/om ovi/u"),
    ("[^aeéěiíouy]", "~a/~e/~u ~ovi/~u ~a/~e ~em/~om ~ovi/~u/~ě/~e"),
]
_SERBIAN = [
    ("a", "e i u om i"),
    ("а", "е и у ом и"),
    ("[^eiouеиоу](?<=[а-џ])", "~а ~у ~а ~ом/~ем ~у"),
    ("[^eiouеиоу]", "~a ~u ~a ~om/~em ~u"),
]
# The genitive and the accusative.
_GREEK = [("[οό][ςσ]", "ου ο"), ("(?<=[αάηή])[ςσ]", "/ /"), ("[αάηή]", "~ς ~")]
_GENITIVE_S = [("(?<=....)[^sßxz]", "~s")]  # a short word with an s is often another word
_DECLENSIONS = {
    "ru": _RUSSIAN,
    "uk": _UKRAINIAN,
    "pl": _POLISH,
    "el": _GREEK,
    **dict.fromkeys(["cs", "sk"], _CZECH_AND_SLOVAK),
    **dict.fromkeys(SERBIAN_AND_ITS_KIN, _SERBIAN),
    **dict.fromkeys(["de", "sv", "da", "nb", "no"], _GENITIVE_S),
}


def declined(phrase: str, code: str) -> list[str]:
    """In a phrase, all the words agree, as in a name. Or only the first changes, as in a title, or only the last."""
    rows, words = _DECLENSIONS.get(code), phrase.split()
    if not rows or len(words) > _MOST_WORDS:
        return []
    count = len(rows[0][1].split())
    forms: list[tuple[str, ...]] = []
    for in_one_case in zip(*(_cases_of(word, rows) or [[word]] * count for word in words), strict=True):
        forms += product(*in_one_case)
        forms += [(first, *words[1:]) for first in in_one_case[0]]
        forms += [(*words[:-1], last) for last in in_one_case[-1]]
    return list(dict.fromkeys(map(" ".join, forms)))


def _cases_of(word: str, rows: list[tuple[str, str]]) -> list[list[str]]:
    """The word's forms in each case. Empty if it does not decline."""
    if len(word) < _SHORTEST_WORD or not word[-_SHORTEST_WORD:].isalpha():
        return []
    for ending, cases in rows:
        if found := re.search(f"{ending}$", word, re.IGNORECASE):
            stem = word[: found.start()]
            return [[stem + one for one in case.split("/")] for case in cases.replace("~", found[0]).split()]
    return []
