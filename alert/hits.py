"""Turn what the evaluator finds into alerts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cachetools import TTLCache

from ..core.pictures import marked
from ..core.records.alerts import Alert, StoredRule
from ..core.records.samples import Span
from ..core.text import fold
from ..index.store import Store
from ..query.evaluator import Found
from .cooldown import Decision, Showing, consider

_MOST_REMEMBERED, _REMEMBERED_SECONDS = 100_000, 60


class Decisions:
    """Puts hits to the cooldown. `rules` are by the names of their questions.

    What it remembers only tells which hits can wait. The cooldown itself always asks the store.
    """

    def __init__(self, store: Store, rules: Mapping[str, StoredRule]) -> None:
        self._store, self._rules = store, rules
        self._made: TTLCache[object, Decision] = TTLCache(_MOST_REMEMBERED, _REMEMBERED_SECONDS)

    def may_alert(self, hits: Iterable[Found]) -> bool:
        """Of hits in passages that are not stored yet."""
        for key, some in _by_rule_and_subject(hits).items():
            decision = self._made.get(key)
            if decision is None or not decision.stands_for(_showing(some)):
                return True
        return False

    def alerts_of(self, hits: Iterable[Found]) -> list[Alert]:
        """All of a rule's hits in one passage make one alert."""
        alerts = []
        for key, some in _by_rule_and_subject(hits).items():
            rule = self._rules[some[0].hit.keyword]
            decision = consider(self._store, rule, _showing(some), _Evidence(self._store, rule, some))
            self._made[key] = Decision(may_repeat=decision.may_repeat)  # without the alert's pictures
            if decision.alert:
                alerts.append(decision.alert)
        return alerts


def _by_rule_and_subject(hits: Iterable[Found]) -> dict[object, list[Found]]:
    """A passage is known by what it has before it is stored."""
    together: dict[object, list[Found]] = defaultdict(list)
    for found in sorted(hits, key=lambda found: found.aired.start):
        subject = (found.origin.channel, found.origin.zero, found.passage.key) if found.passage else found.hit.id
        together[found.hit.keyword, subject].append(found)
    return together


def _aired(hits: Sequence[Found]) -> Span:
    return Span(hits[0].aired.start, max(found.aired.end for found in hits))


def _showing(hits: Sequence[Found]) -> Showing:
    hit, passage = hits[0].hit, hits[0].passage
    if passage is None:
        name = "".join(fold(hit.matched or "").split())
        return Showing(str(hit.id), hit.channel, _aired(hits), f"face{name}", is_whole=True)
    is_whole = passage.is_whole and not passage.is_cut
    return Showing(str(passage.id), hit.channel, _aired(hits), passage.reading.wording, is_whole)


@dataclass(frozen=True)
class _Evidence:
    """A face has no passage, and so no picture. A copy of one would outlast `people forget`."""

    store: Store
    stored: StoredRule
    hits: Sequence[Found]

    def alert(self, alert_id: str) -> Alert:
        first = self.hits[0].hit
        terms = tuple(dict.fromkeys(term for found in self.hits for term in found.terms))
        matched = first.matched or terms[0]
        return Alert(
            id=alert_id,
            rule=self.stored.rule.name,
            channel=first.channel,
            zero=self.hits[0].origin.zero,
            span=_aired(self.hits),
            matched=matched,
            terms=terms,
            caption=f"{matched} (inferred from a face)" if first.inferred else first.caption or matched,
            score=first.score,
            box=first.box,
            kind=first.kind,
            programme=first.programme,
            hit_id=first.id,
        )

    def picture(self) -> bytes | None:
        passage = self.hits[0].passage
        if passage is None or passage.id is None or not passage.lines:
            return None
        pictures = passage.pictures or self.store.passages.pictures(passage.id)
        return marked(pictures, [extent for found in self.hits for extent in found.extents]) if pictures else None

    def snapshot(self) -> bytes | None:
        first = self.hits[0]
        if first.passage is None or first.origin.id is None:
            return None
        return self.store.passages.snapshot(first.origin.id, Span(first.hit.start, first.hit.end))
