"""Turn a cropped picture of a word into terms to search for."""

from collections.abc import Iterable

import numpy as np

from ..core.arrays import Grey
from ..core.errors import UsageError
from ..core.records.samples import Sample
from ..core.records.terms import LONGEST_TERM
from ..core.wording import DOUBT, clear_letters
from ..detect.lines import find_lines
from ..detect.strips import LINE_HEIGHT, cut, resized, surround
from ..ingest.files.source import open_source
from ..match.learned.reader import reader_for

_WIDEST = 40  # in heights


def words_in_picture(path: str, read_in: Iterable[tuple[tuple[str, ...], tuple[str, ...]]]) -> list[str]:
    """What is read in it with each of the archive's sets of languages and own words."""
    strip, texts = _strip_of(path), set[str]()
    for languages, own_words in read_in:
        reading = reader_for(languages, own_words).read([strip])
        if clear_letters(reading.wording) > reading.wording.count(DOUBT) and len(reading.text) <= LONGEST_TERM:
            texts.add(reading.text.rstrip("*"))
    if not texts:
        raise UsageError(f"{path}: shows no clear word; crop it to one line")
    return sorted(texts)


def _strip_of(path: str) -> Grey:
    with open_source(path) as source:
        picture = next(item for _, item in source.samples() if isinstance(item, Sample)).picture
    if picture.shape[1] > _WIDEST * len(picture):
        raise UsageError(f"{path}: more than {_WIDEST} times as wide as it is high; crop it to a few words")
    # The detector expects room round a line, so the crop is set on more of its own background.
    small = resized(picture)
    background = round(float(np.median(np.r_[small[0], small[-1], small[:, 0], small[:, -1]])))
    padded = Sample(0, np.pad(small, LINE_HEIGHT, constant_values=background))
    line = max(find_lines(padded), key=lambda line: line.width, default=None)
    return cut(padded, surround(line, padded.picture)) if line else padded.picture[LINE_HEIGHT:-LINE_HEIGHT]
