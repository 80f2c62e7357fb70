"""What is watched for, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..core.query import Any, Query, Term, parse, widened
from ..core.text import fold

DEFAULT_COOLDOWN = 600.0


@dataclass(frozen=True)
class Rule:
    """Fires on its query, on any of its keywords, or after `after` seconds in one of the states `on`."""

    name: str
    query: str = ""
    keywords: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()
    cooldown: float = DEFAULT_COOLDOWN
    digest: float = 0.0
    on: tuple[str, ...] = ()
    after: float = 30.0
    targets: tuple[str, ...] = ()
    """Names for the places that are notified. Their addresses hold secrets, and stay in the config."""

    def covers(self, channel: str) -> bool:
        return not self.channels or channel in self.channels


@dataclass(frozen=True)
class Tuning:
    """How one channel is read. Muted regions are (left, top, right, bottom), as shares of the frame."""

    languages: tuple[str, ...] = ("en",)
    own_words: tuple[str, ...] = ()
    muted_regions: tuple[tuple[float, float, float, float], ...] = ()
    muted_phrases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Orders:
    """All that a worker needs to know."""

    rules: tuple[Rule, ...] = ()
    channels: dict[str, Tuning] = field(default_factory=dict)
    aliases: tuple[tuple[str, ...], ...] = ()


def aliases_by_word(groups: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """Each name in a group stands for all the others."""
    others: dict[str, list[str]] = {}
    for group in groups:
        for name in group:
            others.setdefault(fold(name), []).extend(other for other in group if other != name)
    return others


def query_of(rule: Rule, aliases: Mapping[str, Sequence[str]]) -> Query:
    query = parse(rule.query) if rule.query else Any(tuple(map(Term, rule.keywords)))
    return widened(query, lambda term: aliases.get(fold(term), ()))
