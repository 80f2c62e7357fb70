"""One live channel's sound becomes updates for the sink, where speech has workers of its own."""

from math import inf

from ....core.records.live import Frame, Outage
from ....core.records.passages import Origin
from ....core.records.samples import Sample
from ...transcript.listener import Listener
from ..settings import ChannelSettings
from ..updates import Update, is_empty


class SpeechWorker:
    def __init__(self, channel: str) -> None:
        self._channel = channel
        self._listener: Listener | None = None
        self._listening_to: tuple[Origin, str] | None = None

    def take(self, message: Frame | Outage, settings: ChannelSettings, is_busy: bool = False) -> list[Update]:
        if isinstance(message, Outage) or isinstance(message.sample, Sample) or not settings.speech:
            return self.close()
        origin = settings.origin(self._channel, message.zero)
        updates = [] if self._listening_to == (origin, settings.speech) else self.close()
        if self._listener is None:
            self._listener = Listener(origin, settings.speech, is_live=True)
            self._listening_to = origin, settings.speech
        for cue in message.cues:
            self._listener.take(cue)
        batch = self._listener.feed(message.sample)
        return updates if is_empty(batch) else [*updates, Update(batch)]

    def checkpoint(self) -> list[Update]:
        return [Update(self._listener.open())] if self._listener else []

    def close(self) -> list[Update]:
        listener, self._listener, self._listening_to = self._listener, None, None
        return [Update(listener.close())] if listener else []

    @property
    def replay_from(self) -> float:
        """Sound that has not been recognised yet."""
        if self._listener is None or self._listening_to is None:
            return inf
        return self._listening_to[0].zero + self._listener.done_until
