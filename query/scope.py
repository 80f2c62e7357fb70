"""What is asked of an archive. One scope goes from the CLI, Python or HTTP to the evaluator, and into links."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf
from typing import Literal, Self

from ..core.errors import UsageError
from ..core.records.passages import Kind
from ..core.records.samples import Span

type Order = Literal["newest", "relevance"]


@dataclass(frozen=True, kw_only=True)
class Scope:
    """At most one of `queries`, `keywords` and `picture` is given. With none, it stands for every passage."""

    queries: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    """Words and phrases that are taken as they stand, each as a query of its own."""
    picture: str | None = None
    """A file that shows the word to find."""
    channels: tuple[str, ...] = ()
    """None stands for all."""
    kinds: tuple[Kind, ...] = ()
    since: float = -inf
    until: float = inf
    """Both are Unix times. A source with no date counts from when it was indexed."""
    by_start: bool = False
    """Take only what begins in the period, as a count by hour does, and not all that touches it."""
    dated_only: bool = False
    stems: bool = True
    translate: bool = True
    aliases: bool = True
    order: Order = "newest"

    def __post_init__(self) -> None:
        if self.since > self.until:
            raise UsageError("the period ends before it begins")

    def exactly(self, is_exact: bool = True) -> Self:
        """Only the words as they were typed."""
        return replace(self, stems=False, translate=False, aliases=False) if is_exact else self

    def covers(self, aired: Span) -> bool:
        if self.by_start:
            return self.since <= aired.start < self.until
        return self.since <= aired.end and aired.start <= self.until


def is_called(channel: str, asked: str) -> bool:
    """Case does not matter, and a multiplex's name stands for all its programmes, such as mux#1."""
    own, asked = channel.casefold(), asked.casefold()
    multiplex, sign, _ = own.rpartition("#")
    return asked == own or (bool(sign) and asked == multiplex)


def channels_called(asked: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
    """The known channels that the names stand for. A name that stands for none is refused."""
    asked, known = list(asked), list(known)
    for name in asked:
        if not any(is_called(channel, name) for channel in known):
            raise UsageError(f"the archive has no channel {name!r}; it has {', '.join(known[:20]) or 'none'}")
    return tuple(channel for channel in known if any(is_called(channel, name) for name in asked))
