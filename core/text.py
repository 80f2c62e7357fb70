"""What counts as a word, and which spellings are the same word."""

import unicodedata
from functools import cache

import regex
from fontTools.unicodedata import script as unicode_script

UNSPACED_SCRIPTS = "Hani", "Hira", "Kana", "Thai", "Khmr", "Mymr", "Laoo", "Tibt"
_UNSPACED_SCRIPTS = "".join(rf"\p{{Script={script}}}" for script in UNSPACED_SCRIPTS) + "ー"
_UNSPACED = regex.compile(f"[{_UNSPACED_SCRIPTS}]")
_LETTER = r"[\p{L}\p{M}\p{N}]"
_WORD = regex.compile(f"[{_LETTER}&&[{_UNSPACED_SCRIPTS}]]+|[{_LETTER}--[{_UNSPACED_SCRIPTS}]]+", regex.V1)
# Marks that writers use or omit freely: joiners, tatweel, Arabic and Hebrew vowel points, nukta.
_OPTIONAL = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640\u064b-\u0652\u0670\u05b0-\u05bd\u093c]")
_VARIANTS = str.maketrans("أإآىیکة\u0901", "اااييكه\u0902")
_CHILLUS = dict(zip("ണനരലള", "ൺൻർൽൾ", strict=True))
_OLD_CHILLU = regex.compile("([ണനരലള])\u0d4d\u200d")


def fold(text: str) -> str:
    """One spelling for all that a reader takes as the same: lower-case words with single spaces between them."""
    if text.isascii() and text.isalnum():
        return text.lower()
    text = _OLD_CHILLU.sub(lambda found: _CHILLUS[found[1]], text)
    text = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    text = unicodedata.normalize("NFC", _OPTIONAL.sub("", text)).translate(_VARIANTS)
    return " ".join(_WORD.findall(text))


def is_unspaced(character: str) -> bool:
    """Whether the character's script is written without spaces, so that a word may start or end anywhere."""
    return _UNSPACED.match(character) is not None


@cache
def script_of(character: str) -> str:
    """The ISO 15924 code of a character's script, or '' for digits, punctuation and shared marks."""
    script = str(unicode_script(character))
    return "" if script in ("Zyyy", "Zinh", "Zzzz") else script


def scripts_in(text: str) -> set[str]:
    return {script_of(character) for character in set(text)} - {""}
