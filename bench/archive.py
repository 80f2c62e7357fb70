"""Search times on a large archive of made-up passages, while 100 channels are being written.

The passages are sentences of English words, drawn by frequency, and a third of them hold a name that no lexicon has.
A first lot goes through the store. The database then copies that lot back through a month, since writing millions of
passages one by one would take an hour.
"""

import multiprocessing
import random
import statistics
import string
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import accumulate, batched
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

import click
import newsspot
import psutil
import sqlalchemy as sa
from newsspot.core.records.live import WATCHED
from newsspot.core.records.passages import Origin, Passage
from newsspot.core.records.samples import Span
from newsspot.index import search, upkeep
from newsspot.index.batch import Batch
from newsspot.index.store import Store, schema
from newsspot.match.language.tags import word_frequencies
from newsspot.match.readings import text_reading
from newsspot.query.scope import Scope

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from stores import PostgresServer

CHANNELS, WORDS_A_PASSAGE = 100, 8
MONTH = 30 * 86_400
BEGINS = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
ORIGINS = [Origin(f"c{number}", f"c{number}", BEGINS, True, True, ("en",)) for number in range(CHANNELS)]
COPIES_END = 10**9  # the copies' ids count down from here, out of the writer's way
COPIED = schema.passages, schema.passage_keys, schema.passage_data


def made_up_name(chance: random.Random) -> str:
    return "".join(chance.choices(string.ascii_lowercase, k=8))


def first_lot(count: int, seconds: float) -> tuple[list[Passage], list[str]]:
    """Passages for the last `seconds` of the month, and the names in them."""
    chance = random.Random(0)
    frequencies = {word: share for word, share in word_frequencies("en").items() if word.isascii() and word.isalpha()}
    words, weights = list(frequencies), list(accumulate(frequencies.values()))
    passages, names = [], []
    for number in range(count):
        text = chance.choices(words, cum_weights=weights, k=WORDS_A_PASSAGE)
        if chance.random() < 1 / 3:
            names.append(made_up_name(chance))
            text.append(names[-1])
        start = MONTH - seconds + seconds * number / count
        reading = text_reading(" ".join(text), ("en",)).stored()
        passages.append(Passage(ORIGINS[number % CHANNELS], str(number), 0, "subtitle", start, start + 2, reading))
    return passages, names


def copy_back(store: Store, lot: int, copies: range, seconds: float) -> None:
    """Add copies of the first lot, each `seconds` earlier than the one before."""
    passages, keys, data = COPIED
    with store.transaction() as connection:
        indexes = [] if store.is_embedded else [index for table in COPIED for index in table.indexes]
        if indexes:  # making them afterwards is quicker, as is not checking references
            connection.exec_driver_sql(
                "SET LOCAL session_replication_role = replica; SET LOCAL maintenance_work_mem = '1GB'"
            )
            connection.exec_driver_sql("DROP INDEX postings")
        for index in indexes:
            index.drop(connection)
        for copy in copies:
            shift, first_id = copy * seconds, COPIES_END - copy * lot
            times = {name: passages.c[name] - shift for name in ("start", "end", "aired_start", "aired_end")}
            changes = {
                passages: {"id": first_id + passages.c.id, "key": passages.c.key.concat(f" {copy}"), **times},
                keys: {"passage": first_id + keys.c.passage, "period": keys.c.period - int(shift // 60)},
                data: {"passage": first_id + data.c.passage},
            }
            for table, changed in changes.items():
                columns = {one.name: changed.get(one.name, one) for one in table.c if one.name != "number"}
                own_id = table.c.id if table is passages else table.c.passage
                connection.execute(
                    table.insert().from_select(
                        list(columns), sa.select(*columns.values()).where(own_id.between(1, lot))
                    )
                )
        for index in indexes:
            index.create(connection)
        if indexes:
            connection.exec_driver_sql(schema.CREATE_POSTINGS)
    if not store.is_embedded:
        with store.backend.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE passages, passage_keys, passage_data")


def keep_writing(location: str, passages: list[Passage], first_second: int, slowest: Synchronized) -> None:
    """Each second, one passage for each channel."""
    with Store.open(location) as store:
        for second, some in enumerate(batched(passages, CHANNELS, strict=False), first_second):
            later = [replace(one, key=f"live {second}", start=MONTH + second, end=MONTH + second + 0.9) for one in some]
            began = time.perf_counter()
            store.write_all([Batch(one.origin, [one], coverage=[(WATCHED, Span(one.start, one.end))]) for one in later])
            if second > first_second:  # the first write loads modules
                slowest.value = max(slowest.value, time.perf_counter() - began)
            time.sleep(1)


@contextmanager
def writing(location: str, passages: list[Passage], first_second: int) -> Iterator[None]:
    slowest = multiprocessing.Value("d", 0.0)
    writer = multiprocessing.Process(target=keep_writing, args=(location, passages, first_second, slowest))
    writer.start()
    try:
        while writer.is_alive() and not slowest.value:
            time.sleep(0.1)
        yield
    finally:
        writer.terminate()
        writer.join()
    print(f"  the slowest write of {CHANNELS} channels meanwhile: {1000 * slowest.value:.0f} ms", flush=True)


def timed(name: str, ask: Callable[[str], object], queries: list[str], server_seconds: Callable[[], float]) -> None:
    ask(queries[0])
    times, cpu = [], time.process_time() + server_seconds()
    for query in queries[1:]:
        began = time.perf_counter()
        ask(query)
        times.append(1000 * (time.perf_counter() - began))
    cpu = 1000 * (time.process_time() + server_seconds() - cpu) / len(times)
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"  {name}: median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms; mean CPU {cpu:.0f} ms", flush=True)


def measure(location: str, sizes: list[int], lot: int, count: int, server_seconds: Callable[[], float]) -> None:
    seconds = MONTH // (sizes[-1] // lot) // 60 * 60
    passages, names = first_lot(lot, seconds)
    chance = random.Random(1)
    sentences = [passage.text.split() for passage in chance.sample(passages, count)]
    questions = {
        "a word": [words[0] for words in sentences],
        "a phrase": [f'"{words[1]} {words[2]}"' for words in sentences],
        "a name in no lexicon": chance.sample(names, count),
        "a name that never aired": [made_up_name(chance) for _ in range(count)],
    }
    with Store.open(location, create=True) as store:
        cpu = time.process_time() + server_seconds()
        for some in batched(passages, CHANNELS, strict=False):
            store.write_all([Batch(one.origin, [one], coverage=[(WATCHED, Span(0, MONTH))]) for one in some])
        print(f"writing: {1000 * (time.process_time() + server_seconds() - cpu) / lot:.2f} CPU ms a passage")
        copies = 1
        for step, size in enumerate(sizes):
            copy_back(store, lot, range(copies, size // lot), seconds)
            copies, cpu = size // lot, time.process_time()
            upkeep.update_postings(store)
            print(
                f"{store.passages.count():,} passages; their postings took {time.process_time() - cpu:.0f} CPU s here"
            )
            with writing(location, passages, step * lot):
                for name, queries in questions.items():
                    timed(
                        name,
                        lambda query: list(search.search(store, Scope(queries=(query,)), 20)),
                        queries,
                        server_seconds,
                    )
                timed(
                    "a report by day for a name",
                    lambda name: newsspot.report(name, data=location, by="day"),
                    names[:6],
                    server_seconds,
                )
        with writing(location, passages, len(sizes) * lot):
            before, began = store.passages.count(), time.perf_counter()
            upkeep.prune(store, BEGINS + 86_400)
            print(f"pruning a day, about {before // 30:,} passages: {time.perf_counter() - began:.1f} s")


def cpu_seconds_of(server: PostgresServer) -> float:
    """With those of its processes that have ended."""
    parent, total = psutil.Process(server.pid), 0.0
    for process in [parent, *parent.children()]:
        try:
            total += sum(process.cpu_times()[:4])
        except psutil.NoSuchProcess:
            continue
    return total


@click.command(help=__doc__)
@click.argument("sizes", type=int, nargs=-1)
@click.option("--embedded", is_flag=True, help="SQLite and Whoosh, in place of a temporary PostgreSQL server.")
@click.option("--lot", default=20_000, show_default=True, help="Passages in the first lot.")
@click.option("--queries", default=100, show_default=True, help="Of each kind.")
def main(sizes: tuple[int, ...], embedded: bool, lot: int, queries: int) -> None:
    if embedded:
        with tempfile.TemporaryDirectory() as folder:
            measure(folder, sorted(sizes or [500_000]), lot, queries, lambda: 0.0)
        return
    server = PostgresServer(durable=True)
    server.configure(shared_buffers="2GB", max_wal_size="8GB", wal_level="minimal", max_wal_senders=0)
    with server:
        measure(
            server.new_database(), sorted(sizes or [500_000, 5_000_000]), lot, queries, lambda: cpu_seconds_of(server)
        )
        print(f"the server took {cpu_seconds_of(server):.0f} CPU s in all")


if __name__ == "__main__":
    main()
