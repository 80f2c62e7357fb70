"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

from ...core.times import zone_named


def words_in(file: Path | None, column: str | None = None) -> list[str]:
    """The words that --keywords and --column name."""
    from ...core.word_files import read_words

    if column and not file:
        raise click.UsageError("--column chooses a column of --keywords FILE")
    return read_words(file, column) if file else []


def keywords[Command: Callable[..., object]](command: Command) -> Command:
    """Adds `keyword_file` and `column`."""
    file = click.option("--keywords", "keyword_file", type=Path, metavar="FILE", help="Words and phrases, one a line.")
    column = click.option("--column", metavar="NAME", help="Of a table of keywords, the column with this heading.")
    return file(column(command))


def period[Command: Callable[..., object]](command: Command) -> Command:
    """Adds `since` and `until` as they were typed, and `zone`, for `period_in`."""
    since = click.option("--since", metavar="TIME", help="Such as '2027-01-03 18:00', yesterday or 2h.")
    until = click.option("--until", metavar="TIME", help="The same, for the end. A day or a month is included whole.")
    return since(until(zone(command)))


def formats[Command: Callable[..., object]](*others: str) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        choice = click.Choice(["table", "json", *others])
        command = click.option("--json", "output", flag_value="json", help="The same as --format json.")(command)
        return click.option("--format", "output", type=choice, default="table", help="[default: table]")(command)

    return add


media = click.argument("media", nargs=-1, required=True)
data = click.option(
    "--data", default="archive", envvar="NEWSSPOT_DATA", metavar="DIR", show_default=True,
    help="The archive's folder, or a postgresql:// URL.",
)  # fmt: skip
zone = click.option(
    "--zone", callback=lambda _context, _option, name: zone_named(name), metavar="NAME",
    help="The zone of times typed and shown, such as Asia/Kolkata.  [default: local]",
)  # fmt: skip
as_json = click.option("--json", "as_json", is_flag=True, help="Print results as JSON Lines.")
lang = click.option("--lang", multiple=True, metavar="TAG", help="A language on screen, such as hi. May be repeated.")
programme = click.option("--programme", type=int, metavar="N", help="Of a multiplex, only this one, as `probe` lists.")
channels = click.option("--channel", "channels", multiple=True, metavar="NAME", help="Only this. May be repeated.")
exact = click.option("--exact", is_flag=True, help="Only the words as typed: no stems, aliases or other languages.")
