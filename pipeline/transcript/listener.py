"""Sound becomes sentences of speech, and an account of what was heard."""

import contextlib
import logging
import os
import sys
import threading
from collections import deque
from math import inf
from queue import SimpleQueue

from ...core.errors import NewsspotError
from ...core.records.cues import HEARD, UNHEARD, Cue, Sound
from ...core.records.passages import Origin
from ...core.records.samples import Span
from ...index.batch import Batch
from ...ingest.speech.windows import Hearing, Windows
from .sentences import Sentences
from .subtitles import LONGEST_STAY

log = logging.getLogger(__name__)

LONGEST_BACKLOG = 60.0
"""Live, the seconds of sound that may wait. Beyond that the oldest is dropped."""
_FILE_WINDOW, _LIVE_WINDOW = 29.0, 15.0
"""Whisper costs nearly the same for any stretch up to 30 s. A shorter one is recognised sooner."""
_LONGEST_IDLE = 8.0
"""Live, sound that stops coming for this long is recognised as it is, before the outage closes its channel."""
_USUAL_STAY = 3.0
_NICENESS = 10
_TRACK = "sound"


class Listener:
    """One origin's speech. Live, it recognises on a thread of its own, and no method but `close` waits."""

    def __init__(self, origin: Origin, model: str, is_live: bool = False) -> None:
        self._origin = origin
        self._sentences = Sentences(origin, "speech", is_live)
        self._subtitled = _Subtitled()
        seconds = _LIVE_WINDOW if is_live else _FILE_WINDOW
        windows = Windows(model, origin.languages, seconds, self._subtitled.spans)
        self._recognition = _Background(windows, origin.channel) if is_live else _Foreground(windows)
        self._heard_until = -inf
        self._fed_until = -inf
        self._is_flushed = True

    @property
    def done_until(self) -> float:
        """All sound before this time has been recognised or given up. Infinite while none waits."""
        return inf if self._heard_until >= self._fed_until else self._heard_until

    def take(self, cue: Cue) -> None:
        """Cues only say which stretches need not be heard."""
        self._subtitled.note(cue)

    def feed(self, item: Cue | Sound) -> Batch:
        if isinstance(item, Cue):
            self.take(item)
            return self.advance(item.time)
        if self._fed_until == -inf:
            self._heard_until = item.time
        self._fed_until, self._is_flushed = item.end, False
        self._recognition.put(item)
        return self._batch()

    def advance(self, time: float) -> Batch:
        if not self._is_flushed and time - self._fed_until > LONGEST_BACKLOG / 2:  # the sound track has stopped
            self._is_flushed = True
            self._recognition.put(None)
        return self._batch()

    def open(self) -> Batch:
        return self._batch(with_open=True)

    def close(self, longest_wait: float = 20.0) -> Batch:
        """Live, what has not been recognised within `longest_wait` seconds is given up as unheard."""
        self._recognition.close(longest_wait)
        batch = self._batch()
        if self._heard_until < self._fed_until - 0.01:
            batch.coverage.append((UNHEARD, Span(self._heard_until, self._fed_until)))
        self._heard_until = self._fed_until
        batch.passages += self._sentences.due(inf)
        return batch

    def _batch(self, with_open: bool = False) -> Batch:
        batch = Batch(self._origin)
        while not self._recognition.results.empty():
            hearing = self._recognition.results.get()
            if hearing.span.start > self._heard_until + 0.01:
                batch.coverage.append((UNHEARD, Span(self._heard_until, hearing.span.start)))
            batch.coverage.append((HEARD, hearing.span))
            self._heard_until = hearing.span.end
            for word in hearing.words:
                self._sentences.add(_TRACK, word.text, word.start, word.end, hearing.language, word.joins_last)
        batch.passages = self._sentences.due(self._heard_until, with_open)
        return batch


class _Subtitled:
    """When text was on screen, in any track."""

    def __init__(self) -> None:
        self._spans: deque[Span] = deque(maxlen=4000)
        self._standing: dict[str, float] = {}
        self._lock = threading.Lock()

    def note(self, cue: Cue) -> None:
        with self._lock:
            since = self._standing.pop(cue.track, None)
            if since is not None:
                self._spans.append(Span(since, min(cue.time, since + LONGEST_STAY)))
            if cue.end:
                self._spans.append(Span(cue.time, cue.end))
            elif cue.lines or cue.pictures:
                self._standing[cue.track] = cue.time

    def spans(self) -> list[Span]:
        with self._lock:
            return [*self._spans, *(Span(since, since + _USUAL_STAY) for since in self._standing.values())]


class _Foreground:
    def __init__(self, windows: Windows) -> None:
        self.results: SimpleQueue[Hearing] = SimpleQueue()
        self._windows = windows

    def put(self, sound: Sound | None) -> None:
        """None has the sound so far recognised, though its window is not full."""
        for hearing in self._windows.feed(sound) if sound else self._windows.flush():
            self.results.put(hearing)

    def close(self, longest_wait: float) -> None:
        self.put(None)


class _Background:
    def __init__(self, windows: Windows, channel: str) -> None:
        self._direct = _Foreground(windows)
        self.results = self._direct.results
        self._channel = channel
        self._backlog: deque[Sound | None] = deque()
        self._changed = threading.Condition()
        self._is_closing = self._has_warned = False
        self._thread = threading.Thread(target=self._run, name=f"speech of {channel}", daemon=True)

    def put(self, sound: Sound | None) -> None:
        if self._thread.ident is None:
            self._thread.start()
        with self._changed:
            self._backlog.append(sound)
            if len(self._backlog) > LONGEST_BACKLOG:  # a sound lasts about a second
                # Half goes at once, so that what is heard is long stretches rather than scattered seconds.
                for _ in range(len(self._backlog) // 2):
                    self._backlog.popleft()
                self._warn("speech cannot keep up, and some is not heard; choose a smaller model or add workers")
            self._changed.notify()

    def close(self, longest_wait: float) -> None:
        if self._thread.ident is None:
            return
        with self._changed:
            self._backlog.append(None)
            self._is_closing = True
            self._changed.notify()
        self._thread.join(longest_wait)
        with self._changed:
            self._backlog.clear()

    def _run(self) -> None:
        if sys.platform == "linux":  # only there does a thread have a priority of its own
            with contextlib.suppress(OSError):
                os.nice(_NICENESS)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._backlog or self._is_closing, _LONGEST_IDLE)
                if self._is_closing and not self._backlog:
                    return
                sound = self._backlog.popleft() if self._backlog else None
            try:
                self._direct.put(sound)
            except (NewsspotError, RuntimeError, MemoryError) as error:  # the gap that this leaves is noted as unheard
                self._warn(f"speech is not heard ({error})")

    def _warn(self, message: str) -> None:
        if not self._has_warned:
            log.warning("%s: %s", self._channel, message)
        self._has_warned = True
