"""The steps of the demo."""

import shlex
import sys
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import newsspot

from ...alert.outbox import Alert
from .. import watching
from ..monitoring import bound, start_monitoring
from ..service import Service
from ..terminal import Terminal, note, print_alert, print_hits, print_line
from .channels import CHANNELS, SECONDS

_QUERIES = ("election", "बारिश", "الانتخابات OR 选举", '"flood warning" NOT cricket', "Reykjavik", "Mumbai")
_RULES = {"elections": "election OR चुनाव OR الانتخابات OR 选举", "weather": "flood OR बारिश"}


def index_and_search(data: Path) -> None:
    (data / "media").mkdir(parents=True, exist_ok=True)
    aired = datetime.now(UTC) - timedelta(seconds=SECONDS)
    for channel in CHANNELS:
        note(f"making and indexing the channel {channel.name} ({channel.language})")
        video = channel.write(data / "media")
        newsspot.index(video, data=data, lang=channel.language, start=aired, observer=Terminal())
    for query in _QUERIES:
        print_line("")
        print_line(f"$ newsspot search {shlex.quote(query)}")
        print_hits(newsspot.search(query, data=data, limit=5))


def watch(data: Path, port: int, stay: bool) -> None:
    """Unless it is to stay, it ends with the first alert."""
    with bound(f"127.0.0.1:{port}") as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    config = data / "demo.toml"
    config.write_text(
        f'data = "."\nlisten = "{address}"\n[recording]\nsize = "500MB"\nfree = "500MB"\n'
        + "".join(
            f'[[channel]]\nname = "{c.name}"\nurl = "media/{c.name}.mp4"\nlang = "{c.language}"\n' for c in CHANNELS
        )
        + "".join(
            f'[[alert]]\nname = "{name}"\nquery = "{query}"\ncooldown = "1m"\n' for name, query in _RULES.items()
        ),
        encoding="utf-8",
    )
    print_line("")
    print_line(f"$ newsspot watch {config.name}")
    service = Service(config)

    def announce(alert: Alert) -> None:
        print_alert(alert)
        if not stay:
            service.stopping.set()

    def start(_: Service) -> None:
        start_monitoring(service, with_console=True)
        watching.start(service, announce)
        if stay:
            note("press Ctrl-C to end the demo")
        if stay and sys.stdout.isatty():
            threading.Thread(target=click.launch, args=(f"http://{address}/live",), daemon=True).start()

    service.run(start)
