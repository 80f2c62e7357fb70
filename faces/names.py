"""Tell a caption that gives a person's name from a headline or a label, by its words."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

from ..core.records.terms import Match, Word
from ..core.text import fold, is_unspaced, script_of
from ..match.readings import Reading

type Frequency = Callable[[str], float]
"""A word's share of all text in the caption's languages."""

_MOST_LINES, _MOST_WORDS, _MOST_LETTERS = 3, 7, 48
_MOST_WORDS_AHEAD = 3  # a title and first names
_GRAMMAR_FREQUENCY = 1.5e-3  # words this common join a sentence, in any language: to, on, ने, के
_PARTICLES = {"al", "ben", "bin", "da", "de", "del", "den", "der", "di", "dos", "du", "el", "la", "le", "van", "von"}
_SEPARATOR = re.compile(r"[,،，、|/(–—·•]| -|- ")  # between a name and its role


def name_line(reading: Reading) -> list[Word]:
    """The line where a name would stand: the first, or the one under a label such as LIVE. A role may follow it."""
    lines = [list(words) for _, words in groupby(reading.words, lambda word: word.extent.line)]
    if len(lines) > 1 and _is_label(lines[0]):
        del lines[0]
    return lines[0] if 0 < len(lines) <= _MOST_LINES else []


def may_give_a_name(reading: Reading, frequency: Frequency) -> bool:
    """Whether a caption is short, and opens as a name does."""
    words = name_line(reading)
    letters = sum(character.isalpha() for word in words for character in word.text)
    if not 2 <= letters <= _MOST_LETTERS or _is_label(words):
        return False
    if _names_have_no_spaces(words[0].text):
        return True
    return len(words) <= _MOST_WORDS and all(_may_be_in_a_name(word, frequency) for word in words[:2])


def gives_name(reading: Reading, match: Match, frequency: Frequency) -> bool:
    """A name caption opens with a full name, after a title at most. A headline has the name within a sentence."""
    words = name_line(reading)
    matched = [place for place, word in enumerate(words) if _is_in(word, match)]
    if not matched or not may_give_a_name(reading, frequency):
        return False
    ahead, behind = words[: matched[0]], words[matched[-1] + 1 :]
    if len(ahead) > _MOST_WORDS_AHEAD or not all(_may_be_in_a_name(word, frequency) for word in ahead):
        return False
    if not behind or _SEPARATOR.search(_text_before(behind[0], reading)):
        return True
    is_full_name = bool(ahead) or len(matched) > 1 or _names_have_no_spaces(words[0].text)  # not "MACRON WINS VOTE"
    return is_full_name and _may_be_in_a_name(behind[0], frequency)


def is_part_of(name: str, fuller: str) -> bool:
    """Whether a name is a run of another's whole words, as Blair is of Tony Blair."""
    return f" {fold(name)} " in f" {fold(fuller)} "


def may_be_one(name: str, other: str) -> bool:
    return is_part_of(name, other) or is_part_of(other, name)


def _is_label(line: Sequence[Word]) -> bool:
    """One ordinary word, such as SPORT or देश, heads a section. A name caption gives a full name."""
    return len(line) == 1 and line[0].is_listed and not (_names_have_no_spaces(line[0].text) and len(line[0].text) > 2)


def _names_have_no_spaces(word: str) -> bool:
    return is_unspaced(word[0]) or script_of(word[0]) == "Hang"


def _may_be_in_a_name(word: Word, frequency: Frequency) -> bool:
    is_initial = len(word.text) == 1 and word.text.isupper()
    if is_initial or word.text.casefold() in _PARTICLES:
        return True
    return not word.text.islower() and not word.text[0].isdigit() and frequency(word.text) < _GRAMMAR_FREQUENCY


def _is_in(word: Word, match: Match) -> bool:
    line, left, right = word.extent
    for extent in match.extents:
        shared = min(right, extent.right) - max(left, extent.left)
        if extent.line == line and 2 * shared > min(right - left, extent.right - extent.left):
            return True
    return False


def _text_before(word: Word, reading: Reading) -> str:
    """The spaces and signs between a word and the one before it."""
    end = 0
    for other in reading.words:
        start = max(reading.text.find(other.text, end), end)
        if other == word:
            return reading.text[end:start]
        end = start + len(other.text)
    return ""
