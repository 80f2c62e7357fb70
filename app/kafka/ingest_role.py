"""The ingest role: channels to the frames topic."""

import logging

from ...core.live import Frame, Outage
from ..service import Service
from ..stages import start_ingest
from .broker import FRAMES, Broker
from .footage import serve_recordings
from .messages import packed
from .sender import Sender

log = logging.getLogger(__name__)


def start(service: Service) -> None:
    broker = Broker(service)
    sender, dropping = Sender(service, broker), set[str]()

    def hand_on(message: Frame | Outage) -> None:
        """A dropped frame leaves a gap in its channel's numbers, which the worker puts in the coverage."""
        if sender.offer(FRAMES, message.channel, packed(message)):
            dropping.discard(message.channel)
        elif message.channel not in dropping:
            dropping.add(message.channel)
            log.warning("%s: frames are dropped until Kafka takes more", message.channel)

    serve_recordings(service, broker, sender)
    start_ingest(service, hand_on)
