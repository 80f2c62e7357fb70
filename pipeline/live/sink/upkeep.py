"""The work that is done once for an archive, by whichever sink holds the lease."""

import logging
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from ....alert.events import report_alert, story_alerts, trouble_alerts
from ....alert.history import NO_ADDRESS
from ....alert.raising import TOPIC
from ....alert.rules import in_force
from ....core.errors import ArchiveError, SourceError
from ....core.records.alerts import LEAD_IN, LEAD_OUT, NEW_STORY, Alert, StoredRule
from ....core.records.live import DOWN
from ....core.records.samples import Span
from ....core.runtime import metrics
from ....core.spans import united
from ....index import upkeep
from ....index.evidence.recordings import fetch, seconds_to_come
from ....index.people import name_faces
from ....index.store import Store
from ....ingest.recording import recordings
from ..settings import Settings
from ..tasks import Tasks

log = logging.getLogger(__name__)

_LEASE, _LEASE_SECONDS = "upkeep", 20.0
_LONGEST_SILENCE = 60.0
_SILENCE = "nothing comes from it; check the ingest, the workers and the broker"
_DAY = 86_400.0
_CLIP_RETRY = 30.0


class Upkeep:
    """`settings` and `rules` may be replaced at any time."""

    def __init__(
        self,
        tasks: Tasks,
        store: Store,
        settings: Settings,
        announce: Callable[[Sequence[Alert]], None],
    ) -> None:
        self._store, self.settings, self._announce = store, settings, announce
        self.rules: Sequence[StoredRule] = ()
        self._holder = secrets.token_hex(8)
        self._began = time.time()
        self._held_until = 0.0
        if not store.is_embedded:  # which has one sink
            tasks.cleanup.callback(self._release)
            self._renew()
            tasks.every(_LEASE_SECONDS / 5, "leasing", self._renew)
        duties: list[tuple[float, str, Callable[[], object]]] = [
            (2, "naming faces", self._name_faces),
            (2, "scheduling reports", self._raise_reports),
            (10, "saving clips", self.save_clips),
            (10, "noticing silence", self.notice_silence),
            (60, "indexing", partial(upkeep.update_postings, store)),
            (60, "pruning", self.prune),
            (120, "finding stories", self.raise_stories),
        ]
        for seconds, name, duty in duties:
            tasks.every(seconds, name, partial(self._if_leader, duty))
        tasks.every(10, "counting deliveries", self._count_failing)

    @property
    def _is_leader(self) -> bool:
        return self._store.is_embedded or time.monotonic() < self._held_until

    def _renew(self) -> None:
        asked = time.monotonic()
        if not self._is_leader:
            metrics.silent.clear()
        if self._store.live.lease(_LEASE, self._holder, _LEASE_SECONDS):
            if not self._is_leader:
                log.info("this sink now does the upkeep")
                self._began = time.time()
            self._held_until = asked + _LEASE_SECONDS

    def _release(self) -> None:
        with suppress(ArchiveError):
            self._store.live.release(self._holder)

    def _if_leader(self, duty: Callable[[], object]) -> None:
        if self._is_leader:
            duty()

    def _name_faces(self) -> None:
        if any(channel.faces for channel in self.settings.channels.values()):
            name_faces(self._store)

    def _raise_reports(self) -> None:
        if not any(stored.rule.schedule for stored in self.rules):
            return
        now = time.time()
        for stored in in_force(self._store):  # read afresh, for when each last reported
            alert = report_alert(self._store, stored, now) if stored.rule.schedule else None
            if alert:
                self._announce([alert])

    def raise_stories(self) -> None:
        for stored in self.rules:
            if NEW_STORY in stored.rule.on:
                self._announce(story_alerts(self._store, stored))

    def notice_silence(self) -> None:
        """A dead ingest, worker or broker cannot report itself. Its frames may yet come, so no coverage is stored."""
        now = time.time()
        metrics.silent.clear()
        for state in self._store.live.all():
            silence = Span(max(state.updated, self._began), now)
            is_silent = now - silence.start > _LONGEST_SILENCE
            metrics.silent.labels(state.channel).set(is_silent)
            if is_silent:
                self._announce(trouble_alerts(self._store, self.rules, state.channel, DOWN, silence, _SILENCE))

    def save_clips(self) -> None:
        store, now = self._store, time.time()
        by_channel: dict[str, dict[str, Span]] = defaultdict(dict)
        for alert_id, channel, start in store.alerts.clips_due(now):
            by_channel[channel][alert_id] = Span(start - LEAD_IN, start + LEAD_OUT)
        due_again: dict[float | None, list[str]] = defaultdict(list)
        for channel, clips in by_channel.items():
            aired_until = now - seconds_to_come(store, channel, Span(now, now))
            aired = {name: clip for name, clip in clips.items() if clip.end <= aired_until}
            due_again[now + 1] += clips.keys() - aired.keys()  # it is behind the clock, as HLS is
            is_saved = self._save(channel, united(aired.values()))
            for name, clip in aired.items():
                is_still_recorded = clip.end > now - self.settings.recording.seconds
                due_again[now + _CLIP_RETRY if is_still_recorded and not is_saved else None].append(name)
        for due, names in due_again.items():
            store.alerts.set_clips_due(names, due)

    def _save(self, channel: str, spans: Sequence[Span]) -> bool:
        store = self._store
        try:
            for span in spans:
                fetch(store, channel, span)
                for piece in recordings.save(store.folder, channel, span):
                    store.clips.publish_piece(piece)
        except SourceError as error:
            log.warning("%s", error)
            return False
        return True

    def prune(self) -> None:
        store, settings, now = self._store, self.settings, time.time()
        longest_cooldown = max((stored.rule.cooldown for stored in self.rules), default=0.0)
        store.alerts.appearances.prune(now - longest_cooldown - _DAY)
        targets = [*settings.addresses, TOPIC] if store.alerts.outbox.has_topic() else settings.addresses
        store.alerts.outbox.drop_unaddressed(targets, now - _DAY, NO_ADDRESS)
        if settings.keep:
            upkeep.prune(store, now - settings.keep)
        if settings.keep_clips:
            upkeep.prune_clips(store, now - settings.keep_clips)

    def _count_failing(self) -> None:
        metrics.failing_deliveries.clear()
        for target, count in self._store.alerts.outbox.overdue(self.settings.addresses).items():
            metrics.failing_deliveries.labels(target).set(count)
