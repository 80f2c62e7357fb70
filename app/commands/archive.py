"""The commands that read or tend an archive."""

from datetime import datetime, tzinfo
from pathlib import Path
from typing import Literal

import click

from ..terminal import Terminal, note, note_coverage, print_hits, print_json
from . import options

_PAGE = 50


@click.command()
@click.argument("query", nargs=-1)
@options.keywords
@click.option("--picture", metavar="FILE", help="A cropped picture of the word to find.")
@options.data
@options.exact
@options.channels
@options.period
@click.option("--order", type=click.Choice(["newest", "relevance"]), default="newest", help="[default: newest]")
@click.option("--limit", type=click.IntRange(0), help=f"0 is all.  [default: {_PAGE} in a query's table, or else all]")
@click.option("--page", type=click.IntRange(1), default=1, help="Later pages of --limit hits.")
@options.formats("csv", "vtt", "srt")
def search(
    query: tuple[str, ...],
    keyword_file: Path | None,
    picture: str | None,
    data: Path,
    exact: bool,
    channels: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    zone: tzinfo | None,
    order: Literal["newest", "relevance"],
    limit: int | None,
    page: int,
    output: str,
) -> None:
    """Search an archive: words, "phrases", prefix*, AND, OR, NOT, NEAR/30s, parentheses, channel:, kind:, person:."""
    from ...index.archive import Archive
    from ...index.coverage import coverage
    from ..exports import HIT_COLUMNS, as_csv, as_subtitles
    from ..searching import Request, scope_of

    limit = _PAGE if limit is None and (page > 1 or (output == "table" and not keyword_file)) else limit
    asked, scope = [" ".join(query)] * bool(query), scope_of(channels, since, until)
    request = Request(
        asked,
        options.words_in(keyword_file),
        picture,
        scope=scope,
        order=order,
        limit=limit or None,
        offset=(page - 1) * (limit or 0),
    )
    with Archive(data) as archive:
        hits = request.exactly(exact).hits(archive)
        if output == "table":
            print_hits(hits, bool(keyword_file), zone)
        elif output == "json":
            for hit in hits:
                print_json(hit.to_json())
        else:
            rows = (hit.to_json() for hit in hits)
            click.echo(as_csv(HIT_COLUMNS, rows) if output == "csv" else as_subtitles(hits, output), nl=False)
        note_coverage(coverage(archive, scope))
    if not hits:
        note("no hits")
    elif len(hits) == limit:
        note(f"there may be more; --page {page + 1} shows the next, and --limit 0 all")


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
