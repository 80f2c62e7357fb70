"""The ingest role: channels to the topics `frames` and `sound`."""

import logging
from pathlib import Path

from ...core.records.cues import Sound
from ...core.records.live import Frame, Outage
from ...index.store.live import Recorder
from ..live.ingest import Ingest, keep_pruning
from ..live.settings import Settings
from ..live.tasks import Tasks
from .broker import CAPTIONS, FRAMES, SOUND, Broker
from .cluster import Cluster
from .frames import packed_frame
from .messages import encoded
from .producer import Producer
from .updates import RecorderNotice

log = logging.getLogger(__name__)

_ANNOUNCED_EVERY = 60.0
_LINGER_MS = 50


class IngestRole:
    """It records from the start, whether or not Kafka answers."""

    def __init__(
        self, tasks: Tasks, cluster: Cluster, settings: Settings, folder: Path, recorder: Recorder | None
    ) -> None:
        self._settings, self._recorder = settings, recorder
        self._producer: Producer | None = None
        self._dropping: set[str] = set()
        self._ingest = Ingest(tasks, settings, self._hand_on)
        keep_pruning(tasks, folder, lambda: self._settings.recording)
        self._producer = Producer(tasks, Broker(tasks, cluster), _LINGER_MS)
        tasks.cleanup.callback(self._ingest.stop)  # before the producer closes
        self._announce_recorder()
        tasks.every(_ANNOUNCED_EVERY, "announcing", self._announce_recorder)

    def apply(self, settings: Settings) -> None:
        self._settings = settings
        self._ingest.apply(settings)
        self._announce_recorder()

    def _announce_recorder(self) -> None:
        for channel, feed in self._settings.feeds.items():
            notice = RecorderNotice(channel, self._recorder if feed.recordings else None)
            if self._producer:
                self._producer.offer(CAPTIONS, channel, encoded(notice))

    def _hand_on(self, message: Frame | Outage) -> None:
        """A dropped frame leaves a gap in its channel's numbers, which the worker puts in the coverage."""
        if self._producer is None:
            return
        channel, by_topic = message.channel, self._by_topic(message)
        were_taken = [self._producer.offer(topic, channel, packed_frame(one)) for topic, one in by_topic.items()]
        if all(were_taken):
            self._dropping.discard(channel)
        elif channel not in self._dropping:
            self._dropping.add(channel)
            log.warning("%s: frames are dropped until Kafka takes more", channel)

    def _by_topic(self, message: Frame | Outage) -> dict[str, Frame | Outage]:
        """Speech workers also get the subtitles, to skip what those cover, and the outages."""
        if isinstance(message, Frame) and isinstance(message.sample, Sound):
            return {SOUND: message}
        feed = self._settings.feeds.get(message.channel)
        if feed and feed.speech and (said := message.without_picture()):
            return {FRAMES: message, SOUND: said}
        return {FRAMES: message}
