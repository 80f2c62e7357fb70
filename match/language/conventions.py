"""Choose among characters that look the same, as a writer of the language would type them."""

import regex

from .lexicon import Lexicon

_DROPPED = "\0"
_HAN = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_BESIDE_HAN = regex.compile(rf"(?<={_HAN}|[》」】])[,:;!?)]|[(,:](?={_HAN})")
_FULL_WIDTH = str.maketrans(",:;!?()", "，：；！？（）")
_ROOM_OF_A_WIDE_SIGN = regex.compile("(?<=[，：；！？）。、》」】]) | (?=[（《「【，：；！？])")
_SARA_AM = regex.compile("([่-๋່-໋]?)[ํໍ]([่-๋່-໋]?)([าາ])")  # a ring and the vowel AA, which comes just before it in Unicode
_RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
_PERCENT_FIRST = regex.compile(r"(?<![\d\p{L}])([%٪])(\d[\d.,]*\d|\d)")
_CLEARLY = 10  # times as common
_PERSIAN = str.maketrans("يىك٠١٢٣٧٨٩", "ییک۰۱۲۳۷۸۹")
_ARABIC = str.maketrans("یک۰۱۲۳۷۸۹", "ىك٠١٢٣٧٨٩")
# Under a vowel that stands above, Khmer draws both of its consonant shifters as the vowel U.
_KHMER_SHIFTER = regex.compile(r"([ក-អ])((?:្[ក-អ])?)(?:ុ([ិីឹឺើ])|(ា)ុ(?=ំ))")


def as_typed(text: str, lexicon: Lexicon) -> tuple[str, list[int]]:
    """The text, and the place that each of its characters had before."""
    if text.isascii():
        return text, list(range(len(text)))
    text = _replaced(text, lexicon)
    return text.replace(_DROPPED, ""), [place for place, character in enumerate(text) if character != _DROPPED]


def _replaced(text: str, lexicon: Lexicon) -> str:
    """The text keeps its length."""
    text = _BESIDE_HAN.sub(lambda found: found[0].translate(_FULL_WIDTH), text)
    text = _ROOM_OF_A_WIDE_SIGN.sub(_DROPPED, text)
    text = _SARA_AM.sub(lambda found: found[1] + found[2] + _DROPPED + chr(ord(found[3]) + 1), text)
    text = _KHMER_SHIFTER.sub(_with_shifter, text)
    if not _RIGHT_TO_LEFT.search(text):
        return text
    text = _PERCENT_FIRST.sub(r"\2\1", text)
    persian, arabic = lexicon.letters.get("ی", 0), lexicon.letters.get("ي", 0)
    if persian > _CLEARLY * arabic:
        return text.translate(_PERSIAN)
    return text.translate(_ARABIC) if arabic > _CLEARLY * persian else text


def _with_shifter(found: regex.Match[str]) -> str:
    consonants = found[1] + found[2]
    shifter = "៊" if set(consonants) & set("សហអ") else "៉"
    return consonants + shifter + (found[3] or found[4])
