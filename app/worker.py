"""The work stage: one live channel's frames become reports for the sink."""

import time
from dataclasses import dataclass, field, replace
from itertools import chain
from math import inf

import numpy as np

from ..alert.candidates import Candidate, Watcher, candidates
from ..alert.rules import Orders, Tuning
from ..alert.wording import Wording
from ..core.live import DOWN, LAGGING, WATCHED, Frame, Outage
from ..core.records import Caption, Sample, Span
from ..detect.strips import LINE_HEIGHT
from ..detect.tracker import Tracker
from ..faces.following import FaceTrack
from ..faces.tracker import FaceTracker
from ..index.captions import Entry, derived_from, entry_of
from ..match.learned.reader import Reading
from .health import Health

_STORED_EVERY = 5.0
_LONGEST_UNSEEN, _LONGEST_LAG = 2.6, 10.0


@dataclass
class Report:
    """Captions and candidates count time from `zero`. `states` are in Unix time."""

    channel: str
    zero: float
    languages: tuple[str, ...] = ()
    entries: list[Entry] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    faces: list[FaceTrack] = field(default_factory=list)
    states: dict[str, Span] = field(default_factory=dict)
    reason: str = ""
    received: float | None = None
    """When the frame arrived, if this is the report of one."""
    skipped: int = 0
    preview: bytes | None = None
    on_screen: list[str] = field(default_factory=list)
    is_surmised: bool = False
    """Its states may raise alerts, but stay out of the coverage, since the frames may yet come."""

    @property
    def is_sound(self) -> bool:
        """Whether it could have come from a worker. One that could not would stop the sink, or spoil searches."""
        tracks, derived = [one.caption for one in self.entries], [one.derived for one in self.entries if one.derived]
        numbers = [self.zero, *chain(*self.states.values(), *(one.span for one in self.candidates))]
        numbers += chain(
            *((one.start, one.end, one.origin, one.scale, one.speed, one.revision, *one.box) for one in tracks)
        )
        return (
            all(abs(number) < 1e11 for number in numbers)
            and all(one.is_sound for one in derived)
            and all(face.is_sound for face in self.faces)
            and not any(len(one.wording.glyphs) % 4 for one in self.candidates)
        )


@dataclass
class _Followed:
    """What has been done with a caption that is on screen."""

    reading: Reading
    read_revision: int
    candidates: list[Candidate] = field(default_factory=list)
    may_be_moving: bool = False
    stored_revision: int = -1
    stored_at: float = -inf


class Worker:
    def __init__(self, channel: str, orders: Orders) -> None:
        self._channel = channel
        self._follow(orders)
        self._tracker = Tracker(lambda one, other: self._watcher.reader.same_text(one, other))
        self._health = Health()
        self._faces, self._faces_stored = FaceTracker(), -inf
        self._last: Frame | None = None

    def _follow(self, orders: Orders) -> None:
        """Captions that are on screen are looked at again under the new orders."""
        self._orders, self._watcher = orders, Watcher(self._channel, orders)
        self._followed: dict[str, _Followed] = {}

    def take(self, message: Frame | Outage, orders: Orders) -> list[Report]:
        if orders is not self._orders:
            self._follow(orders)
        if isinstance(message, Outage):
            return [*self.close(), Report(self._channel, 0, states={DOWN: message.span}, reason=message.reason)]
        last, sample = self._last, message.sample
        if last and last.zero == message.zero and sample.time <= last.sample.time:  # sent twice
            return []
        reports = self.close() if last and last.zero != message.zero else []
        before, self._last, now = self._last, message, message.zero + sample.time
        report = self._report(message, self._tracker.update(sample))
        report.faces = self._faces_in(sample, now)
        report.received, report.skipped = message.received, max(message.number - last.number - 1, 0) if last else 0
        earlier = before.zero + before.sample.time if before else now
        report.states[WATCHED] = Span(earlier if now - earlier <= _LONGEST_UNSEEN else now, now)
        if report.skipped or time.time() - message.received > _LONGEST_LAG:
            report.states[LAGGING] = Span(earlier, now)
        readings = [one.reading for one in self._followed.values() if one.reading.has_text]
        words, labelled = (sum(one.word_counts[part] for one in readings) for part in (0, 1))
        report.states |= self._health.troubles(sample, now, self._tracker.lines_seen, words, labelled)
        if message.preview:
            report.preview = message.preview
            report.on_screen = [one.text(taught=self._watcher.taught) for one in readings if one.word_counts[1] > 1]
        return [*reports, report]

    def checkpoint(self) -> list[Report]:
        """Bring the sink up to date with every caption that is on screen."""
        for followed in self._followed.values():
            followed.stored_at = -inf
        return [replace(self._report(self._last, []), faces=self._faces.open_tracks())] if self._last else []

    def close(self) -> list[Report]:
        last, self._last = self._last, None
        return [replace(self._report(last, self._tracker.close()), faces=self._faces.close())] if last else []

    def _faces_in(self, sample: Sample, now: float) -> list[FaceTrack]:
        if not self._orders.channels.get(self._channel, Tuning()).faces:
            return self._faces.close()
        tracks = self._faces.update(sample)
        if abs(now - self._faces_stored) >= _STORED_EVERY:
            self._faces_stored, tracks = now, tracks + self._faces.open_tracks()
        return tracks

    def _report(self, frame: Frame, over: list[Caption]) -> Report:
        report = Report(self._channel, frame.zero, self._watcher.reader.languages)
        showing = self._tracker.open_captions()
        for caption in over:
            self._add(report, caption, frame.sample, is_over=True)
        for caption in showing:
            self._add(report, caption, frame.sample, is_over=False)
        self._followed = {caption.key: self._followed[caption.key] for caption in showing}
        return report

    def _add(self, report: Report, caption: Caption, sample: Sample, is_over: bool) -> None:
        """A caption is read when first seen and when due to be stored. A crawl is read as it grows, for its alerts."""
        known = self._followed.get(caption.key)
        due = is_over or not known or sample.time - known.stored_at >= _STORED_EVERY
        growing = bool(caption.speed) and not self._watcher.is_idle
        if not known:
            known = self._followed[caption.key] = _Followed(
                self._watcher.reader.read(caption.picture), caption.revision
            )
            self._match(known, caption, sample, is_over)
        elif caption.revision != known.read_revision and (due or growing):
            known.reading, known.read_revision = self._watcher.reader.read(caption.picture), caption.revision
            self._match(known, caption, sample, is_over)
        elif known.may_be_moving and (is_over or not caption.may_be_moving):
            self._match(known, caption, sample, is_over)
        # An alert takes its picture from the archive. Words that scrolled off long ago have been told of.
        current = [one for one in known.candidates if not caption.speed or one.span.end > sample.time - _STORED_EVERY]
        is_new = known.read_revision != known.stored_revision
        if (due or (current and is_new)) and (known.reading.has_text or known.stored_revision >= 0):
            report.entries.append(entry_of(caption, self._watcher.reader if is_new else None))
            known.stored_revision = known.read_revision
        known.stored_at = sample.time if due else known.stored_at
        report.candidates += (
            one if caption.speed else replace(one, span=Span(caption.start, caption.end)) for one in current
        )

    def _match(self, followed: _Followed, caption: Caption, sample: Sample, is_over: bool) -> None:
        answers = self._watcher.answers(caption, followed.reading, sample.picture.shape, is_over)
        followed.candidates = list(candidates(answers, caption, followed.reading, self._watcher.taught))
        followed.may_be_moving = caption.may_be_moving


def warm_up(orders: Orders) -> None:
    """Render the lexicons and compile the kernels now, which on a first run would hold up the first frames."""
    strip = np.random.default_rng(0).integers(0, 255, (LINE_HEIGHT, 8 * LINE_HEIGHT), np.uint8)
    for channel in {tuning: name for name, tuning in orders.channels.items()}.values():
        reader = Watcher(channel, orders).reader
        derived_from(strip, reader)
    Wording(b"", True).agrees_with(Wording(b"", True))
