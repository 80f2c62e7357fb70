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
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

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
_LATEST_ALERT, _RECOVERY = 3, 60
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


def of_family(pid: int, amount: Callable[[psutil.Process], float]) -> float:
    """The sum over a process and all below it."""
    parent, total = psutil.Process(pid), 0.0
    for one in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += amount(one)
    return total


def cpu_seconds(pid: int) -> float:
    return of_family(pid, lambda one: sum(one.cpu_times()[:4]))


def megabytes(pid: int) -> float:
    """Shared pages count once."""
    return of_family(pid, lambda one: one.memory_full_info().pss / 1e6)


def index_cost(videos: list[Path], folder: Path) -> float:
    """The CPU milliseconds a second that `index` takes for this footage, without its start-up."""

    def cost_of(files: list[Path]) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        data = tempfile.mkdtemp(dir=folder)
        command = [sys.executable, "-m", "newsspot", "index", *files, "--lang", "en", "--data", data]
        subprocess.run(command, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return 1000 * (cost_of(videos) - cost_of(videos[:1])) / (LOOP * (len(videos) - 1))


class Timed(NamedTuple):
    """An alert on one of the names, as the webhook got it."""

    id: str
    showing: tuple[str, str, int]
    """The channel, the name, and the turn of the loop."""
    shown: float
    delay: float


class Rig:
    """The channels, `watch` or the three roles, and a webhook. All end with `stack`."""

    def __init__(
        self, stack: ExitStack, channels: int, footage: Path, few_alerts: bool, with_kafka: bool, top: str = ""
    ) -> None:
        self._stack, self.hook_status = stack, 200
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.data, self._config = self.folder / "archive", self.folder / "bench.toml"
        self.videos = videos_in(footage, min(max(channels, 2), MOST_VIDEOS))
        self.ports = {f"c{number}": free_port(socket.SOCK_DGRAM) for number in range(channels)}
        hook, self._received = stack.enter_context(webhook(lambda: self.hook_status))
        write_watch_list(self.folder / "words.txt", not few_alerts)
        text = f'{top}\n[recording]\nsize = "1GB"\n[[alert]]\nname = "words"\nkeywords = "words.txt"\n'
        text += f'[[alert]]\nname = "names"\nquery = "{" OR ".join(NAMES)}"\ncooldown = "0"\nnotify = "{hook}"\n'
        for name, port in self.ports.items():
            text += f'[[channel]]\nname = "{name}"\nurl = "udp://127.0.0.1:{port}"\nlang = "en"\n'
        self.kafka = Kafka(self.folder) if with_kafka else None
        if self.kafka:
            stack.callback(self.kafka.kill)
            text += f'[kafka]\nservers = "{self.kafka.servers}"\n'
        self._config.write_text(text)

        self.roles: dict[str, Running] = {}
        for name in ["sink", "work", "ingest"] if with_kafka else ["watch"]:
            self.start(name)
        self.ingest = self.roles["ingest" if with_kafka else "watch"]
        eventually(lambda: "down" in self.ingest.log and (not with_kafka or "took on" in self.roles["work"].log), 900)
        self.playout = Playout(dict(zip(self.ports.values(), itertools.cycle(self.videos))), LOOP)
        stack.callback(self.playout.stop)
        eventually(lambda: self.ingest.log.count("receiving") >= channels and self._received)
        time.sleep(max(10, 0.4 * channels))  # each channel opens with a burst of frames
        self.began = time.time()

    def start(self, role: str) -> None:
        self.roles[role] = self._stack.enter_context(Running(role, self._config))

    def timed_alerts(self) -> list[Timed]:
        timed = []
        for message in self._received[:]:
            for alert in message["alerts"] if message["status"] == 200 else ():
                channel, name = alert["channel"], alert["terms"][0]
                first_shown = self.playout.began[self.ports[channel]] + STARTS[name]
                turn = round((datetime.fromisoformat(alert["at"]).timestamp() - first_shown) / LOOP)
                shown = first_shown + turn * LOOP
                timed.append(Timed(message["id"], (channel, name, turn), shown, message["time"] - shown))
        return timed

    def showings(self, until: float) -> set[tuple[str, str, int]]:
        """Of the names, from the beginning of the measurement."""
        return {
            (channel, name, turn)
            for (channel, port), name in itertools.product(self.ports.items(), NAMES)
            for turn in range(int(until - self.playout.began[port]) // LOOP + 1)
            if self.began < self.playout.began[port] + STARTS[name] + turn * LOOP < until
        }

    def report_losses(self) -> None:
        ids = defaultdict(set)
        for alert in self.timed_alerts():
            ids[alert.showing].add(alert.id)
        shown = self.showings(time.time() - _LATEST_ALERT)
        missed, doubled = len(shown - ids.keys()), sum(len(some) > 1 for some in ids.values())
        print(f"of {len(shown)} showings of a name, {missed} raised no alert and {doubled} raised two")
        seconds = Counter()
        with Store.open(self.data) as store:
            for row in store.sources.coverage((), self.began, time.time()):
                seconds[row.state] += row.span.end - max(row.span.start, self.began)
        passed = (time.time() - self.began) * len(self.ports)
        print(f"coverage of {passed:.0f} s:", {state: round(some) for state, some in seconds.items()}, flush=True)


def topic_bytes(kafka: Kafka, topic: str) -> int:
    return sum(path.stat().st_size for path in kafka.folder.glob(f"log/newsspot.{topic}-*/*.log"))


@click.command(help=__doc__)
@click.option("--channels", default=8)
@click.option("--minutes", default=30.0)
@click.option("--few-alerts", is_flag=True, help="Watch for 500 words that are seldom shown.")
@click.option("--index", "with_index", is_flag=True, help="Afterwards, time `index` on the same footage.")
@click.option("--kafka", "with_kafka", is_flag=True, help="Run the three roles, and a broker.")
@click.option("--outage", default=0, help="Afterwards, stop the broker for so many seconds.")
@click.option("--kills", default=0, help="Afterwards, kill `watch`, or a worker or the sink, so many times.")
@click.option("--footage", type=Path, help="A folder in which to keep the footage between runs.")
def main(channels, minutes, few_alerts, with_index, with_kafka, outage, kills, footage) -> None:
    if outage and not with_kafka:
        raise click.UsageError("--outage needs --kafka")
    with tempfile.TemporaryDirectory() as name:
        with ExitStack() as stack:
            rig = Rig(stack, channels, footage or Path(name), few_alerts, with_kafka)
            print("measuring", flush=True)
            live_cost = measure(rig, minutes)
            report_alerts(rig)
            if outage:
                survive_outage(rig, outage)
            if kills:
                survive_kills(rig, kills)
        if with_index:
            cost = index_cost(rig.videos, Path(name))
            print(f"index: {cost:.1f} ms of CPU a second; live costs {live_cost / cost:.2f} times that")


def measure(rig: Rig, minutes: float) -> float:
    """Returns the CPU milliseconds that all the roles take for a channel-second."""
    before = {name: cpu_seconds(role.process.pid) for name, role in rig.roles.items()}
    sizes = {topic: topic_bytes(rig.kafka, topic) for topic in ("frames", "captions")} if rig.kafka else {}
    began, own = time.time(), time.process_time()
    time.sleep(minutes * 60)
    seconds, own = (time.time() - began) * len(rig.ports), time.process_time() - own
    costs = {name: 1000 * (cpu_seconds(role.process.pid) - before[name]) / seconds for name, role in rig.roles.items()}
    for name, cost in costs.items():
        print(f"{name}: {cost:.1f} ms of CPU a channel-second, {megabytes(rig.roles[name].process.pid):.0f} MB")
    for topic, size in sizes.items():
        print(f"{topic}: {(topic_bytes(rig.kafka, topic) - size) / seconds / 1000:.1f} kB a channel-second")
    print(f"the senders and the webhook, which are not counted: {1000 * own / seconds:.1f} ms")
    return sum(costs.values())


def report_alerts(rig: Rig) -> None:
    delays = [alert.delay for alert in rig.timed_alerts() if alert.shown > rig.began]
    median, p99 = np.percentile(delays, [50, 99])
    print(f"screen to webhook, of {len(delays)} alerts: median {median:.2f} s, p99 {p99:.2f} s")
    with Store.open(rig.data) as store:
        listed = sum(alert.rule == "words" and alert.raised > rig.began for alert in store.alerts.newest(10**6))
    minutes = (time.time() - rig.began) * len(rig.ports) / 60
    print(f"the watch list raised {listed / minutes:.1f} alerts a channel-minute")
    rig.report_losses()


def survive_outage(rig: Rig, seconds: int) -> None:
    rig.kafka.kill()
    time.sleep(seconds)
    print(f"ingest after {seconds} s without a broker: {megabytes(rig.ingest.process.pid):.0f} MB")
    rig.kafka.start()
    time.sleep(_RECOVERY)
    rig.report_losses()


def survive_kills(rig: Rig, kills: int) -> None:
    """What airs while `watch` is dead is missed, and is left out of the coverage. The roles must miss nothing."""
    chance, passages, alerts = random.Random(0), set(), set()
    with Store.open(rig.data) as store:
        for _ in range(kills):
            time.sleep(chance.uniform(0.5, 25))
            passages |= {passage.id for passage in store.scan(Scope()) if passage.is_whole}
            alerts |= {alert.id for alert in store.alerts.newest(10**6) if alert.rule == "names"}
            role = chance.choice(["work", "sink"]) if rig.kafka else "watch"
            rig.roles[role].kill()
            rig.start(role)
        time.sleep(_RECOVERY)
        lost = passages - {passage.id for passage in store.scan(Scope())}
    undelivered = alerts - {alert.id for alert in rig.timed_alerts()}
    print(f"{kills} kills lost {len(lost)} of {len(passages)} stored passages", end=" ")
    print(f"and {len(undelivered)} of {len(alerts)} stored alerts")
    rig.report_losses()


if __name__ == "__main__":
    main()
