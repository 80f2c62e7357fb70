"""A reading of pictures. Terms are warped against its lattice, so a word that the text has wrong is still found.

Most terms are among the hits that were stored with the reading. Loading the kernels would double the time of such
a search, so the modules that hold them are imported where they are needed.
"""

import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np
from rapidfuzz.distance import Levenshtein

from ...core.arrays import Floats, Grey, Ints
from ...core.records.passages import Extent, StoredReading
from ...core.records.terms import THRESHOLD
from ...core.text import is_unspaced, scripts_in
from ..keys import is_han, outline_key, row_keys
from ..language.lexicon import surprise_of
from ..language.tags import scripts_of
from ..phrases import Place
from ..render.inventory import has_glyph
from ..render.order import row_of
from ..spellings import Spelling
from ..term_sets import TermSet
from ..text_reading import Places, TextReading
from .encoding.bank import bank_of
from .encoding.features import COLUMN_WIDTH, learned_columns
from .lattices.layout import CERTAIN, Layout, coded, column_offsets, decoded, half_width
from .model import lattice_model
from .warping.decision import boosts, held_back, may_be_parts, opposed, scores, within_longer_words

if TYPE_CHECKING:
    from .lattices.lattice import Lattice
    from .lattices.lines import LineReading
    from .warping.warp import Warped

_LEAST_UNLISTED, _LEAST_PART = 0.004, 0.02  # the chances below which a word, and a part of one, are not filed
_LEAST_RIVAL = 0.005  # its chance times its boost; a hit needs over ten times as much
_NEIGHBOURS = 12  # cells, among which the next glyph surely is
_MOST_UNLISTED = 3  # in one place, to be filed each by itself
_SCORE_STEPS = 1000
_CHECKSUM_BYTES, _NO_HEADER = 4, -15

type Strips = Callable[[], Sequence[Grey]]


class LatticeReading(TextReading):
    """It is made from lines that have just been read, or from the bytes that were stored."""

    def __init__(
        self,
        text: str,
        languages: tuple[str, ...],
        own_words: tuple[str, ...],
        source: Sequence[LineReading] | bytes,
        strips: Strips,
        keys: Iterable[str] = (),
    ) -> None:
        super().__init__(lattice_model(), text, languages, own_words, keys=keys)
        self._source = source
        self._strips = strips

    @classmethod
    def of(
        cls, lines: Sequence[LineReading], languages: tuple[str, ...], own_words: tuple[str, ...], strips: Strips
    ) -> Self:
        return cls(" ".join(line.text for line in lines if line.text), languages, own_words, lines, strips)

    @classmethod
    def from_stored(cls, stored: StoredReading, own_words: tuple[str, ...], strips: Strips) -> Self:
        """Raises ValueError if it is damaged."""
        checksum, packed = stored.lattices[:_CHECKSUM_BYTES], stored.lattices[_CHECKSUM_BYTES:]
        if not packed or checksum != _checksum(stored.text, packed):
            raise ValueError("the stored lattice is damaged")
        return cls(stored.text, stored.languages, own_words, packed, strips, stored.keys)

    def stored(self) -> StoredReading:
        columns, certainties, *of_lines = self.layout
        steps = np.diff(columns, prepend=0).tolist()
        parts = self.lattice.planes(), steps, coded(certainties).tobytes(), of_lines, self._known_hits
        packed = zlib.compress(msgspec.msgpack.encode(parts), wbits=_NO_HEADER)
        return replace(super().stored(), lattices=_checksum(self.text, packed) + packed)

    @cached_property
    def _stored_parts(self) -> Any:
        assert isinstance(self._source, bytes)
        return msgspec.msgpack.decode(zlib.decompress(self._source, wbits=_NO_HEADER))

    @cached_property
    def lattice(self) -> Lattice:
        from .lattices.lattice import Lattice
        from .lattices.lines import joined_lattice

        if isinstance(self._source, bytes):
            return Lattice.from_planes(self._stored_parts[0])
        return joined_lattice(self._source)

    @cached_property
    def layout(self) -> Layout:
        if isinstance(self._source, bytes):
            _, steps, certainties, of_lines, _ = self._stored_parts
            return Layout(np.cumsum(steps, dtype=np.int32), decoded(certainties), *of_lines)
        widths, stretches = [line.width for line in self._source], [line.stretch for line in self._source]
        layout = Layout(np.zeros(len(self.text), np.int32), np.ones(len(self.text), np.float32), [], widths, stretches)
        start = 0
        for line, offset in zip(self._source, column_offsets(widths), strict=False):
            layout.line_starts.append(start)
            if line.text:
                layout.columns[start : start + len(line.text)] = line.columns + offset
                layout.certainties[start : start + len(line.text)] = line.certainties
                start += len(line.text) + 1
        return layout

    @property
    def rivals(self) -> Warped:
        """Each place where a word of the lexicon may stand, and be likely enough to count against another."""
        return self._boosted_rivals[0]

    @property
    def _rival_boosts(self) -> Floats:
        return self._boosted_rivals[1]

    @cached_property
    def _boosted_rivals(self) -> tuple[Warped, Floats]:
        from .warping.tree import lexicon_tree
        from .warping.warp import warp

        found = warp(self.lattice, lexicon_tree(self.lexicon))
        boost = boosts(self.lexicon.frequencies[found.words], self.lexicon.surprises[found.words])
        are_likely = found.chances * boost > _LEAST_RIVAL
        return found.only(are_likely), boost[are_likely]

    @cached_property
    def word_edges(self) -> Ints:
        """The first and last column of each run of letters in the text, from left to right."""
        columns = self.layout.columns.tolist()
        edges = sorted((min(columns[start:end]), max(columns[start:end])) for start, end, _ in self._runs)
        return np.array(edges, np.int32)

    def scores(self, found: Warped, rows: Sequence[str]) -> Floats:
        """Of places where words may stand, given the row of each."""
        twins = np.array([self.lexicon.number_of(row) for row in rows], np.int32)
        frequencies = np.where(twins >= 0, self.lexicon.frequencies[twins], 0)
        return self._scores(found, boosts(frequencies, np.array([surprise_of(row) for row in rows], np.float32)), twins)

    def _scores(self, found: Warped, boost: Floats, twins: Ints) -> Floats:
        added = self.rivals.chances * (self._rival_boosts - 1)
        opposition = opposed(found, twins, self.rivals) @ added
        boost = held_back(boost, within_longer_words(found, self.word_edges))
        return scores(found.chances, boost, opposition, may_be_parts(found, twins, self.lexicon))

    def _made_keys(self) -> Iterator[str]:
        """Besides the words of the text, every other word that would be a hit."""
        yield from super()._made_keys()
        if not self.text:
            return
        for number in self.rivals.words[self._rival_scores >= THRESHOLD].tolist():
            yield from row_keys(self.lexicon.rows[number])
        yield from self._likely_unlisted_words()
        if self._unspaced[0]:
            yield from self._likely_parts()

    @cached_property
    def _rival_scores(self) -> Floats:
        return self._scores(self.rivals, self._rival_boosts, self.rivals.words)

    @cached_property
    def _unlisted(self) -> tuple[Warped, list[str], Floats]:
        """The hits of words that the lexicon lacks, with the row and the score of each."""
        from .warping.warp import warp_all

        found, rows = warp_all(self.lattice, _LEAST_UNLISTED)
        found_scores = self.scores(found, rows)
        hits = np.flatnonzero(found_scores >= THRESHOLD).tolist()
        kept = np.array([at for at in hits if self.lexicon.number_of(rows[at]) < 0], int)
        return found.only(kept), [rows[at] for at in kept.tolist()], found_scores[kept]

    @cached_property
    def _known_hits(self) -> dict[str, list[tuple[int, int, int]]]:
        """By row, each hit of a listed word or of a word of the text: its start, end and score in thousandths."""
        if isinstance(self._source, bytes):
            return dict(self._stored_parts[-1])
        if not self.text:
            return {}
        listed = self._hits(self.rivals, self._rival_scores, THRESHOLD)
        hits = [(self.lexicon.rows[self.rivals.words[at]], place) for at, place in listed]
        found, rows, found_scores = self._unlisted
        shown = {row_of(word) for word in self._spans_by_word}
        is_shown = np.array([row in shown for row in rows], bool)
        hits += [(rows[at], place) for at, place in self._hits(found, found_scores * is_shown, THRESHOLD)]
        by_row = defaultdict(list)
        for row, (start, end, score) in hits:
            by_row[row].append((start, end, round(score * _SCORE_STEPS)))
        return dict(by_row)

    def _likely_unlisted_words(self) -> Iterator[str]:
        """Where a word could be many others, their outlines stand for them."""
        found, rows, _ = self._unlisted
        word_starts = sorted(self.layout.columns[[start for start, _, _ in self._runs]].tolist())
        by_place = defaultdict(list)
        for row, middle in zip(rows, ((found.firsts + found.lasts) // 2).tolist(), strict=True):
            by_place[bisect_right(word_starts, middle)].append(row)
        for candidates in by_place.values():
            for row in candidates:
                yield from row_keys(row) if len(candidates) <= _MOST_UNLISTED else [outline_key(row)]

    def _likely_parts(self) -> Iterator[str]:
        """The keys of any word that may run on with others."""
        from .lattices.lattice import UNSPACED
        from .warping.tree import tree_of
        from .warping.warp import warp

        lattice = self.lattice
        is_likely = (lattice.chances > _LEAST_PART / 2) & (lattice.kinds[lattice.labels] == UNSPACED)
        names = lattice.names[lattice.labels[is_likely]].tolist()
        pairing = [name for name in names if not is_han(name[0])]
        pairs: set[str] = set()
        for at, name in enumerate(pairing):
            pairs.update(name + other for other in pairing[at + 1 : at + _NEIGHBOURS])
        rows = sorted(pairs.union(names))
        found = warp(self.lattice, tree_of(rows))
        for number in found.words[found.chances >= _LEAST_PART].tolist():
            yield from row_keys(rows[number])

    def _candidates(self, terms: TermSet) -> tuple[Iterable[Spelling], Places]:
        spellings = dict.fromkeys(terms.filed_under(self.keys))
        is_lenient = terms.threshold < THRESHOLD
        if not self.text or not (spellings or is_lenient):
            return (), {}
        rows = {word: row_of(word) for spelling in spellings for word in spelling.words}
        known = {} if is_lenient else self._known_hits
        is_warped = is_lenient or any(row not in known for row in rows.values())
        seen = self._warped_hits(terms) if is_warped else defaultdict(list)
        for word, row in rows.items():
            if row in known:
                seen[word] = [Place(start, end, score / _SCORE_STEPS) for start, end, score in known[row]]
        if is_lenient:
            spellings |= dict.fromkeys(terms.beginning_with(seen))
        for word in {word for spelling in spellings for word in spelling.words if not word.isascii()}:
            if self._may_show_rare_glyph(word):
                seen[word] += self._seen_in_pictures(word, terms.threshold)
        return spellings, seen

    def _warped_hits(self, terms: TermSet) -> dict[str, list[Place]]:
        from .warping.warp import warp

        found = warp(self.lattice, terms.tree)
        rows = [terms.rows[number] for number in found.words.tolist()]
        seen = defaultdict(list)
        for at, place in self._hits(found, self.scores(found, rows), terms.threshold):
            for word in terms.words_by_row[rows[at]]:
                seen[word].append(place)
        return seen

    def _hits(self, found: Warped, found_scores: Floats, threshold: float) -> Iterator[tuple[int, Place]]:
        """Which of the places found are hits, and the characters of the text in each."""
        columns = self.layout.columns
        for at in np.flatnonzero(found_scores >= threshold).tolist():
            is_inside = (columns >= found.firsts[at] - 2) & (columns <= found.lasts[at] + 2)
            inside = np.flatnonzero(is_inside & self._is_in_word).tolist()
            if inside:
                yield at, Place(inside[0], inside[-1] + 1, float(found_scores[at]))

    @cached_property
    def _is_in_word(self) -> np.ndarray:
        is_in_word = np.zeros(len(self.text), bool)
        for start, end, _ in self._runs:
            is_in_word[start:end] = True
        return is_in_word

    def _may_show_rare_glyph(self, word: str) -> bool:
        """Whether a word has a glyph that no lattice allows for, and the text is like it otherwise."""
        rare = [character for character in word if not has_glyph(character)]
        if not rare:
            return False
        if is_unspaced(word[0]):
            return not scripts_in(word).isdisjoint(scripts_in(self.text))
        return any(Levenshtein.distance(word, shown) <= len(rare) + len(word) // 4 for shown in self._spans_by_word)

    def _seen_in_pictures(self, word: str, threshold: float) -> list[Place]:
        """Read the pictures again, with the word's own glyphs in the bank."""
        from .lattices.lattice import Cells
        from .lattices.lines import read_line
        from .warping.tree import tree_of
        from .warping.warp import warp

        scripts = frozenset(script for language in self.languages for script in scripts_of(language))
        bank = bank_of(scripts).with_letters(word)
        lines = [
            read_line(Cells.of(columns @ bank.vectors.T, bank), len(columns), bank, self.lexicon)
            for columns in self._encoded_strips
        ]
        again = LatticeReading.of(lines, self.languages, self.own_words, self._strips)
        found = warp(again.lattice, tree_of([row_of(word)]))
        found_scores = again.scores(found, [row_of(word)] * len(found.words))
        return [place for _, place in self._hits(found, found_scores, threshold)]

    @cached_property
    def _encoded_strips(self) -> list[Floats]:
        return list(map(learned_columns, self._strips(), self.layout.stretches, strict=False))

    def _extents(self, start: int, end: int) -> tuple[Extent, ...]:
        layout, extents = self.layout, []
        starts = [*layout.line_starts, len(self.text) + 1]
        offsets = column_offsets(layout.widths)
        for line in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            first = max(start, starts[line])
            columns = layout.columns[first : min(end, starts[line + 1] - 1)].tolist()
            if columns:
                half, step = half_width(self.text[first]), COLUMN_WIDTH / layout.stretches[line]
                left = round((min(columns) - offsets[line]) * step) - half
                right = round((max(columns) - offsets[line] + 1) * step) + half
                extents.append(Extent(line, max(left, 0), min(right, round(layout.widths[line] * step))))
        return tuple(extents)

    def _certainty(self, start: int, end: int) -> float:
        return float(self.layout.certainties[start:end].prod())

    def _doubts(self) -> Sequence[bool]:
        return list((self.layout.certainties < CERTAIN).tolist())

    @property
    def _line_starts(self) -> Sequence[int]:
        return self.layout.line_starts


def _checksum(text: str, packed: bytes) -> bytes:
    return zlib.crc32(packed, zlib.crc32(text.encode())).to_bytes(_CHECKSUM_BYTES)
