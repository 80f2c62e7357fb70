"""Rules with NEAR or person: reach beyond one caption, so the sink answers them from the archive."""

import time
from collections.abc import Iterator
from math import inf

import numpy as np

from ..core.records import Hit, Span
from ..index.archive import Archive
from ..index.places import picture_of_hit
from ..index.reports import aired
from ..index.search import Scope
from ..index.timeline import Timeline
from ..query.grammar import Near, parts_in, spans_captions
from .candidates import Candidate
from .cooldown import consider
from .outbox import Alert
from .rules import Orders, Rule
from .wording import Wording

_LOOKS_BACK = 45.0  # a face is named some time after its caption has gone


class Poller:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def alerts(self, orders: Orders) -> list[Alert]:
        """For what has been stored since the last call, which a restart does not forget."""
        archive, began = self._archive, time.time()
        rules = [rule for rule in orders.rules if rule.query and spans_captions(rule.parsed)]
        newest = archive.value("SELECT max(number) FROM readings") or 0
        seen = archive.fact("polled until")
        oldest = archive.value(
            """SELECT min(zero + start) FROM readings JOIN captions ON captions.id = caption
            JOIN sources ON sources.id = source WHERE number > ? AND live""",
            newest if seen is None else seen,
        )
        since = min(oldest or inf, began) - _LOOKS_BACK
        found = [(rule, hit) for rule in rules for hit in self._hits(rule, orders, since)]
        with archive.transaction():
            alerts = [self._consider(rule, hit) for rule, hit in found]
            if newest != seen:
                archive.note("polled until", newest)
        return list(filter(None, alerts))

    def _hits(self, rule: Rule, orders: Orders, since: float) -> Iterator[Hit]:
        live = [row[0] for row in self._archive.rows("SELECT channel FROM live") if rule.covers(row[0])]
        query = rule.parsed
        reach = sum(part.seconds for part in parts_in(query) if isinstance(part, Near))
        timeline = Timeline(self._archive, rule.name, orders.widening(rule))
        hits = timeline.hits(query, Scope(live, since - reach)) if live else []
        return (hit for hit in reversed(hits) if hit.at)

    def _consider(self, rule: Rule, hit: Hit) -> Alert | None:
        matched = hit.matched or hit.keyword
        text = f"{matched} (inferred from a face)" if hit.inferred else hit.caption or matched
        letters = np.frombuffer(text.replace("…", "").encode("utf-32-le", "replace"), "<i4")
        # A caption's text grows while it scrolls in, so it is never taken for whole.
        wording = Wording(letters.tobytes(), whole=hit.inferred)
        span, zero = Span(hit.start, hit.end), aired(hit).start - hit.start
        candidate = Candidate(rule.name, matched, "", span, hit.box, hit.score, text, wording, (0, 0), (0, 0))
        return consider(self._archive, rule, hit.channel, zero, candidate, lambda: self._picture(hit))

    def _picture(self, hit: Hit) -> bytes | None:
        """A copy of a portrait would outlast `people forget`."""
        return None if hit.inferred else picture_of_hit(self._archive, hit.id or "")
