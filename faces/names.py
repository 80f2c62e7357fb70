"""Tell a caption that gives a person's name from one that mentions it, by its words."""

import unicodedata
from difflib import SequenceMatcher

from ..core.text import fold, is_unspaced, script_of
from ..match.learned.decision import THRESHOLD
from ..match.learned.features import COLUMN_WIDTH
from ..match.learned.reader import Label, Reading
from ..match.learned.watchlist import Sighting
from ..match.render.glyphs import GAP

Wording = tuple[int, ...]
"""A caption's likeliest glyphs and gaps."""

_MOST_WORDS, _MOST_GLYPHS, _MOST_WORDS_AHEAD = 7, 48, 3
_GRAMMAR_FREQUENCY = 1.5e-3  # words this common join a sentence, in any language: to, on, ने, के


def word_count(wording: Wording) -> int:
    return wording.count(GAP) + 1


def is_brief(wording: Wording) -> bool:
    return word_count(wording) <= _MOST_WORDS and 2 <= len(wording) - wording.count(GAP) <= _MOST_GLYPHS


def agree(one: Wording, other: Wording) -> bool:
    """One may be a part of the other, as a caption slides in or the detector takes in its neighbour."""
    shared = sum(
        block.size
        for block in SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
        if block.size > 1
    )
    return shared >= 0.75 * min(len(one), len(other))


def gives_name(reading: Reading, sighting: Sighting) -> bool:
    """A name caption opens with a full name, after a title at most. A headline has the name within a sentence."""
    left, right, name = sighting.left / COLUMN_WIDTH, sighting.right / COLUMN_WIDTH, fold(sighting.keyword)
    ahead = [label for label in reading.labels if label.first + label.last < 2 * left]
    behind = [label for label in reading.labels if label.first + label.last > 2 * right]
    if unicodedata.bidirectional(name[0]) in ("R", "AL"):
        ahead, behind = behind[::-1], ahead[::-1]
    is_whole = " " in name or is_unspaced(name[0]) or script_of(name[0]) == "Hang"
    if len(ahead) > _MOST_WORDS_AHEAD or (behind and not ahead and not is_whole):  # "Macron wins election"
        return False
    return not any(_is_grammar(reading, label) for label in ahead + behind[:1])


def _is_grammar(reading: Reading, label: Label) -> bool:
    rivals = reading.rivals
    here = (rivals.firsts == label.first) & (rivals.lasts == label.last) & (reading.rival_scores >= THRESHOLD)
    is_initial = len(label.text) == 1 and label.text.isascii()
    return not is_initial and bool((reading.lexicon.frequencies[rivals.words[here]] >= _GRAMMAR_FREQUENCY).any())
