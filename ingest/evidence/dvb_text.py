"""Text in DVB tables, whose first bytes may choose a character set (ETSI EN 300 468, annex A)."""

import unicodedata

_CHARACTER_SETS = {0x11: "utf-16-be", 0x12: "euc-kr", 0x13: "gb2312", 0x14: "utf-16-be", 0x15: "utf-8"}
_CHARACTER_SETS |= {first: f"iso8859-{first + 4}" for first in range(0x01, 0x0C) if first != 0x08}

# The default set is ISO 6937, which Python lacks. In it, an accent comes before its letter.
_ACCENTS = {
    0xC1: "\u0300", 0xC2: "\u0301", 0xC3: "\u0302", 0xC4: "\u0303", 0xC5: "\u0304", 0xC6: "\u0306", 0xC7: "\u0307",
    0xC8: "\u0308", 0xCA: "\u030a", 0xCB: "\u0327", 0xCD: "\u030b", 0xCE: "\u0328", 0xCF: "\u030c",
}  # fmt: skip
_FROM_A0 = " ¡¢£€¥ §¤‘“«←↑→↓°±²³×µ¶·÷’”»¼½¾¿"
_FROM_D0 = "―¹®©™♪¬¦    ⅛⅜⅝⅞ΩÆĐªĦ ĲĿŁØŒºÞŦŊŉĸæđðħıĳŀłøœßþŧŋ-"
_LATIN = dict(enumerate(_FROM_A0, 0xA0)) | dict(enumerate(_FROM_D0, 0xD0))
_LINE_BREAKS = "\x8a\ue08a"


def text_of(data: bytes) -> str:
    """On one line. Empty if its character set is unknown, as where it is compressed."""
    if not data or data[0] >= 0x20:
        return plain(_iso_6937(data))
    if data[0] == 0x10 and len(data) >= 3 and data[2] in range(1, 16) and data[2] != 12:
        return plain(data[3:].decode(f"iso8859-{data[2]}", "replace"))
    return plain(data[1:].decode(_CHARACTER_SETS[data[0]], "replace")) if data[0] in _CHARACTER_SETS else ""


def _iso_6937(data: bytes) -> str:
    letters, accent = [], ""
    for byte in data:
        if byte in _ACCENTS:
            accent = _ACCENTS[byte]
        else:
            letters.append(_LATIN.get(byte, chr(byte)) + accent)
            accent = ""
    return unicodedata.normalize("NFC", "".join(letters))


def plain(text: str) -> str:
    """Without control codes, such as those for emphasis."""
    spaced = "".join(" " if letter in _LINE_BREAKS else letter for letter in text)
    return " ".join("".join(one for one in spaced if unicodedata.category(one) not in ("Cc", "Co", "Cs")).split())
