"""Rules, the alerts that they raise, and the deliveries of those. All times here are Unix times."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..times import utc
from .passages import NOWHERE, Kind
from .results import Hit
from .samples import Box, Span

DEFAULT_COOLDOWN = 600.0
NEW_STORY, UNSUBTITLED = "story", "unsubtitled"
"""Events for a rule's `on`, besides the states of a channel's trouble."""

LEAD_IN, LEAD_OUT = 5.0, 15.0
"""The seconds that an alert's saved clip holds before and after its start."""

type Cause = Literal["hit", "trouble", "story", "report"]
type DeliveryState = Literal["pending", "sent", "failed", "dropped", "snoozed"]


@dataclass(frozen=True)
class Rule:
    """Fires on its query, on any of its keywords, or on one of the events in `on`."""

    name: str
    query: str = ""
    keywords: tuple[str, ...] = field(default=(), repr=False)
    channels: tuple[str, ...] = ()
    cooldown: float = DEFAULT_COOLDOWN
    digest: float = 0.0
    """Alerts are gathered for this many seconds, and sent as one message."""
    on: tuple[str, ...] = ()
    after: float = 30.0
    """The seconds that a trouble must last."""
    targets: tuple[str, ...] = ()
    """Names of addresses. The addresses hold secrets, and stay in the config."""
    stems: bool = False
    translate: bool = False
    schedule: str = ""
    """Such as `Mon..Fri 07:00`. A report is sent at those times, in place of each alert."""
    zone: str = ""
    """Of the schedule, and of the times in messages. Empty stands for UTC."""


@dataclass(frozen=True)
class StoredRule:
    rule: Rule
    id: int
    """Lasts through edits and renaming, and so do the snooze and the cooldown."""
    version: int
    """Rises with each edit."""
    is_from_config: bool
    snoozed_until: float
    reported_until: float
    """Where the period of its next scheduled report begins."""


@dataclass(frozen=True, kw_only=True)
class Alert:
    id: str
    rule: str
    rule_id: int | None = None
    cause: Cause = "hit"
    channel: str
    """Empty for a scheduled report."""
    zero: float = 0.0
    """When its source began. Only a hit has one."""
    span: Span
    matched: str
    """The form that was on air, or the channel's state."""
    terms: tuple[str, ...] = ()
    """The rule's words and phrases that were met, as they were typed."""
    caption: str
    score: float = 1.0
    box: Box | None = None
    kind: Kind | None = None
    programme: str | None = None
    hit_id: str | None = None
    picture: bytes | None = field(default=None, repr=False)
    """A PNG of the passage, with the word marked."""
    snapshot: bytes | None = field(default=None, repr=False)
    """A WebP of the whole frame, in colour."""
    held: int = 0
    """Later showings of the same wording that the cooldown held back."""
    raised: float = 0.0
    number: int = 0
    """Rises with each alert that is stored."""

    @property
    def has_clip(self) -> bool:
        return self.cause in ("hit", "story")

    @property
    def clip(self) -> Span:
        return Span(self.span.start - LEAD_IN, self.span.start + LEAD_OUT)

    def to_json(self, link_base: str | None = None) -> dict[str, object]:
        zero = self.zero or self.span.start
        hit = Hit(
            source=self.channel,
            channel=self.channel,
            keyword=self.matched,
            start=self.span.start - zero,
            end=self.span.end - zero,
            score=self.score,
            box=self.box or NOWHERE,
            at=utc(self.span.start),
            caption=self.caption,
            id=self.id,
            kind=self.kind,
            programme=self.programme,
        )
        fields = hit.to_json() | {"alert": self.rule, "cause": self.cause, "terms": list(self.terms), "held": self.held}
        if link_base:
            fields["link"] = f"{link_base}/alerts/{self.id}"
        return fields


class Delivery(NamedTuple):
    """One alert on its way to one address."""

    target: str
    state: DeliveryState
    tries: int
    reason: str
    """Why the last try failed, or why it is not sent. It holds no secret."""
    due: float
    """When it is next tried, if it is pending. Otherwise, when it was settled."""
