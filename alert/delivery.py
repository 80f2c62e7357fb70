"""Send what waits in the outbox through Apprise. Each target has a thread, so a dead one delays no other."""

import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import apprise
from apprise.attachment.memory import AttachMemory
from apprise.plugins.custom_json import NotifyJSON

from ..core import metrics
from ..core.errors import ArchiveError
from ..core.times import utc
from ..index.archive import Archive
from .outbox import FAILED, PENDING, SENT, Alert

log = logging.getLogger(__name__)

_LONGEST_PAUSE, _GIVE_UP_AFTER = 60.0, 3 * 86_400
_MOST_LISTED, _MOST_PICTURES = 100, 10


def send(url: str, alerts: Sequence[Alert], batch: str, link_base: str | None) -> bool:
    """`batch` is the same whenever the same alerts are sent again."""
    first, service = alerts[0], apprise.Apprise.instantiate(url)
    if isinstance(service, NotifyJSON):  # a webhook also gets the fields themselves
        service.payload_extras |= {"id": batch, "alerts": [alert.to_json(link_base) for alert in alerts]}
    title = f"{first.rule}: {len(alerts)} alerts" if alerts[1:] else f"{first.rule} on {first.channel}"
    body = "\n\n".join(_described(alert, link_base) for alert in alerts[:_MOST_LISTED])
    pictures = [
        AttachMemory(content=alert.picture, name=f"{alert.id}.png", mimetype="image/png")
        for alert in alerts[:_MOST_PICTURES]
        if alert.picture
    ]
    one_line = " ".join(title.split())
    return bool(apprise.Apprise(service).notify(body, one_line, body_format="text", attach=pictures or None))


def _described(alert: Alert, link_base: str | None) -> str:
    facts = f"{alert.channel}, {utc(alert.span.start):%Y-%m-%d %H:%M:%S} UTC, score {alert.score:.2f}"
    return f"{alert.caption}\n{facts}\n{f'{link_base}/alerts/' if link_base else 'id '}{alert.id}"


class Courier:
    """Delivers to one target at least once, with pauses that double while it fails."""

    def __init__(self, data: Path, target: str, url: str, link_base: str | None) -> None:
        self.url, self.link_base = url, link_base
        self._data, self._target = data, target
        self._wake, self._stopping = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name=f"deliver {target}", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def stop(self, wait: float = 0) -> None:
        self._stopping = True
        self._wake.set()
        self._thread.join(wait)

    def _run(self) -> None:
        with Archive(self._data) as archive:
            while True:
                self._wake.clear()
                try:
                    while self._deliver_next(archive):
                        pass
                except ArchiveError as error:
                    log.error("%s", error)
                    time.sleep(_LONGEST_PAUSE / 6)
                if self._stopping:
                    return
                self._wake.wait(1)

    def _deliver_next(self, archive: Archive) -> bool:
        due = "SELECT batch, tries FROM deliveries WHERE target = ? AND state = ? AND due <= ? ORDER BY due LIMIT 1"
        for batch, tries in archive.rows(due, self._target, PENDING, time.time()):
            of_batch = "target = ? AND batch = ?"
            rows = archive.rows(
                f"SELECT * FROM alerts JOIN deliveries ON alert = id WHERE {of_batch}", self._target, batch
            )
            sent = send(self.url, [Alert.from_row(row) for row in rows], batch, self.link_base)
            state = SENT if sent else FAILED if time.time() - rows[0]["raised"] > _GIVE_UP_AFTER else PENDING
            archive.rows(
                f"UPDATE deliveries SET state = ?, due = ?, tries = tries + 1 WHERE {of_batch}",
                *(state, time.time() + (not sent) * min(2 ** min(tries, 9), _LONGEST_PAUSE), self._target, batch),
            )
            metrics.deliveries.labels(self._target, "sent" if sent else "failed").inc()
            if sent and not rows[0]["digest"]:
                metrics.alert_delay.observe(time.time() - rows[0]["start"])
            if not sent and (not tries or state == FAILED):
                log.warning(
                    "alert %s did not reach %s; %s", batch, self._target, "given up" if tries else "trying again"
                )
            return sent
        return False
