"""Turn what the evaluator finds into alerts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..core.pictures import marked
from ..core.records.alerts import Alert, StoredRule
from ..core.records.samples import Span
from ..core.text import fold
from ..index.store import Store
from ..query.evaluator import Found
from .cooldown import Showing, consider


def alerts_of(store: Store, rules: Mapping[str, StoredRule], hits: Iterable[Found]) -> list[Alert]:
    """`rules` are by the names of their questions. All of a rule's hits in one passage make one alert."""
    together: dict[tuple[str, str], list[Found]] = defaultdict(list)
    for found in sorted(hits, key=lambda found: found.aired.start):
        subject = str(found.passage.id) if found.passage else str(found.hit.id)
        together[found.hit.keyword, subject].append(found)
    alerts = []
    for (question, subject), some in together.items():
        rule = rules[question]
        alert = consider(store, rule, _showing(subject, some), _Evidence(store, rule, some))
        if alert:
            alerts.append(alert)
    return alerts


def _aired(hits: Sequence[Found]) -> Span:
    return Span(hits[0].aired.start, max(found.aired.end for found in hits))


def _showing(subject: str, hits: Sequence[Found]) -> Showing:
    hit, passage = hits[0].hit, hits[0].passage
    if passage is None:
        name = "".join(fold(hit.matched or "").split())
        return Showing(subject, hit.channel, _aired(hits), f"face{name}", is_whole=True)
    return Showing(subject, hit.channel, _aired(hits), passage.reading.wording, passage.is_whole and not passage.is_cut)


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
