"""Strips as the detector would cut them, and passages made of them."""

import cv2
import numpy as np
from newsspot.core.pictures import packed, unpacked
from newsspot.core.records.passages import Line, Origin, Passage
from newsspot.core.records.samples import Box
from newsspot.core.records.terms import Term
from newsspot.match.learned.reader import reader_for
from newsspot.match.readings import TermSet
from newsspot.match.render.fonts import FontStack, bundled_fonts
from newsspot.match.render.shaping import render

FONTS = FontStack(bundled_fonts(600))
MARGIN = 18


def strip_of(text, blur=0.0, seed=0):
    """Drawn at twice the size, with all of its ink inside the strip."""
    ink = render(text, FONTS, 48)
    height, width = ink.picture.shape
    above, below = max(ink.baseline + 3, 47), max(height - ink.baseline + 3, 15)
    picture = np.zeros((above + below, width + 4 * MARGIN), np.float32)
    top = above - ink.baseline
    picture[top : top + height, 2 * MARGIN : 2 * MARGIN + width] = ink.picture
    size = round(picture.shape[1] * 32 / len(picture)), 32
    strip = 30 + 0.8 * cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    if blur:
        strip = cv2.GaussianBlur(strip, (0, 0), blur) + np.random.default_rng(seed).normal(0, 6 * blur, strip.shape)
    return strip.clip(0, 255).astype(np.uint8)


def picture_reading(text, languages=("en",), **degrading):
    return reader_for(languages).read([strip_of(line, **degrading) for line in text.split("\n")])


def passage_of(text, languages=("en",), **degrading):
    pictures = tuple(packed(strip_of(line, **degrading)) for line in text.split("\n"))
    strips = [unpacked(picture) for picture in pictures]
    lines = tuple(Line(Box(0, 0, strip.shape[1], 32), strip.shape[1], 0, 1) for strip in strips)
    origin = Origin("one", "one.ts", 0, languages=languages)
    return Passage(origin, "key", 0, "caption", 0, 1, reader_for(languages).read(strips).stored(), lines, pictures)


def met(reading, *texts, **options):
    """The texts that are found, once for each match."""
    return [match.term.text for match in reading.find(TermSet(Term(text, **options) for text in texts))]
