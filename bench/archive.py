"""Search times on a large archive. Its lattices are made from rendered words, with no pictures behind them."""

import json
import random
import shutil
import statistics
import string
import sys
import time
from datetime import UTC, datetime
from functools import cache
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlencode

import click
import newsspot
import numpy as np
import requests
from newsspot.core.live import WATCHED
from newsspot.core.pictures import packed
from newsspot.core.records import Span
from newsspot.index import shortlist
from newsspot.index.archive import Archive
from newsspot.index.sources import Origin, add_source, cover
from newsspot.match.language.tags import word_frequencies
from newsspot.match.learned.keys import pair_signatures, signatures_in
from newsspot.match.learned.lattice import Lattice
from newsspot.match.learned.reader import Reader, Reading, model_name
from newsspot.match.learned.watchlist import keyword_words
from newsspot.match.render.glyphs import BLANK, GAP
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from channels import Channel
from live import Running, eventually, free_port

CHANNELS, A_MINUTE, WORDS, NAMES = 20, 20, 6, 100_000
BEGINS = datetime(2026, 1, 1, tzinfo=UTC).timestamp()


def names() -> list[str]:
    rng = random.Random(1)
    return ["".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(NAMES)]


def lattice_of(cells: np.ndarray) -> Lattice:
    return Lattice(cells[:, 0].astype(np.int32), cells[:, 1].astype(np.int32), cells[:, 2].astype(np.float32))


def build(data: Path, count: int) -> list[str]:
    """Returns some of the captions."""
    rng, reader, unknown = random.Random(0), Reader(["en"]), names()
    frequencies = {word: share for word, share in word_frequencies("en").items() if word.isascii() and word.isalpha()}
    words, weights = list(frequencies), list(accumulate(frequencies.values()))

    @cache
    def seen(word: str) -> tuple[np.ndarray, set[int]]:
        """Each glyph has a runner-up and a blank after it."""
        shapes = keyword_words(word)[0].shapes
        cells = [(0, GAP, 1.0)]
        for place, shape in enumerate(shapes):
            cells += [(6 * place + 3, shape, 0.99), (6 * place + 3, shapes[0] + 1, 0.001), (6 * place + 4, BLANK, 1.0)]
        own = np.array([*cells, (6 * len(shapes) + 3, GAP, 1.0)])
        return own, signatures_in(Reading(lattice_of(own), reader.lexicon), reader)

    minutes, samples, picture = count // CHANNELS // A_MINUTE, [], packed(np.zeros((32, 600), np.uint8))
    with Archive(data, create=True) as archive, archive.transaction():
        number = archive.reader_id(("en",), ())
        origins = (Origin(f"c{c}", "x", 1, f"c{c}", None, None, number, BEGINS, True, False) for c in range(CHANNELS))
        sources = [add_source(archive, origin) for origin in origins]
        for minute, source in ((minute, source) for minute in range(minutes) for source in sources):
            added = "INSERT INTO segments (source, minute, end) VALUES (?, ?, ?) RETURNING id"
            segment = archive.value(added, source, minute, minute * 60 + 59)
            for start in range(minute * 60, minute * 60 + 60, 60 // A_MINUTE):
                text = rng.choices(words, cum_weights=weights, k=WORDS) + rng.sample(unknown, rng.random() < 0.3)
                cells = np.vstack([seen(word)[0] for word in text])
                starts = np.cumsum([0, *(6 * len(word) + 5 for word in text)])[:-1]
                cells[:, 0] += np.repeat(starts, [3 * len(word) + 2 for word in text])
                row = "INSERT INTO captions VALUES (NULL, ?, ?, ?, 1, ?, ?, NULL, 0, 0, 600, 30, 0, 1, 0)"
                caption = archive.db.execute(row, (segment, source, str(start), start, start + 2)).lastrowid
                pairs = pair_signatures([keyword_words(word)[0] for word in text], reader.lexicon)
                signatures = np.array([*set(pairs).union(*(seen(word)[1] for word in text))], "<i4").tobytes()
                archive.db.execute(
                    "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?)", (caption, segment, model_name(), signatures)
                )
                archive.db.execute("INSERT INTO lattices VALUES (?, ?)", (caption, lattice_of(cells).to_bytes()))
                archive.db.execute("INSERT INTO pictures VALUES (?, ?)", (caption, picture))
            samples += [" ".join(text)] * (rng.random() < 2000 / minutes / CHANNELS)
        for source in sources:
            cover(archive, source, WATCHED, [Span(0, minutes * 60)])
        archive.rows("UPDATE sources SET done_until = 9e999")
        archive.note("clustered by", model_name())
        archive.note("clustered until", count)
    with Archive(data) as archive:
        shortlist.update(archive)
    return samples


def timed(name: str, ask, queries: list[str]) -> None:
    ask(queries[0])
    times = []
    for query in queries[1:]:
        began = time.perf_counter()
        own = ask(query)
        times.append(own if isinstance(own, float) else 1000 * (time.perf_counter() - began))
    print(f"{name}: median {statistics.median(times):.0f} ms, p95 {np.percentile(times, 95):.0f} ms", flush=True)


def time_page(site: str, queries: list[str]) -> None:
    """From the start of navigation until the hits are on the page, by the browser's clock."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(
            """new MutationObserver(() => {
                if (document.querySelector(".searched")) window.shown ??= performance.now();
            }).observe(document, { childList: true, subtree: true })"""
        )

        def ask(query: str) -> float:
            page.goto(f"{site}/?{urlencode({'q': query})}")
            page.wait_for_selector(".timeline")
            return float(page.evaluate("shown"))

        timed("the search page in Chromium, likewise", ask, queries)


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.option("--captions", default=1_000_000)
def main(data: Path, captions: int) -> None:
    if not (data / "samples.json").exists():
        samples = build(data, captions)
        (data / "samples.json").write_text(json.dumps(samples))
    with Archive(data) as archive:  # the lattices were never read from pictures, so they suit any model
        if archive.value("SELECT model FROM readings LIMIT 1") != model_name():
            archive.rows("UPDATE readings SET model = ?", model_name())
            archive.note("clustered by", model_name())
    rng, lines = random.Random(2), [line.split() for line in json.loads((data / "samples.json").read_text())]
    words = [rng.choice(line[:WORDS]) for line in rng.sample(lines, 200)]
    phrases = ['"{} {}"'.format(*line[1:3]) for line in rng.sample(lines, 200)]
    since = datetime.fromtimestamp(BEGINS + captions // CHANNELS // A_MINUTE * 30, UTC)
    for exact in (True, False):
        for name, queries in (("word", words), ("phrase", phrases)):
            timed(
                f"{name}, {'exact' if exact else 'with stems'}, 5 channels, half the period",
                lambda q, e=exact: newsspot.search(
                    q, data=data, exact=e, limit=20, since=since, channel=[f"c{c}" for c in range(5)]
                ),
                queries,
            )
    timed("word in no lexicon, everywhere", lambda q: newsspot.search(q, data=data, limit=20), names()[:100])
    port, video = free_port(), Channel("en", 30).write(data)
    tables = "".join(
        f'[[channel]]\nname = "live{number}"\nurl = "{video.name}"\nrecord = false\n' for number in range(4)
    )
    (data / "watch.toml").write_text(f'data = "."\nlisten = "127.0.0.1:{port}"\n{tables}')
    with Running("watch", data / "watch.toml") as watch, requests.Session() as session:
        eventually(lambda: watch.log.count("receiving") >= 4, 120)
        url = f"http://127.0.0.1:{port}/api/search"
        timed(
            "HTTP, no filter, while 4 channels are indexed",
            lambda q: session.get(url, params={"q": q}).raise_for_status(),
            words + phrases,
        )
        time_page(f"http://127.0.0.1:{port}", words[:30] + phrases[:30])


if __name__ == "__main__":
    main()
