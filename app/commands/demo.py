"""A tour of the product on channels that it makes itself."""

import sys
import tempfile
from pathlib import Path

import click


@click.command()
@click.option("--data", type=Path, metavar="DIR", help="Keep the videos and the archive here.")
@click.option("--stay/--no-stay", default=None, help="Keep the console open.  [default: stay on a terminal]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The console's.  [default: any free one]")
def demo(data: Path | None, stay: bool | None, port: int) -> None:
    """Make channels in four scripts, index and search them, then watch them live in the web console."""
    from ..demo import steps as tour

    with tempfile.TemporaryDirectory(prefix="newsspot-demo-") as scratch:
        data = (data or Path(scratch)).absolute()
        tour.index_and_search(data)
        tour.watch(data, port, sys.stdout.isatty() if stay is None else stay)


COMMANDS = [demo]
