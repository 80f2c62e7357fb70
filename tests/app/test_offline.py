"""No command tries an address that the user did not give, or leaves anything of its own in the user's home."""

import shutil
import time

import newsspot
import pytest
from newsspot.app.cli import newsspot as root_command
from traced import Traced, can_isolate

GIVEN = "127.0.0.1:9092"  # nothing listens there, within the namespace
CONFIG = f"""
data = "."
[[channel]]
name = "one"
url = "news.ts"
[[alert]]
name = "any"
query = "election"
notify = ["json://{GIVEN}/hook"]
[recording]
free = "1MB"
[kafka]
servers = "{GIVEN}"
"""
ENDING = [
    "spot news.ts -k election",
    "probe news.ts",
    "index news.ts --channel two --faces",
    "search Modi",
    "captions",
    "report election --format html",
    "clip {hit}",
    "people list",
    "sources list",
    "reindex --all",
    "backup copy",
    "aliases",
]
# These run until they have tried the given address, or have printed a line with these words.
LASTING = {
    "watch config.toml": None,
    "ingest config.toml": None,
    "work config.toml": None,
    "sink config.toml": None,
    "serve --port 8765": "the console is at",
    f"copy postgresql://{GIVEN}/archive": None,
}

pytestmark = pytest.mark.skipif(not can_isolate(), reason="needs strace, iproute2 and network namespaces")


@pytest.fixture
def folder(data, news):
    shutil.copy(news, data)
    (data / "config.toml").write_text(CONFIG)
    return data


def test_every_command_is_tried_here():
    """But for the demo, which has a traced test of its own."""
    assert {command.split()[0] for command in [*ENDING, *LASTING, "demo"]} == set(root_command.commands)


@pytest.mark.parametrize("command", ENDING)
def test_a_command_that_was_given_no_address_tries_none(command, folder, tmp_path):
    hit = newsspot.search("election", data=folder)[0].id
    with Traced(command.format(hit=hit), folder, tmp_path) as run:
        assert run.process.wait() == 0, run.log
    assert run.tried == set()
    assert run.left_at_home == set()


@pytest.mark.parametrize(("command", "words"), LASTING.items())
def test_a_command_tries_only_the_address_that_it_was_given(command, words, folder, tmp_path):
    with Traced(command, folder, tmp_path) as run:
        while not (words in run.log if words else run.tried):
            assert run.process.poll() is None or run.tried, run.log
            time.sleep(0.2)
    assert run.tried == (set() if words else {GIVEN})
    assert run.left_at_home == set()
