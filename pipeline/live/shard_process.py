"""A shard in a process of its own. Half of the work needs Python's lock, so threads alone cannot fill two cores.

Three pipes join it to the service. Settings go down one, and updates come up another, which waits while the sink does.
Log records and faults have the third, so that nothing but the workers ever waits.
"""

import logging
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection

from ...core.errors import MessageError, NewsspotError
from ...ingest.live.supervisor import PROCESSES
from ..kafka.updates import packed_update, unpacked_update
from .settings import Settings
from .shard import SECONDS_TO_FINISH, Shard
from .tasks import Tasks
from .updates import Update

log = logging.getLogger(__name__)

_REPORT_EVERY = 0.5


class _Sender:
    """A pipe's writing end, for any thread. That the other end has gone is noticed where it is read from."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe, self._lock = pipe, threading.Lock()

    def put_nowait(self, message: object, /) -> None:
        """Named as `QueueHandler` needs it."""
        with self._lock, suppress(ConnectionError):
            self._pipe.send(message)


class ShardProcess:
    """As `Shard`. Its faults are those of `tasks`, and its death ends them."""

    def __init__(self, tasks: Tasks, settings: Settings, threads: int, hand_on: Callable[[Update], None]) -> None:
        self._tasks, self._hand_on, self._channels = tasks, hand_on, settings.channels
        their_orders, orders = PROCESSES.Pipe(duplex=False)
        self._updates, their_updates = PROCESSES.Pipe(duplex=False)
        self._reports, their_reports = PROCESSES.Pipe(duplex=False)
        for pipe in (orders, self._updates, self._reports):
            tasks.cleanup.enter_context(pipe)
        self._orders = _Sender(orders)
        with their_orders, their_updates, their_reports:
            arguments = settings, threads, log.getEffectiveLevel(), their_orders, their_updates, their_reports
            self._process = PROCESSES.Process(target=_serve, args=arguments)
            self._process.start()
        name = f"reading: process {self._process.pid}"
        self._threads = [tasks.spawn(name, self._take_reports), tasks.spawn(f"{name}, updates", self._take_updates)]
        tasks.cleanup.callback(self._finish)

    def apply(self, settings: Settings) -> None:
        self._channels = settings.channels
        self._orders.put_nowait(settings)

    def _take_updates(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                try:
                    update = unpacked_update(self._updates.recv(), self._channels)
                except MessageError as error:
                    log.error("an update is left out: %s", error)
                    continue
                assert isinstance(update, Update)
                self._hand_on(update)

    def _take_reports(self) -> None:
        tasks = self._tasks
        with suppress(EOFError, OSError):
            while True:
                report = self._reports.recv()
                tasks.beat()
                if isinstance(report, logging.LogRecord):
                    logging.getLogger(report.name).handle(report)
                elif isinstance(report, NewsspotError):
                    raise report
                else:
                    tasks.take_faults_of(self, report)
                if tasks.stopping.is_set():  # all shards stop side by side
                    self._orders.put_nowait(None)
        if not tasks.stopping.is_set():
            raise NewsspotError("a process that reads channels has died")

    def _finish(self) -> None:
        for thread in self._threads:
            thread.join(SECONDS_TO_FINISH)
        self._process.kill()
        self._process.join()


def _serve(
    settings: Settings, threads: int, log_level: int, orders: Connection, updates: Connection, reports: Connection
) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):  # a terminal or systemd signals all, but the service says when
        signal.signal(number, lambda *_: None)
    updating, reporting = _Sender(updates), _Sender(reports)
    logger = logging.getLogger("newsspot")
    logger.handlers = [QueueHandler(reporting)]  # type: ignore[arg-type]  # it only puts
    logger.setLevel(log_level)
    try:
        with Tasks() as tasks:
            shard = Shard(tasks, settings, threads, lambda update: updating.put_nowait(packed_update(update)))
            while not tasks.stopping.is_set():
                reporting.put_nowait(tasks.faults)
                if orders.poll(_REPORT_EVERY):
                    order = _next_order(orders)
                    if order is None:
                        return
                    shard.apply(order)
    except NewsspotError as error:
        reporting.put_nowait(error)


def _next_order(orders: Connection) -> Settings | None:
    try:
        order: Settings | None = orders.recv()
    except EOFError:  # the service was killed, and its successor needs the channels' ports
        os._exit(1)
    return order
