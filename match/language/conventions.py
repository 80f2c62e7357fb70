"""Choose among characters that look the same, as a writer of the language would type them."""

from collections.abc import Callable

import regex

from .lexicon import Lexicon

type _Replacement = str | Callable[[regex.Match[str]], str]

_CLEARLY = 10  # times as common
_USUAL = 1e-4  # the share of words that have a letter

_HAN = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_BESIDE_HAN = regex.compile(rf"(?<={_HAN}|[》」】])[,:;!?)]|[(,:](?={_HAN})")
_FULL_WIDTH = str.maketrans(",:;!?()", "，：；！？（）")
_ROOM_OF_A_WIDE_SIGN = regex.compile("(?<=[，：；！？）。、》」】]) | (?=[（《「【，：；！？])")

_KATAKANA = r"[\p{Katakana}ー]"
_KANJI_TWINS, _KATAKANA_TWINS = "一二力工口夕卜", "ーニカエロタト"
_TO_KATAKANA, _TO_KANJI = str.maketrans(_KANJI_TWINS, _KATAKANA_TWINS), str.maketrans(_KATAKANA_TWINS, _KANJI_TWINS)
_KANJI_AMONG_KATAKANA = regex.compile(
    rf"(?<={_KATAKANA})[{_KANJI_TWINS}]+(?!\p{{Han}})|(?<!\p{{Han}})(?!一)[{_KANJI_TWINS}]+(?={_KATAKANA})"
)
_COUNTERS = "月国所年条"  # after the katakana カ, as in 数カ月
_KATAKANA_AMONG_KANJI = regex.compile(rf"(?<=\p{{Han}})(?:ー|[{_KATAKANA_TWINS}](?![{_COUNTERS}]|{_KATAKANA}))")
_LONG_VOWEL = regex.compile(r"(?<=\p{Katakana})一")

_DOT_IN_KATAKANA = regex.compile(rf"(?<={_KATAKANA}) ?· ?(?={_KATAKANA})")  # between a first name and a surname

_SARA_AM = regex.compile("([่-๋່-໋]?)[ํໍ]([่-๋່-໋]?)([าາ])")  # a ring and the vowel AA, which comes just before it in Unicode
# Under a vowel that stands above, Khmer draws both of its consonant shifters as the vowel U.
_KHMER_SHIFTER = regex.compile(r"([ក-អ])((?:្[ក-អ])?)(?:ុ([ិីឹឺើ])|(ា)ុ(?=ំ))")
# Sinhala draws a following ra or ya as a sign only if a joiner is typed. After the other consonants that is rare.
_SINHALA_CONJUNCT = regex.compile("(?<=[කගඝජටඩතදධපබභශෆ])්(?=ර)|(?<=[ක-මල-ෆ])්(?=ය)")

# Most sans-serif fonts draw the l of l'Italia as an I. What English joins to an I begins with another letter.
_ELIDED_ARTICLE = regex.compile(r"\bI(?='(?i:[aeiouhyàâéèêîïôœ]))")
_CARON_AS_APOSTROPHE = regex.compile(r"([tdlLťďľĽ])'(?!\p{Lu}\p{Ll})")
_WITH_CARON = str.maketrans("tdlL", "ťďľĽ")
_ARMENIAN_STOP = regex.compile(r"(?<=\p{Armenian}):")
_ARMENIAN_AND = regex.compile("եւ")
_ETHIOPIC_COLON = regex.compile(r"(?<=\p{Ethiopic}):+")
_GEORGIAN_INITIAL = regex.compile("[Ა-Ჿ](?=[ა-ჿ])")  # Georgian has capitals only in whole words

_RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
_PERCENT_FIRST = regex.compile(r"(?<![\d\p{L}])([%٪])(\d[\d.,]*\d|\d)")
_ARABIC_WORD = regex.compile(r"[\p{Arabic}&&\p{L}]+", regex.V1)
_LATER_HEH = regex.compile(r"(?<=\p{Arabic})ه")
# A letter, its twin, and what changes in a language that prefers the first.
_ARABIC_TWINS = (
    ("ی", "ي", str.maketrans("يى", "یی")),
    ("ی", "ى", str.maketrans("ى", "ی")),
    ("ک", "ك", str.maketrans("ك٠١٢٣٧٨٩", "ک۰۱۲۳۷۸۹")),
    ("ك", "ک", str.maketrans("ک۰۱۲۳۷۸۹", "ك٠١٢٣٧٨٩")),
    ("ہ", "ه", str.maketrans("ە", "ہ")),
    ("ه", "ە", str.maketrans("ە", "ه")),
    ("ھ", "ه", str.maketrans("ه", "ھ")),
    ("ه", "ھ", str.maketrans("ھ", "ه")),
)


class _Text:
    """A text that is being retyped, with the place that each of its characters had at first."""

    def __init__(self, text: str) -> None:
        self.text, self.places = text, list(range(len(text)))

    def replace(self, pattern: regex.Pattern[str], replacement: _Replacement) -> None:
        """Characters that are added take the place of the last one that was matched."""
        for found in reversed(list(pattern.finditer(self.text))):
            new = found.expand(replacement) if isinstance(replacement, str) else replacement(found)
            start, end = found.span()
            self.text = self.text[:start] + new + self.text[end:]
            self.places[start:end] = [self.places[min(start + at, end - 1)] for at in range(len(new))]


def as_typed(text: str, lexicon: Lexicon) -> tuple[str, list[int]]:
    """The text, and the place that each of its characters had before."""
    typed = _Text(text)
    if lexicon.letters.get("ť", 0) > _USUAL:  # Czech and Slovak
        typed.replace(_CARON_AS_APOSTROPHE, lambda found: found[1].translate(_WITH_CARON))
    if "I'" in text:
        typed.replace(_ELIDED_ARTICLE, "l")
    if not text.isascii():
        _retype_alphabets(typed)
        _retype_east_asian(typed)
        _retype_south_asian(typed, lexicon)
        if _RIGHT_TO_LEFT.search(text):
            _retype_right_to_left(typed, lexicon)
    return typed.text, typed.places


def _prefers(lexicon: Lexicon, letter: str, twin: str, times: float = _CLEARLY) -> bool:
    return lexicon.letters.get(letter, 0) > times * lexicon.letters.get(twin, 0)


def _retype_alphabets(typed: _Text) -> None:
    typed.replace(_ARMENIAN_STOP, "։")
    typed.replace(_ARMENIAN_AND, "և")
    typed.replace(_GEORGIAN_INITIAL, lambda found: found[0].lower())
    typed.replace(_ETHIOPIC_COLON, lambda found: "፡" * len(found[0]))


def _retype_east_asian(typed: _Text) -> None:
    typed.replace(_BESIDE_HAN, lambda found: found[0].translate(_FULL_WIDTH))
    typed.replace(_ROOM_OF_A_WIDE_SIGN, "")
    typed.replace(_KATAKANA_AMONG_KANJI, lambda found: found[0].translate(_TO_KANJI))
    typed.replace(_KANJI_AMONG_KATAKANA, lambda found: found[0].translate(_TO_KATAKANA))
    typed.replace(_LONG_VOWEL, "ー")
    typed.replace(_DOT_IN_KATAKANA, "・")


def _retype_south_asian(typed: _Text, lexicon: Lexicon) -> None:
    typed.replace(_SARA_AM, lambda found: found[1] + found[2] + chr(ord(found[3]) + 1))
    typed.replace(_KHMER_SHIFTER, _with_shifter)
    typed.replace(_SINHALA_CONJUNCT, "\\g<0>\u200d")
    if _prefers(lexicon, "ৰ", "র"):  # Assamese. Joined to a consonant, its ra is drawn like that of Bengali.
        typed.text = typed.text.replace("র", "ৰ")


def _with_shifter(found: regex.Match[str]) -> str:
    consonants = found[1] + found[2]
    shifter = "៊" if set(consonants) & set("សហអ") else "៉"
    return consonants + shifter + (found[3] or found[4])


def _retype_right_to_left(typed: _Text, lexicon: Lexicon) -> None:
    typed.replace(_PERCENT_FIRST, r"\2\1")
    if _prefers(lexicon, "ە", "ه", times=4):  # Kurdish and Uyghur, where this vowel is far commoner than heh
        typed.replace(_LATER_HEH, "ە")
    for letter, twin, changes in _ARABIC_TWINS:
        if _prefers(lexicon, letter, twin):
            typed.text = typed.text.translate(changes)
    typed.replace(_ARABIC_WORD, lambda found: lexicon.half_spaced.get(found[0], found[0]))
