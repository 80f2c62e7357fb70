"""Languages that are written in two ways: Chinese in its two character sets, and Serbian in its two alphabets."""

from collections.abc import Callable
from functools import cache

import cyrtranslit

from ...core.text import scripts_in
from .vocabulary import SERBIAN_AND_ITS_KIN, Language

# OpenCC's conversions: to simplified characters, and to traditional ones as Taiwan and Hong Kong write them.
_CHINESE_CONVERSIONS = "tw2s", "t2s", "s2tw", "s2hk", "s2t"
_SERBIAN_LETTERS = set("ђјљњћџđćčšž")


def script_variants(text: str, language: Language) -> list[str]:
    """The same words in the other way of writing them."""
    scripts = scripts_in(text)
    if "Hani" in scripts and language.scripts == {"Hani"}:
        variants = _chinese_variants(text)
    elif language.code in SERBIAN_AND_ITS_KIN:
        variants = _in_other_alphabet(text)
    elif _SERBIAN_LETTERS & set(text.lower()):
        # A script that was found by sight is often given its commonest language, which is not Serbian.
        variants = [variant for variant in _in_other_alphabet(text) if scripts_in(variant) <= language.scripts]
    else:
        return []
    return [variant for variant in dict.fromkeys(variants) if variant != text]


def _chinese_variants(text: str) -> list[str]:
    variants = [_converter(conversion)(text) for conversion in _CHINESE_CONVERSIONS]
    # Taiwan's standard has 臺, but its channels mostly write 台.
    return variants + [variant.replace("臺", "台") for variant in variants]


@cache
def _converter(conversion: str) -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC(conversion).convert


def _in_other_alphabet(text: str) -> list[str]:
    """None for a word with a letter that Serbian lacks, such as w or ы."""
    if scripts_in(text) == {"Latn"}:
        other = cyrtranslit.to_cyrillic(text, "sr")
    elif scripts_in(text) == {"Cyrl"}:
        other = cyrtranslit.to_latin(text, "sr")
    else:
        return []
    return [other] if len(scripts_in(other)) == 1 else []
