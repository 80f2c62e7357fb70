"""The case endings that Indian languages and Korean join to a name. Word lists lack them, or lack the name."""

import re

from ....match.language.korean import with_particles

_NON_JOINER = "\u200c"
# For each language: how a word ends, and what may stand in that ending's place. "~" is the ending itself, and "|"
# keeps a last consonant whole, as is usual in names. The first row that fits is used.
_ENDINGS = {
    "te": [
        ("ం", "ంలో ానికి ాన్ని ంపై ంతో ంలోని ంలోకి ంగా ాలు ాల ాల్లో ాలకు"),
        ("్", "~|లో ~|కు ~|కి ~|ను ~|ని ~|పై ~|తో ~|లోని ~|గా ~|లు ~లో ~కు ~ను ~పై ~తో ులో ుకు"),
        ("(?<=డ)ు", "ి ికి ిని ిపై ితో ~కు ~ను ~లో ~పై ~తో ~లోని"),
        ("[ిీై]", "~కి ~ని ~లో ~పై ~తో ~కు ~లోని ~గా ~లు ~ది ~కే"),
        ("", "కు కి ను ని లో పై తో లోని గా లు ది కే"),
    ],
    "kn": [
        ("್", "~|ನ ~|ಗೆ ~|ನಲ್ಲಿ ~|ನಿಂದ ~|ರ ~|ರನ್ನು ~|ನ್ನು ~ನ ~ಗೆ ~ನಲ್ಲಿ"),
        ("[ಿೀೆೇೈ]", "~ಯ ~ಗೆ ~ಯಲ್ಲಿ ~ಯನ್ನು ~ಯಿಂದ ~ಯವರ ~ಯವರು ~ಗಳು"),
        ("ು", "ಿನ ಿಗೆ ಿನಲ್ಲಿ ಿನಿಂದ ~ಗೆ ~ವನ್ನು ~ಗಳು"),
        ("", "ದ ಕ್ಕೆ ದಲ್ಲಿ ವನ್ನು ದಿಂದ ಗೆ ನ ನಿಗೆ ರ ಗಳು"),
    ],
    "ml": [
        ("ം", "ത്തിൽ ത്തിന്റെ ത്തിന് ത്തെ ത്ത് ത്തിലെ വും"),
        ("ൻ", "ന്റെ ന് നെ നോട് നും നിൽ"),
        ("ർ", "റിന്റെ റിന് റിനെ റിൽ രിൽ ~ക്ക് രുടെ"),
        ("ൽ", "ലിന്റെ ലിന് ലിനെ ലിൽ ലും"),
        ("ൾ", "ളിന്റെ ളിന് ളിൽ ളുടെ ~ക്ക് ളെ"),
        ("്", "ിന്റെ ിന് ിനെ ിൽ ിലെ ിനോട് ും"),
        ("[ുൂ]", "~വിന്റെ ~വിന് ~വിനെ ~വിൽ ~വും"),
        ("", "യുടെ ക്ക് യ്ക്ക് യെ യിൽ യിലെ യോട് യും"),
    ],
    "ta": [
        ("ம்", "த்தில் த்தின் த்தை த்திற்கு த்துக்கு மும்"),
        ("்", "ின் ில் ை ுக்கு ிற்கு ுடன் ிடம் ும்"),
        ("[ிீை]", "~யின் ~யில் ~யை ~க்கு ~யுடன் ~யிடம் ~யும்"),
        ("", "வின் வில் வை வுக்கு விற்கு வுடன் விடம் வும்"),
    ],
    "mr": [
        ("[ािीुूेो]", "~ला ~ने ~चा ~ची ~चे ~च्या ~त ~मध्ये ~ंनी ~ंना ~ंचा ~ंची ~ंचे ~ंच्या"),
        ("", "ला ने चा ची चे च्या मध्ये ात ाला ाने ाचा ाची ाचे ाच्या"),
    ],
    "ne": [("", "को का की ले लाई मा बाट सँग")],
    "gu": [("", "નો ની નું ના ને એ માં થી")],
    "bn": [("[ািীুূেো]", "~র ~কে ~তে ~য় ~ও ~ই"), ("", "ের কে ে ও ই")],
    "as": [("", "ৰ ক ত লৈ ে")],
    "or": [("", "ର କୁ ରେ ରୁ ଙ୍କ ଙ୍କୁ")],
}


def with_case_endings(word: str, language: str) -> list[str]:
    code = language.partition("-")[0]
    if code == "ko":
        return with_particles(word)
    for ending, replacements in _ENDINGS.get(code, ()):
        if found := re.search(f"(?<=..){ending}$", word):
            spelt = replacements.replace("~", found[0]).replace("|", _NON_JOINER)
            return [word[: found.start()] + replacement for replacement in spelt.split()]
    return []
