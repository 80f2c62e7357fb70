"""Start the ingest and the sink within a service. They know nothing of what carries their messages."""

import json
import time
from collections.abc import Callable, Sequence

from filelock import FileLock, Timeout

from ..alert import rule_store
from ..alert.delivery import Courier
from ..alert.outbox import DROPPED, PENDING, Alert
from ..alert.polling import Poller
from ..alert.rules import Orders
from ..core import metrics
from ..core.errors import ArchiveError, UsageError
from ..core.live import Frame, Outage
from ..core.records import Span
from ..index import clusters, shortlist
from ..index.archive import ALIASES, Archive
from ..index.face_links import name_faces
from ..index.upkeep import forget_before
from ..ingest.live.supervisor import Supervisor
from ..ingest.recording import recordings
from .config import Config
from .service import Service, Stopped
from .sink import Sink
from .worker import Report, warm_up

_CLIP_SETTLES = 2 * recordings.PIECE_SECONDS
Fetch = Callable[[int, str, Span], bool]
"""Given a wanted clip's number, channel and period, whether its pieces have been brought into the archive."""


def start_ingest(service: Service, hand_on: Callable[[Frame | Outage], None]) -> None:
    supervisors: dict[str, Supervisor] = {}

    def stop(names: Sequence[str]) -> None:
        for name in names:
            supervisors[name].stop()
        for name in names:
            supervisors.pop(name).join()

    def apply(config: Config, _: Orders) -> None:
        feeds = config.feeds()
        stop([name for name, supervisor in supervisors.items() if feeds.get(name) != supervisor.feed])
        supervisors.update({name: Supervisor(feed, hand_on) for name, feed in feeds.items() if name not in supervisors})

    if not service.config.channel:
        raise UsageError("the config has no [[channel]]")
    service.cleanup.callback(lambda: stop(list(supervisors)))
    apply(service.config, service.orders)
    service.on_reload.append(apply)
    prune_recordings(service)


def prune_recordings(service: Service) -> None:
    data = service.config.data
    service.every(30, "pruning recordings", lambda: recordings.prune(data, recordings.ROLLING, service.config.limits))


class SinkStage:
    """The sink with its couriers and its upkeep. `fetch` is for recordings that are made elsewhere."""

    def __init__(self, service: Service, announce: Callable[[Alert], None], fetch: Fetch | None = None) -> None:
        self._service, self._announce, self._fetch = service, announce, fetch
        self._data = data = service.config.data
        self._sink = Sink(service.cleanup.enter_context(Archive(data, create=True)), service.orders)
        try:
            service.cleanup.enter_context(FileLock(data / "sink.lock", timeout=1))
        except Timeout:
            raise ArchiveError(f"{data}: another `watch` or `sink` is writing to this archive") from None
        self._couriers: dict[str, Courier] = {}
        self._polled = Archive(data)
        self._edits = self._edit_stamp()
        service.amend = self._amended
        service.on_reload.append(self._apply)
        service.apply()
        service.cleanup.callback(self._polled.close)
        service.cleanup.callback(self._finish)
        service.every(2, "saving clips", lambda: self._save_clips(time.time() - _CLIP_SETTLES))
        service.every(0.5, "reading edits", self._follow_edits)
        service.every(2, "polling", self._poll)
        service.every(60, "tending the archive", self._tend)

    def take(self, reports: Sequence[Report]) -> bool:
        """Tries until they are stored, as on a full disk. False if the service stopped first."""
        try:
            alerts = self._service.until_done("storing", lambda: self._sink.take(reports)) if reports else []
        except Stopped:
            return False
        self._raised(alerts)
        return True

    def _raised(self, alerts: Sequence[Alert]) -> None:
        for courier in list(self._couriers.values()) if alerts else ():
            courier.wake()
        for alert in alerts:
            metrics.alerts.labels(alert.rule).inc()
            self._announce(alert)

    def _poll(self) -> None:
        with Archive(self._data) as archive:
            name_faces(archive)
            self._raised(Poller(archive).alerts(self._sink.orders))

    def _amended(self, orders: Orders) -> Orders:
        with Archive(self._data) as archive:
            orders = rule_store.with_edits(archive, orders)
        warm_up(orders)
        return orders

    def _edit_stamp(self) -> object:
        aliases = self._data / ALIASES
        return self._polled.fact("edits"), aliases.exists() and aliases.stat().st_mtime_ns

    def _follow_edits(self) -> None:
        if self._edits != (edits := self._edit_stamp()):
            self._service.apply()
            self._edits = edits

    def _apply(self, config: Config, orders: Orders) -> None:
        self._sink.orders, targets = orders, config.targets()
        with Archive(self._data) as archive:
            rule_store.publish_config(archive, self._service.config_orders.rules, targets)
            archive.rows(
                "DELETE FROM live WHERE channel NOT IN (SELECT value FROM json_each(?))",
                json.dumps(list(orders.channels)),
            )
        for name in set(self._couriers) - set(targets):
            self._couriers.pop(name).stop()
        for name, url in targets.items():
            self._couriers[name] = self._couriers.get(name) or Courier(self._data, name, url, config.link_base)

    def _save_clips(self, over_by: float) -> None:
        with Archive(self._data) as archive:
            for number, channel, start, end, saved in archive.rows("SELECT * FROM wanted_clips WHERE end < ?", over_by):
                still_kept = end > over_by - self._service.config.recording.keep
                if self._fetch and still_kept and not self._fetch(number, channel, Span(start, end)):
                    continue
                if saved:
                    recordings.save(self._data, channel, Span(start, end))
                archive.rows("DELETE FROM wanted_clips WHERE id = ?", number)

    def _tend(self) -> None:
        config, now = self._service.config, time.time()
        with Archive(self._data) as archive:
            shortlist.update(archive)
            clusters.update(archive)
            longest = max((rule.cooldown for rule in self._sink.orders.rules), default=0)
            archive.rows("DELETE FROM appearances WHERE end < ?", now - longest - 86_400)
            for (target,) in archive.rows("SELECT DISTINCT target FROM deliveries WHERE state = ?", PENDING):
                if target not in self._couriers:
                    gone = "UPDATE deliveries SET state = ? WHERE target = ? AND state = ? AND due < ?"
                    archive.rows(gone, DROPPED, target, PENDING, now - 86_400)
            if config.keep:
                forget_before(archive, now - config.keep)
                shortlist.shed(archive)
        if config.keep_clips:
            recordings.prune(self._data, recordings.SAVED, recordings.Limits(config.keep_clips, 2**63, 0))

    def _finish(self) -> None:
        for courier in self._couriers.values():
            courier.stop(wait=2 / len(self._couriers))
