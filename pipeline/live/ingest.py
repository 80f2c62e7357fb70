"""The ingest stage: keep each channel connected and recorded."""

from collections.abc import Callable, Collection
from pathlib import Path

from ...core.records.live import Frame, Outage
from ...ingest.live.supervisor import Supervisor
from ...ingest.recording import recordings
from .settings import Settings
from .tasks import Tasks


def keep_pruning(tasks: Tasks, folder: Path, limits: Callable[[], recordings.Limits]) -> None:
    """Hold the rolling recordings in a folder to the limits that are in force."""
    tasks.every(30, "pruning recordings", lambda: recordings.prune(folder, limits()))


class Ingest:
    """`hand_on` must not block."""

    def __init__(self, tasks: Tasks, settings: Settings, hand_on: Callable[[Frame | Outage], None]) -> None:
        self._tasks, self._hand_on = tasks, hand_on
        self._supervisors: dict[str, Supervisor] = {}
        self._unrecorded: dict[str, str] = {}
        tasks.cleanup.callback(self.stop)
        self.apply(settings)
        tasks.every(1, "ingest", self._check)

    def apply(self, settings: Settings) -> None:
        """Only the channels that have changed are connected anew."""
        self._stop([name for name, one in self._supervisors.items() if settings.feeds.get(name) != one.feed])
        for name, feed in settings.feeds.items():
            if name not in self._supervisors:
                self._supervisors[name] = Supervisor(feed, self._take)

    def stop(self) -> None:
        self._stop(list(self._supervisors))

    def _take(self, message: Frame | Outage) -> None:
        if isinstance(message, Frame) and message.trouble:
            self._unrecorded[message.channel] = message.trouble
        else:
            self._unrecorded.pop(message.channel, None)
        self._hand_on(message)

    def _check(self) -> None:
        self._tasks.set_faults("recording: ", self._unrecorded.copy())
        for name, supervisor in self._supervisors.copy().items():
            if not supervisor.is_alive and self._supervisors.get(name) is supervisor:
                raise RuntimeError(f"the thread that reads {name} has died")

    def _stop(self, names: Collection[str]) -> None:
        stopped = [self._supervisors.pop(name) for name in names]
        for supervisor in stopped:
            supervisor.stop()
        for supervisor in stopped:
            supervisor.join()
            self._unrecorded.pop(supervisor.feed.channel, None)
