"""The one grammar of searches and alert rules.

query = near ("OR" near)*
near  = all (("NEAR" | "NEAR/" length) all)*
all   = one (["AND"] one)*
one   = "NOT" one | "(" query ")" | word | word* | "a phrase" | name ":" value
name  = "case" | "channel" | "kind" | "person" | "programme"
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NoReturn

import regex

from ..core.errors import QueryError, UsageError
from ..core.records.passages import KINDS
from ..core.records.terms import Term
from ..core.text import fold
from ..core.times import seconds_in

LONGEST_QUERY, DEEPEST_NESTING = 10_000, 30
DEFAULT_NEARNESS, LONGEST_NEARNESS = 30.0, 3600.0
_QUOTES = '"“”„«»'
_NAMES = "case", "channel", "kind", "person", "programme"
_QUOTED = f"(?:(?i:{'|'.join(_NAMES)}):)?[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?"
_TOKEN = regex.compile(f"[()]|{_QUOTED}|[^\\s(){_QUOTES}]+")


@dataclass(frozen=True)
class Field:
    name: Literal["channel", "kind", "programme"]
    value: str


@dataclass(frozen=True)
class Not:
    part: Query


@dataclass(frozen=True)
class All:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Any:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Near:
    """`first`, where `second` is on the same channel within so many seconds."""

    first: Query
    second: Query
    seconds: float


@dataclass(frozen=True)
class Person:
    """A face."""

    name: str


type Query = Term | Field | Not | All | Any | Near | Person


def parse(text: str) -> Query:
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"the query is longer than the limit of {LONGEST_QUERY:,} characters")
    parser = _Parser(text)
    query = parser.any(0)
    if parser.next:
        parser.fail("this ) closes nothing")
    if not _needs_a_term(query):
        raise QueryError(f"{text!r} would match passages that hold none of its words; add a word that must be there")
    return query


def keywords_query(keywords: Iterable[str]) -> Query:
    """Any of the words and phrases, each taken as it stands."""
    return Any(tuple(map(Term, keywords)))


def parts_in(query: Query) -> Iterator[Query]:
    """The query itself, and all within it."""
    yield query
    match query:
        case Not(part):
            yield from parts_in(part)
        case All(parts) | Any(parts):
            for part in parts:
                yield from parts_in(part)
        case Near(first, second):
            yield from parts_in(first)
            yield from parts_in(second)


def terms_in(query: Query) -> list[Term]:
    return [part for part in parts_in(query) if isinstance(part, Term)]


def channels_in(query: Query) -> list[str]:
    """The names that follow `channel:`."""
    return [part.value for part in parts_in(query) if isinstance(part, Field) and part.name == "channel"]


def people_in(query: Query) -> list[str]:
    return [part.name for part in parts_in(query) if isinstance(part, Person)]


def spans_passages(query: Query) -> bool:
    """Whether one passage is not enough to answer it."""
    return any(isinstance(part, Near | Person) for part in parts_in(query))


def is_source_filter(query: Query) -> bool:
    """Whether it only chooses channels or programmes, and so can be asked of a face as well as of a passage."""
    leaves = [part for part in parts_in(query) if not isinstance(part, Not | All | Any)]
    return all(isinstance(leaf, Field) and leaf.name != "kind" for leaf in leaves)


def _needs_a_term(query: Query) -> bool:
    match query:
        case All(parts):
            return any(map(_needs_a_term, parts))
        case Any(parts):
            return all(map(_needs_a_term, parts))
        case Near(first, second):
            return _needs_a_term(first) and _needs_a_term(second)
    return isinstance(query, Term | Person)


class _Parser:
    """One method for each rule of the grammar. `depth` counts the brackets and operators that are open."""

    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, _TOKEN.finditer(text)
        self.next, self._at = "", 0
        self._take()

    def fail(self, fault: str, at: int | None = None) -> NoReturn:
        at = self._at if at is None else at
        before, after = self._text[max(at - 30, 0) : at], self._text[at : at + 30]
        raise QueryError(f"{fault}, at character {at + 1}: {before}▶{after}")

    def any(self, depth: int) -> Query:
        parts = [self._near(depth)]
        while self.next == "OR":
            self._take()
            parts.append(self._near(depth))
        return Any(tuple(parts)) if len(parts) > 1 else parts[0]

    def _take(self) -> str:
        taken, token = self.next, next(self._tokens, None)
        self.next, self._at = (token[0], token.start()) if token else ("", len(self._text))
        return taken

    @property
    def _operator(self) -> str:
        return "NEAR" if self.next.startswith("NEAR/") else self.next

    def _near(self, depth: int) -> Query:
        query = self._all(depth)
        while self._operator == "NEAR":
            seconds = self._nearness()
            self._take()
            depth += 1
            query = Near(query, self._all(depth), seconds)
        return query

    def _nearness(self) -> float:
        _, slash, length = self.next.partition("/")
        try:
            seconds = seconds_in(length) if slash else DEFAULT_NEARNESS
        except UsageError:
            self.fail("write a length of time, as in NEAR/30s")
        if seconds > LONGEST_NEARNESS:
            self.fail("NEAR reaches an hour at most")
        return seconds

    def _all(self, depth: int) -> Query:
        parts = [self._one(depth)]
        while self._operator not in ("", ")", "OR", "NEAR"):
            if self.next == "AND":
                self._take()
            parts.append(self._one(depth))
        of_one_passage = [part for part in parts if not spans_passages(part) and not is_source_filter(part)]
        if of_one_passage and any(map(spans_passages, parts)) and not any(map(_needs_a_term, of_one_passage)):
            self.fail("beside person: or NEAR, NOT and kind: need a word of their own")
        return All(tuple(parts)) if len(parts) > 1 else parts[0]

    def _one(self, depth: int) -> Query:
        if depth > DEEPEST_NESTING:
            self.fail(f"nested deeper than the limit of {DEEPEST_NESTING}")
        if self._operator in ("", ")", "AND", "OR", "NEAR"):
            self.fail("a word is missing")
        at, token = self._at, self._take()
        if token == "NOT":
            part = self._one(depth + 1)
            if spans_passages(part):
                self.fail("NOT cannot stand before person: or NEAR", at)
            return Not(part)
        if token == "(":
            inner = self.any(depth + 1)
            if self._take() != ")":
                self.fail("this ( is never closed", at)
            return inner
        if sum(map(token.count, _QUOTES)) == 1:
            self.fail("this quote is never closed", at)
        name, colon, value = token.partition(":")
        if colon and name.lower() in _NAMES:
            return self._named(name.lower(), value.strip(_QUOTES), at)
        if not fold(token):
            self.fail("this has no letter or digit", at)
        if token[0] == "-":
            self.fail("write NOT to leave a word out", at)
        return Term(token.strip(_QUOTES))

    def _named(self, name: str, value: str, at: int) -> Query:
        match name:
            case "case" if fold(value):
                return Term(value, match_case=True)
            case "person" if fold(value):
                return Person(value)
            case "programme" if fold(value):
                return Field("programme", value)
            case "channel" if value:
                return Field("channel", value)
            case "kind" if value.lower() in KINDS:
                return Field("kind", value.lower())
        faults = {"kind": "kind is caption, crawl, subtitle or speech", "case": "a word is missing"}
        return self.fail(faults.get(name, f"a {name}'s name is missing"), at)
