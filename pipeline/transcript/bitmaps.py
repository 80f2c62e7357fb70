"""Read the lines of bitmap subtitles, with the matcher that reads the screen."""

import numpy as np

from ...core.arrays import Grey
from ...core.pictures import unpacked
from ...core.records.cues import Cue
from ...core.records.passages import Origin
from ...core.records.samples import Box, Sample
from ...detect.strips import cut, surround
from ...match.learned.reader import reader_for


class Bitmaps:
    """Of one track. A line that stays is not read again. One that grows is, since a word alone may be read worse."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._shown: dict[bytes, str] = {}

    def read(self, cue: Cue) -> tuple[str, ...]:
        self._shown = {picture: self._shown.get(picture) or self._text_of(picture, cue) for picture in cue.pictures}
        return tuple(filter(str.strip, map(self._shown.__getitem__, cue.pictures)))

    def _text_of(self, picture: bytes, cue: Cue) -> str:
        languages = self._origin.languages or ((cue.language,) if cue.language else ())
        return reader_for(languages, self._origin.own_words).read([_strip(unpacked(picture))]).text


def _strip(line: Grey) -> Grey:
    """A line that was cropped to its ink gets the margins that the reader expects."""
    height, width = line.shape
    padded = np.pad(line, height)
    area = surround(Box(height, height, height + width, 2 * height), padded)
    return cut(Sample(0.0, padded), area)
