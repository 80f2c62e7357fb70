"""One line's text and lattice, and the joining of a passage's lines."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
import regex

from ....core.arrays import Floats, Ints
from ....core.text import WORD, fold_word, is_unspaced
from ...language.conventions import as_typed
from ...language.lexicon import Lexicon, surprise_of
from ...render.glyphs import BLANK, GAP
from ...render.order import text_of
from ..encoding.bank import Bank
from .decoding import likeliest_glyphs
from .lattice import Cells, Lattice
from .layout import coded, column_offsets, decoded

_ROOM_AT_EDGE = 6  # columns from the strip's edge to the middle of a glyph that surely has no neighbour there
_LONG_TEXT = 6  # letters
_SHORTEST_WORD = 7.0  # nats: three letters, or two Chinese characters
_LEAST_CERTAINTY_ALONE, _LEAST_CERTAINTY_OF_TWO, _LEAST_CERTAINTY = 0.95, 0.65, 0.4
_NOT_AT_AN_END = {" ", "•", "|", "·", "_"}  # these belong to the plate there, and not to the text
_BROKEN_WORD = regex.compile(r"\p{L}\p{M}*-$")


class LineReading(NamedTuple):
    """`columns` and `certainties` have an entry for each character of `text`."""

    text: str
    columns: Ints
    certainties: Floats
    width: int
    """In columns."""
    cells: Cells
    bank: Bank
    is_cut_left: bool
    is_cut_right: bool
    stretch: float = 1
    """How many times as wide as its strip the line was read."""


def read_line(cells: Cells, width: int, bank: Bank, lexicon: Lexicon) -> LineReading:
    glyphs, columns = likeliest_glyphs(cells, bank, lexicon)
    inked = [at for at, glyph in enumerate(glyphs.tolist()) if bank.names[glyph] not in _NOT_AT_AN_END]
    if not inked:
        return _no_text(cells, bank, width)
    is_cut_left = inked[0] == 0 and columns[0] < _ROOM_AT_EDGE
    is_cut_right = inked[-1] == len(glyphs) - 1 and width - 1 - columns[-1] < _ROOM_AT_EDGE
    glyphs, columns = glyphs[inked[0] : inked[-1] + 1], columns[inked[0] : inked[-1] + 1]
    names = [bank.names[glyph] for glyph in glyphs.tolist()]
    folded = bank.folded[1]
    columns = np.ascontiguousarray(columns)  # numba would compile the kernel again for each layout
    certainties = _certainties(*cells, folded, folded[glyphs], columns)
    if is_cut_left and not is_unspaced(names[0][0]):
        certainties[0] = 0
    if is_cut_right and not is_unspaced(names[-1][0]):
        certainties[-1] = 0

    text, glyph_places = text_of(names)
    text, kept = as_typed(text, lexicon)
    places = np.array(glyph_places)[kept]
    certainties = decoded(coded(certainties[places]).tobytes())
    if not _is_text(text, certainties, lexicon):
        return _no_text(cells, bank, width)
    return LineReading(text, columns[places], certainties, width, cells, bank, is_cut_left, is_cut_right)


def _no_text(cells: Cells, bank: Bank, width: int) -> LineReading:
    return LineReading("", np.empty(0, np.int32), np.empty(0, np.float32), width, cells, bank, False, False)


def _is_text(text: str, certainties: Floats, lexicon: Lexicon) -> bool:
    """Logos and textures give a few doubtful glyphs that spell nothing."""
    runs = list(WORD.finditer(text))
    letters = np.concatenate([certainties[run.start() : run.end()] for run in runs]) if runs else certainties[:0]
    if len(letters) < 2:
        return len(letters) == 1 and letters[0] > _LEAST_CERTAINTY_ALONE
    least = _LEAST_CERTAINTY_OF_TWO if len(letters) == 2 else _LEAST_CERTAINTY
    if len(letters) >= _LONG_TEXT or letters.mean() > least:
        return True
    words = [fold_word(run[0]) for run in runs]
    return any(surprise_of(word) > _SHORTEST_WORD and lexicon.frequency_of(word) > 0 for word in words)


def joined_lattice(lines: Sequence[LineReading]) -> Lattice:
    """One lattice in which a word may go on at the next line: after a hyphen, or in a script without spaces.

    A line has a gap at each end, unless the strip's edge cuts it there.
    """
    offsets = column_offsets([line.width for line in lines])
    shown = [(line, offset) for line, offset in zip(lines, offsets, strict=False) if line.text]
    parts = [Lattice.column(0, [BLANK])]
    joint = None
    for number, (line, offset) in enumerate(shown):
        first = int(line.columns.min()) - 2 if joint else 0
        if not joint:
            parts.append(Lattice.column(offset - 1, [GAP], chance=0 if line.is_cut_left else 1))
        joint = _joint(line, shown[number + 1][0]) if number + 1 < len(shown) else None
        end, labels = joint or (line.width, [GAP])
        parts.append(Lattice.of(line.cells, line.bank).part(first, end, offset))
        parts.append(Lattice.column(offset + end, labels, chance=0 if line.is_cut_right and not joint else 1))
    return Lattice.joined(parts)


def _joint(line: LineReading, following: LineReading) -> tuple[int, list[int]] | None:
    """The column at which a line's last word breaks off, and what may stand there."""
    last_column = int(line.columns.max())
    if is_unspaced(line.text[-1]) and is_unspaced(following.text[0]):
        return min(last_column + 4, line.width), [BLANK]
    if _BROKEN_WORD.search(line.text) and following.text[0].isalpha() and line.columns[-1] == last_column:
        return max(last_column - 1, int(line.columns[-2]) + 1), [BLANK, GAP]
    return None


@numba.njit(cache=True, nogil=True)
def _certainties(columns: Ints, glyphs: Ints, chances: Floats, folded: Ints, labels: Ints, places: Ints) -> Floats:
    """For each folded label, the chance that it is at some column near its place."""
    certainties = np.empty(len(labels), np.float32)
    for number in range(len(labels)):
        absent = 1.0
        for column in range(places[number] - 1, places[number] + 3):
            chance = 0.0
            for cell in range(np.searchsorted(columns, column), np.searchsorted(columns, column + 1)):
                if glyphs[cell] >= 0 and folded[glyphs[cell]] == labels[number]:
                    chance += chances[cell]
            absent *= max(1 - chance, 0)
        certainties[number] = 1 - absent
    return certainties
