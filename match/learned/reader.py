"""Read strips with the glyphs and the lexicon of a channel's languages, and of any other script that they show."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from ...core.arrays import Floats, Grey
from ...core.text import scripts_in
from ..language.lexicon import Lexicon, lexicon_of, surprise_of
from ..language.tags import covering, scripts_of
from .encoding.bank import Bank, bank_of
from .encoding.features import COLUMN_WIDTH, learned_columns
from .lattice_reading import LatticeReading
from .lattices.language_detection import fluency, hinted_languages, words_of
from .lattices.lattice import Cells
from .lattices.layout import CERTAIN, half_width
from .lattices.lines import LineReading, read_line
from .lattices.script_detection import look_alike_script, other_script

REMEMBERED_LINES = 256
_MOST_OTHER_SCRIPTS = 3  # Japanese needs all three
_LEAST_EVIDENCE = 7.0  # nats: a clear word of three letters, or of two Chinese characters
_CLEARLY_LIKELIER = 3.0  # nats
_RAREST_WORD, _UNLISTED_WEIGHT = 2e-6, 0.5
_BETWEEN_ITEMS, _MARGIN, _HALF_A_BULLET, _WIDEST_GLYPH = 32, 10, 5, 40  # strip pixels
_CROWDED_PITCH, _EASY_PITCH = 7.0, 9.0  # strip pixels for each character
_FEWEST_FOR_A_PITCH, _DOUBTFUL_SHARE, _MOST_STRETCH = 4, 0.05, 1.4
_BULLET = regex.compile(r"[•|]|(?<!\S)(?:[·*@#°«»\p{Sc}]|[+*/<>=~-]{2,})(?!\S)")


@lru_cache(32)
def reader_for(languages: tuple[str, ...], own_words: tuple[str, ...] = ()) -> Reader:
    return Reader(languages, own_words)


def bank_for(languages: Sequence[str]) -> Bank:
    return bank_of(frozenset(script for language in languages for script in scripts_of(language)))


class Reader:
    """`own_words` join the lexicon. Any number of threads may share a reader."""

    def __init__(self, languages: tuple[str, ...], own_words: tuple[str, ...] = ()) -> None:
        self.languages = tuple(covering(languages, scripts_in("".join(own_words))))
        self.own_words = own_words
        self._remembered = lru_cache(REMEMBERED_LINES)(self._read_pixels)

    def read(self, strips: Sequence[Grey]) -> LatticeReading:
        """A passage's lines, in reading order. The same strips always give the same reading."""
        lines = [self.best_line(strip) for strip in strips]
        found = _scripts_shown(lines) - {"Latn"}
        for number, strip in enumerate(strips):
            if not found <= lines[number].bank.script_names:  # a short or blurred line may not show its script itself
                lines[number] = reader_for(tuple(covering(self.languages, found)), self.own_words).best_line(strip)
        lines, languages = self._in_likeliest_language(lines)
        return LatticeReading.of(lines, languages, self.own_words, lambda: strips)

    def _in_likeliest_language(self, lines: list[LineReading]) -> tuple[list[LineReading], tuple[str, ...]]:
        """A script that was found by sight has its commonest language, unless its letters and words show another."""
        languages, shown = self.languages_of(lines), _scripts_shown(lines)
        settled = [*self.languages, "ja"] if "ja" in languages else self.languages  # kana tell Japanese from Chinese
        unnamed = shown.difference(*map(scripts_of, settled))
        hinted = hinted_languages(lines, unnamed) if unnamed else []
        if not hinted:
            return lines, languages
        choices = [(fluency(lines, lexicon_of(languages, self.own_words)) + _CLEARLY_LIKELIER, lines, languages)]
        for language in hinted:
            others = tuple(covering([*self.languages, language], shown))
            lexicon = lexicon_of(others, self.own_words)
            again = [read_line(one.cells, one.width, one.bank, lexicon)._replace(stretch=one.stretch) for one in lines]
            choices.append((fluency(again, lexicon), again, others))
        return max(choices, key=lambda choice: choice[0])[1:]

    def languages_of(self, lines: Sequence[LineReading]) -> tuple[str, ...]:
        """Its own, and one for each other script that the lines show."""
        return tuple(covering(self.languages, _scripts_shown(lines)))

    def wording_of(self, strip: Grey) -> str:
        """From a single look, which is enough to tell one line from another."""
        line = self._line(strip)
        return LatticeReading.of([line], self.languages_of([line]), self.own_words, lambda: [strip]).wording

    def item_edges(self, strip: Grey) -> list[tuple[int, int]]:
        """The pixel columns between which each separator of a crawl lies: a bullet, a bar, a logo or a wide gap."""
        return item_edges_in(self._line(strip), strip.shape[1])

    def best_line(self, strip: Grey, first_look: LineReading | None = None) -> LineReading:
        """Nastaliq and squeezed headlines leave the encoder too few columns for a glyph, so they are widened."""
        line = first_look or self._line(strip)
        if len(line.text) < _FEWEST_FOR_A_PITCH or np.mean(line.certainties < CERTAIN) < _DOUBTFUL_SHARE:
            return line
        pitch = COLUMN_WIDTH * max(int(np.ptp(line.columns)), 1) / (len(line.text) - 1)
        if pitch > _CROWDED_PITCH:
            return line
        wider = self._line(strip, round(min(_EASY_PITCH / pitch, _MOST_STRETCH), 2))
        return wider if wider.text and wider.certainties.mean() > line.certainties.mean() else line

    def _line(self, strip: Grey, stretch: float = 1) -> LineReading:
        return self._remembered(strip.tobytes(), len(strip), stretch)

    def _read_pixels(self, pixels: bytes, rows: int, stretch: float) -> LineReading:
        columns = learned_columns(np.frombuffer(pixels, np.uint8).reshape(rows, -1), stretch)
        return self.read_columns(columns)._replace(stretch=stretch)

    def read_columns(self, columns: Floats) -> LineReading:
        own_bank = bank = bank_for(self.languages)
        own_cosines = cosines = columns @ bank.vectors.T
        others: list[str] = []
        for _ in range(_MOST_OTHER_SCRIPTS):
            best = cosines.max(1, keepdims=True)
            script = other_script(columns, best) or look_alike_script(columns, best, bank.script_names)
            if not script:
                break
            others.append(script)
            bank = bank_for(covering(self.languages, others))
            cosines = columns @ bank.vectors.T
        if others:
            lexicon = lexicon_of(tuple(covering(self.languages, others)), self.own_words)
            line = read_line(Cells.of(cosines, bank), len(columns), bank, lexicon)
            if _has_words_in(others, line, lexicon):
                return line
        return read_line(
            Cells.of(own_cosines, own_bank), len(columns), own_bank, lexicon_of(self.languages, self.own_words)
        )


def item_edges_in(line: LineReading, width: int) -> list[tuple[int, int]]:
    """Of a line that was read from a strip of this width."""
    middles = (line.columns * COLUMN_WIDTH).tolist()
    bullets = [middles[place] for found in _BULLET.finditer(line.text) for place in range(*found.span())]
    glyphs = sorted(
        (middle - half_width(character), middle + half_width(character))
        for middle, character in zip(middles, line.text, strict=True)
        if character != " " and middle not in bullets
    )
    # A letter that is only half in the strip may be misread or not read, so each end is taken to hold one.
    edges = []
    for (_, left), (right, _) in pairwise([(0, 0), *glyphs, (width, width)]):
        left, right = max(left, _WIDEST_GLYPH), min(right, width - _WIDEST_GLYPH)
        between = [bullet for bullet in bullets if left - _HALF_A_BULLET < bullet < right + _HALF_A_BULLET]
        if between or right - left > _BETWEEN_ITEMS:
            first = min(left + _MARGIN, min(between, default=right) - _HALF_A_BULLET)
            last = max(right - _MARGIN, max(between, default=left) + _HALF_A_BULLET)
            edges.append((first, last))
    return edges


def _scripts_shown(lines: Sequence[LineReading]) -> set[str]:
    return scripts_in("".join(line.text for line in lines))


def _has_words_in(scripts: Sequence[str], line: LineReading, lexicon: Lexicon) -> bool:
    """A logo may look like a glyph or two of some script, but it seldom spells a word."""
    evidence = 0.0
    for folded, frequency, certainty in words_of(line, lexicon):
        if not scripts_in(folded).isdisjoint(scripts):
            is_word = len(folded) > 1 and frequency > _RAREST_WORD
            evidence += surprise_of(folded) * certainty * (1 if is_word else _UNLISTED_WEIGHT)
    return evidence > _LEAST_EVIDENCE
