"""Set random lines of text as broadcasters and printers do, and remember where each word went."""

import random
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from newsspot.core.arrays import Grey
from newsspot.match.render.fonts import Font, FontStack
from newsspot.match.render.shaping import PlacedGlyph, draw, shape

from .scripts import Script
from .setting import JOINED, Setting

_AFTER = (
    ",",
    ",",
    ".",
    ".",
    ":",
    ":",
    ";",
    "!",
    "?",
    "'",
    "’",
    '"',
    "”",
    ")",
    "...",
    "%",
    "।",
    "،",
    "؟",
    "，",
    "。",
    "።",
)
_BEFORE = ("(", '"', "“", "'", "‘", "#", "@", "$", "[", "«")
_BETWEEN = ("-", "-", "'", "’", "/", ".", ",", ":", "—")
_ALONE = ("-", "–", "|", "•", "•", ":", "&", "/", "■", "►", "●", "»", "*", "+")
# Newspaper and TV faces stack these, but few open fonts do unless asked.
_LIGATURES = {"لج": "\ufcc9", "لح": "\ufcca", "لخ": "\ufccb", "لم": "\ufccc"}
_ARABIC_POINTS = "\u064e\u064f\u0650\u0651\u0652\u064b"
Weigh = Callable[[str], float]


class Token(NamedTuple):
    """A word or a sign, and the pixels between which it lies."""

    text: str
    left: float
    right: float


@dataclass
class Line:
    ink: Grey
    tokens: list[Token]
    em: float
    depth: float


class Typesetter:
    """One font, case and spacing."""

    def __init__(
        self, script: Script, latin: Script, rng: random.Random, printed: bool = False, difficulty: Weigh | None = None
    ) -> None:
        self.script, self.latin, self.rng, self.difficulty = script, latin, rng, difficulty
        self.language = rng.choice(script.languages)
        self.font = script.font(rng)
        self.second_font = latin.font(rng)
        cased = script.code in ("Latn", "Cyrl", "Grek", "Armn")
        self.case = rng.choice(("upper", "upper", "title", "sentence", "sentence", "sentence")) if cased else "sentence"
        joined = script.code in JOINED
        self.tracking = 0.0 if joined or rng.random() < 0.6 else rng.triangular(-0.05, 0.12, 0)
        tight = script.name == "nastaliq"
        self.space = rng.uniform(-0.04, 0.32) if tight else rng.triangular(0.16, 0.55, 0.22) + 2 * max(self.tracking, 0)
        self.setting = Setting.drawn(script.code, printed, rng)
        self.space += 1.5 * self.setting.aside
        self.foreign = rng.choice((0, 0, 0, 0, 0.05, 0.2)) if script.code != "Latn" else 0

    def line(self, em: float, width: float) -> Line:
        """Whole words, up to about `width` pixels."""
        placed: list[tuple[str, list[PlacedGlyph], float, float]] = []
        x = 0.0
        for text, gap in self._tokens():
            font = self._font_for(text)
            if font is None:
                continue
            glyphs, advance = shape(
                text, FontStack([font]), self.tracking, "ur" if self.script.name == "nastaliq" else ""
            )
            glyphs, advance = self.setting.applied(glyphs, advance, self.rng)
            x += gap if placed else 0
            placed.append((text, glyphs, x, x + advance))
            x += advance
            if x * em >= width and text[0].isalnum():
                break
        if self.script.right_to_left:
            placed = [(text, glyphs, x - right, x - left) for text, glyphs, left, right in reversed(placed)]
        ink = draw([glyph._replace(x=glyph.x + left) for _, glyphs, left, _ in placed for glyph in glyphs], em)
        tokens = [Token(text, left * em + ink.left, right * em + ink.left) for text, _, left, right in placed]
        return Line(self._reweighted(ink.picture, em), tokens, em, len(ink.picture) - ink.baseline)

    def _font_for(self, text: str) -> Font | None:
        fonts = (self.font, self.second_font) if text.isascii() or not text[0].isalnum() else (self.font,)
        letters = text.replace("\u200c", "").replace("\u200d", "")
        return next((font for font in fonts if font.covers(letters)), None)

    def _reweighted(self, ink: Grey, em: float) -> Grey:
        """Bolder or lighter strokes, since many scripts have few weights to train on."""
        chance = self.rng.random()
        if em < 24 or chance > 0.36:
            return ink
        kernel = np.ones(self.rng.choice(((2, 2), (1, 2), (1, 2), (2, 1))), np.uint8)
        if chance < 0.24:
            return np.asarray(cv2.dilate(ink, kernel))
        return np.asarray(cv2.addWeighted(cv2.erode(ink, kernel), 0.7, ink, 0.3, 0))

    def _tokens(self) -> Iterator[tuple[str, float]]:
        """Words and signs without end, each with the gap before it in ems."""
        rng = self.rng
        for count in range(10_000):
            run_on = self.script.unspaced and rng.random() < 0.85
            gap = 0.0 if run_on else self.space * rng.uniform(0.9, 1.1) + (rng.random() < 0.04) * rng.uniform(0, 2)
            chance = rng.random()
            if chance < 0.03:
                yield rng.choice(_BEFORE), max(gap, self.space)
                gap = 0.0
            elif chance < 0.06:
                yield rng.choice(_BETWEEN), 0.0
                gap = 0.0
            elif chance < 0.1:
                gap = self.space * rng.uniform(1, 2.5)
                yield rng.choice(_ALONE), gap
            elif chance < 0.2:
                yield rng.choice(_AFTER), rng.choice((0, 0, 0, 0.15))
            word = self._word() if count < 200 else "0"  # a font that lacks the language must still end its line
            yield word, max(gap, 0.15) if word.isascii() and self.script.code != "Latn" else gap
            if self.script.code == "Latn" and rng.random() < 0.1:  # a possessive, kerned as fonts kern it
                yield rng.choice("'’"), rng.uniform(-0.06, 0.01)
                yield "S" if word.isupper() else "s", rng.uniform(-0.08, 0.01)

    def _word(self) -> str:
        rng = self.rng
        if rng.random() < 0.045:
            return str(rng.randrange(10 ** rng.randint(1, 4)))
        if rng.random() < self.foreign:
            return rng.choice((str.upper, str.title))(self.latin.word(self.latin.languages[0], rng))
        word = self.script.word(self.language, rng)
        if self.difficulty and rng.random() < 0.5:
            words = [word, *(self.script.word(self.language, rng) for _ in range(3))]
            word = rng.choices(words, [*map(self.difficulty, words)])[0]
        if self.script.name == "arabic" and (joined := _LIGATURES.get(word[1:3])) and word[0] == "ا" and word[3:]:
            word = f"ا{joined}\u200d{word[3:]}" if self.font.covers(joined) and rng.random() < 0.6 else word
        if self.script.code == "Arab" and rng.random() < 0.08:
            at = rng.randint(1, len(word))
            stretched = self.script.name == "arabic" and at < len(word) and word[at - 1] in "بتجحسشصعفقكمنهي"
            word = word[:at] + ("\u0640" * rng.randint(1, 3) if stretched else rng.choice(_ARABIC_POINTS)) + word[at:]
        if self.script.code == "Geor":
            return word
        if self.case == "upper" or rng.random() < 0.03:
            return unicodedata.normalize("NFC", word.upper())
        return word.title() if self.case == "title" or rng.random() < 0.18 else word
