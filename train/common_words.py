"""Write the package's lists of common words, for languages that wordfreq lacks.

They come from two multilingual models' vocabularies, which do not say what language a word is in. So a language that
shares its script gets only those words that a plain word list of that language has too.
"""

import gzip
import json
import math
from collections import defaultdict
from pathlib import Path

import wordfreq
from huggingface_hub import hf_hub_download
from newsspot.core.text import WORD, is_unspaced, scripts_in
from newsspot.match.language.common_words import list_path
from newsspot.match.language.tags import LISTED_FREQUENCY, covering, scripts_of
from newsspot.match.render.glyphs import is_mark

from .data.sources import fetch_words
from .places import WORK

_WITH_OWN_SCRIPT = "am", "gu", "hy", "ka", "km", "kn", "lo", "ml", "my", "or", "pa", "si", "te", "th"
_PLAIN_LISTS = {"as": "asm", "mr": "mar", "ne": "nep"}  # those of most other languages are full of foreign words
_WORD_START = "▁"
_ZIPF_SHARE, _ZIPF_OFFSET = 0.05, 10  # a word's share of all text is about the first over its rank plus the second


def _is_word_of(language: str, text: str) -> bool:
    if not WORD.fullmatch(text) or scripts_in(text) != scripts_of(language):
        return False
    if is_mark(text[0]):  # the rest of some word, or Burmese in the Zawgyi encoding
        return False
    # Where there are no spaces, the shortest pieces are mostly parts of words, and would be seen everywhere.
    return len(text) >= (3 if is_unspaced(text[0]) else 2)


def _counted_words(language: str, pieces: list[tuple[str, float]]) -> dict[str, float]:
    """From pieces with their log chances. Where there are no spaces, any piece may be a word."""
    own = [(piece, math.exp(chance)) for piece, chance in pieces if scripts_in(piece) == scripts_of(language)]
    total = sum(chance for _, chance in own)
    shares: dict[str, float] = defaultdict(float)
    for piece, chance in own:
        word = piece.removeprefix(_WORD_START)
        if _is_word_of(language, word) and (word != piece or is_unspaced(word[0])):
            shares[word] += chance / total
    return shares


def _ranked_words(language: str, pieces: list[str]) -> dict[str, float]:
    """From pieces that are listed commonest first."""
    words = [piece for piece in pieces if _is_word_of(language, piece)]
    return {word: _ZIPF_SHARE / (rank + _ZIPF_OFFSET) for rank, word in enumerate(words)}


def _words_in_a_shared_script(language: str, ranked: list[str]) -> dict[str, float]:
    """A word that the script's commonest language has too owes its rank to that one, so it counts as merely listed."""
    listed = set(fetch_words(_PLAIN_LISTS[language], WORK / "words").read_text(encoding="utf-8").lower().split())
    (commonest,) = covering([], scripts_of(language))
    shared = wordfreq.get_frequency_dict(commonest, "small")
    words = [word for word in dict.fromkeys(map(str.lower, ranked)) if word in listed and _is_word_of(language, word)]
    own = _ranked_words(language, [word for word in words if word not in shared])
    return dict.fromkeys(words, LISTED_FREQUENCY) | own


def _write(language: str, shares: dict[str, float]) -> None:
    rows = [f"{word}\t{share:.1e}\n" for word, share in sorted(shares.items(), key=lambda pair: -pair[1])]
    list_path(language).write_bytes(gzip.compress("".join(rows).encode(), mtime=0))


def main() -> None:
    tokenizer = Path(hf_hub_download("FacebookAI/xlm-roberta-base", "tokenizer.json"))
    counted = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    ranked = Path(hf_hub_download("sentence-transformers/LaBSE", "vocab.txt")).read_text(encoding="utf-8").split("\n")
    for language in _WITH_OWN_SCRIPT:
        _write(language, _ranked_words(language, ranked) | _counted_words(language, counted))
    for language in _PLAIN_LISTS:
        _write(language, _words_in_a_shared_script(language, ranked))


main()
