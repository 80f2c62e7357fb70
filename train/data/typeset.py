"""Set random lines of text as broadcasters and printers do, and remember where each word went."""

import random
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from newsspot.core.arrays import Grey
from newsspot.match.render.fonts import Font, FontStack, reference_fonts
from newsspot.match.render.shaping import PlacedGlyph, draw, shape

from .figures import figure, latin_form
from .graphite import needs_graphite, shape_right_to_left
from .scripts import Script
from .setting import JOINED, Setting, resized
from .telugu import LeftRa

# A sign that is listed more than once is drawn that much more often.
_AFTER = (*",,,,,....::::;!!??'’\"”))]*»", "...", "...", "…", '."', ',"', ".”", "?”", "!!", "..")
_BEFORE = "((\"\"““''‘‘[«„#¿¡<"
_BETWEEN = "-----'’//.,:—–&_+·"
_ALONE = "---––—||||•••••::&&//■■▪►▶●●◆▲▼★»«*+=>~·"
_INDIC_STOPS = "।।।।।॥"
_OWN_AFTER: dict[str, Sequence[str]] = {
    "Arab": (*"،،،،،؟؟؛۔۔»", "؟؟"),
    "Deva": _INDIC_STOPS,
    "Beng": _INDIC_STOPS,
    "Guru": _INDIC_STOPS,
    "Orya": _INDIC_STOPS,
    "Hani": "，，，，，。。。、、、：：！？；）》》」」】”·",
    "Hang": "…·····’”]",
    "Ethi": "።።።፣፣፤፡",
    "Khmr": "។",
    "Mymr": "၊။",
}
_OWN_BEFORE = {"Hani": "（《《「「【““", "Hang": "‘“["}
_MIRRORED = str.maketrans("()[]«»<>", ")(][»«><")
# Newspaper and TV faces stack these, but few open fonts do unless asked.
_LIGATURES = {"لج": "\ufcc9", "لح": "\ufcca", "لخ": "\ufccb", "لم": "\ufccc"}
_LIGATURE_END = re.compile("(?<=[اآدڈذرڑزژوے])(?=[آ-غف-يٹ-ے])")
_ARABIC_POINTS = "\u064e\u064f\u0650\u0651\u0652\u064b"
_ARABIC_SIGNS, _IN_ARABIC_NUMBER = {",": "٬", ".": "٫", "%": "٪"}, re.compile(r"(?<=\d)(?:[,.](?=\d)|%)")
_SMALL_CAPITAL_HEIGHT = 0.78

type Weigh = Callable[[str], float]


class Piece(NamedTuple):
    """A word, a sign or a part of either, with the room before it in ems."""

    text: str
    room: float
    follows_space: bool


class Token(NamedTuple):
    """A piece on its line: the pixels between which it lies, and whether there is a space to its left."""

    text: str
    left: float
    right: float
    has_space_to_left: bool


@dataclass
class Line:
    ink: Grey
    tokens: list[Token]
    em: float
    depth: float


@cache
def _stack(font: Font) -> FontStack:
    return FontStack([font])


@cache
def _confuses_digits(font: Font, *own_digits: str) -> bool:
    """Whether a font draws the same digits for a script's own as for ASCII's, so that one label would be wrong."""
    sevens = ["7"] + [digits[7] for digits in own_digits[:1] if font.covers(digits)]
    extents = {font.shaper.get_glyph_extents(font.shaper.get_nominal_glyph(ord(seven)) or 0) for seven in sevens}
    return len(extents) < len(sevens)


class Typesetter:
    """One font, case and spacing."""

    def __init__(
        self, script: Script, latin: Script, rng: random.Random, printed: bool = False, difficulty: Weigh | None = None
    ) -> None:
        self.script, self.latin, self.rng, self.difficulty = script, latin, rng, difficulty
        self.language = rng.choice(script.languages)
        self.font = script.font(rng)
        self.second_font = latin.font(rng)
        self.case = self._drawn_case()
        self.tracking = self._drawn_tracking()
        self.setting = Setting.drawn(script.code, printed, rng)
        if script.name == "nastaliq":
            self.space = rng.uniform(-0.08, 0.32)
        else:
            self.space = rng.triangular(0.16, 0.55, 0.22) + 2 * max(self.tracking, 0) + 1.5 * self.setting.aside
        # Urdu typesetting often leaves as much room between a word's ligatures as between words.
        self.inner_space = (
            rng.uniform(0, max(self.space, 0.1)) if script.name == "nastaliq" and rng.random() < 0.5 else 0
        )
        self.left_ra = LeftRa.drawn(self.font, rng) if script.code == "Telu" and rng.random() < 0.45 else None
        self.foreign_share = rng.choice((0, 0, 0, 0, 0.05, 0.2)) if script.code != "Latn" else 0
        self.figure_share = rng.choice((0.03, 0.03, 0.06, 0.3))
        self.digits = rng.choice(script.digits) if script.digits and rng.random() < 0.55 else "0123456789"

    def _drawn_case(self) -> str:
        rng = self.rng
        if self.script.code == "Geor":
            return "upper" if rng.random() < 0.4 and self.font.covers("Ა") else "none"
        if self.script.code == "Latn" and rng.random() < 0.03:
            return "small capitals"
        if self.script.code in ("Latn", "Cyrl", "Grek", "Armn"):
            return rng.choice(("upper", "upper", "title", "sentence", "sentence", "sentence"))
        return "none"

    def _drawn_tracking(self) -> float:
        rng = self.rng
        if self.script.code == "Hani" and rng.random() < 0.1:
            return rng.uniform(0.15, 1.2)
        if self.case == "upper" and rng.random() < 0.04:
            return rng.uniform(0.12, 0.35)
        if self.script.code in JOINED or rng.random() < 0.6:
            return 0.0
        return rng.triangular(-0.05, 0.12, 0)

    def line(self, em: float, width: float) -> Line:
        """Whole words, up to about `width` pixels."""
        placed: list[tuple[Piece, list[PlacedGlyph], float]] = []
        length = 0.0
        for pieces in self._groups():
            fonts = [self._font_for(piece.text) for piece in pieces]
            if None in fonts:
                continue
            for piece, font in zip(pieces, filter(None, fonts), strict=True):
                glyphs, advance = self._shaped(piece.text, font)
                placed.append((piece, glyphs, advance))
                length += piece.room + advance
            if length * em >= width:
                break
        return self._drawn(placed, em)

    def _drawn(self, placed: list[tuple[Piece, list[PlacedGlyph], float]], em: float) -> Line:
        # The room before a piece lies to its right in a right-to-left line.
        owners = [piece for piece, _, _ in placed]
        if self.script.right_to_left:
            placed = placed[::-1]
            owners = [owners[0], *owners[:0:-1]]
        glyphs, edges, x = [], [], 0.0
        for (_, own_glyphs, advance), owner in zip(placed, owners, strict=True):
            x += owner.room
            glyphs += [PlacedGlyph(font, glyph, x + along, up) for font, glyph, along, up in own_glyphs]
            edges.append((x, x + advance))
            x += advance
        ink = draw(glyphs, em)
        tokens = [
            Token(piece.text, left * em + ink.left, right * em + ink.left, owner.follows_space)
            for (piece, _, _), (left, right), owner in zip(placed, edges, owners, strict=True)
        ]
        return Line(self._reweighted(ink.picture, em), tokens, em, len(ink.picture) - ink.baseline)

    def _shaped(self, text: str, font: Font) -> tuple[list[PlacedGlyph], float]:
        if self.case == "small capitals" and text.isalpha():
            full_size = self.rng.randint(0, 1)
            initial, start = shape(text[:full_size], _stack(font), self.tracking)
            rest, advance = shape(text[full_size:], _stack(resized(font, _SMALL_CAPITAL_HEIGHT)), self.tracking)
            return initial + [glyph._replace(x=glyph.x + start) for glyph in rest], start + advance
        language = "ur" if self.script.name == "nastaliq" else "sr" if self.language.tag == "sr-Cyrl" else ""
        if needs_graphite(font) and text[0].isalpha() and not text.isascii():
            glyphs, advance = shape_right_to_left(text, font)
        elif self.left_ra and "్ర" in text:
            glyphs, advance = self.left_ra.shape(text, font)
        else:
            glyphs, advance = shape(text, _stack(font), self.tracking, language)
        return self.setting.applied(glyphs, advance, self.rng) if text[0].isalpha() else (glyphs, advance)

    def _font_for(self, text: str) -> Font | None:
        letters = text.replace("\u200c", "").replace("\u200d", "")
        has_digit = any(letter.isdecimal() for letter in letters)
        if self.font.covers(letters) and not (has_digit and _confuses_digits(self.font, *self.script.digits)):
            return self.font
        if text.isascii() or not text[0].isalpha():
            for font in (self.second_font, reference_fonts().font_for(text[0])):
                if font.covers(letters) and not (has_digit and _confuses_digits(font, *self.script.digits)):
                    return font
        return None

    def _reweighted(self, ink: Grey, em: float) -> Grey:
        """Bolder or lighter strokes, since many scripts have few weights to train on."""
        chance = self.rng.random()
        if self.script.name == "nastaliq" and chance > 0.7:  # broadcasters' Nastaliq is heavier than any open font
            return np.asarray(cv2.dilate(ink, np.ones((2, 2), np.uint8)))
        if em < 24 or chance > 0.36:
            return ink
        kernel = np.ones(self.rng.choice(((2, 2), (1, 2), (1, 2), (2, 1))), np.uint8)
        if chance < 0.24:
            return np.asarray(cv2.dilate(ink, kernel))
        return np.asarray(cv2.addWeighted(cv2.erode(ink, kernel), 0.7, ink, 0.3, 0))

    def _groups(self) -> Iterator[list[Piece]]:
        """Words without end, each with the signs around it."""
        rng, code = self.rng, self.script.code
        is_joined = False
        for count in range(10_000):
            texts = self._texts() if count < 200 else ["0"]  # a font that lacks the language must still end its line
            before, after, alone = [], [], []
            if rng.random() < 0.04:
                before = [self._sign(_OWN_BEFORE.get(code), _BEFORE)]
            joins_next = False
            chance = rng.random()
            if chance < 0.14:
                after = [self._sign(_OWN_AFTER.get(code), _AFTER)]
            elif chance < 0.17:
                after, joins_next = [rng.choice(_BETWEEN)], True
            elif chance < 0.21:
                alone = [rng.choice(_ALONE)]
            runs_on = self.script.unspaced and rng.random() < (0.6 if texts[0].isascii() else 0.88)
            first, *others = before + texts + after
            pieces = [Piece(first, 0, False) if is_joined or runs_on else self._spaced(first)]
            pieces += [Piece(text, rng.uniform(-0.04, 0.03), False) for text in others]
            if self.inner_space:
                pieces = [part for piece in pieces for part in self._ligatures(piece)]
            if after and not joins_next and rng.random() < 0.08:  # French and Hindi set a space before some signs
                pieces[-1] = self._spaced(after[0])
            yield pieces + [self._spaced(sign) for sign in alone]
            if alone:
                yield [self._spaced(self._word())]
            is_joined = joins_next

    def _ligatures(self, piece: Piece) -> list[Piece]:
        first, *others = _LIGATURE_END.split(piece.text)
        rooms = (self.inner_space * self.rng.uniform(0.3, 1.1) for _ in others)
        return [piece._replace(text=first), *(Piece(text, next(rooms), False) for text in others)]

    def _sign(self, own: Sequence[str] | None, shared: Sequence[str]) -> str:
        sign = self.rng.choice(own if own and self.rng.random() < 0.6 else shared)
        return sign.translate(_MIRRORED) if self.script.right_to_left else sign

    def _spaced(self, text: str) -> Piece:
        room = self.space * self.rng.uniform(0.9, 1.1)
        if self.rng.random() < 0.05:
            room += self.rng.uniform(0, 2)
        if text.isascii():  # even Nastaliq leaves room around these
            room = max(room, 0.15)
        return Piece(text, room, True)

    def _texts(self) -> list[str]:
        """A word, or what stands in a word's place."""
        rng = self.rng
        if rng.random() < self.figure_share:
            text = figure(rng).translate(str.maketrans("0123456789", self.digits))
            has_own_signs = self.script.code == "Arab" and not self.digits.isascii() and rng.random() < 0.4
            return [_IN_ARABIC_NUMBER.sub(lambda found: _ARABIC_SIGNS[found[0]], text) if has_own_signs else text]
        is_latin = self.script.code == "Latn"
        if rng.random() < (0.08 if is_latin else self.foreign_share / 3):
            texts = latin_form(rng, self._english_word)
            texts = [text.upper() for text in texts] if self.case == "upper" and rng.random() < 0.8 else texts
            return ["".join(texts)] if self.script.right_to_left else texts
        if rng.random() < self.foreign_share:
            return [rng.choice((str.upper, str.title))(self._english_word())]
        if self.language.tag == "en" and rng.random() < 0.03:
            return ["I"]  # a sans-serif font draws it as an l or a bar, but alone it is far commoner than they are
        word = self._word()
        if is_latin and rng.random() < 0.08:
            ending = rng.choice("''’’") + rng.choice(("s", "s", "s", "s", "t", "t", "ll", "re", "ve"))
            return [word + (ending.upper() if word.isupper() else ending)]
        return [word]

    def _english_word(self) -> str:
        return self.latin.word(self.latin.languages[0], self.rng)

    def _word(self) -> str:
        rng = self.rng
        word = self._cased(self.script.word(self.language, rng))
        if self.difficulty and rng.random() < 0.5:
            words = [word] + [self._cased(self.script.word(self.language, rng)) for _ in range(2)]
            word = rng.choices(words, [self.difficulty(word) for word in words])[0]
        if self.script.name == "arabic" and len(word) > 3 and word[0] == "ا" and word[1:3] in _LIGATURES:
            ligature = _LIGATURES[word[1:3]]
            if self.font.covers(ligature) and rng.random() < 0.6:
                word = f"ا{ligature}\u200d{word[3:]}"
        if self.script.code == "Arab" and rng.random() < 0.08:
            at = rng.randint(1, len(word))
            stretched = self.script.name == "arabic" and at < len(word) and word[at - 1] in "بتجحسشصعفقكمنهي"
            word = word[:at] + ("\u0640" * rng.randint(1, 3) if stretched else rng.choice(_ARABIC_POINTS)) + word[at:]
        return word

    def _cased(self, word: str) -> str:
        if self.case == "none":
            return word
        if self.case in ("upper", "small capitals") or self.rng.random() < 0.04:
            return self._capitals(word)
        if self.rng.random() < (0.85 if self.case == "title" else 0.22):
            return self._capitals(word[0], keeps_accents=True) + word[1:]
        return word

    def _capitals(self, text: str, keeps_accents: bool = False) -> str:
        if self.language.tag in ("tr", "aze"):
            text = text.replace("i", "İ")
        if "ß" in text and self.rng.random() < 0.4:
            text = text.replace("ß", "ẞ")
        if self.script.code == "Grek" and not keeps_accents:
            text = unicodedata.normalize("NFD", text).replace("\u0301", "")
        return unicodedata.normalize("NFC", text.upper())
