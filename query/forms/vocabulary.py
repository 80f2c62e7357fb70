"""What is known of a channel's languages. Nothing is loaded until it is needed."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from ...core.runtime.cache import Arrays, cached
from ...core.text import fold
from ...match.language.tags import scripts_of
from .glossaries import Glossary
from .inflection.affixes import Affix, learn_affixes
from .inflection.stems import Stems, snowball
from .word_list import WordList, packed, unpacked, word_arrays

SERBIAN_AND_ITS_KIN = "sr", "bs", "hr", "sh", "cnr"
_CACHE_VERSION = 7  # raise it when what is kept in the cache changes


class Language:
    def __init__(self, tag: str, own_words: tuple[str, ...] = ()) -> None:
        self.tag = tag
        self.code = tag.partition("-")[0]
        self.scripts = scripts_of(tag)
        self._own_words = own_words

    @cached_property
    def words(self) -> WordList:
        def make() -> Arrays:
            return word_arrays(self.tag, self._own_words)

        return WordList(cached(f"the words of {self.tag}", (_CACHE_VERSION, self._own_words), make, quick=True))

    @cached_property
    def affixes(self) -> list[Affix]:
        def make() -> Arrays:
            return {"affixes": packed("\t".join(map(str, affix)) for affix in learn_affixes(self.words.words))}

        arrays = cached(f"the affixes of {self.tag}", (_CACHE_VERSION, self._own_words), make, quick=True)
        rows = (row.split("\t") for row in unpacked(arrays["affixes"]))
        return [
            Affix(prefix, dropped, suffix, int(pairs), float(sureness))
            for prefix, dropped, suffix, pairs, sureness in rows
        ]

    @cached_property
    def stems(self) -> Stems:
        return Stems(self.words, self.affixes, snowball(self.tag))

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary(self.tag)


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

    def frequency(self, word: str) -> float:
        """The word's share of all text, in the language where it is commonest."""
        return max((language.words.frequency(fold(word)) for language in self.parts), default=0.0)
