"""What every long-running command shares: reloading, signals, a health check and a heartbeat."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import requests

from ..alert.rules import Orders
from ..core.errors import NewsspotError, UsageError
from .config import Config, load

log = logging.getLogger(__name__)

_HEARTBEAT_EVERY = 60.0
_NEED_A_RESTART = "data", "listen", "password", "link", "kafka"
T = TypeVar("T")


class Stopped(Exception):
    """The service was stopped during a wait."""


class Service:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.config = load(path)
        self.orders = self.config_orders = self.config.orders()
        self.amend: Callable[[Orders], Orders] = lambda orders: orders
        """Adds to the config's orders. It may refuse them with an error."""
        self._applying = threading.Lock()
        self._stamps = self._file_stamps()
        self.stopping = threading.Event()
        self.faults: dict[str, str] = {}
        """What is wrong now, by part. The service is healthy while this is empty."""
        self.on_reload: list[Callable[[Config, Orders], None]] = []
        self.cleanup = ExitStack()
        self._crash: BaseException | None = None

    def spawn(self, name: str, work: Callable[[], None]) -> threading.Thread:
        """A thread whose failure ends the service, which must not seem alive with a part missing."""

        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self.fail(error)

        thread = threading.Thread(target=guarded, name=name, daemon=True)
        thread.start()
        return thread

    def fail(self, error: BaseException) -> None:
        self._crash = self._crash or error
        self.stopping.set()

    def until_done(self, part: str, work: Callable[[], T]) -> T:
        """Try again and again, as on a full disk. Raises `Stopped` if the service stops first."""
        while True:
            with self.trying(part):
                result = work()
            if part not in self.faults:
                return result
            if self.stopping.wait(2):
                raise Stopped

    def every(self, seconds: float, name: str, work: Callable[[], None]) -> None:
        def repeat() -> None:
            while not self.stopping.wait(seconds):
                with self.trying(name):
                    work()

        self.cleanup.callback(self.spawn(name, repeat).join, 10)

    @contextmanager
    def trying(self, part: str) -> Iterator[None]:
        """A failure that may pass, such as a full disk, is logged once and makes the service unhealthy meanwhile."""
        try:
            yield
        except (NewsspotError, OSError) as error:
            if self.faults.get(part) != str(error):
                log.error("%s: %s", part, error)
            self.faults[part] = str(error)
        else:
            if self.faults.pop(part, None):
                log.info("%s: working again", part)

    def run(self, start: Callable[[Service], None]) -> None:
        """Until SIGTERM or Ctrl-C. What `start` leaves in `cleanup` is then undone, last first."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.stopping.set())
        with self.cleanup, suppress(Stopped):
            try:
                start(self)
                self.spawn("heartbeat", self._beat)
                while not self.stopping.wait(0.5):
                    self._reload_if_changed()
            finally:
                self.stopping.set()
        if self._crash:
            raise self._crash

    def apply(self, config: Config | None = None) -> None:
        """Put a new config in force, or amend the present one afresh."""
        with self._applying:
            own = config.orders() if config else self.config_orders
            self.orders, self.config_orders, self.config = self.amend(own), own, config or self.config
            for apply in self.on_reload:
                apply(self.config, self.orders)

    def _file_stamps(self) -> list[object]:
        return [path.stat().st_mtime_ns if path.exists() else None for path in (self._path, *self.config.files)]

    def _reload_if_changed(self) -> None:
        if self._stamps == (stamps := self._file_stamps()):
            return
        time.sleep(0.3)  # an editor may be half way through writing
        if stamps != self._file_stamps():
            return
        self._stamps = stamps
        try:
            config = load(self._path)
            if changed := [key for key in _NEED_A_RESTART if getattr(config, key) != getattr(self.config, key)]:
                raise UsageError(f"{self._path}: a change of `{changed[0]}` needs a restart")
            self.apply(config)
        except NewsspotError as error:
            log.error("%s (the old settings stay in force)", error)
            return
        self._stamps = self._file_stamps()
        log.info("reloaded %s: %d channels, %d rules", self._path, len(config.channel), len(config.alert))

    def _beat(self) -> None:
        while not self.stopping.is_set():
            if self.config.heartbeat and not self.faults:
                try:
                    requests.get(self.config.heartbeat, timeout=10, stream=True).raise_for_status()
                except requests.RequestException as error:  # its message would hold the URL
                    log.warning("the heartbeat failed: %s", type(error).__name__)
            self.stopping.wait(_HEARTBEAT_EVERY)
