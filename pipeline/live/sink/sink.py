"""The sink stage as a whole: the writer, the senders and the upkeep, kept in step with the config and the console."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import partial

from filelock import FileLock, Timeout

from ....alert import addresses, rules
from ....alert.delivery.notices import notice_of
from ....alert.delivery.outcomes import Outcome
from ....alert.delivery.sender import Send
from ....alert.delivery.services import send
from ....alert.raising import TOPIC
from ....alert.watcher import Watcher, edition_of
from ....core.errors import ArchiveError
from ....core.records.alerts import Alert
from ....core.runtime import metrics
from ....index.store import Store
from ..settings import Settings
from ..tasks import Tasks
from ..updates import Update
from .senders import Senders
from .upkeep import Upkeep
from .writer import Writer

log = logging.getLogger(__name__)


def _log_unstorable(update: Update, error: Exception) -> None:
    log.error("%s: an update cannot be stored, and is left out", update.channel, exc_info=error)


class Sink:
    """`announce` is told of each alert once it is stored. With `publish`, every alert is also delivered to that."""

    def __init__(
        self,
        tasks: Tasks,
        store: Store,
        settings: Settings,
        announce: Callable[[Alert], None],
        publish: Send | None = None,
        set_aside: Callable[[Update, Exception], None] = _log_unstorable,
    ) -> None:
        self._store, self._announce_one, self._publish = store, announce, publish
        self._rules_lock = threading.Lock()
        if store.is_embedded:
            try:
                tasks.cleanup.enter_context(FileLock(store.folder / "sink.lock", timeout=1))
            except Timeout:
                message = "another `watch` or `sink` is writing to this archive; several need PostgreSQL"
                raise ArchiveError(f"{store.name}: {message}") from None
        self._senders = Senders(tasks, store)
        self._upkeep = Upkeep(tasks, store, settings, self._announce)
        self.writer = Writer(tasks, store, Watcher(store), self._announce, set_aside)
        self.apply(settings)
        tasks.every(1, "reading rules", self._follow_edits)

    def apply(self, settings: Settings) -> None:
        store = self._store
        with store.transaction():
            store.lock("config")
            store.live.set_channels(settings.mutes)
            addresses.set_addresses(store, settings.addresses)
            store.alerts.outbox.set_has_topic(self._publish is not None)
            rules.set_config_rules(store, settings.rules)
        targets: dict[str, Send] = {
            name: partial(self._send, url, settings.link) for name, url in settings.addresses.items()
        }
        if self._publish:
            targets[TOPIC] = self._publish
        self._senders.apply(targets)
        self._upkeep.settings = settings
        self._read_rules()

    def _send(self, url: str, link: str | None, batch: str, alerts: Sequence[Alert]) -> Outcome:
        return send(url, notice_of(self._store, batch, alerts, link))

    def _follow_edits(self) -> None:
        if edition_of(self._store) != self._edition:
            self._read_rules()

    def _read_rules(self) -> None:
        with self._rules_lock:
            edition, watcher = edition_of(self._store), Watcher(self._store)
            self._edition = edition
            self.writer.watcher, self._upkeep.rules = watcher, watcher.rules
        for stored in watcher.rules:
            for target in stored.rule.targets:
                if target not in self._upkeep.settings.addresses:
                    log.warning("the rule %r notifies %s, which the config no longer has", stored.rule.name, target)

    def _announce(self, alerts: Sequence[Alert]) -> None:
        if alerts:
            fired = {alert.rule_id for alert in alerts}
            targets = {target for one in self._upkeep.rules if one.id in fired for target in one.rule.targets}
            self._senders.wake({*targets, TOPIC})
        for alert in alerts:
            metrics.alerts.labels(alert.rule).inc()
            self._announce_one(alert)
