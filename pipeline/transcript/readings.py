"""The stored reading of a sentence, put together from those of its words.

Most words have been met before, and a live sentence is read again at each new one.
"""

from functools import lru_cache

from ...core.records.passages import StoredReading
from ...core.text import is_unspaced
from ...match.readings import text_reading

_HYPHENS = "-", "‐"
_LONE_SIGNS = frozenset("-–—♪!?:;«»…")
"""These often stand between spaces, and are no part of any word. A $ or a % is."""


def stored_reading(text: str, languages: tuple[str, ...], is_heard: bool, own_words: tuple[str, ...]) -> StoredReading:
    """The same as `text_reading` gives."""
    words = [_word_reading(word, languages, is_heard) for word in text.split()]
    parts = [word for word in words if word]
    worded = [part for part in parts if part.wording]
    if len(parts) < len(words) or len({part.languages for part in worded}) != 1:
        return text_reading(text, languages, is_heard, own_words).stored()
    wording = "".join([part.wording for part in worded])
    keys = sorted({key for part in worded for key in part.keys})
    return StoredReading(worded[0].model, worded[0].languages, text, wording, tuple(keys))


@lru_cache(20_000)
def _word_reading(word: str, languages: tuple[str, ...], is_heard: bool) -> StoredReading | None:
    """None if it cannot be read alone: it may run on into the next word, or is a sign that counts only beside one."""
    if (word.endswith(_HYPHENS) and word not in _LONE_SIGNS) or any(map(is_unspaced, word)):
        return None
    reading = text_reading(word, languages, is_heard).stored()
    return reading if reading.wording or word in _LONE_SIGNS else None
