"""The demo's steps. Each prints a command as a user would type it in the demo's folder, and then runs it there."""

import contextlib
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import click

from ...core.errors import UsageError
from ..terminal import note, print_line
from .channels import CHANNELS, SECONDS

_SEARCHES = {
    "A word finds its other forms, in headlines and in the ticker.": "election",
    "A name typed in Latin letters is found in other scripts too.": "Mumbai",
    "Any script can be typed.": "बारिश OR الانتخابات OR 选举",
    "A phrase may wrap from one line to the next.": '"climate talks"',
    "Subtitles are searched with what is shown.": "rescue",
}
_RULES = {"elections": "election OR चुनाव OR الانتخابات OR 选举", "weather": "flood OR बारिश"}
_CONFIG = "demo.toml"
_HOST = "127.0.0.1"


def index_and_search(folder: Path, newsspot: click.Command) -> None:
    """`newsspot` is the command line's root. These steps run in this process, which loads the models only once."""

    def run(*arguments: str) -> None:
        _show_command(*arguments)
        newsspot.main(arguments, prog_name="newsspot", standalone_mode=False)

    note(f"making {len(CHANNELS)} channels of {SECONDS} seconds each, in {folder}")
    for channel in CHANNELS:
        channel.write(folder)
    aired = time.strftime("%Y-%m-%d %H:%M", time.localtime(time.time() - 600))
    with contextlib.chdir(folder):
        _explain("Index the recordings. Their text is matched by sight against rendered glyphs, with no OCR.")
        for channel in CHANNELS:
            run("index", str(channel.video), "--lang", channel.language, "--start", aired, "--data", ".")
        _explain("Read what a channel showed and said.")
        run("captions", "--channel", CHANNELS[0].name, "--data", ".")
        for explanation, query in _SEARCHES.items():
            _explain(explanation)
            run("search", query, "--data", ".")


def watch(folder: Path, port: int, stay: bool) -> None:
    """Unless it is to stay, it ends with the first alert."""
    port = _free_port(port)
    (folder / _CONFIG).write_text(_config(port), encoding="utf-8")
    _explain("Watch the same videos as live channels, with two rules that alert.")
    _show_command("watch", _CONFIG)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `watch` is not left running
    command = [sys.executable, "-m", "newsspot", "watch", _CONFIG]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as watching:
        assert watching.stdout
        if stay:
            note("press Ctrl-C to end the demo")
        if stay and sys.stdout.isatty():
            threading.Thread(target=_open_console, args=(port,), daemon=True).start()
        try:
            with contextlib.suppress(KeyboardInterrupt):
                for alert in watching.stdout:
                    print_line(alert.rstrip())
                    if not stay:
                        break
        finally:
            watching.terminate()
            watching.communicate()
    if watching.returncode > 0:  # it has said why
        raise click.exceptions.Exit(watching.returncode)


def _config(port: int) -> str:
    lines = ['data = "."', f'listen = "{_HOST}:{port}"', "", "[recording]", 'size = "500MB"', 'free = "500MB"']
    for channel in CHANNELS:
        url = channel.video.as_posix()
        lines += ["", "[[channel]]", f'name = "{channel.name}"', f'url = "{url}"', f'lang = "{channel.language}"']
    for name, query in _RULES.items():
        lines += ["", "[[alert]]", f'name = "{name}"', f'query = "{query}"', 'cooldown = "1m"']
    return "\n".join(lines) + "\n"


def _free_port(wanted: int) -> int:
    """With 0, the system chooses."""
    try:
        with socket.create_server((_HOST, wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise UsageError(f"port {wanted}: {error.strerror}") from None


def _open_console(port: int) -> None:
    """As soon as it answers."""
    while True:
        with contextlib.suppress(OSError), socket.create_connection((_HOST, port)):
            break
        time.sleep(0.2)
    click.launch(f"http://{_HOST}:{port}/live")


def _explain(sentence: str) -> None:
    print_line("")
    print_line(f"# {sentence}")


def _show_command(*arguments: str) -> None:
    print_line(f"$ newsspot {shlex.join(arguments)}")
