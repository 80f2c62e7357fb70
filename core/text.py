"""What counts as a word, and which spellings are the same word."""

import unicodedata
from functools import cache, lru_cache

import regex
from anyascii import anyascii
from fontTools.unicodedata import script as unicode_script

UNSPACED_SCRIPTS = "Hani", "Hira", "Kana", "Thai", "Khmr", "Mymr", "Laoo", "Tibt"
_LETTER = r"[\p{L}\p{M}\p{N}--\p{Default_Ignorable_Code_Point}--ʼʻ]"
_IGNORABLE = r"[\p{Default_Ignorable_Code_Point}--\u200b]"
_IN_UNSPACED_SCRIPT = "".join(rf"\p{{Script={script}}}" for script in UNSPACED_SCRIPTS) + "ーｰﾞﾟ\u3099\u309a"
_UNSPACED_LETTER = rf"[{_LETTER}&&[{_IN_UNSPACED_SCRIPT}]--\p{{Nd}}]"
_SPACED_LETTER = f"[{_LETTER}--{_UNSPACED_LETTER}]"
_UNSPACED = regex.compile(_UNSPACED_LETTER, regex.V1)

WORD = regex.compile(
    f"{_UNSPACED_LETTER}[{_UNSPACED_LETTER}{_IGNORABLE}]*|{_SPACED_LETTER}[{_SPACED_LETTER}{_IGNORABLE}]*", regex.V1
)
"""A run of letters, marks and digits. In a script without spaces it may hold many words."""

# Marks that writers use or omit freely: joiners, tatweel, Arabic and Hebrew vowel points, nukta.
_OPTIONAL = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640\u064b-\u0652\u0670\u05b0-\u05bd\u093c]")
# Signs that came from taking a character apart, accents that no letter has taken up, and the Persian ezafe.
_LEFT_OVER = regex.compile(r"[^\p{L}\p{M}\p{N}]|[\u0300-\u036f\u0654]")
_SARA_AM_FIRST = regex.compile("([\u0e4d\u0ecd])([\u0e48-\u0e4b\u0ec8-\u0ecb])")  # Thai and Lao type the tone first
_DIGIT = regex.compile(r"\p{Nd}")
_VARIANTS = str.maketrans("أإآىیکةۀە\u0901", "اااييكههه\u0902")
# Capitals do not show these differences: I is both i and the Turkish ı, and Greek capitals have no accents.
_LOST_IN_CAPITALS = str.maketrans("ıάέήίόύώϊϋΐΰ", "iαεηιουωιυιυ")
# Two ways to type what is drawn alike: subscripts of Odia and Khmer, and a vowel of Marathi.
_DRAWN_ALIKE = {"୍ଯ": "୍ୟ", "୍ୱ": "୍ବ", "្ដ": "្ត", "ॲ": "अॅ"}
_HAS_TWIN = regex.compile("|".join(_DRAWN_ALIKE))
_CHILLUS = dict(zip("ണനരലള", "ൺൻർൽൾ", strict=True))
_OLD_CHILLU = regex.compile("([ണനരലള])\u0d4d\u200d")


def fold(text: str) -> str:
    """One spelling for all that a reader takes as the same: lower-case words with single spaces between them."""
    if text.isascii() and text.isalnum():
        return text.lower()
    return " ".join(filter(None, map(fold_word, WORD.findall(text))))


@lru_cache(20_000)
def fold_word(word: str) -> str:
    """`fold` for one match of `WORD`. Every script's digits become 0 to 9."""
    if word.isascii():
        return word.lower()
    word = _OLD_CHILLU.sub(lambda found: _CHILLUS[found[1]], word)
    word = unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i")
    word = unicodedata.normalize("NFC", _OPTIONAL.sub("", word))
    word = _DIGIT.sub(lambda found: str(unicodedata.decimal(found[0], 0)), word)
    word = _HAS_TWIN.sub(lambda found: _DRAWN_ALIKE[found[0]], word)
    word = _SARA_AM_FIRST.sub(r"\2\1", word)
    return _LEFT_OVER.sub("", word).translate(_VARIANTS).translate(_LOST_IN_CAPITALS)


def without_accents(folded: str) -> str:
    """Only Latin letters and ё lose theirs. In other scripts a mark makes another letter."""
    return folded if folded.isascii() else "".join(map(_without_accent, folded))


@cache
def _without_accent(character: str) -> str:
    if character == "ё":
        return "е"
    plain = anyascii(character).lower()
    return plain if script_of(character) == "Latn" and plain.isalpha() else character


@cache
def is_unspaced(character: str) -> bool:
    """Whether a letter's script is written without spaces, so that a word may start or end anywhere."""
    return _UNSPACED.match(character) is not None


def is_right_to_left(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")


@cache
def script_of(character: str) -> str:
    """The ISO 15924 code of a character's script, or '' for digits, punctuation and shared marks."""
    script = str(unicode_script(character))
    return "" if script in ("Zyyy", "Zinh", "Zzzz") else script


def scripts_in(text: str) -> set[str]:
    return {script_of(character) for character in set(text)} - {""}
