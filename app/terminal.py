"""What the commands print. Results go to stdout, and all else to stderr."""

import json
import logging
import sys
import time
from collections.abc import Iterable, Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING

import click

from ..core.errors import SourceError
from ..core.observer import Observer
from ..core.records import Hit
from ..core.times import clock, utc

if TYPE_CHECKING:
    from ..alert.outbox import Alert
    from ..index.coverage import Coverage

log = logging.getLogger(__name__)

_CLEAR_LINE = "\r\033[K"
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = "" if record.levelno < logging.WARNING else f"{record.levelname.lower()}: "
        record.level = level
        note(self.format(record))


def log_to_stderr(timed: bool = False) -> None:
    logger, handler = logging.getLogger("newsspot"), _Handler()
    handler.setFormatter(logging.Formatter("%(asctime)s " * timed + "%(level)s%(message)s", "%Y-%m-%d %H:%M:%S"))
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)


def note(message: str) -> None:
    click.echo(_CLEAR_LINE * sys.stderr.isatty() + message, err=True)


class Terminal(Observer):
    """Shows progress in place on a terminal, and twice a minute in a log."""

    def __init__(self) -> None:
        super().__init__()
        self._pause = 0.2 if sys.stderr.isatty() else 30
        self._shown = time.monotonic()

    def progress(self, source: str, seconds: float, total: float | None) -> None:
        if time.monotonic() - self._shown > self._pause:
            self._shown = time.monotonic()
            line = f"{source[-60:]}: {f'{min(seconds / total, 1):.0%}' if total else clock(seconds)}"
            click.echo(_CLEAR_LINE + line if sys.stderr.isatty() else line + "\n", err=True, nl=False)

    def failed(self, error: SourceError) -> None:
        super().failed(error)
        log.error("%s", error)

    def finished(self) -> None:
        click.echo(_CLEAR_LINE * sys.stderr.isatty(), err=True, nl=False)


def print_line(line: str) -> None:
    click.echo(_CLEAR_LINE * sys.stderr.isatty(), err=True, nl=False)
    click.echo(line.translate(_CONTROLS))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace"))


def when(hit: Hit, zone: tzinfo | None = None) -> str:
    if hit.page:
        return f"page {hit.page}"
    if hit.at:
        return f"{hit.at.astimezone(zone):%Y-%m-%d %H:%M:%S %Z} +{hit.end - hit.start:.0f}s"
    return f"{clock(hit.start)}–{clock(hit.end)}"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Only the last column may hold text whose width a terminal could misjudge."""
    table = [[heading.upper() for heading in headings], *rows]
    widths = [max(len(row[column]) for row in table) for column in range(len(headings))]
    for row in table:
        print_line("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_hits(hits: Sequence[Hit], with_keyword: bool = False, zone: tzinfo | None = None) -> None:
    def words(hit: Hit) -> str:
        if hit.inferred:
            return f"[{hit.matched}] inferred from a face"
        form = hit.matched or hit.keyword * with_keyword
        return f"[{form}] {hit.caption}" if form else hit.caption or ""

    rows = [(hit.channel, when(hit, zone), f"{hit.score:.2f}", hit.id or "", words(hit)) for hit in hits]
    if rows:
        print_table(("channel", "time", "score", "id", "caption"), rows)


def print_alert(alert: Alert) -> None:
    aired = f"{utc(alert.span.start).astimezone():%Y-%m-%d %H:%M:%S %Z}"
    print_line(f"{aired}  {alert.id}  {alert.rule}  {alert.channel}  {alert.score:.2f}  {alert.caption}")


def note_coverage(channels: Sequence[Coverage]) -> None:
    """Every channel if they are few, or else a total and those with something amiss."""
    shown = channels if len(channels) <= 8 else [channel for channel in channels if not channel.is_whole]
    if len(shown) < len(channels) or not channels:
        seconds, stills = sum(one.seconds() for one in channels), sum(one.stills for one in channels)
        note(f"searched {len(channels)} channels: {clock(seconds)} watched, {stills} stills")
    for channel in shown:
        note(f"searched {channel}")
