"""The sink stage: the one writer of live captions, coverage and alerts."""

import json
import logging
import time
from collections.abc import Iterator, Sequence
from functools import partial

from ..alert.cooldown import consider, consider_trouble, stored_picture
from ..alert.outbox import Alert
from ..alert.rules import Orders, Tuning
from ..core import metrics
from ..core.live import DOWN, LAGGING, TROUBLES, WATCHED
from ..core.records import Span
from ..index.archive import Archive
from ..index.captions import store
from ..index.faces import store_faces
from ..index.sources import Origin, add_source, cover
from .worker import Report

log = logging.getLogger(__name__)

_TOLD_EVERY = 60.0


class Sink:
    def __init__(self, archive: Archive, orders: Orders) -> None:
        self._archive, self.orders = archive, orders
        self._told: dict[tuple[str, str], float] = {}
        self._readers: dict[object, tuple[int, Tuning]] = {}

    def take(self, reports: Sequence[Report]) -> list[Alert]:
        """Store them all or none, and return the new alerts. Taking the same reports again changes nothing."""
        try:
            with self._archive.transaction():
                alerts = [alert for report in reports for alert in self._store(report) if alert]
        except BaseException:
            self._readers.clear()  # a new one was rolled back
            raise
        for report in reports:
            self._measure(report)
        return alerts

    def _store(self, report: Report) -> Iterator[Alert | None]:
        archive, channel, zero = self._archive, report.channel, report.zero
        tuning = self.orders.channels.get(channel, Tuning())
        reader = self._reader(report.languages or tuning.languages, tuning)
        identity = f"{zero:.3f} {reader}" if zero else "outages"
        source = add_source(archive, Origin(channel, identity, 1, channel, None, None, reader, zero, True, True))
        store(archive, source, report.entries)
        if report.faces:
            store_faces(archive, source, report.faces)
        rules = {rule.name: rule for rule in self.orders.rules if rule.covers(channel)}
        for state, (start, end) in report.states.items():
            span = Span(start - zero, end - zero)
            whole = span if report.is_surmised else cover(archive, source, state, [span])
            for rule in rules.values() if state != WATCHED else ():
                yield consider_trouble(archive, rule, channel, state, Span(whole.start + zero, end), report.reason)
        for candidate in report.candidates:
            if candidate.rule in rules:
                picture = partial(stored_picture, archive, source, candidate)
                yield consider(archive, rules[candidate.rule], channel, zero, candidate, picture)
        if report.preview or DOWN in report.states:
            archive.rows(
                """INSERT INTO live VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                (updated, state, reason, lag, captions) = (excluded.updated, excluded.state, excluded.reason,
                    excluded.lag, excluded.captions), preview = coalesce(excluded.preview, preview)""",
                *(channel, time.time(), next((state for state in TROUBLES if state in report.states), WATCHED)),
                *(report.reason, time.time() - (report.received or time.time()), json.dumps(report.on_screen)),
                report.preview,
            )

    def _reader(self, languages: tuple[str, ...], tuning: Tuning) -> int:
        """A long word list is slow to look up in the archive."""
        known = self._readers.get((languages, id(tuning.own_words)))
        number = known[0] if known else self._archive.reader_id(languages, tuning.own_words)
        self._readers[languages, id(tuning.own_words)] = number, tuning
        return number

    def _measure(self, report: Report) -> None:
        channel, now = report.channel, time.time()
        if report.received:
            metrics.samples.labels(channel).inc()
            metrics.skipped.labels(channel).inc(report.skipped)
            metrics.lag.labels(channel).set(now - report.received)
        for state in TROUBLES if report.states else ():
            metrics.state.labels(channel, state).set(state in report.states)
            if state in report.states and state != DOWN:
                if now - self._told.get((channel, state), 0) > _TOLD_EVERY:
                    thinned = (": frames are dropped under load" if report.skipped else ": frames are late") * (
                        state == LAGGING
                    )
                    log.warning("%s: %s%s", channel, state, thinned)
                self._told[channel, state] = now
