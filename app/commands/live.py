"""The commands that run until they are stopped."""

import importlib.util
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...core.errors import ArchiveError, UsageError
from ..terminal import log_to_stderr, note, print_alert, print_json
from . import options

if TYPE_CHECKING:
    from ...core.records.alerts import Alert
    from ..service import Service

_config = click.argument("config", type=Path)


def _printer(service: Service, as_json: bool) -> Callable[[Alert], None]:
    def announce(alert: Alert) -> None:
        if as_json:
            print_json(alert.to_json(service.config.link_base))
        else:
            print_alert(alert)

    return announce


def _need_kafka() -> None:
    if not importlib.util.find_spec("kafka"):
        raise UsageError("the Kafka roles need an extra; install newsspot[kafka]")


@click.command()
@_config
@options.as_json
def watch(config: Path, as_json: bool) -> None:
    """Watch live channels, index them and send alerts.

    CONFIG is a TOML file, or an M3U list of channels. Edits to it apply at once.
    """
    from .. import roles
    from ..service import Service

    log_to_stderr(timed=True)
    service = Service(config, roles.check_channels_and_models)
    service.run(lambda: roles.start_watch(service, _printer(service, as_json)))


@click.command()
@_config
def ingest(config: Path) -> None:
    """Kafka role: sample and record live channels."""
    _need_kafka()
    from .. import roles
    from ..service import Service

    log_to_stderr(timed=True)
    service = Service(config, roles.check_channels)
    service.run(lambda: roles.start_ingest(service))


@click.command()
@_config
@click.option("--speech", is_flag=True, help="Recognise the channels' speech, and leave pictures to other workers.")
def work(config: Path, speech: bool) -> None:
    """Kafka role: read pictures and subtitles. Each one that is started adds capacity."""
    _need_kafka()
    from .. import roles
    from ..service import Service

    log_to_stderr(timed=True)
    service = Service(config)
    service.run(lambda: roles.start_work(service, speech))


@click.command()
@_config
@options.as_json
def sink(config: Path, as_json: bool) -> None:
    """Kafka role: write the archive and send alerts. With PostgreSQL, any number may run."""
    _need_kafka()
    from .. import roles
    from ..service import Service

    log_to_stderr(timed=True)
    service = Service(config)
    service.run(lambda: roles.start_sink(service, _printer(service, as_json)))


@click.command()
@options.data
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other address needs NEWSSPOT_PASSWORD.")
@click.option("--link", metavar="URL", help="The address that users type, if it has another name or a proxy.")
def serve(data: str, port: int, host: str, link: str | None) -> None:
    """Open an archive in the browser, with a JSON API under /api."""
    from ...index.store import Store
    from ...web.console import console
    from ..monitoring import add_health_check, bound, server_for

    def failing() -> list[str]:
        try:
            store.live.is_running()
        except ArchiveError:
            return ["archive"]
        return []

    with bound(f"{host}:{port}") as listener, Store.open(data, create=True) as store:
        address, port = listener.getsockname()[:2]
        app = console(store, address, os.environ.get("NEWSSPOT_PASSWORD"), link)
        add_health_check(app, failing)
        note(f"the console is at http://{host}:{port}")
        for number in (signal.SIGTERM, signal.SIGINT):  # uvicorn stops on these, and then raises them again
            signal.signal(number, lambda *_: sys.exit(0))
        server_for(app).run([listener])


COMMANDS = [watch, ingest, work, sink, serve]
