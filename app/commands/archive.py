"""The commands that read an archive."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo
from pathlib import Path
from typing import Literal

import click

from ...core.errors import UsageError
from ...core.records.passages import KINDS, Kind
from ...core.times import period_in
from ...query.scope import Order, Scope
from ..terminal import note, note_coverage, print_bytes, print_captions, print_hits, print_json, print_line
from . import options

type Output = Literal["table", "json", "csv", "vtt", "srt"]

_PAGE = 50


class _Counted[T]:
    """Counts the items of a stream as they pass."""

    def __init__(self, items: Iterable[T]) -> None:
        self._items = items
        self.count = 0

    def __iter__(self) -> Iterator[T]:
        for item in self._items:
            self.count += 1
            yield item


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
    column: str | None,
    picture: str | None,
    data: str,
    exact: bool,
    channels: tuple[str, ...],
    since: str | None,
    until: str | None,
    zone: tzinfo | None,
    order: Order,
    limit: int | None,
    page: int,
    output: Output,
) -> None:
    """Search an archive: words, "phrases", prefix*, AND, OR, NOT, NEAR/30s, parentheses, channel:, kind:, person:."""
    from ...index.coverage import coverage
    from ...index.evidence.exports import hits_as
    from ...index.search import search
    from ...index.store import Store

    if sum(map(bool, (query, keyword_file, picture))) != 1:
        raise UsageError("give one of a query, --keywords and --picture; `newsspot captions` lists everything")
    if limit is None and (page > 1 or (output == "table" and not keyword_file)):
        limit = _PAGE
    start, end = period_in(since, until, zone)
    scope = Scope(
        queries=(" ".join(query),) if query else (),
        keywords=tuple(options.words_in(keyword_file, column)),
        picture=picture,
        channels=channels,
        since=start,
        until=end,
        order=order,
    ).exactly(exact)
    with Store.open(data) as store:
        offset = (page - 1) * (limit or 0)
        hits = _Counted(found.hit for found in search(store, scope, limit or None, offset))
        if output == "table":
            print_hits(hits, bool(keyword_file), zone)
        elif output == "json":
            for hit in hits:
                print_json(hit.to_json())
        else:
            print_bytes(hits_as(output, hits, zone))
        note_coverage(coverage(store, scope))
    if not hits.count:
        note(f"page {page} is past the last hit" if offset else "no hits")
    elif hits.count == limit:
        note(f"there may be more; --page {page + 1} shows the next, and --limit 0 all")


@click.command()
@options.data
@options.channels
@click.option("--kind", "kinds", type=click.Choice(KINDS), multiple=True, help="Only this. May be repeated.")
@options.period
@click.option("--all", "everything", is_flag=True, help="Clocks, stray marks and every repeat too.")
@options.formats("csv", "vtt", "srt")
def captions(
    data: str,
    channels: tuple[str, ...],
    kinds: tuple[Kind, ...],
    since: str | None,
    until: str | None,
    zone: tzinfo | None,
    everything: bool,
    output: Output,
) -> None:
    """List what was shown and said, in time order."""
    from ...index.captions import captions
    from ...index.coverage import coverage
    from ...index.evidence.exports import captions_as
    from ...index.store import Store

    start, end = period_in(since, until, zone)
    scope = Scope(channels=channels, kinds=kinds, since=start, until=end)
    with Store.open(data) as store:
        listed = _Counted(captions(store, scope, everything))
        if output == "table":
            print_captions(listed, zone)
        elif output == "json":
            for caption in listed:
                print_json(caption.to_json())
        else:
            print_bytes(captions_as(output, listed, zone))
        note_coverage(coverage(store, scope))
    if not listed.count:
        note("no captions")


@click.command()
@click.argument("hit", metavar="ID")
@click.option("-o", "--output", type=Path, metavar="MP4", help="[default: ID.mp4]")
@click.option("--before", default=5.0, show_default=True, metavar="SECONDS", help="The lead-in.")
@click.option("--after", default=15.0, show_default=True, metavar="SECONDS", help="From the word's first showing.")
@options.data
def clip(hit: str, output: Path | None, before: float, after: float, data: str) -> None:
    """Cut an MP4 round a hit, a caption or an alert, from the recording or the indexed file."""
    from ...archive import clip

    print_line(str(clip(hit, output, data=data, before=before, after=after)))


COMMANDS = [search, captions, clip]
