"""The work role: the topic `frames`, or `sound`, to the topic `captions`."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from ..live.runner import run
from ..live.tasks import Stopped, Tasks
from ..live.updates import Update
from ..live.work.channel import ChannelWorker
from ..live.work.warm_up import warm_up
from ..live.work.workers import COMMIT_EVERY, Worker, Workers
from .broker import CAPTIONS, CHANNELS, FRAMES, SOUND, Broker
from .cluster import Cluster
from .frames import unpacked_frame
from .producer import Producer
from .transport import TopicTransport
from .updates import packed_update, unpacked_channels

log = logging.getLogger(__name__)

_MOST_AT_ONCE = 30
_LINGER_MS = 40


class WorkRole:
    def __init__(self, tasks: Tasks, cluster: Cluster, is_for_speech: bool) -> None:
        self._tasks, self._is_for_speech = tasks, is_for_speech
        self._broker = Broker(tasks, cluster)
        self._producer = Producer(tasks, self._broker, _LINGER_MS)
        self._workers = Workers(tasks, _speech_worker() if is_for_speech else ChannelWorker, {}, self._send)
        self._has_settings = threading.Event()
        log.info("waiting for the channels' settings from a sink")
        self._broker.follow(CHANNELS, self._take_settings)
        tasks.start("work", self._run)

    def _take_settings(self, value: bytes) -> None:
        channels = unpacked_channels(value)
        if self._is_for_speech:
            from ...ingest.speech.models import check_model

            for model in {settings.speech for settings in channels.values() if settings.speech}:
                check_model(model)
        else:
            channels = {name: replace(settings, speech=None) for name, settings in channels.items()}
            warm_up(channels.values())
        self._workers.settings = channels
        self._has_settings.set()
        log.info("has the settings of %d channels", len(channels))

    def _send(self, update: Update) -> None:
        self._producer.send(CAPTIONS, update.channel, packed_update(update))

    def _run(self) -> None:
        tasks, producer = self._tasks, self._producer
        while not self._has_settings.wait(0.2):
            if tasks.stopping.is_set():
                raise Stopped
        topic, group = (SOUND, "speech") if self._is_for_speech else (FRAMES, "workers")
        transport = TopicTransport(tasks, self._broker, producer, topic, group, unpacked_frame, _MOST_AT_ONCE)
        with closing(transport):
            run(transport, self._workers, producer.confirm, COMMIT_EVERY, tasks.beat)


def _speech_worker() -> Callable[[str], Worker]:
    from ..live.work.speech import SpeechWorker

    return SpeechWorker
