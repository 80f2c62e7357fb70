"""What is watched for, and where."""

from dataclasses import dataclass, field

from ..match.lessons import Lesson, Lessons
from ..match.widening import Widening
from ..query.grammar import Any, Query, Term, parse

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
    stems: bool = False
    translate: bool = False

    @property
    def parsed(self) -> Query:
        return parse(self.query) if self.query else Any(tuple(map(Term, self.keywords)))

    def covers(self, channel: str) -> bool:
        return not self.channels or channel in self.channels


@dataclass(frozen=True)
class Tuning:
    """How one channel is read. Muted regions are (left, top, right, bottom), as shares of the frame."""

    languages: tuple[str, ...] = ("en",)
    own_words: tuple[str, ...] = ()
    muted_regions: tuple[tuple[float, float, float, float], ...] = ()
    muted_phrases: tuple[str, ...] = ()
    faces: bool = False


@dataclass(frozen=True)
class Orders:
    """All that a worker needs to know."""

    rules: tuple[Rule, ...] = ()
    channels: dict[str, Tuning] = field(default_factory=dict)
    aliases: tuple[tuple[str, ...], ...] = ()
    lessons: tuple[Lesson, ...] = ()

    def widening(self, rule: Rule) -> Widening:
        return Widening(rule.stems, rule.translate, self.aliases, Lessons(self.lessons))
