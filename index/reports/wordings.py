"""The different texts of a period, cut into words: what rising words, words to teach and stories are made from."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import isfinite, log
from typing import NamedTuple

import regex

from ...core.records.passages import KINDS, SHOWN_KINDS
from ...core.text import WORD, fold, is_unspaced
from ...match.language.lexicon import lexicon_of
from ...match.readings import current_models, text_reading
from ...query.corrections import Corrections
from ...query.scope import Scope, channels_called
from ..captions import without_clock
from ..corrections import corrections_in
from ..coverage import coverage
from ..search import evaluator_for
from ..store import Store
from ..store.abandoning import stop_if_abandoned
from ..store.words import Airing, TextFilter

DAY = 86_400.0

_INITIAL = regex.compile(r" \p{Lu}\.")
# AT&T and aajtak.in are one word. A middle initial goes with the first name, so that it does not part a name.
_WORD = regex.compile(rf"(?:{WORD.pattern})(?:[&.](?:{WORD.pattern}))*(?:{_INITIAL.pattern}(?= \p{{Lu}}))?", regex.V1)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:\.|uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
_NOT_WORDS = regex.compile(rf"(?<=\p{{L}})['’](?:s|re|ve|ll|d|t|m)\b|\b{_MONTH} \d\d?\b", regex.IGNORECASE)
_DIGIT, _MAY_BE_INITIAL = re.compile(r"\d"), re.compile(r" \w\. ")
_MOST_REMEMBERED = 100_000
_RAREST, _EVERYDAY = 1e-6, 3e-4  # shares of all text
_LABEL_WORDS, _LABEL_MINUTES = 3, 3
_STILL_SECONDS = 5.0


class Token(NamedTuple):
    text: str
    """As it is written."""
    folded: str
    frequency: float
    """Its share of all text in its language, or 0 if no lexicon has it."""
    follows: bool
    """Whether nothing but a space or a hyphen stands between it and the word before."""
    is_telling: bool
    """Whether it can say what a passage is about."""
    rarity: float
    """From 0 for an everyday word to 1 for one that is hardly known."""


@dataclass(eq=False, slots=True)
class Wording:
    """One text, and each time that it was on air, in order."""

    text: str
    tokens: list[Token]
    airings: list[Airing] = field(default_factory=list)
    stands_for: int = 1
    """How many passages each of its airings counts as, if they are a sample."""

    @property
    def is_shown(self) -> bool:
        return self.airings[0].kind in SHOWN_KINDS


def _token(word: str, languages: tuple[str, ...], follows: bool) -> Token:
    folded = fold(_INITIAL.sub("", word) if " " in word else word)
    frequency = lexicon_of(languages).frequency_of(folded)
    is_short = len(folded) < (3 if folded.isascii() else 2)
    is_telling = frequency < _EVERYDAY and not is_short and any(map(str.isalpha, folded))
    rarity = max(log(_EVERYDAY / max(frequency, _RAREST)) / log(_EVERYDAY / _RAREST), 0)
    return Token(word, folded, frequency, follows, is_telling, rarity)


def _word_places(text: str, languages: tuple[str, ...]) -> list[tuple[int, int]]:
    if text.isascii() or not any(map(is_unspaced, text)):
        return [found.span() for found in _WORD.finditer(text)]
    # Only a lexicon can cut a script that has no spaces.
    return [(word.extent.left, word.extent.right) for word in text_reading(text, languages).words]


def tokens_of(text: str, languages: tuple[str, ...]) -> list[Token]:
    """Its words, but for those of clocks and dates."""
    # A clock, a date or a middle initial reaches across spaces.
    if _DIGIT.search(text) or (". " in text and _MAY_BE_INITIAL.search(text)):
        return list(_cut(without_clock(text), languages, False)[0])
    # Most texts can be cut a piece at a time, and most pieces have been met before.
    tokens: list[Token] = []
    is_after_word = False
    pieces = _pieces_in(languages)
    for piece in text.split(" "):
        own, is_after_word = pieces[is_after_word][piece]
        tokens += own
    return tokens


def _cut(text: str, languages: tuple[str, ...], is_after_word: bool) -> tuple[tuple[Token, ...], bool]:
    """The tokens, and whether the text ends with one. `is_after_word` says that a word and a space come before it."""
    if text.isascii() and text.isalpha():
        return (_token(text, languages, is_after_word),), True
    text = _NOT_WORDS.sub(";", text)
    tokens, previous_end = [], 0
    for start, end in _word_places(text, languages):
        follows = text[previous_end:start] in ("", " ", "-") if previous_end else is_after_word and not start
        tokens.append(_token(text[start:end], languages, follows))
        previous_end = end
    return tuple(tokens), bool(tokens) and previous_end == len(text)


class _Pieces(dict[str, tuple[tuple[Token, ...], bool]]):
    """Remembers what `_cut` gives. The order of use, which `lru_cache` keeps, would double the time."""

    def __init__(self, languages: tuple[str, ...], is_after_word: bool) -> None:
        self._languages, self._is_after_word = languages, is_after_word

    def __missing__(self, piece: str) -> tuple[tuple[Token, ...], bool]:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        cut = self[piece] = _cut(piece, self._languages, self._is_after_word)
        return cut


@lru_cache(16)
def _pieces_in(languages: tuple[str, ...]) -> tuple[_Pieces, _Pieces]:
    """By `is_after_word`."""
    return _Pieces(languages, False), _Pieces(languages, True)


@lru_cache(4096)
def _brands_of(channel: str) -> tuple[str, ...]:
    """Such as BBC on BBC News, or CNN on CNNW."""
    first_word = fold(channel).partition(" ")[0]
    return first_word, first_word[:-1]


def _corrected(store: Store, airings: Iterable[Airing]) -> Iterator[Airing]:
    """With the names that users have taught. Each text is looked at once on a channel."""
    made = corrections_in(store)
    if not made:
        yield from airings
        return
    corrections, evaluator = Corrections(made), evaluator_for(store, ())
    texts: dict[tuple[str, str], str] = {}
    for airing in airings:
        if not corrections.may_rename_in(airing.text):
            yield airing
            continue
        key = airing.channel, airing.text
        if key not in texts:
            texts[key] = evaluator.text_of(store.passages.get(airing.id))
        yield airing._replace(text=texts[key])


def wordings_in(store: Store, scope: Scope, said_every: int = 1, is_wanted: TextFilter | None = None) -> list[Wording]:
    """Of a settled scope, in the order of their first airing. Logos, clocks and programmes' titles are left out.

    Of the sentences that were said, one in `said_every` is taken.
    """
    wordings: dict[tuple[str, bool], Wording] = {}
    minutes: dict[str, set[int]] = defaultdict(set)
    for airing in _corrected(store, store.words.airings(scope, said_every, is_wanted)):
        is_shown = airing.kind in SHOWN_KINDS
        wording = wordings.get((airing.text, is_shown))
        if wording is None:
            stop_if_abandoned()
            brands, tokens = _brands_of(airing.channel), tokens_of(airing.text, airing.languages)
            unbranded = [token for token in tokens if token.folded not in brands or not token.text.isupper()]
            wording = Wording(airing.text, unbranded, [], 1 if is_shown else said_every)
            wordings[airing.text, is_shown] = wording
        wording.airings.append(airing)
        minutes[airing.channel].update(_minutes_of(airing))
    logos = _logos_among(wordings.values(), minutes)
    worded = [one for one in wordings.values() if one.tokens]
    return [one for one in worded if len(one.tokens) > _LABEL_WORDS or _label_of(one) not in logos]


def _minutes_of(airing: Airing) -> range:
    return range(int(airing.start // 60), int(airing.end // 60) + 1)


def _label_of(wording: Wording) -> str:
    return " ".join(token.folded for token in wording.tokens)


def _logos_among(wordings: Iterable[Wording], minutes: dict[str, set[int]]) -> set[str]:
    """The short texts that name their channel or programme, or that stand through most of a channel's minutes."""
    logos = set()
    stood: dict[tuple[str, str], set[int]] = defaultdict(set)
    for wording in wordings:
        if len(wording.tokens) > _LABEL_WORDS:
            continue
        label = _label_of(wording)
        for airing in wording.airings:
            if airing.kind == "caption":
                stood[airing.channel, label].update(_minutes_of(airing))
        first = wording.airings[0]
        if any(fold(name or "").startswith(label) for name in (first.channel, first.programme)):
            logos.add(label)
    for (channel, label), some in stood.items():
        if len(some) >= max(_LABEL_MINUTES, 0.6 * len(minutes[channel])):
            logos.add(label)
    return logos


def settled(store: Store, scope: Scope, length: float = DAY) -> Scope:
    """With exact channels and two instants. An open period ends with the archive, and lasts `length`."""
    scope = replace(scope, channels=channels_called(scope.channels, store.sources.channels()), by_start=True)
    until = scope.until
    if not isfinite(until):
        until = float(int(store.words.last_aired(scope) or time.time()) + 1)
    since = scope.since if isfinite(scope.since) else until - length
    return replace(scope, since=since, until=max(since, until))


def of_kinds(scope: Scope, is_shown: bool) -> Scope | None:
    """The part of a scope that was shown, or the part that was said. None if it has no such part."""
    kinds = tuple(kind for kind in scope.kinds or KINDS if (kind in SHOWN_KINDS) == is_shown)
    return replace(scope, kinds=kinds) if kinds else None


def stale_warning(store: Store) -> str | None:
    """Words are counted from stored texts, which a passage from an archive's older format does not have yet."""
    count = store.passages.count_stale(current_models())
    if not count:
        return None
    return f"an older model read {count:,} passages, whose words may be left out until you run `newsspot reindex`"


def earlier(scope: Scope, periods: int) -> Scope:
    """The periods of the same length that end where a settled scope begins."""
    return replace(scope, since=scope.since - periods * max(scope.until - scope.since, 3600), until=scope.since)


def watched_ratio(store: Store, now: Scope, before: Scope) -> float:
    """How much was watched in one period for each second of another. 0 if nothing was watched in the other."""
    seconds_now, seconds_before = (
        sum(one.seconds() + one.stills * _STILL_SECONDS for one in coverage(store, scope)) for scope in (now, before)
    )
    return seconds_now / seconds_before if seconds_before else 0.0


def surprise(count: float, expected: float) -> float:
    """The log-likelihood ratio of a Poisson count that is above what was expected. 0 if it is not."""
    return count * log(count / expected) - (count - expected) if count > expected else 0.0
