"""Numbers that stand for what a word image looks like, so that an index can shortlist it for any later keyword.

A line is filed under its labels, under each pair of common words that stand together, and under every row of glyphs
that could be a hit in it, which needs no lexicon. Only the signatures of labels and scripts are negative.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...core.text import UNSPACED_SCRIPTS, fold, scripts_in
from ..language.lexicon import Lexicon
from ..render.glyphs import CLOSED, GAP, OPEN_LEFT, OPEN_RIGHT, UNSPACED, Word, surprise_of
from .decision import THRESHOLD, boosts
from .reader import Reader, Reading
from .script_detection import SURVEYED, UNKNOWN, other_scripts
from .warp import row_hash, warp_all
from .watchlist import spellings

_LEAST_CHANCE = 0.004  # `spot` accepts a little less, but the rows of a blurred word would be too many to file
_LONGEST, _AFFIX, _PAIR = 60, 3, 2
_COMMON = 2e-4  # of all text; a rarer word shortlists a phrase well enough by itself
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
    others = other_scripts(reading.doubtful, reader.bank) if reading.doubtful is not None else ()
    sure = reading.rivals.only(reading.rival_scores >= THRESHOLD)
    common = sure.only(reader.lexicon.frequencies[sure.words] > _COMMON)
    pairs = (common.words[side].tolist() for side in reading.follow(common.lasts[:, None], common.firsts).nonzero())
    return {
        *_possible_rows(reading, reader),
        *(~reader.lexicon.hashes[sure.words]).tolist(),
        *(_pair_signature(one, other, reader.lexicon) for one, other in zip(*pairs, strict=True)),
        *map(script_signature, others),
    }


def _possible_rows(reading: Reading, reader: Reader) -> set[int]:
    """Those that would beat their rivals as a word that the lexicon lacks, and all parts of words that run on."""
    found = warp_all(reading.lattice, list(_depths(reader.scripts).values()), _LEAST_CHANCE / 3)
    found = found.only(found.chances > _LEAST_CHANCE)
    parts, rows = found.words[found.ends == UNSPACED], found.only(found.ends != UNSPACED)
    surprises = rows.lengths * (rows.ends == CLOSED) * np.float32(max(map(surprise_of, reader.scripts)))
    scores = reading.scores(rows, boosts(np.zeros_like(surprises), surprises), np.full(len(surprises), -1, np.int32))
    listed = reader.lexicon.hashes[reading.rivals.words]
    return set(rows.words[scores >= 0.9 * THRESHOLD].tolist()).difference(listed.tolist()).union(parts.tolist())


def _pair_signature(one: int, other: int, lexicon: Lexicon) -> int:
    return row_hash(int(lexicon.hashes[one]), [GAP, int(lexicon.hashes[other])])


def pair_signatures(words: Sequence[Word], lexicon: Lexicon) -> Iterator[int]:
    for pair in pairwise(map(lexicon.tree.number_of, words)):
        if all(number >= 0 and lexicon.frequencies[number] > _COMMON for number in pair):
            yield _pair_signature(*pair, lexicon)


def signatures_of(keyword: str, reader: Reader) -> list[set[int]]:
    """A line that shows the keyword to this reader has all of one of these sets. A set may be empty."""
    if others := scripts_in(fold(keyword)) - reader.scripts - {"Latn"}:
        return [{script_signature(min(others))}]
    seen = [words for words in spellings(keyword) if reader.can_see(words)] or spellings(keyword)[:1]
    return [
        {
            *(one for word in words for one in _word_signatures(word, reader)),
            *pair_signatures(words, reader.lexicon),
        }
        for words in seen
    ]


def _word_signatures(word: Word, reader: Reader) -> list[int]:
    if reader.lexicon.tree.number_of(word) >= 0:
        return [~row_hash(word.ends, word.shapes)]
    shapes, depth = word.shapes, _depths(reader.scripts)[word.ends]
    rows = {
        CLOSED: [shapes] * (len(shapes) <= depth),
        OPEN_LEFT: [shapes[-depth:]],
        OPEN_RIGHT: [shapes[:depth]],
        UNSPACED: [shapes[first : first + size] for size in (1, depth) for first in range(len(shapes) - size + 1)],
    }
    return [
        row_hash(word.ends, row) for row in rows[word.ends] if depth and reader.can_see([word._replace(shapes=row)])
    ]
