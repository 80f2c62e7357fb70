"""A tour of the product on channels that it makes itself."""

import shlex
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import newsspot

from ..terminal import Terminal, note, print_hits, print_line

_QUERIES = ("election", "बारिश", "الانتخابات OR 选举", '"flood warning" NOT cricket', "Reykjavik")


@click.command()
@click.option("--data", type=Path, metavar="DIR", help="Keep the videos and the archive here.")
def demo(data: Path | None) -> None:
    """Make short channels in four scripts, index them, and search them."""
    from ..sample_channels import CHANNELS

    with tempfile.TemporaryDirectory(prefix="newsspot-demo-") as scratch:
        data = data or Path(scratch)
        (data / "media").mkdir(parents=True, exist_ok=True)
        aired = datetime.now(UTC) - timedelta(minutes=1)
        for channel in CHANNELS:
            note(f"making and indexing the channel {channel.name} ({channel.language})")
            video = channel.write(data / "media")
            newsspot.index(video, data=data, lang=channel.language, start=aired, observer=Terminal())
        for query in _QUERIES:
            print_line("")
            print_line(f"$ newsspot search {shlex.quote(query)}")
            print_hits(newsspot.search(query, data=data))
