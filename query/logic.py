"""What AND, OR, NOT and the fields mean within one passage."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from math import prod

from ..core.records.terms import Term
from ..core.text import fold
from .grammar import All, Any, Field, Near, Not, Query
from .scope import is_called

type KeySets = list[frozenset[str]]
"""A passage that may answer a query has all the keys of one of these sets."""

_ANY_PASSAGE: KeySets = [frozenset()]
_MOST_COMBINATIONS = 64


def evidence[T](
    query: Query, seen: Mapping[Term, Sequence[T]], channel: str, kind: str | None, programme: str | None
) -> list[T] | None:
    """What makes the query true of one passage, given what was seen there of each term. None if it is false."""
    match query:
        case Term():
            return list(seen.get(query, ())) or None
        case Field("channel", name):
            return [] if is_called(channel, name) else None
        case Field("kind", name):
            return [] if kind == name else None
        case Field("programme", name):
            return [] if f" {fold(name)} " in f" {fold(programme or '')} " else None
        case Not(part):
            return [] if evidence(part, seen, channel, kind, programme) is None else None
        case All(parts) | Any(parts):
            answers = [evidence(part, seen, channel, kind, programme) for part in parts]
            true = [answer for answer in answers if answer is not None]
            needed = len(parts) if isinstance(query, All) else 1
            return [one for answer in true for one in answer] if len(true) >= needed else None
    return None


def key_sets(query: Query, of_term: Callable[[Term], Iterable[frozenset[str]]]) -> KeySets:
    """What a search index must shortlist for the query."""
    match query:
        case Term():
            return list(of_term(query))
        case Any(parts):
            return [keys for part in parts for keys in key_sets(part, of_term)]
        case All(parts):
            choices = [key_sets(part, of_term) for part in parts]
            choices = sorted((sets for sets in choices if all(sets)), key=len)
            # Leaving out a part only lengthens the shortlist.
            while len(choices) > 1 and prod(map(len, choices)) > _MOST_COMBINATIONS:
                choices.pop()
            return [frozenset[str]().union(*combination) for combination in product(*choices)]
    return _ANY_PASSAGE


def may_be_on(query: Query, channel: str) -> bool:
    """Whether its `channel:` fields let it be true on a channel."""
    match query:
        case Field("channel", name):
            return is_called(channel, name)
        case Not(Field("channel", name)):
            return not is_called(channel, name)
        case All(parts):
            return all(may_be_on(part, channel) for part in parts)
        case Any(parts):
            return any(may_be_on(part, channel) for part in parts)
        case Near(first, second):
            return may_be_on(first, channel) and may_be_on(second, channel)
    return True
