"""The one grammar of searches and alert rules.

query = near ("OR" near)*
near  = all (("NEAR" | "NEAR/" length) all)*
all   = one (["AND"] one)*
one   = "NOT" one | "(" query ")" | word | word* | "a phrase" | channel:NAME | kind:crawl | kind:caption | person:NAME
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NoReturn, TypeVar

import regex

from ..core.errors import QueryError, UsageError
from ..core.text import fold
from ..core.times import seconds_in

LONGEST_QUERY, DEEPEST_NESTING = 10_000, 30
DEFAULT_NEARNESS, LONGEST_NEARNESS = 30.0, 3600.0
KINDS = ("caption", "crawl")
_QUOTES = '"“”„«»'
_TOKEN = regex.compile(f"[()]|(?:(?i:channel|kind|person):)?[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?|[^\\s(){_QUOTES}]+")
T = TypeVar("T")


@dataclass(frozen=True)
class Term:
    """A word or a phrase."""

    text: str


@dataclass(frozen=True)
class Field:
    name: str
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


Query = Term | Field | Not | All | Any | Near | Person


def parse(text: str) -> Query:
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"the query is longer than the limit of {LONGEST_QUERY:,} characters")
    parser = _Parser(text)
    query = parser.any(0)
    if parser.next:
        parser.fail("this ) closes nothing")
    if not _needs_a_term(query):
        raise QueryError(f"{text!r} would match captions that hold none of its words; add a word that must be there")
    return query


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, _TOKEN.finditer(text)
        self.next, self._at = "", 0
        self._take()

    def _take(self) -> str:
        taken, token = self.next, next(self._tokens, None)
        self.next, self._at = (token[0], token.start()) if token else ("", len(self._text))
        return taken

    def fail(self, fault: str, at: int | None = None) -> NoReturn:
        at = self._at if at is None else at
        raise QueryError(
            f"{fault}, at character {at + 1}: {self._text[max(at - 30, 0) : at]}▶{self._text[at : at + 30]}"
        )

    def any(self, depth: int) -> Query:
        parts = [self._near(depth)]
        while self.next == "OR":
            self._take()
            parts.append(self._near(depth))
        return Any(tuple(parts)) if parts[1:] else parts[0]

    def _near(self, depth: int) -> Query:
        query = self._all(depth)
        while self._operator == "NEAR":
            length = self.next.partition("/")[2]
            try:
                seconds = seconds_in(length) if "/" in self.next else DEFAULT_NEARNESS
            except UsageError:
                self.fail("write a length of time, as in NEAR/30s")
            if seconds > LONGEST_NEARNESS:
                self.fail("NEAR reaches an hour at most")
            self._take()
            depth += 1
            query = Near(query, self._all(depth), seconds)
        return query

    @property
    def _operator(self) -> str:
        return "NEAR" if self.next.startswith("NEAR/") else self.next

    def _all(self, depth: int) -> Query:
        parts = [self._one(depth)]
        while self._operator not in ("", ")", "OR", "NEAR"):
            if self.next == "AND":
                self._take()
            parts.append(self._one(depth))
        words = [
            part
            for part in parts
            if not spans_captions(part) and not (isinstance(part, Field) and part.name == "channel")
        ]
        if words and any(map(spans_captions, parts)) and not any(map(_needs_a_term, words)):
            self.fail("beside person: or NEAR, NOT and kind: need a word of their own")
        return All(tuple(parts)) if parts[1:] else parts[0]

    def _one(self, depth: int) -> Query:
        if depth > DEEPEST_NESTING:
            self.fail(f"nested deeper than the limit of {DEEPEST_NESTING}")
        if self._operator in ("", ")", "AND", "OR", "NEAR"):
            self.fail("a word is missing")
        at, token = self._at, self._take()
        if token == "NOT":
            if spans_captions(part := self._one(depth + 1)):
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
        if colon and name.lower() == "person":
            return Person(value.strip(_QUOTES)) if fold(value) else self.fail("a person's name is missing", at)
        if colon and name.lower() in ("channel", "kind"):
            return self._field(name.lower(), value.strip(_QUOTES), at)
        if not fold(token):
            self.fail("this has no letter or digit", at)
        if token[0] == "-":
            self.fail("write NOT to leave a word out", at)
        return Term(token.strip(_QUOTES))

    def _field(self, name: str, value: str, at: int) -> Field:
        if not value or (name == "kind" and value not in KINDS):
            self.fail("a channel's name is missing" if name == "channel" else "kind is caption or crawl", at)
        return Field(name, value)


def _needs_a_term(query: Query) -> bool:
    match query:
        case All(parts):
            return any(map(_needs_a_term, parts))
        case Any(parts):
            return all(map(_needs_a_term, parts))
        case Near(first, second):
            return _needs_a_term(first) and _needs_a_term(second)
    return isinstance(query, Term | Person)


def spans_captions(query: Query) -> bool:
    """Whether one caption is not enough to answer it."""
    return any(isinstance(part, Near | Person) for part in parts_in(query))


def parts_in(query: Query) -> Iterator[Query]:
    """The query itself, and all within it."""
    yield query
    match query:
        case Not(part):
            yield from parts_in(part)
        case All(parts) | Any(parts):
            yield from (inner for part in parts for inner in parts_in(part))
        case Near(first, second):
            yield from (*parts_in(first), *parts_in(second))


def terms_in(query: Query) -> Iterator[str]:
    return (part.text for part in parts_in(query) if isinstance(part, Term))


def widened(query: Query, forms: Callable[[str], Sequence[Query]]) -> Query:
    """Let each term be met by any of its other forms too."""
    match query:
        case Term(text):
            return Any(tuple(dict.fromkeys([query, *forms(text)])))
        case Not(part):
            return Not(widened(part, forms))
        case All(parts) | Any(parts):
            return type(query)(tuple(widened(part, forms) for part in parts))
    return query


def evidence[T](query: Query, seen: Mapping[str, Sequence[T]], fields: Mapping[str, str]) -> list[T] | None:
    """What makes the query true of one caption, given what was seen of each term there. None if it is false."""
    match query:
        case Term(text):
            return list(seen.get(text, ())) or None
        case Field(name, value):
            return [] if fields[name].casefold() == value.casefold() else None
        case Not(part):
            return [] if evidence(part, seen, fields) is None else None
        case Near() | Person():
            return None
    met = [found for part in query.parts if (found := evidence(part, seen, fields)) is not None]
    enough = len(query.parts) if isinstance(query, All) else 1
    return [one for found in met for one in found] if len(met) >= enough else None
