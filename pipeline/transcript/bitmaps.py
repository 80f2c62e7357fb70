"""Read the lines of bitmap subtitles, with the matcher that reads the screen."""

from typing import NamedTuple

import cv2
import numpy as np

from ...core.arrays import Grey
from ...core.records.cues import Cue
from ...core.records.passages import Origin
from ...core.records.samples import Box, Sample
from ...core.text import is_right_to_left
from ...detect.strips import cut, surround
from ...match.language.tags import scripts_of
from ...match.learned.encoding.features import learned_columns
from ...match.learned.lattices.layout import CERTAIN
from ...match.learned.lattices.lines import LineReading
from ...match.learned.reader import reader_for

_NARROWEST_SPACE = 0.2  # of a line's height
_FAINTEST_INK = 0.25  # of a line's brightest pixel
_LATIN_SQUEEZE = 0.75
"""Reading costs by width, and clean Latin letters are read as well when narrower. Not all scripts are."""


class _Line(NamedTuple):
    pixels: Grey
    text: str


class Bitmaps:
    """Of one track. A line that stays is not read again, and of one that grows only the new words are."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._shown: dict[bytes, _Line] = {}

    def read(self, cue: Cue) -> tuple[str, ...]:
        languages = self._origin.languages or ((cue.language,) if cue.language else ())
        self._shown = {picture: self._shown.get(picture) or self._line(picture, languages) for picture in cue.pictures}
        texts = [self._shown[picture].text for picture in cue.pictures]
        return tuple(filter(str.strip, texts))

    def _line(self, picture: bytes, languages: tuple[str, ...]) -> _Line:
        pixels = np.asarray(cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)
        for old in self._shown.values():
            added = _words_added(old, pixels)
            if added is not None:
                words = self._reading(added, languages)
                if words.text and words.certainties.min() >= CERTAIN:  # or else they may need the rest of their line
                    return _Line(pixels, f"{old.text} {words.text}")
        return _Line(pixels, self._reading(pixels, languages).text)

    def _reading(self, pixels: Grey, languages: tuple[str, ...]) -> LineReading:
        reader = reader_for(languages, self._origin.own_words)
        is_latin = {script for language in languages for script in scripts_of(language)} == {"Latn"}
        strip = _strip(pixels, _LATIN_SQUEEZE if is_latin else 1.0)
        # A subtitle seldom comes again, so it is kept out of the lines that the reader remembers.
        return reader.best_line(strip, first_look=reader.read_columns(learned_columns(strip)))


def _words_added(old: _Line, new: Grey) -> Grey | None:
    """The rest of the new line, if it begins with the old one and a space."""
    width, space = old.pixels.shape[1], round(_NARROWEST_SPACE * len(new))
    if not old.text or new.shape[1] <= width + space:
        return None
    if any(map(is_right_to_left, old.text)):
        rest, gap, kept = np.hsplit(new, [-width - space, -width])
    else:
        kept, gap, rest = np.hsplit(new, [width, width + space])
    has_space = gap.max(initial=0) < _FAINTEST_INK * new.max()
    return rest if has_space and _holds(kept, old.pixels) else None


def _holds(taller: Grey, line: Grey) -> bool:
    """Lines are cropped to their ink, so a new word may have added rows above or below."""
    height = len(line)
    return any(np.array_equal(taller[top : top + height], line) for top in range(len(taller) - height + 1))


def _strip(line: Grey, squeeze: float) -> Grey:
    """A line that was cropped to its ink gets the margins that the reader expects."""
    height, width = line.shape
    padded = np.asarray(cv2.copyMakeBorder(line, height, height, height, height, cv2.BORDER_CONSTANT), np.uint8)
    area = surround(Box(height, height, height + width, 2 * height), padded)
    strip = cut(Sample(0.0, padded), area)
    return np.asarray(cv2.resize(strip, None, fx=squeeze, fy=1, interpolation=cv2.INTER_AREA))
