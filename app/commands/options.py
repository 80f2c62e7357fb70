"""Options that several commands share."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import click

from ...core.times import moment_in, zone_named

Command = TypeVar("Command", bound=Callable[..., object])


class Moment(click.ParamType[datetime]):
    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        return moment_in(value, ctx.params.get("zone") if ctx else None)


def words_in(file: Path | None) -> list[str]:
    from ...core.word_files import read_words

    return read_words(file) if file else []


def period[Command: Callable[..., object]](command: Command) -> Command:
    since = click.option("--since", type=Moment(), help="Such as '2027-01-03 18:00', yesterday or 2h.")
    until = click.option("--until", type=Moment(), help="The same, for the end of the period.")
    zone = click.option(
        "--zone", callback=lambda _, __, name: zone_named(name), is_eager=True, metavar="NAME",
        help="The zone of times typed and shown, such as Asia/Kolkata.  [default: local]",
    )  # fmt: skip
    return since(until(zone(command)))


def formats(*others: str) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        choice = click.Choice(["table", "json", *others])
        command = click.option("--json", "output", flag_value="json", help="The same as --format json.")(command)
        return click.option("--format", "output", type=choice, default="table", help="[default: table]")(command)

    return add


media = click.argument("media", nargs=-1, required=True)
data = click.option(
    "--data", type=Path, default="archive", envvar="NEWSSPOT_DATA", metavar="DIR", show_default=True,
    help="The archive's folder.",
)  # fmt: skip
as_json = click.option("--json", "as_json", is_flag=True, help="Print results as JSON Lines.")
keywords = click.option("--keywords", "keyword_file", type=Path, metavar="FILE", help="Words and phrases, one a line.")
lang = click.option("--lang", multiple=True, metavar="TAG", help="A language on screen, such as hi. May be repeated.")
programme = click.option("--programme", type=int, metavar="N", help="Of a multiplex, only this one, as `probe` lists.")
channels = click.option("--channel", "channels", multiple=True, metavar="NAME", help="Only this. May be repeated.")
exact = click.option("--exact", is_flag=True, help="Only the words as typed: no stems, aliases or other languages.")
