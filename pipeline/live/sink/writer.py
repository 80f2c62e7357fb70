"""The one writer of live passages, coverage and alerts."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cachetools import TTLCache

from ....alert.events import trouble_alerts
from ....alert.watcher import Watcher
from ....core.errors import ArchiveError
from ....core.records.alerts import Alert
from ....core.records.live import DOWN, TROUBLES, WATCHED
from ....core.records.passages import Passage
from ....core.runtime import metrics
from ....index.batch import Batch
from ....index.store import Store
from ....index.store.live import ChannelState
from ..runner import ReplayFrom
from ..tasks import Tasks
from ..updates import Status, Update, is_empty
from .drafts import without_drafts

log = logging.getLogger(__name__)

COMMIT_EVERY = 2.0
_SHORTEST_PAUSE = 0.1
"""Between two transactions, so that a busy sink gathers many channels' alerts into one."""
_TROUBLE_LOGGED_EVERY = _GAUGES_KEPT = 60.0
_MOST_REMEMBERED, _REMEMBERED_SECONDS = 100_000, 60

type _Key = tuple[str, float, str]


class _Judged(NamedTuple):
    """What the rules made of a passage when it last came."""

    version: object
    has_hits: bool


def _key_of(passage: Passage) -> _Key:
    return passage.origin.channel, passage.origin.zero, passage.key


class Writer:
    """Gathers updates, and stores them in one transaction at each flush, or at once when one may alert.

    `watcher` may be replaced at any time.
    """

    def __init__(
        self,
        tasks: Tasks,
        store: Store,
        watcher: Watcher,
        announce: Callable[[Sequence[Alert]], None],
        set_aside: Callable[[Update, Exception], None],
    ) -> None:
        self._tasks, self._store, self.watcher = tasks, store, watcher
        self._announce, self._set_aside = announce, set_aside
        self._waiting: list[Update] = []
        self._judged: TTLCache[_Key, _Judged] = TTLCache(_MOST_REMEMBERED, _REMEMBERED_SECONDS)
        self._new_since: dict[str, float] = {}
        self._written = 0.0
        self._measured: dict[str, float] = {}
        self._logged: dict[tuple[str, str], float] = {}

    def take(self, updates: Sequence[Update]) -> None:
        updates = self._tasks.until_done("matching", lambda: without_drafts(updates, self.watcher))
        self._waiting += map(_with_lag, updates)
        passages = [passage for update in updates for passage in update.batch.passages]
        if self._tasks.until_done("matching", lambda: self._judge(passages)):
            self._write_waiting()
            if not self._tasks.stopping.is_set():
                time.sleep(max(self._written + _SHORTEST_PAUSE - time.monotonic(), 0))

    def flush(self) -> ReplayFrom:
        self._write_waiting()
        if self._new_since and self.watcher.has_spanning_rules:
            self._announce(self._tasks.until_done("matching", self._alerts_across_passages))
        self._new_since = {}
        self._drop_stale_gauges()
        self._tasks.set_faults("rule: ", self.watcher.faults.copy())
        return {}

    def _judge(self, passages: Sequence[Passage]) -> bool:
        """Whether any that is new or has changed may alert. This keeps slow first matches out of transactions."""
        watcher, changed = self.watcher, {}
        for passage in passages:
            version = watcher, passage.revision, passage.reading.wording, passage.is_whole, passage.kind
            judged = self._judged.get(_key_of(passage))
            if judged and judged.version == version:
                self._judged[_key_of(passage)] = judged  # remembered for as long as it is on air
            else:
                changed[_key_of(passage)] = passage, version
        hits = watcher.hits_in([passage for passage, _ in changed.values()])
        with_hits = {_key_of(found.passage) for found in hits if found.passage}
        for key, (_, version) in changed.items():
            self._judged[key] = _Judged(version, key in with_hits)
        return watcher.may_alert(hits)

    def _write_waiting(self) -> None:
        updates, self._waiting = self._waiting, []
        if not updates:
            return
        self._written = time.monotonic()
        self._announce(self._tasks.until_done("storing", lambda: self._write_sound_ones(updates)))
        for update in updates:
            if update.status:
                self._measure(update.channel, update.status)

    def _write_sound_ones(self, updates: Sequence[Update]) -> list[Alert]:
        """An update that cannot be stored would otherwise stop each sink in turn."""
        try:
            return self._write(updates)
        except ArchiveError:
            raise
        except Exception as error:
            if len(updates) == 1:
                self._set_aside(updates[0], error)
                return []
        return [alert for update in updates for alert in self._write_sound_ones([update])]

    def _write(self, updates: Sequence[Update]) -> list[Alert]:
        """All or nothing. Writing the same updates again changes nothing."""
        store, watcher, batches = self._store, self.watcher, _merged(updates)
        statuses = [(update.channel, update.status) for update in updates if update.status]
        with store.transaction():
            store.live.lock({update.channel for update in updates})
            stored = store.write_all(batches)
            met = [
                one for batch, some in zip(batches, stored, strict=True) for one in self._may_meet_a_rule(batch, some)
            ]
            alerts = watcher.alerts_of(watcher.hits_in(met))
            troubles = {(channel, state): one for channel, status in statuses for state, one in status.troubles.items()}
            for (channel, state), (span, reason) in troubles.items():
                alerts += trouble_alerts(store, watcher.rules, channel, state, span, reason)
            store.live.note([_state_of(channel, status) for channel, status in dict(statuses).items()])
        for batch in batches:
            ends = [batch.origin.zero + one.end for one in batch.passages]
            ends += [batch.origin.zero + face.end for face in batch.faces]
            if ends:
                channel = batch.origin.channel
                self._new_since[channel] = min([*ends, self._new_since.get(channel, ends[0])])
        return alerts

    def _may_meet_a_rule(self, batch: Batch, stored: list[Passage]) -> list[Passage]:
        """A replay is merged with what was stored before, and so is not what the rules have judged."""
        if [one.key for one in stored] != [one.key for one in batch.passages]:
            return stored
        judged = (self._judged.get(_key_of(given)) for given in batch.passages)
        return [one for one, verdict in zip(stored, judged, strict=True) if verdict is None or verdict.has_hits]

    def _alerts_across_passages(self) -> list[Alert]:
        watcher = self.watcher
        hits = watcher.hits_across(self._new_since)
        if not hits:
            return []
        with self._store.transaction():
            self._store.live.lock({found.hit.channel for found in hits})
            return watcher.alerts_of(hits)

    def _drop_stale_gauges(self) -> None:
        """A channel may have moved to another sink, or left the config."""
        for channel, measured in list(self._measured.items()):
            if time.time() - measured > _GAUGES_KEPT:
                del self._measured[channel]
                metrics.lag.remove_by_labels({"channel": channel})
                metrics.state.remove_by_labels({"channel": channel})

    def _measure(self, channel: str, status: Status) -> None:
        now = self._measured[channel] = time.time()
        if status.received:
            metrics.samples.labels(channel).inc(status.samples)
            metrics.skipped.labels(channel).inc(status.skipped)
            metrics.lag.labels(channel).set(status.lag)
        for state in TROUBLES:
            metrics.state.labels(channel, state).set(state in status.troubles)
        for state, trouble in status.troubles.items():
            # The ingest logs an outage itself.
            if state != DOWN and now - self._logged.get((channel, state), 0.0) > _TROUBLE_LOGGED_EVERY:
                log.warning("%s: %s", channel, f"{state}: {trouble.reason}" if trouble.reason else state)
            self._logged[channel, state] = now


def _with_lag(update: Update) -> Update:
    status = update.status
    if status is None or status.received is None:
        return update
    return replace(update, status=replace(status, lag=max(time.time() - status.received, 0.0)))


def _merged(updates: Sequence[Update]) -> list[Batch]:
    """One batch for each origin, with only the latest of each passage."""
    batches: dict[object, Batch] = {}
    for update in updates:
        origin = update.batch.origin
        if not is_empty(update.batch):
            batches.setdefault((origin.channel, origin.zero, origin.languages), Batch(origin)).extend(update.batch)
    return [replace(one, passages=list({each.key: each for each in one.passages}.values())) for one in batches.values()]


def _state_of(channel: str, status: Status) -> ChannelState:
    state = next((state for state in TROUBLES if state in status.troubles), WATCHED)
    return ChannelState(
        channel=channel,
        updated=time.time(),
        aired=status.aired,
        state=state,
        reason=status.troubles[state].reason if state != WATCHED else "",
        lag=status.lag,
        captions=status.captions,
        programme=status.programme,
        preview=status.preview,
    )
