"""Numbers that stand for what a word image looks like, so that an index can shortlist it for any later keyword.

A line is filed under its labels, and under every row of glyphs that is likely in it, which needs no lexicon.
"""

from collections.abc import Collection

from ..core.text import UNSPACED_SCRIPTS, fold, scripts_in
from .decision import THRESHOLD
from .glyphs import CLOSED, OPEN_LEFT, OPEN_RIGHT, UNSPACED, Word
from .reader import Reader, Reading
from .survey import SURVEYED, UNKNOWN, other_scripts
from .warp import row_hash, warp_all
from .watchlist import spellings

_LEAST_CHANCE = 0.004  # `spot` accepts a little less, but the rows of a blurred word would be too many to file
_LONGEST, _AFFIX, _PAIR = 60, 3, 2
_RIGHT_TO_LEFT = {"Arab", "Hebr", "Syrc", "Thaa", "Nkoo", "Adlm", "Rohg"}


def _depths(scripts: Collection[str]) -> dict[int, int]:
    return {
        CLOSED: _LONGEST,
        OPEN_LEFT: _AFFIX * (not _RIGHT_TO_LEFT.isdisjoint(scripts)),
        OPEN_RIGHT: _AFFIX,
        UNSPACED: _PAIR * (not set(scripts).isdisjoint(UNSPACED_SCRIPTS)),
    }


def script_signature(script: str) -> int:
    """Of a line that shows a script which its reader lacks."""
    return -int.from_bytes((script if script in SURVEYED else UNKNOWN).encode())


def signatures_in(reading: Reading, reader: Reader) -> set[int]:
    found = warp_all(reading.lattice, list(_depths(reader.scripts).values()), _LEAST_CHANCE / 3)
    others = other_scripts(reading.doubtful, reader.bank) if reading.doubtful is not None else ()
    labels = reader.lexicon.hashes[reading.rivals.words[reading.rival_scores >= THRESHOLD]]
    return {*found.words[found.chances > _LEAST_CHANCE].tolist(), *labels.tolist(), *map(script_signature, others)}


def signatures_of(keyword: str, reader: Reader) -> list[set[int]]:
    """A line that shows the keyword to this reader has all of one of these sets. A set may be empty."""
    if others := scripts_in(fold(keyword)) - reader.scripts - {"Latn"}:
        return [{script_signature(min(others))}]
    seen = [words for words in spellings(keyword) if reader.can_see(words)] or spellings(keyword)[:1]
    return [{row_hash(word.ends, row) for word in words for row in _rows(word, reader)} for words in seen]


def _rows(word: Word, reader: Reader) -> list[tuple[int, ...]]:
    shapes, depth = word.shapes, _depths(reader.scripts)[word.ends]
    rows = {
        CLOSED: [shapes] * (len(shapes) <= depth),
        OPEN_LEFT: [shapes[-depth:]],
        OPEN_RIGHT: [shapes[:depth]],
        UNSPACED: [shapes[first : first + size] for size in (1, depth) for first in range(len(shapes) - size + 1)],
    }
    return [row for row in rows[word.ends] if depth and reader.can_see([word._replace(shapes=row)])]
