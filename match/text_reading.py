"""A reading of text, and all that a term means. A reading of pictures adds the words that a lattice allows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from math import prod

import regex

from ..core.records.passages import Extent, StoredReading
from ..core.records.terms import THRESHOLD, Match, Term, Word
from ..core.text import WORD, fold_word, is_unspaced, without_accents
from .keys import keys_of_shown_word, row_keys, sound_key
from .language.lexicon import Lexicon, lexicon_of
from .phrases import Place, phrases, without_overlaps
from .render.order import row_of, syllables
from .spellings import Spelling, spellings_of
from .term_sets import TermSet

_SCORE_BY_EAR = 0.6
_COMMON_WORD = 5e-6  # of all text; a recogniser that writes a commoner word most likely heard it
_BREAK = "|"
_IN_WORDING = regex.compile(rf"{WORD.pattern}|(?<sign>[\p{{Sc}}%٪]|(?<=\d)\.(?=\d))", regex.V1)
_ASCII_WORD = re.compile("[A-Za-z0-9]+")  # `WORD` in ASCII text, at a fifth of the cost
_HYPHEN_AND_BREAK = regex.compile(r"[-‐]\s")
_HYPHEN_IN_A_COMPOUND = regex.compile(r"(?<=\p{L}{3})[-‐](?=\p{L}{3})")  # cease-fire, but not re-sign

type Places = Mapping[str, Sequence[Place]]


def letters_needed(term: Term) -> list[str]:
    """A subtitle that has the term has one of these in the `plain_letters` of its wording."""
    joined = ["".join(spelling.words) for spelling in spellings_of(term)]
    return ["" if any(map(is_unspaced, letters)) else without_accents(letters) for letters in joined]


class TextReading:
    """Subtitles or speech. `keys` are those that were stored with it, if it has been stored."""

    def __init__(
        self,
        model: str,
        text: str,
        languages: tuple[str, ...],
        own_words: tuple[str, ...] = (),
        is_heard: bool = False,
        keys: Iterable[str] = (),
    ) -> None:
        self.model = model
        self.text = text
        self.languages = languages
        self.own_words = own_words
        self._is_heard = is_heard
        self._stored_keys = frozenset(keys)

    @cached_property
    def lexicon(self) -> Lexicon:
        return lexicon_of(self.languages, self.own_words)

    @cached_property
    def wording(self) -> str:
        is_doubtful = self._doubts()
        parts = []
        for found in _IN_WORDING.finditer(self.text):
            start, end = found.span()
            if found["sign"]:
                sign = found["sign"].replace("٪", "%")
                parts.append(f"{sign}?" if is_doubtful[start] else sign)
            elif any(is_doubtful[start:end]):
                for place in range(start, end):
                    mark = "?" if is_doubtful[place] else ""
                    parts += [character + mark for character in fold_word(self.text[place])]
            else:
                parts.append(fold_word(found[0]))
        return "".join(parts) if self._runs else ""

    @cached_property
    def words(self) -> Sequence[Word]:
        words = []
        for start, end in self._word_spans:
            text = self.text[start:end]
            folded = fold_word(text)
            is_listed = folded.isdigit() or self.lexicon.frequency_of(folded) > 0
            words.append(Word(text, self._extents(start, end)[0], is_listed))
        return words

    @cached_property
    def keys(self) -> frozenset[str]:
        return self._stored_keys or frozenset(self._made_keys())

    def stored(self) -> StoredReading:
        return StoredReading(self.model, self.languages, self.text, self.wording, tuple(sorted(self.keys)))

    def find(self, terms: TermSet) -> list[Match]:
        """In the order of the text. Matches of one term do not overlap."""
        spellings, seen = self._candidates(terms)
        found: dict[Term, list[Place]] = defaultdict(list)
        for spelling in spellings:
            places = [self._places(spelling, number, seen, terms.threshold) for number in range(len(spelling.words))]
            if all(places):
                found[spelling.term] += phrases(spelling, places, self.text, self._line_starts, self.languages)
        kept = [(place, term) for term, places in found.items() for place in without_overlaps(places)]
        kept.sort(key=lambda pair: (pair[0].start, pair[0].end, pair[1].text))
        return [Match(term, self._extents(place.start, place.end), place.score) for place, term in kept]

    # A reading of pictures replaces the next six.

    def _candidates(self, terms: TermSet) -> tuple[Iterable[Spelling], Places]:
        """The spellings worth trying, and the places at which their words were seen, whatever the text says."""
        spellings = list(terms.filed_under(self.keys))
        if self._is_heard:
            spellings += terms.filed_under(self.keys, by_sound=True)
        return dict.fromkeys(spellings), {}

    def _made_keys(self) -> Iterator[str]:
        for start, end in self._word_spans:
            yield fold_word(self.text[start:end])
        for folded in self._spans_by_word:
            if not is_unspaced(folded[0]):
                yield from keys_of_shown_word(folded)
            if self._is_heard:
                yield from sound_key(folded)
        for run in filter(None, self._unspaced[0].split(_BREAK)):
            yield from row_keys(row_of(run))

    def _extents(self, start: int, end: int) -> tuple[Extent, ...]:
        return (Extent(0, start, end),)

    def _certainty(self, start: int, end: int) -> float:
        """The chance that some characters of the text are right."""
        return 1.0

    def _doubts(self) -> Sequence[bool]:
        """Whether each character of the text is in doubt."""
        return [False] * len(self.text)

    @property
    def _line_starts(self) -> Sequence[int]:
        return (0,)

    @cached_property
    def _runs(self) -> list[tuple[int, int, str]]:
        """Each run of letters and digits: its start, its end and its folded form."""
        if self.text.isascii():
            return [(*found.span(), found[0].lower()) for found in _ASCII_WORD.finditer(self.text)]
        runs = ((found.start(), found.end(), fold_word(found[0])) for found in WORD.finditer(self.text))
        return [(start, end, folded) for start, end, folded in runs if folded]

    @cached_property
    def _word_spans(self) -> list[tuple[int, int]]:
        spans = []
        for start, end, folded in self._runs:
            if is_unspaced(folded[0]):
                spans += [
                    (start + first, start + last) for first, last in self.lexicon.word_spans(self.text[start:end])
                ]
            else:
                spans.append((start, end))
        return [(start, end) for start, end in spans if fold_word(self.text[start:end])]

    @cached_property
    def _spans_by_word(self) -> dict[str, list[tuple[int, int]]]:
        """A word that is hyphenated, at a line's end or as a compound, is there in its parts, and whole."""
        spans = defaultdict(list)
        for start, end, folded in self._runs:
            spans[folded].append((start, end))
        if "-" not in self.text and "‐" not in self.text:
            return spans
        for (start, end, first), (next_start, next_end, second) in pairwise(self._runs):
            is_broken = _HYPHEN_AND_BREAK.fullmatch(self.text, end, next_start)
            if (is_broken or _HYPHEN_IN_A_COMPOUND.match(self.text, end)) and (first + second).isalpha():
                spans[first + second].append((start, next_end))
        return spans

    @cached_property
    def _unspaced(self) -> tuple[str, list[tuple[int, int]]]:
        """The folded text in scripts without spaces, and the span of each of its characters' syllables.

        Spaces are left out, so that a word is found across a line break. Anything else is a break.
        """
        characters, spans = [], []
        done = 0
        for start, end, folded in self._runs:
            if not is_unspaced(folded[0]):
                continue
            if self.text[done:start].strip():
                characters.append(_BREAK)
                spans.append((done, start))
            done = start
            for syllable in syllables(self.text[start:end]):
                characters.append(fold_word(syllable))
                spans += [(done, done + len(syllable))] * len(characters[-1])
                done += len(syllable)
        return "".join(characters), spans

    def _places(self, spelling: Spelling, number: int, seen: Places, threshold: float) -> list[Place]:
        """Of one word of a spelling."""
        word = spelling.words[number]
        places = list(seen.get(word, ()))
        if is_unspaced(word[0]):
            places += self._places_in_runs(word)
        else:
            is_prefix = spelling.is_prefix and number == len(spelling.words) - 1
            places += self._places_of_word(word, is_prefix, spelling.term.is_loose)
        if len(word) == 1 and word.isalpha() and len(spelling.words) > 1:
            # Sight often cannot settle a lone letter, such as the l of l'Ukraine. Its phrase vouches for it.
            places += [Place(start, end, THRESHOLD) for start, end in self._spans_by_word.get(word, ())]
        return [place for place in places if place.score >= threshold]

    def _places_in_runs(self, word: str) -> Iterator[Place]:
        folded, spans = self._unspaced
        at = folded.find(word)
        while at >= 0:
            start, end = spans[at][0], spans[at + len(word) - 1][1]
            yield Place(start, end, self._certainty(start, end))
            at = folded.find(word, at + 1)

    def _places_of_word(self, word: str, is_prefix: bool, is_loose: bool) -> Iterator[Place]:
        may_differ = is_prefix or (is_loose and (self._is_heard or not self.text.isascii()))
        for shown in self._spans_by_word if may_differ else self._spans_by_word.keys() & {word}:
            spans = self._spans_by_word[shown]
            forms = (shown, without_accents(shown)) if is_loose else (shown,)
            if is_prefix and any(form.startswith(word) for form in forms):
                yield from (
                    Place(start, end, self._certainty(start, min(start + len(word), end))) for start, end in spans
                )
            elif word == shown:
                yield from (Place(start, end, self._certainty(start, end)) for start, end in spans)
            elif word in forms:
                yield from (Place(start, end, self._certainty_but_for_accents(start, end)) for start, end in spans)
            elif is_loose and self._is_heard and not is_prefix and self._is_spelt_by_ear(word, shown):
                yield from (Place(start, end, _SCORE_BY_EAR) for start, end in spans)

    def _certainty_but_for_accents(self, start: int, end: int) -> float:
        """Which accent a letter has is often in doubt, and does not matter to a term that was typed without it."""
        letters = {place: self.text[place].lower() for place in range(start, end)}
        return prod(self._certainty(at, at + 1) for at, letter in letters.items() if without_accents(letter) == letter)

    def _is_spelt_by_ear(self, word: str, shown: str) -> bool:
        sound = sound_key(word)
        return bool(sound) and sound == sound_key(shown) and self.lexicon.frequency_of(shown) < _COMMON_WORD
