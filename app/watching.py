"""All three stages in one process, joined by bounded queues."""

import queue
from collections.abc import Callable

from ..alert.outbox import Alert
from ..core.parallel import threads
from ..detect.tracker import warm_up_tracking
from .mailboxes import Mailboxes
from .service import Service
from .stages import SinkStage, start_ingest
from .worker import Report, Worker

_MOST_REPORTS = 500


def start(service: Service, announce: Callable[[Alert], None]) -> None:
    sink = SinkStage(service, announce)
    warm_up_tracking()
    mailboxes, workers = Mailboxes(), dict[str, Worker]()
    reports = queue.Queue[Report | None](_MOST_REPORTS)

    def work() -> None:
        for message in mailboxes.messages():
            if message.channel not in workers:
                workers[message.channel] = Worker(message.channel, service.orders)
            for report in workers[message.channel].take(message, service.orders):
                reports.put(report)

    def store() -> None:
        while True:
            batch = [reports.get(), *(reports.get() for _ in range(reports.qsize()))]
            sink.take([report for report in batch if report])
            if None in batch:
                return

    def finish() -> None:
        mailboxes.close()
        for thread in working:
            thread.join(10)
        for report in [*(last for worker in workers.values() for last in worker.close()), None]:
            reports.put(report, timeout=10)
        storing.join(10)

    storing = service.spawn("sink", store)
    working = [service.spawn("work", work) for _ in range(threads())]
    service.cleanup.callback(finish)
    start_ingest(service, mailboxes.put)
