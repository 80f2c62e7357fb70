"""What the commands print. Results go to stdout, and all else to stderr."""

import json
import logging
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from itertools import batched
from typing import TYPE_CHECKING, Any, Protocol

from ..core.errors import SourceError
from ..core.records.passages import SHOWN_KINDS
from ..core.records.results import Hit
from ..core.runtime.observer import Observer
from ..core.times import clock
from .status import status

if TYPE_CHECKING:
    from ..index.captions import Caption
    from ..index.coverage import Coverage

log = logging.getLogger(__name__)

_LOGGED_EVERY = 30.0
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")
_ROWS_AT_ONCE = 200


class _Announceable(Protocol):
    def to_json(self) -> Mapping[str, Any]: ...


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        record.level = "" if record.levelno < logging.WARNING else f"{record.levelname.lower()}: "
        note(self.format(record))


def log_to_stderr(timed: bool = False) -> None:
    layout = "%(asctime)s %(level)s%(message)s" if timed else "%(level)s%(message)s"
    handler = _Handler()
    handler.setFormatter(logging.Formatter(layout, "%Y-%m-%d %H:%M:%S"))
    logger = logging.getLogger("newsspot")
    logger.handlers = [handler]
    logger.propagate = False
    logger.setLevel(logging.INFO)


def note(message: str) -> None:
    status.echo(message, sys.stderr)


class Terminal(Observer):
    """Shows progress in place on a terminal, and twice a minute in a log."""

    def __init__(self) -> None:
        super().__init__()
        self._logged = time.monotonic()

    def progress(self, source: str, seconds: float, total: float | None) -> None:
        done = f"{min(seconds / total, 1):.0%}" if total else clock(seconds)
        status.text = f"{source[-60:].translate(_CONTROLS)}: {done}"
        if time.monotonic() - self._logged > _LOGGED_EVERY and not sys.stderr.isatty():
            self._logged = time.monotonic()
            note(status.text)

    def failed(self, error: SourceError) -> None:
        super().failed(error)
        log.error("%s", error)

    def finished(self) -> None:
        """Each failure has been told already."""


def print_line(line: str) -> None:
    """Control characters become spaces, so that text from a broadcast cannot drive the terminal."""
    status.echo(line.translate(_CONTROLS), sys.stdout)


def print_json(value: object) -> None:
    status.echo(json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace"), sys.stdout)


def print_bytes(parts: Iterable[bytes]) -> None:
    for part in parts:
        status.echo(part, sys.stdout, ends_line=False)


def local_time(moment: datetime, zone: tzinfo | None = None) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"


def when(one: Hit | Caption, zone: tzinfo | None = None) -> str:
    if one.page and one.at:
        return local_time(one.at, zone) + (f" page {one.page}" if one.page > 1 else "")
    if one.page:
        return f"page {one.page}"
    if one.at:
        return f"{local_time(one.at, zone)} +{one.end - one.start:.0f}s"
    return f"{clock(one.start)}–{clock(one.end)}"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Streams, so a column may widen on the way. Only the last may hold text whose width a terminal could misjudge."""
    widths = [len(heading) for heading in headings]
    for number, some in enumerate(batched(rows, _ROWS_AT_ONCE, strict=False)):
        widths = [max(width, *map(len, cells)) for width, *cells in zip(widths, *some, strict=True)]
        lines = some if number else [[heading.upper() for heading in headings], *some]
        for line in lines:
            print_line("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def _quoted(hit: Hit, with_keyword: bool) -> str:
    if hit.inferred:
        return f"[{hit.matched}] inferred from a face"
    parts = []
    if hit.matched or with_keyword:
        parts.append(f"[{hit.matched or hit.keyword}]")
    if hit.kind and hit.kind not in SHOWN_KINDS:
        parts.append(f"({hit.kind})")
    return " ".join([*parts, hit.caption or ""])


def print_hits(hits: Iterable[Hit], with_keyword: bool = False, zone: tzinfo | None = None) -> None:
    rows = (
        (hit.channel, when(hit, zone), f"{hit.score:.2f}", hit.id or "", _quoted(hit, with_keyword)) for hit in hits
    )
    print_table(("channel", "time", "score", "id", "caption"), rows)


def print_captions(captions: Iterable[Caption], zone: tzinfo | None = None) -> None:
    rows = ((one.channel, when(one, zone), one.kind, one.id, one.text) for one in captions)
    print_table(("channel", "time", "kind", "id", "text"), rows)


def print_alert(alert: _Announceable) -> None:
    fields = alert.to_json()
    aired = local_time(datetime.fromisoformat(fields["at"]))
    facts = fields["id"], fields["alert"], fields["channel"], f"{fields['score']:.2f}", fields["caption"]
    print_line("  ".join([aired, *facts]))


def note_coverage(channels: Sequence[Coverage]) -> None:
    from ..index.coverage import summary

    for line in summary(channels):
        note(f"searched {line}".translate(_CONTROLS))
