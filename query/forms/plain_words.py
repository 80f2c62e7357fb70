"""Tell ordinary words, which have other forms, from the likes of $5, G20, U.S. and #MeToo, which stay as typed."""

import regex

_LETTERS = r"[\p{L}\p{M}\u200c\u200d]+"
_PLAIN = regex.compile(f"{_LETTERS}(?:[-'’ ]{_LETTERS})*")
_LAST_WORD = regex.compile(f"(?:^| )(?:{_LETTERS}-)*({_LETTERS})$")


def is_plain(text: str) -> bool:
    """Whether it has only letters, with single spaces, hyphens or apostrophes between them."""
    return _PLAIN.fullmatch(text) is not None


def split_last_word(phrase: str) -> tuple[str, str]:
    """What comes before the word that would take an ending, and that word. It is empty if there is none."""
    found = _LAST_WORD.search(phrase)
    return (phrase[: found.start(1)], found[1]) if found else (phrase, "")
