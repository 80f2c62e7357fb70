"""List what an archive holds, and mend or remove a source."""

from datetime import tzinfo

import click

from ...core.times import clock, moment_in
from ...pipeline.indexing.records import Indexed
from ..terminal import local_time, note, print_json, print_table
from . import options


class _Sources(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Without a command it lists, so that `sources --json` works. Options may come before the command."""
        if args[:1] in (["-h"], ["--help"]):
            return super().parse_args(ctx, args)
        place = 0
        while place < len(args) and args[place].startswith("-"):
            place += 1 if args[place] == "--json" or "=" in args[place] else 2
        command = args[place : place + 1] or ["list"]
        return super().parse_args(ctx, [*command, *args[:place], *args[place + 1 :]])


@click.group(cls=_Sources)
def sources() -> None:
    """List what an archive holds, change a source's channel or start, or remove one."""


@sources.command("list")
@options.data
@options.channels
@options.zone
@options.as_json
def list_sources(data: str, channels: tuple[str, ...], zone: tzinfo | None, as_json: bool) -> None:
    """Each file, and each unbroken connection to a live channel. This is the default."""
    from ...index.store import Store
    from ...pipeline.indexing.listing import listed
    from ...query.scope import channels_called

    with Store.open(data) as store:
        records = store.sources.all(channels_called(channels, store.sources.channels()))
        held = [one for one in listed(store, records) if one.seconds or not one.is_live]
    _show(held, zone, as_json)
    if not held:
        note("the archive holds no source")


@sources.command("set")
@click.argument("source")
@options.data
@click.option("--channel", metavar="NAME", help="Its channel's name.")
@click.option("--start", metavar="TIME", help="When its first frame aired, such as '2027-01-03 18:00'.")
@options.zone
@options.as_json
def set_source(
    source: str, data: str, channel: str | None, start: str | None, zone: tzinfo | None, as_json: bool
) -> None:
    """Change the channel or start of SOURCE, an id or a file's name."""
    from ...index.store import Store
    from ...pipeline.indexing.listing import change, listed, sources_called

    if channel is None and start is None:
        raise click.UsageError("give --channel, --start or both")
    aired = None if start is None else moment_in(start, zone).timestamp()
    with Store.open(data) as store:
        records = sources_called(store, source)
        if channel is not None and len(records) > 1:
            raise click.UsageError(f"{source} is a multiplex; give the id of one of its programmes")
        _show(listed(store, [change(store, record, channel, aired) for record in records]), zone, as_json)


@sources.command("remove")
@click.argument("names", metavar="SOURCE...", nargs=-1, required=True)
@options.data
def remove_sources(names: tuple[str, ...], data: str) -> None:
    """Remove all that the archive holds of each SOURCE. The files themselves stay."""
    from ...index.store import Store
    from ...pipeline.indexing.listing import listed, remove, sources_called

    with Store.open(data) as store:
        records = list({record.id: record for name in names for record in sources_called(store, name)}.values())
        for record, held in zip(records, listed(store, records), strict=True):
            remove(store, record)
            note(f"removed source {held.id}: {held.captions} captions in {clock(held.seconds)} of {held.channel}")


def _show(held: list[Indexed], zone: tzinfo | None, as_json: bool) -> None:
    if as_json:
        for one in held:
            print_json({name: value for name, value in one.to_json().items() if name != "is_new"})
    else:
        print_table(("id", "channel", "start", "length", "captions", "source"), (_row(one, zone) for one in held))


def _row(held: Indexed, zone: tzinfo | None) -> list[str]:
    start = local_time(held.at, zone) if held.at else "undated"
    state = " (live)" if held.is_live else "" if held.is_complete else " (not read to its end)"
    return [str(held.id), held.channel, start, clock(held.seconds), str(held.captions), held.source + state]


COMMANDS = [sources]
