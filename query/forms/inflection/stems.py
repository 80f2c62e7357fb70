"""Soft text clusters: a word belongs to the cluster of each word that it can be made from by a learned affix."""

from collections.abc import Callable, Iterator, Sequence

from ..word_list import WordList
from .affixes import Affix

_SHORTEST_BASE = 3
_SHORTEST_UNCHECKED_BASE = 4
# An affix is judged by the pairs of words that it joins, as a share of those that the commonest affix joins.
_SUFFIX = 0.02  # enough to be a suffix at all
_INFLECTION = 0.1  # enough to be an inflection, such as -ed
_GRAMMAR = 0.5  # enough to fit nearly any word, such as -s
_RAREST_STEM = 1 / 8  # of a word's frequency
_SURE = 0.85  # a suffix with this sureness is believed without Snowball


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
        # In a bare dictionary nearly any word, cut short, is some rare word. So with only that, nothing is cut off.
        self._may_cut = bool(stemmer) or words.is_from_text
        if not self._may_cut:
            self._affixes = [affix for affix in self._affixes if not affix.dropped and len(affix.suffix) > 1]

    def clusters(self, word: str) -> dict[str, float]:
        """The heads of the clusters that a folded word is in, each with the pairs of the affix that leads there."""
        heads = {}
        for affix in reversed(self._affixes):  # the commonest comes last, so its count stays
            base = affix.taken_from(word)
            if base and base in self._words and self._joins(base, word, affix):
                heads[base] = affix.pairs
        return {word: _INFLECTION * self._most_pairs, **heads}

    def members(self, head: str) -> dict[str, int]:
        """The listed words that are made from `head`, each with the pairs of the affix that makes it."""
        members = {}
        for affix in reversed(self._affixes):
            word = affix.added_to(head)
            if word and word in self._words and self._joins(head, word, affix):
                members[word] = affix.pairs
        return members

    def stem(self, word: str) -> str:
        """The head with a common affix and a full cluster: eased is from ease, which gives eases too, not from eas."""
        heads = self.clusters(word)
        return max(heads, key=lambda head: heads[head] * sum(self.members(head).values()))

    def forms(self, word: str) -> list[str]:
        """The word's other forms, commonest first. A word in no list takes only the commonest suffixes."""
        stem = self.stem(word) if self._may_cut else word
        relatives = {stem, *self.members(stem)} - {word}
        if sum(map(self._words.frequency, relatives)) < _RAREST_STEM * self._words.frequency(word):
            stem = word  # Paris is not the plural of a far rarer pari
        members = self.members(stem) | self.members(word)
        # A rare affix whose product heads a cluster of its own has made a new word: elect, election, elections.
        common = _INFLECTION * self._most_pairs
        forms = {stem} | {form for form, pairs in members.items() if pairs >= common or self.stem(form) in (stem, word)}
        if word not in self._words:
            forms.update(self._guessed_forms(word))
        ranked = sorted(forms - {word}, key=lambda form: (-self._words.frequency(form), form))
        return [self._words.spelling(form) for form in ranked]

    def _guessed_forms(self, word: str) -> Iterator[str]:
        for affix in self._affixes:
            if affix.pairs >= _GRAMMAR * self._most_pairs and not affix.dropped:
                form = affix.added_to(word)
                if form and self._joins(word, form, affix):
                    yield form

    def _snowball_agrees(self, base: str, word: str) -> bool:
        """It is given the words as they are written, since its rules need what folding drops, such as Turkish ı."""
        if self._stemmer is None:
            return False
        return self._stemmer(self._words.spelling(base)) == self._stemmer(self._words.spelling(word))

    def _is_trusted(self, affix: Affix) -> bool:
        # Most prefixes make a new word (lease, release). Those of grammar, as in Hebrew, are far commoner.
        share = _GRAMMAR if affix.prefix else _SUFFIX
        return affix.pairs >= share * self._most_pairs or affix.sureness >= _SURE

    def _joins(self, base: str, word: str, affix: Affix) -> bool:
        """Whether `word`, which is `base` with the affix, is a form of it and not a look-alike."""
        if len(base) < _SHORTEST_BASE:
            return False
        if self._snowball_agrees(base, word):
            return True
        if affix.pairs >= _GRAMMAR * self._most_pairs and (affix.prefix or not self._stemmer):
            return True
        # Snowball lacks some inflections that change a stem (happier), but is right about the likes of homeless.
        is_sure = bool(affix.dropped) and affix.sureness >= _SURE
        return len(base) >= _SHORTEST_UNCHECKED_BASE and (is_sure or not self._stemmer)
