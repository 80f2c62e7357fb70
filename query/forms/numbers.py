"""The numbers in a term, as a channel's language writes them."""

from functools import cache

import regex

from ...match.language.numbers import grouped, number_signs

_MAY_DIFFER = regex.compile(r"\d{4}|\d[.,\s]\d")
_YEAR = regex.compile(r"(?:19|20)\d\d")
_MOST_DIGITS = 15


def number_forms(text: str, language: str) -> list[str]:
    """The numbers may have been typed in that language's way, or else in English, whose forms every term has."""
    if language == "en" or not _MAY_DIFFER.search(text):
        return []
    return _forms(text, language, language) or _forms(text, "en", language)


def _forms(text: str, typed_in: str, language: str) -> list[str]:
    forms = [_rewritten(text, typed_in, language, is_grouped) for is_grouped in (True, False)]
    return [form for form in dict.fromkeys(forms) if form != text]


def _rewritten(text: str, typed_in: str, language: str, is_grouped: bool) -> str:
    def rewritten(found: regex.Match[str]) -> str:
        digits = "".join(filter(str.isdecimal, found["whole"]))
        is_code = len(digits) > _MOST_DIGITS or (len(digits) > 1 and not int(digits[0]))  # such as 007
        if is_code or _YEAR.fullmatch(found[0]):
            return found[0]
        whole = grouped(int(digits), language) if is_grouped else digits
        return whole + number_signs(language)[1] + found["fraction"] if found["fraction"] else whole

    return _number_in(typed_in).sub(rewritten, text)


@cache
def _number_in(language: str) -> regex.Pattern[str]:
    """Not a part of a date, a time or a code."""
    group, point = (r"\s" if sign == " " else regex.escape(sign) for sign in number_signs(language))
    whole = rf"\d{{1,3}}(?:(?:{group}\d\d)*{group}\d{{3}})+|\d+"
    return regex.compile(rf"(?<![\d\p{{L}}]|\d[.,:/])(?<whole>{whole})(?:{point}(?<fraction>\d+))?(?![.,:/]?\d)")
