"""How a language writes a long number or a fraction: 1,500.5 in English, 1.500,5 in German and 1 500,5 in French."""

from functools import cache

from .tags import locale_of

_ENGLISH_SIGNS = ",", "."


@cache
def number_signs(language: str) -> tuple[str, str]:
    """What parts the groups of digits, and what comes before a fraction. Any kind of space is a plain one."""
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = locale_of(language)
    if locale is None:
        return _ENGLISH_SIGNS
    return get_group_symbol(locale).strip() or " ", get_decimal_symbol(locale)


def grouped(number: int, language: str) -> str:
    """Most languages group digits in threes. Those of India write 1,25,000."""
    from babel.numbers import format_decimal

    return " ".join(format_decimal(number, locale=locale_of(language) or "en").split())
