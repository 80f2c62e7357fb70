"""The character sets of teletext (ETSI EN 300 706, section 15)."""

import unicodedata
from functools import cache

_NATIONAL_PLACES = "#$@[\\]^_`{|}~"
_NATIONAL_SUBSETS = {
    "czech": "#ůčťžýířéáěúš",
    "english": "£$@←½→↑#—¼‖¾÷",
    "estonian": "#õŠÄÖŽÜÕšäöžü",
    "french": "éïàëêùî#èâôûç",
    "german": "#$§ÄÖÜ^_°äöüß",
    "italian": "£$é°ç→↑#ùàòèì",
    "lettish": "#$ŠėęŽčūšąųžį",
    "polish": "#ńąŻŚŁćóężśłź",
    "romanian": "#¤ȚÂȘĂÎıțâșăî",
    "serbian": "#ËČĆŽĐŠëčćžđš",
    "spanish": "ç$¡áéíóú¿üñèà",
    "swedish": "#¤ÉÄÖÅÜ_éäöåü",
    "turkish": "₺ğİŞÖÇÜĞışöçü",
}
_ALPHABETS = {  # the codes 0x40 to 0x7E
    "serbian cyrillic": "ЧАБЦДЕФГХИЈКЛМНОПЌРСТУВЃЉЊЗЋЖЂШЏчабцдефгхијклмнопќрстувѓљњзћжђш",
    "russian": "ЮАБЦДЕФГХИЙКЛМНОПЯРСТУЖВЬЪЗШЭЩЧЫюабцдефгхийклмнопярстужвьъзшэщч",
    "ukrainian": "ЮАБЦДЕФГХИЙКЛМНОПЯРСТУЖВЬІЗШЄЩЧЇюабцдефгхийклмнопярстужвьізшєщч",
    "greek": "ΐΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡʹΣΤΥΦΧΨΩΪΫάέήίΰαβγδεζηθικλμνξοπρςστυφχψωϊϋόύώ",
    "hebrew": "@ABCDEFGHIJKLMNOPQRSTUVWXYZ←½→↑#אבגדהוזחטיךכלםמןנסעףפץצקרשת₪‖¾÷",
}
_OTHER_CHANGES = {"russian": {"&": "ы"}, "ukrainian": {"&": "ї"}, "greek": {"<": "«", ">": "»"}}
_WESTERN = "english", "german", "swedish", "italian", "french", "spanish", "czech", "english"
_REGIONS = {
    1: {0: "polish"},
    2: {6: "turkish"},
    3: {5: "serbian", 7: "romanian"},
    4: {0: "serbian cyrillic", 2: "estonian", 3: "lettish", 4: "russian", 5: "ukrainian"},
    6: {6: "turkish", 7: "greek"},
    8: {7: "arabic"},
    10: {5: "hebrew", 7: "arabic"},
}
"""Where a region's eight options differ from the western ones."""
_REGION_OF_LANGUAGE = {
    "pl": 1, "tr": 2, "bs": 3, "hr": 3, "ro": 3, "sl": 3, "sr": 3, "bg": 4, "et": 4, "lt": 4, "lv": 4, "mk": 4,
    "ru": 4, "uk": 4, "el": 6, "ar": 8, "he": 10,
}  # fmt: skip
_ACCENTS = " \u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0323\u030a\u0327\u0332\u030b\u0328\u030c"
_SUPPLEMENTARY = " ¡¢£$¥#§¤‘“«←↑→↓°±²³×µ¶·÷’”»¼½¾¿                ―¹®©™♪₠‰α   ⅛⅜⅝⅞ΩÆĐªĦ ĲĿŁØŒºÞŦŊŉĸæđðħıĳŀłøœßþŧŋ "


def region_of(language: str | None) -> int:
    """A page that names no region relies on where the receiver was sold. The track's language stands in for that."""
    return _REGION_OF_LANGUAGE.get(language or "", 0)


def set_name(region: int, option: int) -> str:
    return _REGIONS.get(region, {}).get(option, _WESTERN[option])


@cache
def character_set(name: str) -> str:
    """The character for each code from 0 to 0x7F. Control codes show as spaces."""
    plain = "".join(map(chr, range(0x20, 0x7F)))
    if name in _ALPHABETS:
        shown = (plain[:0x20] + _ALPHABETS[name]).translate(str.maketrans(_OTHER_CHANGES.get(name, {})))
    else:
        shown = plain.translate(str.maketrans(_NATIONAL_PLACES, _NATIONAL_SUBSETS[name]))
    return " " * 0x20 + shown + " "


def accented(code: int, accent: int) -> str:
    """A Latin letter with one of the 15 accents, or with none if `accent` is 0."""
    if not accent:
        return "@" if code == 0x2A else chr(code)
    return unicodedata.normalize("NFC", chr(code) + _ACCENTS[accent])


def supplementary(code: int) -> str:
    return _SUPPLEMENTARY[code - 0x20]
