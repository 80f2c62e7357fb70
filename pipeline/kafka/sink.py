"""The sink role: the topic `captions` to the archive. Settings go out to the workers, and alerts to their topic."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing

from ...alert.delivery.outcomes import SENT, Outcome
from ...core.records.alerts import Alert
from ...index.store import Store
from ...index.store.live import Recorder
from ..live.ingest import keep_pruning
from ..live.runner import Moved, ReplayFrom, run
from ..live.settings import Settings
from ..live.sink.sink import Sink
from ..live.sink.writer import COMMIT_EVERY
from ..live.tasks import Tasks
from ..live.updates import Update
from .broker import ALERTS, CAPTIONS, CHANNELS, Broker
from .cluster import Cluster
from .producer import Producer
from .transport import TopicTransport
from .updates import RecorderNotice, packed_channels, packed_update, unpacked_update

_MOST_AT_ONCE = 500


class SinkRole:
    """It delivers, schedules and notices silence from the start, whether or not Kafka answers."""

    def __init__(
        self, tasks: Tasks, cluster: Cluster, store: Store, settings: Settings, announce: Callable[[Alert], None]
    ) -> None:
        self._tasks, self._store, self._settings = tasks, store, settings
        self._producer: Producer | None = None
        self._recorders: dict[str, Recorder | None] = {}
        self._sink = Sink(tasks, store, settings, announce, self._publish, self._set_aside)
        keep_pruning(tasks, store.folder, lambda: self._settings.recording)  # the pieces that were fetched for clips
        broker = Broker(tasks, cluster)
        self._producer = producer = Producer(tasks, broker)
        tasks.cleanup.callback(setattr, self, "_producer", None)  # the senders outlast it
        self._publish_channels()
        transport = TopicTransport(tasks, broker, producer, CAPTIONS, "sink", self._unpacked, _MOST_AT_ONCE)

        def consume() -> None:
            with closing(transport):
                run(transport, self, producer.confirm, COMMIT_EVERY, tasks.beat)

        tasks.start("sink", consume)

    def apply(self, settings: Settings) -> None:
        self._sink.apply(settings)
        self._settings = settings
        self._publish_channels()

    def take(self, messages: Sequence[Update | RecorderNotice | Moved]) -> None:
        """What waits of a partition that has moved is still written. Its next owner's replay merges with it."""
        self._recorders |= {one.channel: one.recorder for one in messages if isinstance(one, RecorderNotice)}
        self._sink.writer.take([one for one in messages if isinstance(one, Update)])

    def flush(self) -> ReplayFrom:
        if self._recorders:
            self._tasks.until_done("storing", lambda: self._store.live.set_recorders(self._recorders))
            self._recorders = {}
        return self._sink.writer.flush()

    def _unpacked(self, value: bytes | None) -> Update | RecorderNotice:
        return unpacked_update(value, self._settings.channels)

    def _publish_channels(self) -> None:
        if self._producer:
            self._producer.send(CHANNELS, CHANNELS, packed_channels(self._settings.channels))

    def _publish(self, batch: str, alerts: Sequence[Alert]) -> Outcome:
        producer = self._producer
        if producer:
            for alert in alerts:
                fields = alert.to_json(self._settings.link)
                producer.send(ALERTS, alert.id, json.dumps(fields, ensure_ascii=False).encode())
        return SENT if producer and producer.confirm() else Outcome(is_sent=False, reason="Kafka is not connected")

    def _set_aside(self, update: Update, error: Exception) -> None:
        if self._producer:
            self._producer.set_aside(f"an update of {update.channel}", packed_update(update), error)
