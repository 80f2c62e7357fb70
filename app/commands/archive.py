"""The commands that read or tend an archive."""

from datetime import datetime
from pathlib import Path

import click

from ..terminal import Terminal, note, note_coverage, print_hits, print_json
from . import options

_PAGE = 50


@click.command()
@click.argument("query", nargs=-1)
@options.keywords
@options.data
@options.exact
@options.channels
@options.since
@options.until
@click.option("--limit", type=click.IntRange(0), help=f"0 is all.  [default: {_PAGE} in a query's table, or else all]")
@options.as_json
def search(
    query: tuple[str, ...],
    keyword_file: Path | None,
    data: Path,
    exact: bool,
    channels: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """Search an archive, newest first: words, "phrases", prefix*, AND, OR, NOT and parentheses."""
    from ...index.archive import Archive
    from ...index.coverage import coverage
    from ..searching import Request, scope_of

    limit = _PAGE if limit is None and not (as_json or keyword_file) else limit
    scope = scope_of(channels, since, until)
    request = Request(" ".join(query) or None, options.words_in(keyword_file), exact, scope, limit or None)
    with Archive(data) as archive:
        hits = request.hits(archive)
        if as_json:
            for hit in hits:
                print_json(hit.to_json())
        else:
            print_hits(hits, with_keyword=bool(keyword_file))
        note_coverage(coverage(archive, scope))
    if not hits:
        note("no hits")
    elif len(hits) == limit:
        note(f"these are the first {limit}; --limit 0 shows all")


@click.command()
@options.data
@click.option("--all", "everything", is_flag=True, help="Read every picture again, even those that are current.")
def reindex(data: Path, everything: bool) -> None:
    """Rebuild the search index, and read again the stored pictures that an older model read."""
    from ...index.archive import Archive
    from .. import indexing

    with Archive(data) as archive:
        note(f"{indexing.reindex(archive, everything, Terminal())} captions read again; the search index is rebuilt")


@click.command()
@click.argument("hit", metavar="ID")
@click.option("-o", "--output", type=Path, metavar="MP4", help="[default: ID.mp4]")
@click.option("--before", default=5.0, show_default=True, metavar="SECONDS", help="The lead-in.")
@click.option("--after", default=15.0, show_default=True, metavar="SECONDS", help="From the word's first showing.")
@options.data
def clip(hit: str, output: Path | None, before: float, after: float, data: Path) -> None:
    """Cut an MP4 round a hit or an alert, from the recording or the indexed file."""
    from ...index.archive import Archive
    from .. import clipping

    output = output or Path(f"{hit}.mp4")
    if output.exists():
        raise click.UsageError(f"{output} exists already")
    with Archive(data) as archive:
        clipping.clip(archive, hit, before, after, output)
    click.echo(output)


@click.command()
@click.argument("folder", type=Path)
@options.data
def backup(folder: Path, data: Path) -> None:
    """Copy an archive and its saved clips into a new FOLDER, even while it is being written."""
    from ...index.archive import Archive
    from ...index.upkeep import back_up

    with Archive(data) as archive:
        back_up(archive, folder)
    note(f"backed up to {folder}")
