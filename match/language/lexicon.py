"""The rendered words of a channel's languages. They label word images, and they are every keyword's rivals."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.cache import Arrays, cached
from ...core.errors import MissingGlyphError
from ...core.text import fold, scripts_in
from ..learned.tree import Tree, tree_of
from ..learned.warp import row_hash
from ..render.fonts import reference_fonts
from ..render.glyphs import RENDERING, Word, words_of
from .tags import LISTED_FREQUENCY, LONGEST_WORD, scripts_of, word_frequencies

_NUMBERS = 2100


class Lexicon:
    def __init__(self, arrays: Arrays) -> None:
        self.tree = Tree(arrays["children"], arrays["shapes"], arrays["words"])
        self.frequencies: Floats = arrays["frequencies"]
        self.surprises: Floats = arrays["surprises"]
        self.hashes: Ints = arrays["hashes"]
        self._spellings = arrays["spellings"]

    @property
    def has_words(self) -> bool:
        return len(self.frequencies) > _NUMBERS + 1000

    @cached_property
    def spellings(self) -> list[str]:
        return self._spellings.tobytes().decode().split("\n")


@lru_cache(16)
def lexicon_of(languages: tuple[str, ...], own_words: tuple[str, ...] = ()) -> Lexicon:
    what = f"the lexicon of {', '.join(languages)}"
    return Lexicon(cached(what, (RENDERING, own_words), lambda: _rendered(languages, own_words)))


def _rendered(languages: Sequence[str], own_words: Sequence[str]) -> Arrays:
    frequencies = {word: LISTED_FREQUENCY for entry in own_words for word in fold(entry).split()}
    spellings = {fold(entry): entry.lower() for entry in own_words}
    for language in languages:
        scripts = scripts_of(language)
        for spelling, frequency in word_frequencies(language).items():
            folded = fold(spelling)
            usable = " " not in folded and 0 < len(folded) < LONGEST_WORD and folded.isalpha() >= folded.isascii()
            if usable and set() < scripts_in(folded) <= scripts and frequency > frequencies.get(folded, 0):
                frequencies[folded], spellings[folded] = frequency, spelling
    frequencies |= {str(number): 1e-3 / (10 + number) for number in range(_NUMBERS)}
    words: dict[str, Word] = {}
    for folded in sorted(frequencies, key=lambda word: -frequencies[word]):
        try:
            words[folded] = words_of(folded, reference_fonts())[0]
        except MissingGlyphError:
            continue
    return tree_of(list(words.values()))._asdict() | {
        "frequencies": np.array([frequencies[folded] for folded in words], np.float32),
        "surprises": np.array([word.surprise for word in words.values()], np.float32),
        "hashes": np.array([row_hash(word.ends, word.shapes) for word in words.values()], np.int32),
        "spellings": np.frombuffer("\n".join(spellings.get(folded, folded) for folded in words).encode(), np.uint8),
    }
