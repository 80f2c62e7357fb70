"""Languages, their scripts, and the word lists that wordfreq has for them."""

from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import langcodes

from ...core.errors import KeywordError

if TYPE_CHECKING:
    from babel import Locale

_COMPOSITE_SCRIPTS = {
    "Hans": {"Hani"}, "Hant": {"Hani"}, "Jpan": {"Hani", "Hira", "Kana"}, "Kore": {"Hang"}, "Aran": {"Arab"},
}  # fmt: skip
_LEXICON_WORDS = 60_000
LISTED_FREQUENCY, LONGEST_WORD = 1e-5, 40
"""The share of all text that a word from a bare list is taken to have, and the letters that a word may have."""


def checked(tags: Iterable[str]) -> list[str]:
    """BCP 47 tags in their standard form. One entry may hold several, parted by commas."""
    languages = []
    for tag in (part.strip() for entry in tags for part in entry.split(",")):
        if not langcodes.tag_is_valid(tag) or not all(map(_is_script, scripts_of(tag))):
            raise KeywordError(f"{tag!r} is not a language tag; write one such as en, hi, ur or zh-Hant")
        languages.append(langcodes.standardize_tag(tag))
    return sorted(set(languages))


def _is_script(script: str) -> bool:
    from fontTools.unicodedata import script_name

    return bool(script_name(script, "")) and script[0] != "Z"


@cache
def scripts_of(language: str) -> set[str]:
    tag = langcodes.get(language)
    if tag.language == "sr" and not tag.script:
        return {"Cyrl", "Latn"}
    script = tag.maximize().script or "Latn"
    return _COMPOSITE_SCRIPTS.get(script, {script})


def covering(languages: Iterable[str], scripts: Iterable[str]) -> list[str]:
    """The languages, and the commonest language of each script that none of them is written in."""
    languages = list(languages)
    for script in sorted(
        scripts, key=lambda script: (script == "Hani", script)
    ):  # kana imply Japanese, which covers Han
        if not any(script in scripts_of(language) for language in languages):
            languages.append(_commonest_language(script))
    return sorted(languages)


@cache
def _commonest_language(script: str) -> str:
    likeliest = langcodes.Language.make(script=script).maximize().language or "und"
    return likeliest if script in scripts_of(likeliest) else f"und-{script}"


def locale_of(language: str) -> Locale | None:
    """Unicode's CLDR data for a language, if it has any."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(language, sep="-")
    except UnknownLocaleError, ValueError:
        return None


def _wordfreq_code(language: str) -> str | None:
    code = langcodes.get(language).prefer_macrolanguage().language or ""
    code = {"no": "nb", "hr": "sh", "bs": "sh", "sr": "sh"}.get(code, code)
    return code if code in _wordfreq_codes() else None


@cache
def _wordfreq_codes() -> list[str]:
    """From the names of its files, since wordfreq takes a fifth of a second to load."""
    package = find_spec("wordfreq")
    assert package and package.origin
    lists = Path(package.origin).parent.glob("data/small_*.msgpack.gz")
    return [path.name.removeprefix("small_").partition(".")[0] for path in lists]


def with_installed_words(words: Iterable[str], languages: Iterable[str]) -> tuple[str, ...]:
    """A user's words, and an installed Hunspell dictionary's for each language that wordfreq lacks."""
    from .word_sources import installed_words

    installed = (word for language in languages if not _wordfreq_code(language) for word in installed_words(language))
    return tuple(dict.fromkeys([*words, *installed]))


def word_frequencies(language: str) -> dict[str, float]:
    """The language's commonest words, each with its share of all text. Empty if wordfreq has no list."""
    import wordfreq

    code = _wordfreq_code(language)
    if not code:
        return {}
    words = dict(islice(wordfreq.get_frequency_dict(code).items(), _LEXICON_WORDS))
    script = langcodes.get(language).maximize().script
    if script == "Hant":
        return in_traditional_characters(words)
    if code == "sh" and "Cyrl" in scripts_of(language):  # wordfreq lists Serbian in Latin letters, which are in use too
        import cyrtranslit

        return {cyrtranslit.to_cyrillic(word, "sr"): frequency for word, frequency in words.items()} | words
    return words


def in_traditional_characters(words: dict[str, float]) -> dict[str, float]:
    """wordfreq lists Chinese in simplified characters. Take the commonest traditional form of each."""
    import gzip

    import msgspec
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        simplified = msgspec.msgpack.decode(file.read())
    in_big5 = ((chr(old), new) for old, new in simplified.items() if chr(old).encode("big5", "ignore"))
    by_rarity = sorted(in_big5, key=lambda pair: pair[0].encode("big5"), reverse=True)
    table = {ord(new): old for old, new in by_rarity if not b"" < new.encode("big5", "ignore") < b"\xc6\x7f"}
    return {word.translate(table): frequency for word, frequency in words.items()}
