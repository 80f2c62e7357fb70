"""Soft text clusters: a word belongs to the cluster of each word that it can be made from by a learned affix."""

from collections.abc import Callable, Sequence

from .affixes import Affix
from .word_list import WordList

_SHORTEST_BASE = 3
_SHORTEST_UNCHECKED_BASE = 4
# An affix is trusted without Snowball's word if it joins this share of the pairs that the commonest affix joins.
_TRUSTED_SUFFIX, _TRUSTED_PREFIX = 0.02, 0.5
_OPEN_TO_NEW_WORDS = 0.5


def snowball(language: str) -> Callable[[str], str] | None:
    import Stemmer

    code = language.partition("-")[0]
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer({"nb": "no", "nn": "no"}.get(code, code), 0).stemWord
    except KeyError:
        return None
    return stem


class Stems:
    """Snowball, where it has the language, must agree with each affix. Alone it joins internal to international."""

    def __init__(self, words: WordList, affixes: Sequence[Affix], stemmer: Callable[[str], str] | None) -> None:
        self._words, self._stemmer = words, stemmer
        self._most_pairs = max((affix.pairs for affix in affixes), default=0)
        self._affixes = [affix for affix in affixes if stemmer or self._is_trusted(affix)]

    def clusters(self, word: str) -> list[str]:
        """The heads of the clusters that a folded word is in. The word itself is the first."""
        bases = (affix.taken_from(word) for affix in self._affixes)
        return list(dict.fromkeys([word, *(b for b in bases if b and b in self._words and self._joins(b, word))]))

    def members(self, head: str) -> dict[str, Affix]:
        """The listed words that are made from `head`, each with the commonest affix that makes it."""
        made = ((affix.added_to(head), affix) for affix in reversed(self._affixes))
        return {word: affix for word, affix in made if word and word in self._words and self._joins(head, word)}

    def stem(self, word: str) -> str:
        """The head that explains its cluster best: eased is from ease, which also gives eases, and not from eas."""
        return max(self.clusters(word), key=lambda head: sum(affix.pairs for affix in self.members(head).values()))

    def forms(self, word: str) -> list[str]:
        """The word's other forms, commonest first. A word in no list takes only the commonest suffixes."""
        stem = self.stem(word)
        forms = {stem, *self.members(stem), *self.members(word)}
        if word not in self._words:
            usual = [affix for affix in self._affixes if affix.pairs >= _OPEN_TO_NEW_WORDS * self._most_pairs]
            made = (affix.added_to(word) for affix in usual if not affix.dropped)
            forms |= {form for form in made if form and self._joins(word, form)}
        ranked = sorted(forms - {word}, key=lambda form: (-self._words.frequency(form), form))
        return [self._words.spelling(form) for form in ranked]

    def _is_trusted(self, affix: Affix) -> bool:
        # Most prefixes make a new word (lease, release). Those of grammar, as in Hebrew, are far commoner.
        return affix.pairs >= (_TRUSTED_PREFIX if affix.prefix else _TRUSTED_SUFFIX) * self._most_pairs

    def _joins(self, base: str, word: str) -> bool:
        if self._stemmer:
            return len(base) >= _SHORTEST_BASE and self._stemmer(base) == self._stemmer(word)
        return len(base) >= _SHORTEST_UNCHECKED_BASE
