"""Soft text clusters: a word belongs to the cluster of each word that it can be made from by a learned affix."""

from collections.abc import Callable, Sequence

from .affixes import Affix
from .word_list import WordList

_SHORTEST_BASE = 3
_SHORTEST_UNCHECKED_BASE = 4
# Shares of the pairs that the commonest affix joins: to be a suffix at all, to inflect, and to fit nearly any word.
_SUFFIX, _INFLECTION, _GRAMMAR = 0.02, 0.1, 0.5
_RAREST_STEM = 1 / 8
_SURE = 0.85  # a suffix this sure of its base needs no second opinion


def snowball(language: str) -> Callable[[str], str] | None:
    import Stemmer

    code = language.partition("-")[0]
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer({"nb": "no", "nn": "no"}.get(code, code), 0).stemWord
    except KeyError:
        return None
    return stem


class Stems:
    """Snowball, if it has the language, must agree with a doubtful affix. Alone it joins internal to international."""

    def __init__(self, words: WordList, affixes: Sequence[Affix], stemmer: Callable[[str], str] | None) -> None:
        self._words, self._stemmer = words, stemmer
        self._most_pairs = max((affix.pairs for affix in affixes), default=0)
        self._affixes = [affix for affix in affixes if stemmer or self._is_trusted(affix)]
        # A bare dictionary has some rare word for nearly any cut, so with no more to go by, nothing is cut off.
        self._is_informed = bool(stemmer) or words.is_from_text
        if not self._is_informed:
            self._affixes = [affix for affix in self._affixes if not affix.dropped and len(affix.suffix) > 1]

    def clusters(self, word: str) -> dict[str, float]:
        """The heads of the clusters that a folded word is in, each with the pairs of the affix that leads there."""
        bases = ((affix.taken_from(word), affix) for affix in reversed(self._affixes))
        heads = {base: affix.pairs for base, affix in bases if base and self._joins(base, word, affix, listed=base)}
        return {word: _INFLECTION * self._most_pairs, **heads}

    def members(self, head: str) -> dict[str, int]:
        """The listed words that are made from `head`, each with the pairs of the affix that makes it."""
        made = ((affix.added_to(head), affix) for affix in reversed(self._affixes))
        return {word: affix.pairs for word, affix in made if word and self._joins(head, word, affix, listed=word)}

    def stem(self, word: str) -> str:
        """The head with a common affix and a full cluster: eased is from ease, which gives eases too, not from eas."""
        heads = self.clusters(word)
        return max(heads, key=lambda head: heads[head] * sum(self.members(head).values()))

    def forms(self, word: str) -> list[str]:
        """The word's other forms, commonest first. A word in no list takes only the commonest suffixes."""
        stem = self.stem(word) if self._is_informed else word
        relatives = {stem, *self.members(stem)} - {word}
        if sum(map(self._words.frequency, relatives)) < _RAREST_STEM * self._words.frequency(word):
            stem = word  # Paris is not the plural of a far rarer pari
        members = self.members(stem) | self.members(word)
        # A rare affix whose product heads a cluster of its own has made a new word: elect, election, elections.
        common = _INFLECTION * self._most_pairs
        forms = {stem} | {form for form, pairs in members.items() if pairs >= common or self.stem(form) in (stem, word)}
        if word not in self._words:
            usual = [affix for affix in self._affixes if affix.pairs >= _GRAMMAR * self._most_pairs]
            made = ((affix.added_to(word), affix) for affix in usual if not affix.dropped)
            forms |= {form for form, affix in made if form and self._joins(word, form, affix)}
        ranked = sorted(forms - {word}, key=lambda form: (-self._words.frequency(form), form))
        return [self._words.spelling(form) for form in ranked]

    def _is_trusted(self, affix: Affix) -> bool:
        # Most prefixes make a new word (lease, release). Those of grammar, as in Hebrew, are far commoner.
        share = _GRAMMAR if affix.prefix else _SUFFIX
        return affix.pairs >= share * self._most_pairs or affix.sureness >= _SURE

    def _joins(self, base: str, word: str, affix: Affix, listed: str | None = None) -> bool:
        if len(base) < _SHORTEST_BASE or (listed and listed not in self._words):
            return False
        if self._stemmer and self._stemmer(base) == self._stemmer(word):
            return True
        if affix.pairs >= _GRAMMAR * self._most_pairs and (affix.prefix or not self._stemmer):
            return True
        # Snowball lacks some inflections that change a stem (happier), but is right about the likes of homeless.
        is_sure = bool(affix.dropped) and affix.sureness >= _SURE
        return len(base) >= _SHORTEST_UNCHECKED_BASE and (is_sure or not self._stemmer)
