"""The `newsspot` command."""

import atexit
import gc
import importlib
import os
import pkgutil
import sys
import threading

import click

from ..core.errors import NewsspotError
from . import commands

_LOADING_SECONDS = 3.0

_SERVICES = {"watch", "ingest", "work", "sink", "serve", "demo"}
"""These run until they are stopped, so nobody waits for them."""


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="newsspot")
@click.pass_context
def newsspot(context: click.Context) -> None:
    """Find keywords in the captions and tickers of TV news, in any script, without OCR."""
    from .status import status
    from .terminal import log_to_stderr

    log_to_stderr()
    if context.invoked_subcommand not in _SERVICES:
        context.with_resource(status.shown())


for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    for command in getattr(importlib.import_module(module.name), "COMMANDS", ()):
        newsspot.add_command(command)


def _collect_garbage_later() -> None:
    """Imports make many objects and no garbage, and looking through them would take a tenth of a short command."""

    def begin() -> None:
        gc.freeze()
        gc.enable()

    gc.disable()
    gc.set_threshold(50_000)
    timer = threading.Timer(_LOADING_SECONDS, begin)
    timer.daemon = True
    timer.start()


def main() -> None:
    for pool in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):  # their idle threads would spin
        os.environ.setdefault(pool, "1")
    _collect_garbage_later()
    atexit.register(gc.freeze)  # or leaving would look through them all, several times
    try:
        newsspot()
    except NewsspotError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(1)
