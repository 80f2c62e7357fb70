"""The commands that keep an archive in order."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from ...core.errors import UsageError
from ...core.secrets import is_url
from ..terminal import Terminal, note, print_bytes
from . import options


@click.command()
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Read every picture again, even those that are current, and rebuild the search index.",
)
@options.data
def reindex(data: str, everything: bool) -> None:
    """Read again the stored pictures that an older model read, and check and mend the search index."""
    from ...index import upkeep
    from ...index.store import Store

    with Store.open(data) as store:
        count = upkeep.reindex(store, everything, Terminal())
    note(f"{count} passages read again; the search index is up to date")


@click.command()
@click.argument("folder")
@options.data
def backup(folder: str, data: str) -> None:
    """Copy an archive and its saved clips into a new FOLDER, even while it is being written."""
    from ...index import upkeep
    from ...index.store import Store

    if is_url(folder):
        raise UsageError("a backup goes into a folder; `newsspot copy` copies an archive into PostgreSQL")
    with Store.open(data) as store:
        upkeep.back_up(store, Path(folder), Terminal())
    note(f"backed up to {folder}")


@click.command()
@click.argument("url")
@options.data
def copy(url: str, data: str) -> None:
    """Copy an archive's folder, whole, into the empty PostgreSQL database at URL.

    If it is stopped, the same command goes on from where it was. Nothing is removed from the folder.
    """
    from ...index import upkeep
    from ...index.store import Store

    with Store.open(data) as store:
        name = upkeep.copy_to_server(store, url, Terminal())
    note(f"copied to {name}")


@click.command()
@click.argument("file", type=Path, required=False)
@click.option("--clear", is_flag=True, help="Remove them all.")
@options.data
def aliases(file: Path | None, clear: bool, data: str) -> None:
    """Replace the archive's aliases by those in FILE, or print them.

    Each line of FILE holds names for one thing, parted by commas.
    """
    from ...core.word_files import read_rows
    from ...index.store import Store

    if file and clear:
        raise UsageError("give a FILE or --clear, not both")
    with Store.open(data) as store:
        if file or clear:
            rows = read_rows(file) if file else []
            store.alias_file.set(_as_csv(rows))
            note(f"the archive has {len(rows)} lines of aliases")
        else:
            print_bytes([_as_csv(store.aliases())])


def _as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """Every name is quoted, since a semicolon or a tab would part it in two as a comma does."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


COMMANDS = [reindex, backup, copy, aliases]
