"""Turn a cropped picture of a word into terms to search for."""

from collections.abc import Sequence

import numpy as np

from ..core.errors import UsageError
from ..core.records import Sample
from ..detect.lines import find_lines
from ..detect.strips import LINE_HEIGHT, cut, resized, surround
from ..ingest.files.source import Still
from ..match.learned.lattice import FOREIGN
from ..match.learned.reader import Reader
from ..match.looks import look_term, shapes_between
from ..match.render.glyphs import CLOSED, UNSPACED

_WIDEST, _MOST_GLYPHS = 40, 200  # the first in heights


def looks_in(path: str, readers: Sequence[Reader]) -> list[str]:
    """What each reader sees in it."""
    with Still(path) as still:
        picture = next(still.samples())[1].picture
    if picture.shape[1] > _WIDEST * len(picture):
        raise UsageError(f"{path}: more than {_WIDEST} times as wide as it is high; crop it to a few words")
    small = resized(picture)
    ground = float(np.median(np.r_[small[0], small[-1], small[:, 0], small[:, -1]]))
    padded = np.pad(small, LINE_HEIGHT, constant_values=round(ground))
    line = max(find_lines(padded), key=lambda line: line.width, default=None)
    strip = cut(Sample(0, padded), surround(line, padded)) if line else padded[LINE_HEIGHT:-LINE_HEIGHT]
    looks = {
        look_term("", UNSPACED if reader.is_unspaced else CLOSED, shapes)
        for reader in readers
        if 0 < len(shapes := shapes_between(reader.read(strip).lattice)) <= _MOST_GLYPHS and FOREIGN not in shapes
    }
    if not looks:
        raise UsageError(f"{path}: shows no clear word in the archive's scripts; crop it to one line")
    return sorted(looks)
