"""The command that counts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Literal

import click

from ..terminal import note, note_coverage, print_json, print_table
from . import options


@click.command()
@click.argument("queries", metavar="[QUERY]...", nargs=-1)
@options.keywords
@click.option("--by", type=click.Choice(["hour", "day"]), default="day", show_default=True, help="The period of a row.")
@click.option("--first", is_flag=True, help="Instead, when each channel first showed each query.")
@click.option("--rising", is_flag=True, help="Instead, the words shown more than usual, by default in the last day.")
@options.data
@options.exact
@options.channels
@options.period
@options.formats("csv")
def report(
    queries: tuple[str, ...],
    keyword_file: Path | None,
    by: Literal["hour", "day"],
    first: bool,
    rising: bool,
    data: Path,
    exact: bool,
    channels: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    zone: tzinfo | None,
    output: str,
) -> None:
    """Count each query's appearances and screen time, by channel and hour or day, per hour watched."""
    from ...index import clusters, vocabulary
    from ...index.archive import Archive
    from ...index.coverage import coverage
    from ...index.reports import firsts
    from ..reporting import TALLY_COLUMNS, counted, dated_hits
    from ..searching import Request, scope_of

    if rising == bool(queries or keyword_file) or (rising and first):
        raise click.UsageError("give queries, or --keywords, or --rising alone")
    request = Request(queries, options.words_in(keyword_file), scope=scope_of(channels, since, until)).exactly(exact)
    with Archive(data) as archive:
        if rising:
            clusters.update(archive)
            columns = [one.name for one in fields(vocabulary.Cluster)]
            _print(output, columns, [asdict(cluster) for cluster in vocabulary.rising(archive, request.scope)])
        elif first:
            hits = firsts(dated_hits(archive, request))
            times = [{"at": hit.at and hit.at.astimezone(zone).isoformat(timespec="seconds")} for hit in hits]
            _print(
                output, ["at", "channel", "id", "keyword"], [h.to_json() | t for h, t in zip(hits, times, strict=True)]
            )
        else:
            tallies = counted(archive, request, dated_hits(archive, request), by, zone)
            _print(output, TALLY_COLUMNS, [tally.to_json() for tally in tallies])
        note_coverage(coverage(archive, request.scope))


def _print(output: str, columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> None:
    from ..exports import as_csv

    if output == "csv":
        click.echo(as_csv(columns, rows), nl=False)
    elif output == "json":
        for row in rows:
            print_json(row)
    elif rows:
        columns = [*columns[2:], "word"] if "word" in columns else columns
        print_table(columns, [["…" if row[name] is None else str(row[name]) for name in columns] for row in rows])
    if not rows:
        note("nothing to report")
