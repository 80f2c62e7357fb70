"""The command that counts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from ...core.errors import UsageError
from ...core.times import period_in, utc
from ...query.scope import Scope
from ..terminal import local_time, note, note_coverage, print_bytes, print_json, print_table
from . import options

if TYPE_CHECKING:
    from ...index.reports.counts import Grouping
    from ...index.store import Store

type Output = Literal["table", "json", "csv", "html"]

_FIRST_COLUMNS = "at", "channel", "id", "keyword"
_STORY_TABLE = "first_at", "first_channel", "minutes", "minutes_before", "channels", "headline"


@click.command()
@click.argument("queries", metavar="[QUERY]...", nargs=-1)
@options.keywords
@click.option(
    "--by",
    type=click.Choice(["hour", "day", "programme", "channel"]),
    default="day",
    show_default=True,
    help="What a row stands for.",
)
@click.option("--first", is_flag=True, help="Instead, when each channel first had each query.")
@click.option("--rising", is_flag=True, help="Instead, the words and names on air more than usual in the last day.")
@click.option("--stories", is_flag=True, help="Instead, what was in the news in the last day, rising stories first.")
@options.data
@options.exact
@options.channels
@options.period
@options.formats("csv", "html")
@click.option("--title", metavar="TEXT", help="Of an HTML report.  [default: its queries]")
@click.option("--link", metavar="URL", help="The console's address, for an HTML report's links to clips.")
def report(
    queries: tuple[str, ...],
    keyword_file: Path | None,
    column: str | None,
    by: Grouping,
    first: bool,
    rising: bool,
    stories: bool,
    data: str,
    exact: bool,
    channels: tuple[str, ...],
    since: str | None,
    until: str | None,
    zone: tzinfo | None,
    output: Output,
    title: str | None,
    link: str | None,
) -> None:
    """Count each query's appearances, screen time and mentions against the time watched.

    With --format html, write one file to send on, with charts and each hit's quote and picture.
    """
    from ...index.coverage import coverage
    from ...index.store import Store

    if sum(map(bool, (queries, keyword_file, rising, stories))) != 1:
        raise UsageError("give one of queries, --keywords, --rising and --stories")
    if first and (rising or stories):
        raise UsageError("--first needs queries or --keywords")
    if output == "html" and rising:
        raise UsageError("an HTML report is of queries, --keywords or --stories")
    start, end = period_in(since, until, zone)
    keywords = tuple(options.words_in(keyword_file, column))
    scope = Scope(queries=queries, keywords=keywords, channels=channels, since=start, until=end).exactly(exact)
    with Store.open(data) as store:
        if rising or stories:
            scope = _settled(store, scope, zone)
        if output == "html":
            _print_page(store, scope, zone, title, link)
        elif rising:
            _print_rising(store, scope, output)
        elif stories:
            _print_stories(store, scope, zone, output)
        elif first:
            _print_firsts(store, scope, zone, output)
        else:
            _print_tallies(store, scope, by, zone, output)
        note_coverage(coverage(store, scope))


def _settled(store: Store, scope: Scope, zone: tzinfo | None) -> Scope:
    from ...index.reports.wordings import settled, stale_warning

    scope = settled(store, scope)
    note(f"from {local_time(utc(scope.since), zone)} to {local_time(utc(scope.until), zone)}")
    if warning := stale_warning(store):
        note(f"warning: {warning}")
    return scope


def _print_page(store: Store, scope: Scope, zone: tzinfo | None, title: str | None, link: str | None) -> None:
    from ...index.reports.html import html_report, html_stories

    write = html_report if scope.queries or scope.keywords else html_stories
    print_bytes([write(store, scope, zone, title, link).encode("utf-8", "backslashreplace")])


def _print_rising(store: Store, scope: Scope, output: Output) -> None:
    from ...index.reports.rising import RISING_COLUMNS, rising

    _print(output, RISING_COLUMNS, [asdict(word) for word in rising(store, scope)])


def _print_stories(store: Store, scope: Scope, zone: tzinfo | None, output: Output) -> None:
    from ...index.reports.stories import STORY_COLUMNS, stories

    found = stories(store, scope)
    if output == "table":  # the names share the last column, the only one that may hold text of any script
        found = [
            replace(one, headline=f"{one.headline}  [{', '.join(one.names)}]") if one.names else one for one in found
        ]
    _print(output, _STORY_TABLE if output == "table" else STORY_COLUMNS, [story.to_json(zone) for story in found])


def _print_firsts(store: Store, scope: Scope, zone: tzinfo | None, output: Output) -> None:
    from ...index.reports.counts import counted

    rows = []
    for found in counted(store, scope, "channel", zone).firsts():
        at = utc(found.aired.start).astimezone(zone).isoformat(timespec="seconds")
        rows.append(found.hit.to_json() | {"at": at})
    _print(output, _FIRST_COLUMNS, rows)


def _print_tallies(store: Store, scope: Scope, by: Grouping, zone: tzinfo | None, output: Output) -> None:
    from ...index.reports.counts import counted, tally_columns

    tallies = counted(store, scope, by, zone).tallies()
    _print(output, tally_columns(by), [tally.to_json() for tally in tallies])
    if by in ("hour", "day") and any(tally.period is None for tally in tallies):
        note("rows with no period are of footage that has no date; `newsspot sources set` gives it one")


def _cells(row: Mapping[str, object], columns: Iterable[str]) -> list[str]:
    values = (row[name] for name in columns)
    return ["-" if one is None else ",".join(one) if isinstance(one, tuple) else str(one) for one in values]


def _print(output: Output, columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> None:
    from ...index.evidence.exports import as_csv

    if output == "csv":
        print_bytes(as_csv(columns, rows))
    elif output == "json":
        for row in rows:
            print_json(row)
    else:
        print_table(columns, (_cells(row, columns) for row in rows))
    if not rows:
        note("nothing to report")


COMMANDS = [report]
