import json
import logging
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import newsspot
import pytest
from hypothesis import settings
from newsspot.app.demo.footage import Footage, Format, Shown

pytest_plugins = ["stores"]

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

AIRED = datetime(2026, 5, 4, 18, tzinfo=UTC)
SMALL = Format(640, 360, "libx264", 1.0, 700_000)
HEADLINES = [
    Shown("Zorblatt wins the election", 1, 5),
    Shown("Hospital ward opens in New Delhi", 5, 9),
    Shown("Hospital ward closes in New Delhi", 9, 13),
    Shown("मोदी सरकार का नया बजट", 13, 17),
]
CRAWL = [
    "Markets rally after budget",
    "Storm closes northern airport",
    "Farmers demand better prices",
    "Museum shows lost paintings",
    "Scientists find water under the desert",
    "Rail strike ends",
]


@pytest.fixture(scope="session")
def footage():
    return Footage(HEADLINES, CRAWL, "NEWS", SMALL)


@pytest.fixture(scope="session")
def news(tmp_path_factory, footage):
    """Eighteen seconds of a channel."""
    return footage.write(tmp_path_factory.mktemp("media") / "news.ts", 18)


@pytest.fixture(scope="session")
def indexed(tmp_path_factory, news):
    data = tmp_path_factory.mktemp("archive")
    newsspot.index(news, data=data, channel="one", start=AIRED)
    return data


@pytest.fixture
def data(tmp_path, indexed):
    """An archive that a test may change."""
    return shutil.copytree(indexed, tmp_path / "copy")


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, expect=0):
        done = subprocess.run([sys.executable, "-m", "newsspot", *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == expect, done.stderr
        assert "Traceback" not in done.stderr
        done.rows = [json.loads(line) for line in done.stdout.splitlines()] if "--json" in arguments else None
        return done

    return run


@pytest.fixture(autouse=True)
def no_logged_crash(caplog):
    yield
    assert not [record for record in caplog.get_records("call") if record.exc_info and record.levelno >= logging.ERROR]
