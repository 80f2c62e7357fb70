"""Put a channel's rules to its captions. Whether a candidate becomes an alert is for the cooldown to say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite

from ..core.records import Box, Caption, Span
from ..match.learned.reader import Reader, Reading
from ..match.learned.watchlist import reader_for
from ..match.lessons import Lessons
from ..match.looks import name_of
from ..match.queries import Answer, Queries
from ..query.grammar import Not, Query, Term, parts_in, spans_captions, terms_in
from .rules import Orders, Tuning
from .wording import Wording

_MUTED = "\0muted "


@dataclass(frozen=True, slots=True)
class Candidate:
    """A rule is true of the caption `key`. `columns` are the word's in its picture, and `shown` its item's."""

    rule: str
    matched: str
    key: str
    span: Span
    box: Box
    score: float
    text: str
    wording: Wording
    columns: tuple[float, float]
    shown: tuple[float, float]
    is_standing: bool = False


class Watcher:
    def __init__(self, channel: str, orders: Orders) -> None:
        self._channel, self._tuning = channel, orders.channels.get(channel, Tuning())
        languages, own_words, lessons = self._tuning.languages, self._tuning.own_words, Lessons(orders.lessons)
        plain = Reader(languages, own_words)
        queries: dict[str, Query] = {_MUTED + phrase: Term(phrase) for phrase in self._tuning.muted_phrases}
        for rule in orders.rules:
            if not rule.on and rule.covers(channel) and not spans_captions(query := rule.parsed):
                queries[rule.name] = orders.widening(rule).of(query, plain)
        self._has_not = {name for name, query in queries.items() if any(isinstance(p, Not) for p in parts_in(query))}
        terms = [term for query in queries.values() for term in terms_in(query)]
        self.reader: Reader = reader_for(terms, languages, own_words)
        self._queries = Queries(queries, self.reader.lexicon, lessons)
        self.taught = lessons.names(channel)
        self.is_idle = not queries

    def answers(self, caption: Caption, reading: Reading, frame: tuple[int, ...], is_over: bool) -> list[Answer]:
        answers = list(self._queries.answers(caption, reading, self._channel))
        logos = [answer.sighting for answer in answers if answer.name.startswith(_MUTED)]
        return [
            answer
            for answer in answers
            if not any(logo.left <= (answer.sighting.left + answer.sighting.right) / 2 <= logo.right for logo in logos)
            and not self._is_muted(answer.box, frame)
            # What a rule must not find may be yet to scroll in.
            and (answer.name not in self._has_not or is_over or _has_arrived(answer, caption))
        ]

    def _is_muted(self, box: Box, frame: tuple[int, ...]) -> bool:
        x, y = (box.left + box.right) / 2 / frame[1], (box.top + box.bottom) / 2 / frame[0]
        return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in self._tuning.muted_regions)


def _has_arrived(answer: Answer, caption: Caption) -> bool:
    return isfinite(answer.item[caption.speed < 0]) if caption.speed else not caption.may_be_moving


def candidates(
    answers: Sequence[Answer], caption: Caption, reading: Reading, taught: Mapping[tuple[int, ...], str]
) -> Iterator[Candidate]:
    for answer in answers:
        term, left, right, score = answer.sighting
        first, last = answer.item
        whole = isfinite(first) and isfinite(last) if caption.speed else not caption.may_be_moving
        yield Candidate(
            *(answer.name, name_of(term), caption.key, answer.span, answer.box, score),
            text=reading.text(first, last, answer.label, taught),
            wording=Wording.of(reading.lattice, first, last, whole),
            columns=(left, right),
            shown=answer.pixels,
            is_standing=not caption.speed,
        )
