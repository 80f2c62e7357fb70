"""Text as it is written, in the characters that the encoder is trained to tell apart."""

import unicodedata

import regex

BULLET = "•"
SIGNS = (
    *".,:;!?'\"()[]-/&%#@+*|=_°~<>·•«»¿¡",
    *"$£€₹¥₩₽₺₪",
    *"،؛؟۔٪",  # Arabic script
    *"।॥",  # Indic scripts
    *"。、《》「」【】",  # Chinese and Japanese
    *"።፣፤፡",  # Ethiopic
    *"។၊။",  # Khmer and Myanmar
)
"""Every character that is read besides letters, marks and digits."""

# Fonts draw these in too many ways for sight to part them, so each group is read as its key.
_LOOK_ALIKES = {
    "'": "‘’‛ʼʻ′`׳",
    '"': "“”„‟״〝〞",
    "-": "‐‒–—―−־",
    "/": "⁄∕",
    ",": "٫٬",
    "|": "¦│┃",
    "~": "〜∼",
    "<": "‹〈",
    ">": "›〉",
    "·": "・‧∙⋅",
    "「": "『",
    "」": "』",
    BULLET: "■□▪◼►▶▸◄◀▲▼●○◆◇♦★❖➤",
}
_READ_AS = {ord(character): sign for sign, group in _LOOK_ALIKES.items() for character in group}

# Joiners, tatweel, and the vowel points of Arabic and Hebrew.
_UNREAD = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640\u064b-\u0652\u0670\u05b0-\u05bd]")
_OTHER = regex.compile(r"[^\p{L}\p{M}\p{N}" + regex.escape("".join(SIGNS)) + "]+")

_CHILLUS = dict(zip("ണനരലള", "ൺൻർൽൾ", strict=True))
_OLD_CHILLU = regex.compile("([ണനരലള])\u0d4d\u200d")

# Before another letter, the Persian yeh and kaf have exactly the shapes of the Arabic ones.
_ARABIC_TWINS = {"ی": "ي", "ک": "ك"}
_JOINED_TWIN = regex.compile(r"[یک](?=[\p{M}\u200d]*[\p{Script=Arabic}&&\p{L}--ء])", regex.V1)


def written(text: str) -> str:
    """Text as the encoder sees it: with its case, accents, digits and `SIGNS`, and single spaces for all else.

    Compatibility forms are taken apart, so an ellipsis is three full stops and a full-width comma is a comma.
    """
    text = _OLD_CHILLU.sub(lambda found: _CHILLUS[found[1]], text)
    text = unicodedata.normalize("NFKC", text)
    text = _JOINED_TWIN.sub(lambda found: _ARABIC_TWINS[found[0]], text)
    text = text.replace("ی", "ى")  # at a word's end it has no dots, and so is drawn as an alef maksura
    text = text.replace("ه\u0654", "ۀ")  # the Persian ezafe is typed in both ways
    text = unicodedata.normalize("NFC", _UNREAD.sub("", text)).translate(_READ_AS)
    return _OTHER.sub(" ", text).strip()
