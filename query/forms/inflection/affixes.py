"""Learn a language's prefixes and suffixes from its words, by counting the pairs that differ only at one end."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

_LONGEST_AFFIX, _LONGEST_DROPPED = 6, 2
_MOST_SUFFIXES, _MOST_PREFIXES, _FEWEST_PAIRS = 80, 12, 3
_MOST_WORDS, _USUAL_SUFFIXES = 120_000, 4
DOUBLED = "+"
"""At the start of a suffix, it stands for the stem's last letter: stop, stopped."""


class Affix(NamedTuple):
    """A way to make one word from another: carry + ("", "y", "ies") is carries."""

    prefix: str
    dropped: str
    suffix: str
    pairs: int = 0
    sureness: float = 0.0
    """Of the words that end in the suffix, the share whose base is a word too."""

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
    affixes = [_weighed(Affix("", *change, pairs), known) for change, pairs in suffixes.most_common(_MOST_SUFFIXES)]
    affixes += [Affix(prefix, "", "", pairs) for prefix, pairs in prefixes.most_common(_MOST_PREFIXES)]
    return sorted((affix for affix in affixes if affix.pairs >= _FEWEST_PAIRS), key=lambda affix: -affix.pairs)


def _weighed(affix: Affix, words: set[str]) -> Affix:
    ending = affix.suffix.removeprefix(DOUBLED)
    bases = list(filter(None, (affix.taken_from(word) for word in words if word.endswith(ending))))
    return affix._replace(sureness=sum(base in words for base in bases) / max(len(bases), 1))


def _affix_lengths(word: str) -> range:
    shortest_stem = 3 if "\u0900" <= word[0] <= "\u0dff" else 4  # an Indic letter is often a whole syllable
    return range(min(_LONGEST_AFFIX, len(word) - shortest_stem) + 1)


def _suffix_changes(words: set[str]) -> Iterator[tuple[str, str]]:
    """What is dropped and what is added, for each pair of words that differ only in their endings."""
    endings: dict[str, list[str]] = defaultdict(list)
    for word in sorted(words):
        for length in _affix_lengths(word):
            endings[word[: len(word) - length]].append(word[len(word) - length :])
    added = [(stem, end) for stem, found in endings.items() if stem in words for end in found if end]
    for stem, end in added:
        doubles_a_letter = len(end) > 1 and end[0] == stem[-1]
        yield "", DOUBLED + end[1:] if doubles_a_letter else end

    # The other pairs share a stem that is no word, as carry and carries do. A word that is itself a plain inflection
    # is not taken as a base, or eased and easing would teach that -ed turns into -ing.
    usual = dict(Counter(end for _, end in added).most_common(_USUAL_SUFFIXES))
    inflected = {stem + end for stem, end in added if end in usual}
    for stem in sorted(endings.keys() - words):
        found = endings[stem]
        for dropped in found:
            if 0 < len(dropped) <= _LONGEST_DROPPED and stem + dropped not in inflected:
                yield from ((dropped, end) for end in found if len(end) >= len(dropped) and end[0] != dropped[0])
