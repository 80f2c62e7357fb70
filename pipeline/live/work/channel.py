"""One live channel's frames become updates for the sink."""

import time
from math import inf

from ....core.records.alerts import UNSUBTITLED
from ....core.records.cues import Cue
from ....core.records.live import DOWN, LAGGING, UNRECORDED, WATCHED, Frame, Outage
from ....core.records.samples import Sample, Span
from ....index.batch import Batch
from ...extractor import Extractor, ExtractorSettings
from ..settings import ChannelSettings
from ..updates import Status, Trouble, Update, is_empty
from .tiles import headline_first, preview_of
from .troubles import PictureTroubles

_STATUS_EVERY = 3.0
_LONGEST_UNSEEN = 2.6
"""A longer time between two frames does not count as watched."""
_LONGEST_LAG = 10.0
_LONGEST_PAUSE_IN_SUBTITLES = 60.0
_LONGEST_REPLAY = 30.0
_LONGEST_UNREAD_CRAWL = 2.5
"""A busy worker reads what has scrolled in only after so many seconds, which is better than dropping frames."""
_BEHIND = 1.5
"""A busy worker that is so many seconds behind makes no previews, and reads a crawl's items only as they end."""


class _Connection:
    """One unbroken stretch of a channel."""

    def __init__(self, channel: str, zero: float, settings: ChannelSettings) -> None:
        self.settings, self.origin = settings, settings.origin(channel, zero)
        self.extractor = Extractor(self.origin, ExtractorSettings(settings.faces, settings.speech, is_live=True))
        self.last_time: float | None = None
        """Of its latest picture, or of its latest tick if it has no pictures."""
        self.crawls_read: float | None = None
        """The time of the latest picture whose crawls were given."""
        self._coverage: dict[str, list[Span]] = {}

    def feed(self, frame: Frame, is_busy: bool, is_behind: bool) -> Batch:
        item = frame.sample
        if isinstance(item, Sample):
            longest_wait = inf if is_behind else _LONGEST_UNREAD_CRAWL
            can_wait = self.crawls_read is not None and item.time - self.crawls_read < longest_wait
            self.extractor.gives_crawls_early = not (is_busy and can_wait)
            if self.extractor.gives_crawls_early:
                self.crawls_read = item.time
        self.extractor.take_cues(frame.cues)
        return self.extractor.feed(item, frame.programme)

    def cover(self, state: str, span: Span) -> None:
        """`span` is in Unix time."""
        start, end = max(span.start - self.origin.zero, 0.0), span.end - self.origin.zero
        spans = self._coverage.setdefault(state, [])
        if spans and start <= spans[-1].end + 0.001:
            start = spans.pop().start
        spans.append(Span(start, end))

    def with_coverage(self, batch: Batch) -> Batch:
        batch.coverage += [(state, span) for state, spans in self._coverage.items() for span in spans]
        self._coverage = {}
        return batch


class ChannelWorker:
    def __init__(self, channel: str) -> None:
        self._channel = channel
        self._connection: _Connection | None = None
        self._picture_troubles = PictureTroubles()
        self._troubles: dict[str, Trouble] = {}
        self._last_number: int | None = None
        self._subtitled_until: float | None = None
        self._status_time = -inf
        self._samples = self._skipped = 0

    def take(self, message: Frame | Outage, settings: ChannelSettings, is_busy: bool = False) -> list[Update]:
        if isinstance(message, Outage):
            return [*self.close(), self._outage(message, settings)]
        updates = []
        if self._connection and (self._connection.origin.zero != message.zero or self._connection.settings != settings):
            updates = self.close()
        self._connection = connection = self._connection or _Connection(self._channel, message.zero, settings)
        item = message.sample
        keeps_time = isinstance(item, Sample) or (isinstance(item, Cue) and not item.track)
        if keeps_time and connection.last_time is not None and item.time <= connection.last_time:  # sent twice
            return updates
        for cue in message.all_cues:
            if cue.lines or cue.pictures:
                self._subtitled_until = message.zero + cue.time + (cue.duration or 0.0)
        is_behind = is_busy and time.time() - message.received > _BEHIND
        batch = connection.feed(message, is_busy, is_behind)
        status = self._account_for(message, connection, is_behind) if keeps_time else None
        if status or not is_empty(batch):
            updates.append(Update(batch, status))
        return updates

    def checkpoint(self) -> list[Update]:
        """Bring the sink up to date with all that is on air, and with the coverage."""
        connection = self._connection
        if connection is None:
            return []
        batch, given = connection.extractor.open(), connection.extractor.on_screen
        batch.passages = [passage for passage in batch.passages if passage not in given]
        return [Update(connection.with_coverage(batch))]

    def close(self) -> list[Update]:
        connection, self._connection = self._connection, None
        return [Update(connection.with_coverage(connection.extractor.close()))] if connection else []

    @property
    def replay_from(self) -> float:
        """A successor must see the last frame again to continue its captions, and all of an item that is scrolling."""
        connection = self._connection
        if connection is None or connection.last_time is None:
            return inf
        unfinished = [passage.start for passage in connection.extractor.on_screen if not passage.is_whole]
        given_until = connection.last_time if connection.crawls_read is None else connection.crawls_read
        earliest = max(min([given_until, *unfinished]), connection.last_time - _LONGEST_REPLAY)
        return connection.origin.zero + earliest

    def _outage(self, outage: Outage, settings: ChannelSettings) -> Update:
        self._troubles, self._status_time = {}, -inf
        status = Status(aired=outage.span.start, troubles={DOWN: Trouble(outage.span, outage.reason)})
        return Update(Batch(settings.origin(self._channel, 0.0), coverage=[(DOWN, outage.span)]), status)

    def _account_for(self, frame: Frame, connection: _Connection, is_behind: bool) -> Status | None:
        """Note what was watched and what is wrong. Returns a status if one is due."""
        now = frame.zero + frame.sample.time
        before = now if connection.last_time is None else frame.zero + connection.last_time
        connection.last_time = frame.sample.time
        connection.cover(WATCHED, Span(before if now - before <= _LONGEST_UNSEEN else now, now))
        troubles = self._troubles_of(frame, connection, Span(before, now))
        has_changed = troubles.keys() - self._troubles.keys()
        self._troubles = troubles
        self._samples += 1
        if not has_changed and abs(now - self._status_time) < _STATUS_EVERY - 0.1:
            return None
        status = Status(
            aired=now,
            received=frame.received,
            samples=self._samples,
            skipped=self._skipped,
            troubles=troubles,
            captions=headline_first(connection.extractor.on_screen),
            programme=frame.programme,
            preview=preview_of(frame.sample) if isinstance(frame.sample, Sample) and not is_behind else None,
        )
        self._status_time, self._samples, self._skipped = now, 0, 0
        return status

    def _troubles_of(self, frame: Frame, connection: _Connection, step: Span) -> dict[str, Trouble]:
        """`step` is the time since the frame before."""
        troubles, skipped = {}, 0
        if isinstance(frame.sample, Sample):
            skipped = 0 if self._last_number is None else max(frame.number - self._last_number - 1, 0)
            self._last_number, self._skipped = frame.number, self._skipped + skipped
            extractor = connection.extractor
            seen = self._picture_troubles.of(
                frame.sample.picture, step.end, extractor.lines_seen, *extractor.word_counts
            )
            troubles = {state: Trouble(span) for state, span in seen.items()}
        if skipped or time.time() - frame.received > _LONGEST_LAG:
            reason = "frames are dropped under load" if skipped else "frames are late"
            troubles[LAGGING] = self._continued(LAGGING, step, reason)
        for state, trouble in troubles.items():
            connection.cover(state, trouble.span)
        # These two say nothing of whether the picture was watched, so they stay out of the coverage.
        if frame.trouble:
            troubles[UNRECORDED] = self._continued(UNRECORDED, step, frame.trouble)
        if self._subtitled_until and step.end - self._subtitled_until > _LONGEST_PAUSE_IN_SUBTITLES:
            troubles[UNSUBTITLED] = Trouble(Span(self._subtitled_until, step.end), "its subtitles have stopped")
        return troubles

    def _continued(self, state: str, step: Span, reason: str) -> Trouble:
        earlier = self._troubles.get(state)
        return Trouble(Span(earlier.span.start if earlier else step.start, step.end), reason)
