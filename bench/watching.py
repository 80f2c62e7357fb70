"""Live channels over loopback UDP: delay from screen to webhook, CPU, memory, and what kills lose."""

import random
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import click
import numpy as np
import psutil
from channels import AS_576I, Channel, vocabulary
from newsspot.app.demo.footage import Format, Shown

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from live import Kafka, Running, Sender, eventually, free_port, webhook

LOOP, NAMES = 60, ["zorblatt", "quixtrel", "vandrosk", "pellumba"]


def footage(folder: Path, count: int) -> tuple[list[Path], dict[str, float]]:
    """Minutes of 576i with a new headline every 3 s and a crawl, and when each watched name first stands in them."""
    footage = Channel("en", LOOP, Format(1024, 576, "mpeg2video", 0.5, 8_000_000)).footage
    starts, lines = {}, list(footage.headlines)
    for number, name in enumerate(NAMES):
        text, start, end = lines[5 * number + 1]
        starts[name] = start + number * 0.24
        lines[5 * number + 1] = Shown(f"{name} {text}", starts[name], end)
    footage.headlines = lines
    source, videos = footage.write(folder / "source.ts", LOOP), [folder / f"{number}.ts" for number in range(count)]
    for number, video in enumerate(videos):  # the same pixels on two channels would be read only once
        options = f"{AS_576I},lutyuv=y=val*{1 - number / 200}"
        subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options.split(), video], check=True)
    return videos, starts


def usage(role: Running) -> tuple[float, float]:
    """CPU seconds, and megabytes with shared pages counted once."""
    family = [parent := psutil.Process(role.process.pid), *parent.children(recursive=True)]
    return sum(sum(one.cpu_times()[:4]) for one in family), sum(one.memory_full_info().pss for one in family) / 1e6


def stored(data: Path, sql: str) -> list[tuple]:
    with closing(sqlite3.connect(data / "archive.db")) as db:
        return db.execute(sql).fetchall()


def topic_bytes(kafka: Kafka, topic: str) -> int:
    return sum(path.stat().st_size for path in kafka.folder.glob(f"log/newsspot.{topic}-*/*.log"))


@click.command(help=__doc__)
@click.option("--channels", default=8)
@click.option("--minutes", default=30.0)
@click.option("--kafka", "with_kafka", is_flag=True, help="Run the three roles, and a broker.")
@click.option("--outage", default=0, help="Afterwards, stop the broker for so many seconds.")
@click.option("--kills", default=0, help="Afterwards, kill `watch` so many times.")
def main(channels: int, minutes: float, with_kafka: bool, outage: int, kills: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (videos, starts), data = footage(folder, channels), folder / "archive"
        hook, received = stack.enter_context(webhook())
        (folder / "words.txt").write_text("\n".join(random.Random(0).sample(vocabulary("en"), 500 - len(NAMES))))
        urls = {f"c{number}": f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}" for number in range(channels)}
        text = '[recording]\nsize = "1GB"\n[[alert]]\nname = "words"\nkeywords = "words.txt"\n'
        text += f'[[alert]]\nname = "names"\nquery = "{" OR ".join(NAMES)}"\ncooldown = "0"\nnotify = "{hook}"\n'
        text += "".join(f'[[channel]]\nname = "{name}"\nurl = "{url}"\n' for name, url in urls.items())
        if with_kafka:
            stack.callback((kafka := Kafka(folder)).kill)
            text += f'[kafka]\nservers = "{kafka.servers}"\n'
        (config := folder / "bench.toml").write_text(text)
        roles = {
            name: stack.enter_context(Running(name, config))
            for name in (["sink", "work", "ingest"] if with_kafka else ["watch"])
        }
        eventually(
            lambda: (
                any("down" in role.log for role in roles.values())
                and (not with_kafka or "took on" in roles["work"].log)
            ),
            120,
        )
        senders = {}
        for video, (name, url) in zip(videos, urls.items(), strict=True):
            senders[name] = Sender(video, f"{url}?pkt_size=1316")
            stack.callback(senders[name].stop)
            time.sleep(15 / channels)
        time.sleep(15)
        began, before, memory = time.time(), {name: usage(role)[0] for name, role in roles.items()}, []
        sizes = {topic: topic_bytes(kafka, topic) for topic in ("frames", "captions")} if with_kafka else {}
        for _ in range(6):
            time.sleep(minutes * 10)
            memory.append(round(sum(usage(role)[1] for role in roles.values())))
        seconds = (time.time() - began) * channels
        for name, role in roles.items():
            print(
                f"{name}: {1000 * (usage(role)[0] - before[name]) / seconds:.1f} ms of CPU a channel-second, {usage(role)[1]:.0f} MB"
            )
        for topic, size in sizes.items():
            print(f"{topic}: {(topic_bytes(kafka, topic) - size) / seconds / 1000:.1f} kB a channel-second")
        print("memory in MB, through the run:", *memory)
        delays = [
            (message["time"] - senders[alert["channel"]].began - starts[alert["keyword"]]) % (LOOP + 0.04)
            for message in received
            for alert in message["alerts"]
            if message["time"] > began
        ]
        print(
            f"{len(delays)} alerts of {seconds / LOOP * len(NAMES):.0f}: median {np.median(delays):.2f} s, p99 {np.percentile(delays, 99):.2f} s"
        )
        troubles = f"SELECT state, round(sum(end - start)) FROM coverage JOIN sources ON id = source WHERE zero + end > {began} GROUP BY 1"
        print("coverage in seconds:", stored(data, troubles), flush=True)
        if outage:
            kafka.kill()
            time.sleep(outage)
            print(f"ingest after {outage} s without a broker: {usage(roles['ingest'])[1]:.0f} MB")
            kafka.start()
            time.sleep(90)
            print("coverage in seconds:", stored(data, troubles), f"of {(time.time() - began + 22) * channels:.0f}")
        if kills:
            survive_kills(roles["watch"], config, kills, received)


def survive_kills(watch: Running, config: Path, kills: int, received: list[dict]) -> None:
    data, rng = config.parent / "archive", random.Random(0)
    captions, alerts = set(), set()
    for _ in range(kills):
        time.sleep(rng.uniform(0.5, 12))
        captions |= set(stored(data, "SELECT source, key FROM captions"))
        alerts |= {row[0] for row in stored(data, "SELECT alert FROM deliveries")}
        watch.kill()
        watch = Running("watch", config)
    with watch:
        time.sleep(15)
    lost, copies = captions - set(stored(data, "SELECT source, key FROM captions")), defaultdict(set)
    for message in received:
        copies[message["alerts"][0]["channel"], message["alerts"][0]["at"]].add(message["id"])
    undelivered = alerts - {message["id"] for message in received}
    print(
        f"{kills} kills: {len(lost)} of {len(captions)} captions lost, {len(undelivered)} of {len(alerts)} alerts lost,"
    )
    print(
        f"{sum(len(ids) > 1 for ids in copies.values())} sent again under another id;",
        stored(data, "PRAGMA integrity_check"),
    )


if __name__ == "__main__":
    main()
