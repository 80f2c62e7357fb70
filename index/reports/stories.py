"""What was in the news: passages grouped across channels into stories."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, tzinfo
from typing import NamedTuple

from ...core.records.passages import SHOWN_KINDS
from ...core.records.samples import Span
from ...core.spans import seconds_covered
from ...core.times import utc
from ...query.scope import Scope
from ..store import Store
from ..store.words import Airing
from .grouping import Grouping, could_be_a_story
from .phrases import Phrase, distinct, phrases_in
from .wordings import DAY, Wording, earlier, of_kinds, settled, surprise, watched_ratio, wordings_in

STORY_COLUMNS = (
    "first_at", "first_channel", "minutes", "minutes_before", "passages", "mentions", "channels", "id", "names",
    "headline", "query",
)  # fmt: skip

_MOST_NAMES = 5
_HEADLINE_WORDS = range(4, 21)
_LEAST_SECONDS = 5.0
"""What a passage counts as when stories are ranked, so that stills, which have no length, have a say."""


@dataclass(frozen=True, slots=True)
class Story:
    id: str
    """Of its first passage."""
    headline: str
    """The most typical of its passages, exactly as it was shown."""
    names: tuple[str, ...]
    first_channel: str | None
    first_at: datetime | None
    """Both are None if none of its footage has a date. They may lie in the period before."""
    channels: tuple[str, ...]
    """In the order in which they took it up."""
    minutes: float
    """On screen in the period, summed over the channels."""
    minutes_before: float
    """The same, in the period before."""
    passages: int
    """That were shown in the period."""
    mentions: int
    """Sentences that were said in the period."""
    query: str
    """Its two most telling words, to follow it with. It need not find every passage."""

    def to_json(self, zone: tzinfo | None = None) -> dict[str, object]:
        first_at = self.first_at and self.first_at.astimezone(zone).isoformat(timespec="seconds")
        return asdict(self) | {"first_at": first_at}


class Told(NamedTuple):
    """A story, with the airings in the period that it was counted from."""

    story: Story
    airings: list[Airing]
    headline_id: str


def _minutes_on_screen(airings: Sequence[Airing]) -> float:
    spans: dict[str, list[Span]] = defaultdict(list)
    for airing in airings:
        if airing.kind in SHOWN_KINDS:
            spans[airing.channel].append(Span(airing.start, airing.end))
    return round(sum(map(seconds_covered, spans.values())) / 60, 2)


def _weight(airings: Sequence[Airing]) -> float:
    return sum(max(airing.end - airing.start, _LEAST_SECONDS) for airing in airings) / _LEAST_SECONDS


def _headline(wordings: Sequence[Wording], since: float) -> Wording:
    """The wordings come most typical first."""
    current = [one for one in wordings if one.airings[-1].start >= since]
    return min(current, key=lambda one: (not one.is_shown, len(one.tokens) not in _HEADLINE_WORDS))


def _told(wordings: Sequence[Wording], phrases: Sequence[Phrase], since: float) -> Told:
    every = sorted((airing for one in wordings for airing in one.airings), key=lambda airing: airing.start)
    now = [airing for airing in every if airing.start >= since]
    first = next((airing for airing in every if airing.is_dated), None)
    shown = sum(airing.kind in SHOWN_KINDS for airing in now)
    headline = _headline(wordings, since)
    story = Story(
        id=(first or every[0]).hit_id,
        headline=headline.text,
        names=tuple(one.text for one in distinct((one for one in phrases if one.is_name), _MOST_NAMES)),
        first_channel=first.channel if first else None,
        first_at=utc(first.start) if first else None,
        channels=tuple(dict.fromkeys(airing.channel for airing in now)),
        minutes=_minutes_on_screen(now),
        minutes_before=_minutes_on_screen(every[: len(every) - len(now)]),
        passages=shown,
        mentions=len(now) - shown,
        query=" ".join(f'"{one.text}"' for one in distinct(phrases, 2)),
    )
    return Told(story, now, headline.airings[-1].hit_id)


def _phrases_by_group(phrases: Sequence[Phrase], groups: Sequence[Sequence[Wording]]) -> list[list[Phrase]]:
    """Each group's words and names, those that most of its wordings have first."""
    number_of = {wording: number for number, group in enumerate(groups) for wording in group}
    shares: list[dict[Phrase, float]] = [{} for _ in groups]
    for phrase in phrases:
        holders = Counter(number_of[one] for one in phrase.wordings if one in number_of)
        for number, count in holders.items():
            if count >= len(groups[number]) / 10:
                shares[number][phrase] = count * (1 + phrase.rarity)
    return [sorted(some, key=some.__getitem__, reverse=True) for some in shares]


def _stories(store: Store, now: Scope, before: Scope) -> list[tuple[Told, float, float]]:
    """Each story of the period, with its weight in it and in the one before."""
    both = replace(now, since=before.since)
    shown, said = of_kinds(both, is_shown=True), of_kinds(both, is_shown=False)
    # What was shown makes the stories, and what was said joins them. With nothing shown, what was said makes them.
    leads = wordings_in(store, shown) if shown else []
    if said and not any(map(could_be_a_story, leads)):
        leads, said = wordings_in(store, both), None
    phrases = phrases_in(leads)
    grouping = Grouping(leads, phrases)
    mentions = wordings_in(store, said, is_wanted=grouping.may_be_mention) if said else []
    for mention in mentions:
        grouping.add_mention(mention)
    groups = grouping.stories()
    groups = [some for some in groups if any(one.airings[-1].start >= now.since for one in some)]
    if mentions:  # sentences show which words are names
        phrases = phrases_in([*leads, *(one for group in groups for one in group if not one.is_shown)])
    found = []
    for group, own_phrases in zip(groups, _phrases_by_group(phrases, groups), strict=True):
        if any(len(one.tokens) >= _HEADLINE_WORDS.start for one in group):  # a name and a role alone are no story
            told = _told(group, own_phrases, now.since)
            past = [airing for one in group for airing in one.airings if airing.start < now.since]
            found.append((told, _weight(told.airings), _weight(past)))
    return found


def told_stories(store: Store, scope: Scope, most: int | None = 30) -> list[Told]:
    """Those that rose most against the period before come first. The period is the archive's last day by default."""
    now = settled(store, scope)
    before = earlier(now, 1)
    ratio = watched_ratio(store, now, before) or 1

    def rank(one: tuple[Told, float, float]) -> tuple[float, float]:
        told, weight, weight_before = one
        return surprise(weight, (weight_before + 0.5) * ratio) * len(told.story.channels), weight

    return [told for told, _, _ in sorted(_stories(store, now, before), key=rank, reverse=True)[:most]]


def stories(store: Store, scope: Scope, most: int | None = 30) -> list[Story]:
    return [told.story for told in told_stories(store, scope, most)]


def new_stories(
    store: Store, since: float, until: float, channels: Sequence[str] = (), fewest_channels: int = 2
) -> list[Story]:
    """Those that reach so many channels between two Unix times, and were not on air in the day before."""
    now = settled(store, Scope(channels=tuple(channels), since=since, until=until, dated_only=True))
    found = _stories(store, now, replace(now, since=since - DAY, until=since))
    return [told.story for told, _, before in found if not before and len(told.story.channels) >= fewest_channels]
