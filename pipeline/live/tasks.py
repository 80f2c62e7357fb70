"""The threads of a service, and what is wrong with it. No thread can die or hang while the service seems well."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from ...core.errors import NewsspotError

log = logging.getLogger(__name__)

_LONGEST_STALL = 120.0
_PAUSE_BEFORE_RETRY = 2.0
_SECONDS_TO_FINISH = 10.0


class Stopped(Exception):
    """The service was stopped during a wait."""


class Tasks:
    """As a context manager, it stops the threads, undoes `cleanup` last first, and raises what any thread died of."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.cleanup = ExitStack()
        self._faults: dict[str, str] = {}
        self._beats: dict[str, float] = {}
        self._faults_elsewhere: dict[object, dict[str, str]] = {}
        self._crash: BaseException | None = None

    def __enter__(self) -> Tasks:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self.stopping.set()
        self.cleanup.close()
        if self._crash and kind in (None, Stopped):
            raise self._crash
        return kind is Stopped

    @property
    def faults(self) -> dict[str, str]:
        """What is wrong now, by part. The service is healthy while this is empty."""
        now = time.monotonic()
        stalled = {name: "stalled" for name, beat in self._beats.copy().items() if now - beat > _LONGEST_STALL}
        crashed = {"service": "a part has failed"} if self._crash else {}
        elsewhere = {part: fault for some in self._faults_elsewhere.copy().values() for part, fault in some.items()}
        return elsewhere | self._faults.copy() | stalled | crashed

    def set_fault(self, part: str, fault: str | None) -> None:
        """A fault is logged once, and so is its end."""
        if fault and self._faults.get(part) != fault:
            log.error("%s: %s", part, fault)
            self._faults[part] = fault
        elif not fault and self._faults.pop(part, None) is not None:
            log.info("%s: working again", part)

    def set_faults(self, prefix: str, faults: dict[str, str]) -> None:
        """All the faults of one kind of part, such as rules."""
        for part in self._faults.copy():
            if part.startswith(prefix) and part.removeprefix(prefix) not in faults:
                self.set_fault(part, None)
        for name, fault in faults.items():
            self.set_fault(prefix + name, fault)

    def take_faults_of(self, process: object, faults: dict[str, str]) -> None:
        """All that is wrong now in another process of the service, which has logged it."""
        self._faults_elsewhere[process] = faults

    def beat(self) -> None:
        """From now on, the calling thread counts as stalled unless it calls this every two minutes."""
        self._beats[threading.current_thread().name] = time.monotonic()

    def fail(self, error: BaseException) -> None:
        self._crash = self._crash or error
        self.stopping.set()

    def spawn(self, name: str, work: Callable[[], None]) -> threading.Thread:
        """A thread whose failure ends the service."""

        def guarded() -> None:
            try:
                with suppress(Stopped):
                    work()
            except BaseException as error:
                self.fail(error)
            finally:
                self._beats.pop(name, None)

        thread = threading.Thread(target=guarded, name=name, daemon=True)
        thread.start()
        return thread

    def start(self, name: str, work: Callable[[], None]) -> None:
        """As `spawn`, for work that ends by itself when the service stops."""
        self.cleanup.callback(self.spawn(name, work).join, _SECONDS_TO_FINISH)

    def every(self, seconds: float, name: str, work: Callable[[], object]) -> None:
        def repeat() -> None:
            while not self.stopping.wait(seconds):
                with self.trying(name):
                    work()

        self.start(name, repeat)

    @contextmanager
    def trying(self, part: str) -> Iterator[None]:
        """A failure that may pass, such as a full disk, makes the service unhealthy until the part next works."""
        try:
            yield
        except (NewsspotError, OSError) as error:
            self.set_fault(part, str(error) or type(error).__name__)
        else:
            self.set_fault(part, None)

    def until_done[T](self, part: str, work: Callable[[], T]) -> T:
        """Try again and again. Raises `Stopped` if the service stops first."""
        while True:
            with self.trying(part):
                result = work()
            if part not in self._faults:
                return result
            if self.stopping.wait(_PAUSE_BEFORE_RETRY):
                raise Stopped
