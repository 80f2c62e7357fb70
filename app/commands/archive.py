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
