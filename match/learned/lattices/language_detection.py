"""Tell which language a passage is in, where only its script is known and the commonest language would misread it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from math import log

import numpy as np

from ....core.text import WORD, fold_word, is_unspaced
from ...language.lexicon import Lexicon, surprise_of
from ...language.tags import scripts_of
from ..encoding.bank import Bank
from .lines import LineReading

_PERSIAN = "پچژکگى"  # the last is how its yeh is drawn at a word's end
_VIETNAMESE_TONES = "".join(map(chr, range(ord("ạ"), ord("ỹ") + 1)))
# Letters that the script's commonest language lacks. Only a language that has a lexicon can prove itself.
_TELLING_LETTERS = {
    "fa": _PERSIAN,
    "ur": _PERSIAN + "ٹڈڑںھہے",
    "uk": "ґєії",
    "sr-Cyrl": "ђјљњћџ",
    "fr": "àâçèéêîôù",
    "es": "áéíñóú",
    "pt": "áãâçéêíóõú",
    "de": "äöüß",
    "tr": "çğıöşü",
    "pl": "ąćęłńóśźż",
    "cs": "áčéěířšůýž",
    "ro": "ăâîșț",
    "vi": "àáâãăèéêìíòóôùúýđơư" + _VIETNAMESE_TONES,
}
_TRADITIONAL_CHINESE = "zh-Hant"
_MOST_HINTED = 2
_CLEAR = 0.6  # the chance of a glyph
_FEWEST_LATIN_LETTERS = 2  # English borrows a word with an accent now and then, and a logo may pass for one


def hinted_languages(lines: Sequence[LineReading], scripts: Collection[str]) -> list[str]:
    """The languages, in these scripts, of which the lines show the most telling letters."""
    counts: Counter[str] = Counter()
    for line in lines:
        glyphs = line.cells.glyphs[(line.cells.chances > _CLEAR) & (line.cells.glyphs >= 0)]
        glyphs = glyphs[np.diff(glyphs, prepend=-1) != 0]  # one glyph may fill two columns
        for language, is_telling in _telling_glyphs(line.bank).items() if line.text else ():
            counts[language] += int(np.count_nonzero(is_telling[glyphs]))
    hinted = []
    for language, count in counts.most_common():
        (script,) = scripts_of(language)
        if script in scripts and count >= (_FEWEST_LATIN_LETTERS if script == "Latn" else 1):
            hinted.append(language)
    return hinted[:_MOST_HINTED]


@lru_cache(32)
def _telling_glyphs(bank: Bank) -> dict[str, np.ndarray]:
    small = [name.lower() for name in bank.names]
    telling = {language: np.isin(small, list(letters)) for language, letters in _TELLING_LETTERS.items()}
    telling[_TRADITIONAL_CHINESE] = (bank.scripts == "Hani") & np.array(list(map(_is_traditional, bank.names)))
    return {language: glyphs for language, glyphs in telling.items() if glyphs.any()}


def _is_traditional(name: str) -> bool:
    """Whether Taiwan's character set has it, and the mainland's does not."""
    return bool(name.encode("big5", "ignore")) and not name.encode("gb2312", "ignore")


def words_of(line: LineReading, lexicon: Lexicon) -> Iterator[tuple[str, float, float]]:
    """Each word of a line, folded, with its frequency and the mean certainty of its letters."""
    for run in WORD.finditer(line.text):
        spans = lexicon.word_spans(run[0]) if is_unspaced(run[0][0]) else [(0, len(run[0]))]
        for start, end in spans:
            folded = fold_word(run[0][start:end])
            certainty = float(line.certainties[run.start() + start : run.start() + end].mean())
            yield folded, lexicon.frequency_of(folded), certainty


def fluency(lines: Sequence[LineReading], lexicon: Lexicon) -> float:
    """How much likelier the lexicon makes the lines' words than chance does, in nats."""
    words = (word for line in lines for word in words_of(line, lexicon))
    return sum(max(log(frequency) + surprise_of(folded), 0) for folded, frequency, _ in words if frequency)
