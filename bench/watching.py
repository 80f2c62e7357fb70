"""Live channels over loopback UDP: CPU beside `index`, delay from screen to webhook, memory, and what kills lose."""

import itertools
import random
import resource
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

import click
import numpy as np
import psutil
from channels import AS_576I, Channel, vocabulary
from newsspot.app.demo.footage import Format, Shown
from newsspot.index.store import Store
from newsspot.query.scope import Scope
from playout import Playout

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from live import Kafka, Running, eventually, free_port, webhook

LOOP = 60
MOST_VIDEOS = 8
"""Further channels show the same videos, many seconds apart."""
NAMES = ["zorblatt", "quixtrel", "vandrosk", "pellumba"]
STARTS = {name: 15 * number + 3 + number * 0.24 for number, name in enumerate(NAMES)}
"""When each watched name first stands in the loop. They fall at different points between two samples."""


def videos_in(folder: Path, count: int) -> list[Path]:
    """Minutes of 576i with a new headline every 3 s and a crawl. Those that are there already are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    source, videos = folder / "source.ts", [folder / f"{number}.ts" for number in range(count)]
    if not source.exists():
        footage = Channel("en", LOOP, Format(1024, 576, "mpeg2video", 0.5, 8_000_000)).footage
        lines = list(footage.headlines)
        for name, start in STARTS.items():
            text, _, end = lines[int(start // 3)]
            lines[int(start // 3)] = Shown(f"{name} {text}", start, end)
        footage.headlines = lines
        footage.write(source, LOOP)
    for number, video in enumerate(videos):
        if not video.exists():  # the same pixels on two channels would be read only once
            options = f"{AS_576I},lutyuv=y=val*{1 - number / 200}"
            subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options.split(), video], check=True)
    return videos


def write_watch_list(path: Path, fires_often: bool) -> None:
    """500 words. Either they are the footage's commonest, or they are spelt backwards and are seldom shown."""
    words = vocabulary("en")[:500]
    path.write_text("\n".join(words if fires_often else (f"{word[::-1]}x" for word in words)))


def free_udp_ports(count: int) -> set[int]:
    ports = set()
    while len(ports) < count:
        ports.add(free_port(socket.SOCK_DGRAM))
    return ports


def usage(pid: int) -> tuple[float, float]:
    """Of a process and all below it: CPU seconds, and megabytes with shared pages counted once."""
    parent = psutil.Process(pid)
    seconds = megabytes = 0.0
    for one in [parent, *parent.children(recursive=True)]:
        try:
            seconds += sum(one.cpu_times()[:4])
            megabytes += one.memory_full_info().pss / 1e6
        except psutil.NoSuchProcess:
            continue
    return seconds, megabytes


def index_cost(videos: list[Path], folder: Path) -> float:
    """The CPU milliseconds a second that `index` takes for this footage, without its start-up."""

    def cpu_seconds(files: list[Path]) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        data = tempfile.mkdtemp(dir=folder)
        command = [sys.executable, "-m", "newsspot", "index", *files, "--lang", "en", "--data", data]
        subprocess.run(command, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return 1000 * (cpu_seconds(videos) - cpu_seconds(videos[:1])) / (LOOP * (len(videos) - 1))


def coverage_since(data: Path, since: float) -> dict[str, int]:
    seconds = Counter()
    with Store.open(data) as store:
        for row in store.sources.coverage((), since, time.time()):
            seconds[row.state] += round(row.span.end - max(row.span.start, since))
    return dict(seconds)


def topic_bytes(kafka: Kafka, topic: str) -> int:
    return sum(path.stat().st_size for path in kafka.folder.glob(f"log/newsspot.{topic}-*/*.log"))


@click.command(help=__doc__)
@click.option("--channels", default=8)
@click.option("--minutes", default=30.0)
@click.option("--few-alerts", is_flag=True, help="Watch for 500 words that are seldom shown.")
@click.option("--index", "with_index", is_flag=True, help="Afterwards, time `index` on the same footage.")
@click.option("--kafka", "with_kafka", is_flag=True, help="Run the three roles, and a broker.")
@click.option("--outage", default=0, help="Afterwards, stop the broker for so many seconds.")
@click.option("--kills", default=0, help="Afterwards, kill `watch` so many times.")
@click.option("--footage", type=Path, help="A folder in which to keep the footage between runs.")
def main(channels, minutes, few_alerts, with_index, with_kafka, outage, kills, footage) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        videos = videos_in(footage or folder, min(max(channels, 2), MOST_VIDEOS))
        with ExitStack() as stack:
            hook, received = stack.enter_context(webhook())
            write_watch_list(folder / "words.txt", not few_alerts)
            ports = {f"c{number}": port for number, port in enumerate(free_udp_ports(channels))}
            text = '[recording]\nsize = "1GB"\n[[alert]]\nname = "words"\nkeywords = "words.txt"\n'
            text += f'[[alert]]\nname = "names"\nquery = "{" OR ".join(NAMES)}"\ncooldown = "0"\nnotify = "{hook}"\n'
            for name, port in ports.items():
                text += f'[[channel]]\nname = "{name}"\nurl = "udp://127.0.0.1:{port}"\nlang = "en"\n'
            kafka = Kafka(folder) if with_kafka else None
            if kafka:
                stack.callback(kafka.kill)
                text += f'[kafka]\nservers = "{kafka.servers}"\n'
            config = folder / "bench.toml"
            config.write_text(text)
            names = ["sink", "work", "ingest"] if kafka else ["watch"]
            roles = {name: stack.enter_context(Running(name, config)) for name in names}
            eventually(lambda: "down" in roles[names[-1]].log and (not kafka or "took on" in roles["work"].log), 900)
            playout = Playout(dict(zip(ports.values(), itertools.cycle(videos))), LOOP)
            stack.callback(playout.stop)
            eventually(lambda: roles[names[-1]].log.count("receiving") >= channels and received)
            time.sleep(10)
            began, starts = time.time(), {name: playout.began[port] for name, port in ports.items()}
            print("measuring", flush=True)
            live_cost = measure(roles, kafka, channels, minutes)
            report_alerts(folder / "archive", received, starts, began)
            if kafka and outage:
                survive_outage(kafka, outage, roles["ingest"])
                print("coverage in seconds:", coverage_since(folder / "archive", began))
            if kills:
                survive_kills(roles["watch"], config, kills, received)
        if with_index:
            cost = index_cost(videos, folder)
            print(f"index: {cost:.1f} ms of CPU a second; live costs {live_cost / cost:.2f} times that")


def measure(roles: dict[str, Running], kafka: Kafka | None, channels: int, minutes: float) -> float:
    """Returns the CPU milliseconds that all the roles take for a channel-second."""
    began, memory = time.time(), []
    before = {name: usage(role.process.pid)[0] for name, role in roles.items()}
    sizes = {topic: topic_bytes(kafka, topic) for topic in ("frames", "captions")} if kafka else {}
    for _ in range(6):
        time.sleep(minutes * 10)
        memory.append(round(sum(usage(role.process.pid)[1] for role in roles.values())))
    seconds, total = (time.time() - began) * channels, 0.0
    for name, role in roles.items():
        cpu, megabytes = usage(role.process.pid)
        cost = 1000 * (cpu - before[name]) / seconds
        total += cost
        print(f"{name}: {cost:.1f} ms of CPU a channel-second, {megabytes:.0f} MB")
    for topic, size in sizes.items():
        print(f"{topic}: {(topic_bytes(kafka, topic) - size) / seconds / 1000:.1f} kB a channel-second")
    print("memory in MB, through the run:", *memory)
    return total


def report_alerts(data: Path, received: list[dict], starts: dict[str, float], began: float) -> None:
    """`starts` says when each channel's loop began."""
    seconds = (time.time() - began) * len(starts)
    delays = [
        (message["time"] - starts[alert["channel"]] - STARTS[alert["terms"][0]] + 1) % LOOP - 1
        for message in received
        for alert in message["alerts"]
        if message["time"] > began
    ]
    median, p99 = np.percentile(delays, [50, 99])
    print(f"{len(delays)} timed alerts of {seconds / LOOP * len(NAMES):.0f}: median {median:.2f} s, p99 {p99:.2f} s")
    with Store.open(data) as store:
        listed = sum(alert.rule == "words" and alert.raised > began for alert in store.alerts.newest(10**6))
    print(f"the watch list raised {60 * listed / seconds:.1f} alerts a channel-minute")
    print("coverage in seconds:", coverage_since(data, began), flush=True)


def survive_outage(kafka: Kafka, seconds: int, ingest: Running) -> None:
    kafka.kill()
    time.sleep(seconds)
    print(f"ingest after {seconds} s without a broker: {usage(ingest.process.pid)[1]:.0f} MB")
    kafka.start()
    time.sleep(90)


def survive_kills(watch: Running, config: Path, kills: int, received: list[dict]) -> None:
    chance, passages, alerts = random.Random(0), set(), set()
    with ExitStack() as stack:
        store = stack.enter_context(Store.open(config.parent / "archive"))
        for _ in range(kills):
            time.sleep(chance.uniform(0.5, 12))
            passages |= {passage.id for passage in store.scan(Scope()) if passage.is_whole}
            alerts |= {alert.id for alert in store.alerts.newest(10**6) if alert.rule == "names"}
            watch.kill()
            watch = stack.enter_context(Running("watch", config))
        time.sleep(30)
        lost = passages - {passage.id for passage in store.scan(Scope())}
    ids = defaultdict(set)
    for message in received:
        ids[message["alerts"][0]["channel"], message["alerts"][0]["at"]].add(message["id"])
    undelivered = alerts - {message["id"] for message in received}
    print(
        f"{kills} kills: {len(lost)} of {len(passages)} passages lost, {len(undelivered)} of {len(alerts)} alerts lost,"
    )
    print(f"{sum(len(some) > 1 for some in ids.values())} sent again under another id")


if __name__ == "__main__":
    main()
