"""Options that several commands share."""

from datetime import datetime
from pathlib import Path

import click

from ...core.times import moment_in


class Moment(click.ParamType[datetime]):
    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        return moment_in(value)


def words_in(file: Path | None) -> list[str]:
    from ...core.word_files import read_words

    return read_words(file) if file else []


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
since = click.option("--since", type=Moment(), help="Such as '2027-01-03 18:00', yesterday or 2h.")
until = click.option("--until", type=Moment(), help="The same, for the end of the period.")
exact = click.option("--exact", is_flag=True, help="Only the words as typed: no stems, no other languages.")
