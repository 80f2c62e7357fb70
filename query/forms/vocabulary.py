"""What is known of a channel's languages. Nothing is loaded until it is needed."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from ...core.cache import Arrays, cached
from ...match.language.tags import scripts_of
from .affixes import Affix, learn_affixes
from .glossaries import Glossary
from .stems import Stems, snowball
from .word_list import WordList, listed, packed, unpacked

_LEARNING = 4  # raise it when what is kept in the cache changes


class Language:
    def __init__(self, tag: str, own_words: tuple[str, ...] = ()) -> None:
        self.tag, self.scripts, self._own_words = tag, scripts_of(tag), own_words

    @cached_property
    def words(self) -> WordList:
        return WordList(self._arrays)

    @cached_property
    def affixes(self) -> list[Affix]:
        rows = (row.split("\t") for row in unpacked(self._arrays["affixes"]))
        return [
            Affix(prefix, dropped, suffix, int(pairs), float(sure)) for prefix, dropped, suffix, pairs, sure in rows
        ]

    @cached_property
    def stems(self) -> Stems:
        return Stems(self.words, self.affixes, snowball(self.tag))

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary(self.tag)

    @cached_property
    def _arrays(self) -> Arrays:
        return cached(f"the word forms of {self.tag}", (_LEARNING, self._own_words), self._learned, quick=True)

    def _learned(self) -> Arrays:
        arrays = listed(self.tag, self._own_words)
        affixes = learn_affixes(unpacked(arrays["words"]))
        return arrays | {"affixes": packed("\t".join(map(str, affix)) for affix in affixes)}


@lru_cache(32)
def language_of(tag: str, own_words: tuple[str, ...] = ()) -> Language:
    return Language(tag, own_words)


@dataclass(frozen=True)
class Vocabulary:
    """A channel's languages, as BCP 47 tags, and the words that the user added to them."""

    languages: tuple[str, ...]
    own_words: tuple[str, ...] = ()

    @cached_property
    def parts(self) -> list[Language]:
        return [language_of(tag, self.own_words) for tag in self.languages]
