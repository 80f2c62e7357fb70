"""A word or a phrase in another language, as dictionaries give it."""

from ...core.text import scripts_in
from ...match.language.tags import covering
from .vocabulary import Language, language_of


def translations(text: str, language: Language) -> list[str]:
    """English is the pivot. Text in another script is taken to be in that script's commonest language."""
    scripts = scripts_in(text)
    if scripts <= {"Latn"}:
        return [] if language.code == "en" else language.glossary.from_english(text)
    if scripts <= language.scripts:
        return []
    english = [word for tag in covering((), scripts) for word in language_of(tag).glossary.to_english(text)]
    if language.code == "en" or not english:
        return english
    return language.glossary.from_english(english[0])
