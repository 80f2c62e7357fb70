"""What every long-running command shares: its config with reloading, signals, and a heartbeat."""

import gc
import logging
import signal
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import requests

from ..core.errors import NewsspotError, UsageError
from ..core.secrets import is_url
from ..index.store import Store
from ..index.store.backends.postgres import Postgres
from ..pipeline.live.settings import Settings
from ..pipeline.live.tasks import Tasks
from .config import Config, load
from .config.settings import settings_of

log = logging.getLogger(__name__)

_HEARTBEAT_EVERY = 60.0
_OBJECTS_BETWEEN_COLLECTIONS = 2000  # Python's default
_NEED_A_RESTART = "data", "folder", "listen", "password", "link", "processes", "kafka"

type Apply = Callable[[Settings], None]


def _collect_garbage_often() -> None:
    """kafka-python leaves cycles that hold whole frames. A short command collects too seldom for that."""
    gc.collect()
    gc.freeze()  # so that no later collection looks through all that was imported
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


class Service:
    """`check` refuses settings that this command cannot use."""

    def __init__(self, path: Path, check: Callable[[Settings], None] = lambda settings: None) -> None:
        self._path, self._check = path, check
        self.config, self._files = load(path)
        self._stamps = self._file_stamps()
        self.settings = self._settings_of(self.config)
        self.tasks = Tasks()

    @property
    def folder(self) -> Path:
        """Where this machine keeps recordings."""
        data = self.config.data
        if not is_url(data):
            return Path(data)
        return self.config.folder or Postgres(data).folder

    @cached_property
    def store(self) -> Store:
        store = self.tasks.cleanup.enter_context(Store.open(self.config.data, create=True))
        store.backend.folder = self.folder
        return store

    def run(self, start: Callable[[], Apply]) -> None:
        """Until SIGTERM or Ctrl-C. `start` returns what puts an edited config in force."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.tasks.stopping.set())
        with self.tasks:
            apply = start()
            _collect_garbage_often()
            self.tasks.spawn("heartbeat", self._beat)
            while not self.tasks.stopping.wait(0.5):
                self._reload_if_changed(apply)

    def _settings_of(self, config: Config) -> Settings:
        try:
            settings = settings_of(config, self.folder)
            self._check(settings)
        except NewsspotError as error:
            raise UsageError(f"{self._path}: {error}") from None
        return settings

    def _file_stamps(self) -> list[object]:
        stamps: list[object] = []
        for path in self._files:
            try:
                stamps.append(path.stat().st_mtime_ns)
            except OSError:
                stamps.append(None)
        return stamps

    def _reload_if_changed(self, apply: Apply) -> None:
        stamps = self._file_stamps()
        if stamps == self._stamps:
            return
        time.sleep(0.3)  # an editor may be half way through writing
        if stamps != self._file_stamps():
            return
        self._stamps = stamps
        try:
            config, files = load(self._path)
            if files != self._files:  # watched even if they are refused, so that mending one is noticed
                self._files = files
                self._stamps = self._file_stamps()
            for key in _NEED_A_RESTART:
                if getattr(config, key) != getattr(self.config, key):
                    raise UsageError(f"{self._path}: a change of `{key}` needs a restart")
            settings = self._settings_of(config)
        except NewsspotError as error:
            log.error("%s (the old settings stay in force)", error)
            return
        self.tasks.until_done("reloading", lambda: apply(settings))
        self.config, self.settings = config, settings
        log.info("reloaded %s: %d channels, %d rules", self._path, len(config.channel), len(config.alert))

    def _beat(self) -> None:
        while not self.tasks.stopping.is_set():
            if self.config.heartbeat and not self.tasks.faults:
                try:
                    with requests.get(self.config.heartbeat, timeout=10, stream=True) as response:
                        response.raise_for_status()
                except requests.RequestException as error:  # its message would hold the URL
                    log.warning("the heartbeat failed: %s", type(error).__name__)
            self.tasks.stopping.wait(_HEARTBEAT_EVERY)
