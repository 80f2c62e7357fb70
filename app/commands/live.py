"""The commands that run until they are stopped."""

import importlib.util
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...core.errors import UsageError
from ..terminal import log_to_stderr, note, print_alert, print_json
from . import options

if TYPE_CHECKING:
    from ...alert.outbox import Alert
    from ..service import Service

_config = click.argument("config", type=Path)


def _run(config: Path, start: Callable[[Service], None], with_console: bool = False) -> None:
    from ..monitoring import start_monitoring
    from ..service import Service

    def start_all(service: Service) -> None:
        start_monitoring(service, with_console)
        start(service)

    log_to_stderr(timed=True)
    Service(config).run(start_all)


def _printer(service: Service, as_json: bool) -> Callable[[Alert], None]:
    def announce(alert: Alert) -> None:
        if as_json:
            print_json(alert.to_json(service.config.link_base))
        else:
            print_alert(alert)

    return announce


@click.command()
@_config
@options.as_json
def watch(config: Path, as_json: bool) -> None:
    """Watch live channels, index them and send alerts. Edits to CONFIG apply at once."""
    from .. import watching

    _run(config, lambda service: watching.start(service, _printer(service, as_json)), with_console=True)


def _need_kafka() -> None:
    if not importlib.util.find_spec("kafka"):
        raise UsageError("the Kafka roles need an extra; install newsspot[kafka]")


@click.command()
@_config
def ingest(config: Path) -> None:
    """Kafka role: sample and record live channels."""
    _need_kafka()
    from ..kafka import ingest_role

    _run(config, ingest_role.start)


@click.command()
@_config
def work(config: Path) -> None:
    """Kafka role: detect and match. Each one that is started adds capacity."""
    _need_kafka()
    from ..kafka import work_role

    _run(config, work_role.start)


@click.command()
@_config
@options.as_json
def sink(config: Path, as_json: bool) -> None:
    """Kafka role: write the archive and send alerts. Run only one."""
    _need_kafka()
    from ..kafka import sink_role

    _run(config, lambda service: sink_role.start(service, _printer(service, as_json)), with_console=True)


@click.command()
@options.data
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other address needs NEWSSPOT_PASSWORD.")
@click.option("--link", metavar="URL", help="The address that users type, if it has another name or a proxy.")
def serve(data: Path, port: int, host: str, link: str | None) -> None:
    """Open an archive in the browser, with a JSON API under /api."""
    from ...index.archive import Archive
    from ...web.console import console
    from ..monitoring import bound, server_for

    Archive(data).close()
    listener = bound(f"{host}:{port}")
    app = console(data, listener.getsockname()[0], os.environ.get("NEWSSPOT_PASSWORD"), link)
    app.get("/healthz", include_in_schema=False)(lambda: {"failing": []})
    note(f"the console is at http://{host}:{listener.getsockname()[1]}")
    for number in (signal.SIGTERM, signal.SIGINT):  # uvicorn stops on these, and then raises them again
        signal.signal(number, lambda *_: sys.exit(0))
    server_for(app).run([listener])
