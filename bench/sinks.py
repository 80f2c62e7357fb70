"""Replay a worker's real output as many channels, through Kafka, to sinks that share a PostgreSQL archive."""

import re
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import click
import requests
from kafka import KafkaProducer
from newsspot.core.records.live import Frame
from newsspot.index.batch import Batch
from newsspot.index.store import Store
from newsspot.ingest.files.source import open_source
from newsspot.pipeline.kafka.updates import packed_update
from newsspot.pipeline.live.settings import ChannelSettings
from newsspot.pipeline.live.updates import Update
from newsspot.pipeline.live.work.channel import ChannelWorker
from watching import LOOP, cpu_seconds, megabytes, topic_bytes, videos_in, write_watch_list

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from live import Kafka, Running, eventually, free_port
from stores import PostgresServer

ENGLISH = ChannelSettings(("en",))
_WARMING_SECONDS = 10


def updates_by_second(video: Path) -> list[list[Update]]:
    worker, seconds = ChannelWorker("one"), []
    with open_source(str(video), subtitles=False) as source:
        for number, (_, sample) in enumerate(source.samples()):
            updates = worker.take(Frame("one", 0.0, number, time.time(), sample), ENGLISH)
            seconds.append(updates + (worker.checkpoint() if number % 5 == 4 else []))
    seconds[LOOP - 1] += worker.close()
    return seconds[:LOOP]


def as_channel(update: Update, channel: str, zero: float) -> Update:
    batch = update.batch
    moved = Batch(ENGLISH.origin(channel, zero))
    moved.extend(batch)
    status = update.status and replace(update.status, aired=zero + update.status.aired, received=time.time())
    return Update(moved, status)


def worst_lag(ports: list[int]) -> float:
    pages = "".join(requests.get(f"http://127.0.0.1:{port}/metrics").text for port in ports)
    return max(map(float, re.findall(r"^newsspot_lag_seconds\{.*\} (\S+)$", pages, re.MULTILINE)), default=0.0)


@click.command(help=__doc__)
@click.option("--channels", default=300)
@click.option("--sinks", default=2)
@click.option("--minutes", default=10.0)
@click.option("--few-alerts", is_flag=True, help="Watch for 500 words that are seldom shown.")
@click.option("--footage", type=Path, help="A folder in which to keep the footage between runs.")
def main(channels, sinks, minutes, few_alerts, footage) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        updates = updates_by_second(videos_in(footage or folder, 1)[0])
        postgres = stack.enter_context(PostgresServer(durable=True))
        kafka, url = Kafka(folder), postgres.new_database()
        stack.callback(kafka.kill)
        write_watch_list(folder / "words.txt", not few_alerts)
        names, ports = [f"c{number}" for number in range(channels)], [free_port() for _ in range(sinks)]
        tables = f'[kafka]\nservers = "{kafka.servers}"\n[[alert]]\nname = "words"\nkeywords = "words.txt"\n'
        tables += "".join(f'[[channel]]\nname = "{name}"\nurl = "unused"\nlang = "en"\n' for name in names)
        running = []
        for port in ports:
            config = folder / f"{port}.toml"
            config.write_text(f'data = "{url}"\nfolder = "{port}"\nlisten = "127.0.0.1:{port}"\n{tables}')
            running.append(stack.enter_context(Running("sink", config)))
        eventually(lambda: all(re.search(r"took on [1-9]", sink.log) for sink in running))
        producer = stack.enter_context(closing(KafkaProducer(bootstrap_servers=kafka.servers, linger_ms=20)))
        processes = {"sinks": [sink.process.pid for sink in running], "PostgreSQL": [postgres.pid]}
        first, seconds = time.time(), round(minutes * 60)

        def send_second(second: int) -> None:
            """Each channel is at its own place in the footage, which begins a new connection as it loops."""
            for number, name in enumerate(names):
                time.sleep(max(first + second + number / channels - time.time(), 0))
                place = (second + number) % LOOP
                for update in updates[place]:
                    value = packed_update(as_channel(update, name, round(first) + second - place))
                    producer.send("newsspot.captions", value, name.encode())

        for second in range(_WARMING_SECONDS):
            send_second(second)
        eventually(lambda: all(worst_lag([port]) for port in ports), 600)  # each has drawn the watch list
        time.sleep(5)
        first = time.time() - _WARMING_SECONDS
        before = {part: sum(cpu_seconds(pid) for pid in pids) for part, pids in processes.items()}
        began, size, lags, memory = time.time(), topic_bytes(kafka, "captions"), [], []
        for second in range(seconds):
            send_second(_WARMING_SECONDS + second)
            if (second + 1) % max(seconds // 6, 1) == 0:
                lags.append(round(worst_lag(ports), 1))
                memory.append(round(sum(megabytes(pid) for pid in processes["sinks"])))
        for part, pids in processes.items():
            cpu = sum(cpu_seconds(pid) for pid in pids) - before[part]
            print(f"{part}: {1000 * cpu / seconds / channels:.2f} ms of CPU a channel-second")
        print(
            f"captions: {(topic_bytes(kafka, 'captions') - size) / seconds / channels / 1000:.1f} kB a channel-second"
        )
        print(f"{seconds} s were sent in {time.time() - began:.0f} s")
        print("the worst channel's lag in seconds, through the run:", *lags)
        print("the sinks' memory in MB:", *memory)
        with Store.open(url) as store:
            alerts = sum(alert.raised > began for alert in store.alerts.newest(10**6))
        print(f"{60 * alerts / seconds / channels:.1f} alerts a channel-minute")


if __name__ == "__main__":
    main()
