"""A tour of the product on channels that it makes itself."""

import sys
import tempfile
from pathlib import Path

import click


@click.command()
@click.option("--data", type=Path, metavar="DIR", help="Keep the videos and the archive here.")
@click.option("--stay/--no-stay", default=None, help="Keep the console open.  [default: stay on a terminal]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The console's.  [default: any free one]")
@click.pass_context
def demo(context: click.Context, data: Path | None, stay: bool | None, port: int) -> None:
    """Make channels in four scripts, index and search them, then watch them live in the web console."""
    from ..demo import tour

    with tempfile.TemporaryDirectory(prefix="newsspot-demo-") as scratch:
        folder = (data or Path(scratch)).absolute()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise click.FileError(str(folder), error.strerror) from None
        tour.index_and_search(folder, context.find_root().command)
        tour.watch(folder, port, sys.stdout.isatty() if stay is None else stay)


COMMANDS = [demo]
