"""Read the lines of bitmap subtitles, with the matcher that reads the screen."""

from typing import NamedTuple

import cv2
import numpy as np

from ...core.arrays import Grey
from ...core.pictures import unpacked
from ...core.records.cues import Cue
from ...core.records.passages import Origin
from ...core.records.samples import Box, Sample
from ...detect.strips import cut, surround
from ...match.language.tags import scripts_of
from ...match.learned.lattices.layout import CERTAIN
from ...match.learned.reader import reader_for

_NARROWEST_SPACE = 0.2  # of a line's height
_LATIN_SQUEEZE = 0.75
"""Reading costs by width, and clean Latin letters are read as well when narrower. Other scripts are not."""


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
        self._shown = {
            picture: self._shown.get(picture) or self._read_line(unpacked(picture), languages)
            for picture in cue.pictures
        }
        texts = [self._shown[picture].text for picture in cue.pictures]
        return tuple(filter(str.strip, texts))

    def _read_line(self, pixels: Grey, languages: tuple[str, ...]) -> _Line:
        reader = reader_for(languages, self._origin.own_words)
        squeeze = _squeeze_for(languages)
        for old in self._shown.values():
            added = _words_added(old.pixels, pixels) if old.text else None
            if added is not None:
                words = reader.best_line(_strip(added, squeeze))
                if words.text and words.certainties.min() >= CERTAIN:  # or else they may need the rest of their line
                    return _Line(pixels, f"{old.text} {words.text}")
        return _Line(pixels, reader.read([_strip(pixels, squeeze)]).text)


def _words_added(old: Grey, new: Grey) -> Grey | None:
    """The rest of a line that has another at one of its ends, with a space between them."""
    width, space = old.shape[1], round(_NARROWEST_SPACE * len(new))
    if new.shape[1] <= width + space:
        return None
    # A script that runs from right to left grows at the left.
    for kept, gap, rest in (
        (new[:, :width], new[:, width : width + space], new[:, width + space :]),
        (new[:, -width:], new[:, -width - space : -width], new[:, : -width - space]),
    ):
        if _holds(kept, old) and gap.max(initial=0) < old.max() / 4:
            return rest
    return None


def _holds(taller: Grey, line: Grey) -> bool:
    """Lines are cropped to their ink, so a new word may have added rows above or below."""
    height = len(line)
    return any(np.array_equal(taller[top : top + height], line) for top in range(len(taller) - height + 1))


def _squeeze_for(languages: tuple[str, ...]) -> float:
    scripts = {script for language in languages for script in scripts_of(language)}
    return _LATIN_SQUEEZE if scripts == {"Latn"} else 1.0


def _strip(line: Grey, squeeze: float) -> Grey:
    """A line that was cropped to its ink gets the margins that the reader expects."""
    height, width = line.shape
    padded = np.asarray(cv2.copyMakeBorder(line, height, height, height, height, cv2.BORDER_CONSTANT), np.uint8)
    area = surround(Box(height, height, height + width, 2 * height), padded)
    strip = cut(Sample(0.0, padded), area)
    return np.asarray(cv2.resize(strip, None, fx=squeeze, fy=1, interpolation=cv2.INTER_AREA))
