"""Learn a language's prefixes and suffixes from its words, by counting the pairs that differ only at one end."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

_SHORTEST_STEM, _LONGEST_AFFIX, _LONGEST_DROPPED = 4, 6, 2
_MOST_SUFFIXES, _MOST_PREFIXES, _FEWEST_PAIRS = 80, 12, 3
_MOST_WORDS = 120_000
DOUBLED = "+"
"""At the start of a suffix, it stands for the stem's last letter: stop, stopped."""


class Affix(NamedTuple):
    """A way to make one word from another: carry + ("", "y", "ies") is carries."""

    prefix: str
    dropped: str
    suffix: str
    pairs: int = 0

    def added_to(self, base: str) -> str | None:
        if not base.endswith(self.dropped):
            return None
        stem = base.removesuffix(self.dropped)
        return self.prefix + stem + self.suffix.replace(DOUBLED, stem[-1:])

    def taken_from(self, word: str) -> str | None:
        base = word[len(self.prefix) : len(word) - len(self.suffix)] + self.dropped
        return base if self.added_to(base) == word else None


def learn_affixes(words: Collection[str]) -> list[Affix]:
    """The affixes that join the most pairs of words, commonest first."""
    if len(words) > _MOST_WORDS:
        words = sorted(words, key=len)[:_MOST_WORDS]
    known = set(words)
    suffixes = Counter(_suffix_changes(known))
    prefixes = Counter(word[:cut] for word in sorted(known) for cut in _affix_lengths(word) if word[cut:] in known)
    del prefixes[""]
    affixes = [Affix("", *change, pairs) for change, pairs in suffixes.most_common(_MOST_SUFFIXES)]
    affixes += [Affix(prefix, "", "", pairs) for prefix, pairs in prefixes.most_common(_MOST_PREFIXES)]
    return sorted((affix for affix in affixes if affix.pairs >= _FEWEST_PAIRS), key=lambda affix: -affix.pairs)


def _affix_lengths(word: str) -> range:
    return range(min(_LONGEST_AFFIX, len(word) - _SHORTEST_STEM) + 1)


def _suffix_changes(words: set[str]) -> Iterator[tuple[str, str]]:
    endings: dict[str, list[str]] = defaultdict(list)
    for word in sorted(words):
        for length in _affix_lengths(word):
            endings[word[: len(word) - length]].append(word[len(word) - length :])
    for stem, found in endings.items():
        if stem in words:  # walk explains both walks and walked, so that pair says nothing more
            yield from (("", DOUBLED + end[1:] if end[0] == stem[-1] and end[1:] else end) for end in found if end)
            continue
        for dropped in (end for end in found if len(end) <= _LONGEST_DROPPED):
            yield from ((dropped, end) for end in found if len(end) >= len(dropped) and end[0] != dropped[0])
