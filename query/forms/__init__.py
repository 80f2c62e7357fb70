"""The other spellings to look for when a user types a word: its inflections, and its forms in other languages."""

from ...core.text import fold, is_unspaced, scripts_in
from .case_endings import with_case_endings
from .translation import translations, transliterations
from .vocabulary import Language, Vocabulary

__all__ = ["Vocabulary", "other_forms"]

_MOST_LISTED_FORMS, _MOST_INFLECTED_SPELLINGS = 12, 4


def other_forms(text: str, vocabulary: Vocabulary, stems: bool, translate: bool) -> list[str]:
    """What else to render for a word or a phrase, likeliest first for each language. `text` is not among them."""
    folded, forms = fold(text), list[str]()
    for language in vocabulary.parts if folded else ():
        heads = [folded]
        if translate:
            meant, spelt = translations(text, language), transliterations(text, language)
            forms += meant + spelt
            heads += meant[:1] + spelt[:_MOST_INFLECTED_SPELLINGS]
        if stems:
            forms += [form for head in heads for form in _inflected(head, language)]
    return [form for form in dict.fromkeys(forms) if fold(form) != folded]


def _inflected(phrase: str, language: Language) -> list[str]:
    """A phrase takes its endings on its last word."""
    before, space, word = phrase.rpartition(" ")
    if not set() < scripts_in(word) <= language.scripts or is_unspaced(word[0]):
        return []
    forms = language.stems.forms(fold(word))[:_MOST_LISTED_FORMS] + with_case_endings(word, language.tag)
    return [before + space + form for form in forms]
