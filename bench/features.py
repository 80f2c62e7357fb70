"""Time what people wait for: each feature from the command line, from Python, over HTTP and in the console.

FOLDER keeps two archives between runs; empty it when the model changes.
The small one is a few minutes of generated English and Hindi footage. The large one is a month of 20 channels: that
footage again and again, made-up stories, and in the last two days subtitles of which no two sentences are alike.
"""

import os
import pty
import random
import select
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import accumulate, batched
from pathlib import Path
from typing import NamedTuple

import av
import click
import cv2
import newsspot
import requests
from archive import copy_back
from channels import LOW, Channel
from newsspot.app.demo.footage import Footage, Shown
from newsspot.core.records.live import WATCHED
from newsspot.core.records.passages import Origin, Passage
from newsspot.core.records.samples import Span
from newsspot.core.times import utc
from newsspot.index import upkeep
from newsspot.index.batch import Batch
from newsspot.index.store import Store
from newsspot.match.language.tags import word_frequencies
from newsspot.pipeline.transcript.readings import stored_reading
from newsspot.query.scope import Scope
from playwright.sync_api import sync_playwright
from stories import DAY, MIDNIGHT, two_days

TESTS = Path(__file__).parent.parent / "tests"
sys.path += [str(TESTS), str(TESTS / "faces")]
from drawn_faces import scene  # noqa: E402
from live import Running, eventually  # noqa: E402

CHANNELS, DAYS, SEED = 20, 30, 77
FOOTAGE_SECONDS, FILMED_AN_HOUR, SENTENCES_A_MINUTE = 120, 20, 3
PERSON, HINDI_NAME = "Mira Zorblatt", "केजरीवाल"
OLD_COPIES = {"small": 0, "large": 1000}


def fill_small(folder: Path) -> None:
    hindi = Channel("hi", FOOTAGE_SECONDS, LOW, SEED)
    hindi.footage.headlines = [Shown(f"{HINDI_NAME} का बयान", 0, 3), *hindi.footage.headlines[1:]]
    videos = [
        (Channel("en", FOOTAGE_SECONDS, LOW, SEED).write(folder), "en"),
        (hindi.write(folder), "hi"),
        (interview(folder / "interview.mkv"), "en"),
    ]
    aired = utc(MIDNIGHT + 2 * DAY - FOOTAGE_SECONDS)
    for number, (video, language) in enumerate(videos, 1):
        options = {"channel": f"channel {number}", "start": aired, "lang": language, "faces": True}
        newsspot.index(video, data=folder / "small", **options)


def interview(path: Path) -> Path:
    """Three drawn people take turns, and a caption names the first."""
    footage = Footage([Shown(f"{PERSON}, architect", 1, 6)], format=LOW)
    with av.open(path, "w") as video:
        stream = video.add_stream("ffv1", 1, width=LOW.width, height=LOW.height, pix_fmt="gray")
        for second in range(FOOTAGE_SECONDS):
            picture = scene([2 + second // 8 % 3], second, second // 8)
            picture[240:] = cv2.cvtColor(footage.frame(second), cv2.COLOR_RGB2GRAY)[240:]
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
    return path


def fill_large(folder: Path) -> None:
    shutil.copytree(folder / "small", folder / "unfinished", dirs_exist_ok=True)
    zero = MIDNIGHT - (DAYS - 2) * DAY
    with Store.open(folder / "unfinished") as store:
        filmed = store.passages.get_all([one.id for one in store.scan(Scope())], with_pictures=True)
        origins = {
            name: store.sources.add(Origin(name, name, zero, True, True, ("en",))).origin
            for name in (f"channel {number + 1}" for number in range(CHANNELS))
        }

        def write(passages: Iterator[Passage]) -> None:
            for some in batched(passages, 1000, strict=False):
                batches = {origin.id: Batch(origin) for origin in origins.values()}
                for one in some:
                    batches[one.origin.id].passages.append(shifted(one, MIDNIGHT - zero))
                store.write_all(list(batches.values()))

        write(iter(sorted(shown_passages(origins, filmed), key=lambda one: one.start)))
        copy_back(store, store.passages.count(), range(1, DAYS // 2), 2 * DAY)
        write(said_passages(list(origins.values())))
        store.write_all([Batch(one, coverage=[(WATCHED, Span(0, DAYS * DAY))]) for one in origins.values()])
        upkeep.update_postings(store)
    (folder / "unfinished").rename(folder / "large")


def shifted(passage: Passage, seconds: float) -> Passage:
    return replace(passage, start=passage.start + seconds, end=passage.end + seconds)


def shown_passages(origins: dict[str, Origin], filmed: list[Passage]) -> Iterator[Passage]:
    """Of two days."""
    chance = random.Random(SEED)
    for number, one in enumerate(two_days(SEED, CHANNELS, 120)[0]):
        reading = stored_reading(one.text, ("en",), False, ())
        yield Passage(origins[one.channel], f"story {number}", 0, one.kind, *one.span, reading)
    for origin in origins.values():
        for start in range(0, 2 * DAY - FOOTAGE_SECONDS, 3600 // FILMED_AN_HOUR):
            one = chance.choice(filmed)
            yield replace(shifted(one, start - one.start), origin=origin, key=f"filmed {start}", id=None)


def said_passages(origins: list[Origin]) -> Iterator[Passage]:
    chance = random.Random(SEED)
    frequencies = {word: share for word, share in word_frequencies("en").items() if word.isalpha()}
    words, weights = list(frequencies), list(accumulate(frequencies.values()))
    for start in range(0, 2 * DAY - 60, 60 // SENTENCES_A_MINUTE):
        for origin in origins:
            text = " ".join(chance.choices(words, cum_weights=weights, k=chance.randint(5, 16))).capitalize() + "."
            yield Passage(
                origin, f"said {start}", 0, "subtitle", start, start + 4, stored_reading(text, ("en",), False, ())
            )


def old_archive(folder: Path, copies: int) -> Path:
    """The tests' archive of format 1, with so many more copies of each of its captions."""
    with tarfile.open(TESTS / "archives" / "format1.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    with closing(sqlite3.connect(folder / "archive" / "archive.db")) as database, database:
        (last,) = database.execute("SELECT max(id) FROM captions").fetchone()
        for table, own_id in ("captions", "id"), ("pictures", "caption"):
            columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
            changes = {own_id: f"{own_id} + :copy * {last}", "key": "key || :copy"}
            changes |= {name: f'"{name}" + 100 * :copy' for name in ("start", "end")}
            values = ", ".join(changes.get(name, f'"{name}"') for name in columns)
            insert = f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {own_id} <= {last}"
            database.executemany(insert, ({"copy": copy} for copy in range(1, copies + 1)))
    return folder / "archive"


class Feature(NamedTuple):
    name: str
    command: list[str] | None = None
    python: Callable[[], object] | None = None
    http: str | None = None
    page: str | None = None


def features_of(data: Path, scratch: Path, size: str) -> list[Feature]:
    counts = Counter(
        word
        for one in newsspot.captions(data=data.with_name("small"), channel="channel 1")
        for word in one.text.split()
    )
    word = next(word for word, _ in counts.most_common() if len(word) > 6)
    hit = newsspot.search(word, data=data.with_name("small"), limit=1)[0].id
    day = utc(MIDNIGHT + DAY).isoformat().replace("+00:00", "Z")

    def call(function: Callable[..., object], *arguments: object, **options: object) -> Callable[[], object]:
        return partial(function, *arguments, data=data, **options)

    def searching(name: str, query: str) -> Feature:
        return Feature(
            name, ["search", query], call(newsspot.search, query, limit=50), f"search?q={query}", f"?q={query}"
        )

    return [
        searching("search for a word", word),
        searching("search for a phrase", '"of the"'),
        searching("search across languages", "Kejriwal"),
        searching("search for a face", f'person:"{PERSON}"'),
        Feature("list of faces", ["people", "list"], http="faces"),
        Feature("captions, the first page", http="captions", page="captions"),
        Feature(
            "captions of a channel's day",
            ["captions", "--channel", "channel 1", "--since", day, "--format", "csv"],
            lambda: list(newsspot.captions(data=data, channel="channel 1", since=day)),
            f"captions?channel=channel 1&since={day}&format=csv",
        ),
        Feature(
            "export of all hits", ["search", word, "--format", "csv"], call(newsspot.search, word), f"export?q={word}"
        ),
        Feature(
            "counts by day",
            ["report", word],
            call(newsspot.report, word),
            f"trends?q={word}&by=day",
            f"trends?words={word}",
        ),
        Feature(
            "report to send", ["report", word, "--format", "html"], call(newsspot.html_report, word), f"report?q={word}"
        ),
        Feature("rising words", ["report", "--rising"], call(newsspot.rising), "rising", "trends"),
        Feature("stories", ["report", "--stories"], call(newsspot.stories), "stories", "stories"),
        Feature("words to teach", http="clusters", page="teach"),
        Feature("live channels", http="live", page="live"),
        Feature("alerts", http="alerts", page="alerts"),
        Feature(
            "clip",
            ["clip", hit, "-o", str(scratch / "a.mp4")],
            call(newsspot.clip, hit, scratch / "b.mp4"),
            f"hits/{hit}/clip",
            f"hits/{hit}",
        ),
        Feature("sources", ["sources"]),
        Feature("migration", ["sources", "--data", str(old_archive(scratch, OLD_COPIES[size]))]),
        Feature("backup", ["backup", str(scratch / "backup")]),
        Feature("reindex", ["reindex"]),
    ]


def timed(action: Callable[[], object]) -> str:
    began = time.perf_counter()
    action()
    return f"{time.perf_counter() - began:.2f}"


def on_terminal(arguments: list[str], data: Path) -> str:
    """The seconds in all, the CPU seconds, and the longest that the terminal showed nothing new."""
    screen, terminal = pty.openpty()
    began = shown = time.perf_counter()
    command, environment = [sys.executable, "-m", "newsspot", *arguments], os.environ | {"NEWSSPOT_DATA": str(data)}
    process, silence, output = subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment), 0.0, b""
    while True:
        if select.select([screen], [], [], 0.01)[0]:
            output = os.read(screen, 1 << 20)
            silence, shown = max(silence, time.perf_counter() - shown), time.perf_counter()
        elif (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            break
    _, process.returncode, usage = ended
    os.close(screen)
    os.close(terminal)
    if process.returncode:
        raise click.ClickException(f"newsspot {' '.join(arguments)}: {output.decode(errors='replace')}")
    return f"{time.perf_counter() - began:.2f} ({usage.ru_utime + usage.ru_stime:.2f} CPU, {silence:.1f} silent)"


def fetch(url: str) -> None:
    requests.get(url, timeout=3600).raise_for_status()


def load(page, url: str) -> None:
    page.goto(url)
    page.wait_for_function("document.querySelector('#view > *') && !document.querySelector('[aria-busy]')")


def measure(data: Path, size: str, only: tuple[str, ...], interfaces: tuple[str, ...]) -> None:
    with Store.open(data) as store:
        print(f"\nThe {size} archive, of {store.passages.count():,} passages. Seconds:\n")
    print(f"| | {' | '.join(interfaces)} |\n{'|---' * (len(interfaces) + 1)}|")
    with (
        tempfile.TemporaryDirectory(dir=data.parent) as scratch,
        Running("serve", "--data", data, "--port", 0) as server,
        sync_playwright() as playwright,
    ):
        site = eventually(lambda: server.log.partition("is at ")[2].strip()).rstrip("/")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(bypass_csp=True)
        page.set_default_timeout(0)
        load(page, f"{site}/?q=news")
        ways = {
            "command": partial(on_terminal, data=data),
            "python": timed,
            "http": lambda path: timed(partial(fetch, f"{site}/api/{path}")),
            "page": lambda path: timed(partial(load, page, f"{site}/{path}")),
        }
        for feature in features_of(data, Path(scratch), size):
            if not only or any(word in feature.name for word in only):
                asked = [getattr(feature, interface) for interface in interfaces]
                cells = [ways[interface](one) if one else "" for interface, one in zip(interfaces, asked, strict=True)]
                page.goto("about:blank")
                print(f"| {feature.name} | {' | '.join(cells)} |", flush=True)


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--size", "sizes", type=click.Choice(["small", "large"]), multiple=True, default=["small", "large"])
@click.option("--only", multiple=True, metavar="WORD", help="Only the features whose names hold this.")
@click.option(
    "--interface", "interfaces", type=click.Choice(Feature._fields[1:]), multiple=True, default=Feature._fields[1:]
)
def main(folder: Path, sizes: tuple[str, ...], only: tuple[str, ...], interfaces: tuple[str, ...]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "small").exists():
        fill_small(folder)
    for size in sizes:
        if not (folder / size).exists():
            fill_large(folder)
        measure(folder / size, size, only, interfaces)


if __name__ == "__main__":
    main()
