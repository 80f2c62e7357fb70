"""The other spellings to look for when a user types a word: its inflections, and its forms in other languages.

Every form keeps the numbers and signs that were typed, so a form never asks for less than its term does.
"""

from ...core.text import fold, is_unspaced, scripts_in
from .inflection.case_endings import with_case_endings
from .inflection.declensions import declined
from .inflection.joined_prepositions import with_joined_prepositions
from .numbers import number_forms
from .plain_words import is_plain, split_last_word
from .script_variants import script_variants
from .translation import translations
from .transliteration.phrases import transliterations
from .twin_spellings import twin_spellings
from .vocabulary import Language, Vocabulary

__all__ = ["Vocabulary", "other_forms"]

_MOST_LISTED_FORMS, _MOST_INFLECTED_SPELLINGS = 12, 4
_RARE_WORD, _FAR_COMMONER = 3e-6, 10  # a share of all text, and a ratio of two


def other_forms(text: str, vocabulary: Vocabulary, stems: bool, translate: bool) -> list[str]:
    """What else to render for a word or a phrase, likeliest first for each language. `text` is not among them."""
    folded = fold(text)
    if not folded:
        return []
    forms: dict[str, str] = {}
    for language in vocabulary.parts:
        for form in _forms_in(language, " ".join(text.split()), stems, translate):
            forms.setdefault(form.lower(), form)
    numbers = [form for tag in vocabulary.languages for form in number_forms(text, tag)] if translate else []
    return [*dict.fromkeys(numbers), *(form for form in forms.values() if fold(form) not in ("", folded))]


def _forms_in(language: Language, text: str, stems: bool, translate: bool) -> list[str]:
    if not translate:
        return _inflected(text, language) if stems else []
    variants = script_variants(text, language) + twin_spellings(text, language)
    meant = translations(text, language) if is_plain(text) else []
    spelt = transliterations(text, language)
    heads = [text, *variants, *meant[:1], *spelt[:_MOST_INFLECTED_SPELLINGS]] if stems else []
    inflected = [form for head in heads for form in _inflected(head, language)]
    more_variants = [variant for form in meant + inflected for variant in script_variants(form, language)]
    return variants + meant + spelt + inflected + more_variants


def _inflected(phrase: str, language: Language) -> list[str]:
    return _with_endings(phrase, language) + _made_by_rules(phrase, language)


def _made_by_rules(phrase: str, language: Language) -> list[str]:
    """With joined prepositions, and declined. Unlike endings, these may change any of its words."""
    scripts = scripts_in(phrase)
    if not scripts or not scripts <= language.scripts:
        return []
    forms = with_joined_prepositions(phrase, language.code)
    forms += declined(phrase, language.code) if is_plain(phrase) else []
    return [form for form in forms if not _is_another_word(form, phrase, language)]


def _is_another_word(form: str, word: str, language: Language) -> bool:
    """A rule may turn a word into an unrelated one, such as Russian пора from пор."""
    frequency_of = language.words.frequency
    return frequency_of(fold(form)) > _FAR_COMMONER * max(frequency_of(fold(word)), _RARE_WORD)


def _with_endings(phrase: str, language: Language) -> list[str]:
    """On its last word. A number, or a word with a sign in it, takes none."""
    before, word = split_last_word(phrase)
    scripts = scripts_in(word)
    if not scripts or not scripts <= language.scripts or is_unspaced(word[0]):
        return []
    forms = language.stems.forms(fold(word))[:_MOST_LISTED_FORMS] + with_case_endings(word, language.code)
    return [before + form for form in forms]
