"""The language that a stream says it is in."""

import langcodes

_NO_LANGUAGE = {"mis", "mul", "und", "zxx"}


def language_of(tag: str | None) -> str | None:
    """The shortest code, such as `fr` for `fra`, `fre` or `fr-CA`. None if the tag names no language."""
    if not tag or not langcodes.tag_is_valid(tag):
        return None
    language = langcodes.Language.get(tag).language
    is_private = "qaa" <= (language or "") <= "qtz"
    return None if is_private or language in _NO_LANGUAGE else language
