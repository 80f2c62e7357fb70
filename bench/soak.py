"""Watch for hours, with outages, and show whether memory, open files, CPU and the delay of alerts stay flat."""

import itertools
import signal
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import click
import numpy as np
import psutil
from watching import Rig, cpu_seconds, of_family

_ROUND, _OUTAGE, _RECOVERY = 180, 25, 65
_COLUMNS = "heap MB", "files", "threads", "CPU ms", "delay", "worst delay"


def lose_signal(rig: Rig) -> None:
    rig.playout.silent = {rig.ports["c0"]}
    time.sleep(_OUTAGE)
    rig.playout.silent = set()


def refuse_alerts(rig: Rig) -> None:
    rig.hook_status = 503
    time.sleep(_OUTAGE)
    rig.hook_status = 200


def hang_a_decoder(rig: Rig) -> None:
    family = psutil.Process(rig.ingest.process.pid).children(recursive=True)
    decoders = [one for one in family if one.ppid() != rig.ingest.process.pid]  # a fork server lies between
    decoders[0].send_signal(signal.SIGSTOP)
    time.sleep(_OUTAGE)


def lose_broker(rig: Rig) -> None:
    rig.kafka.kill()
    time.sleep(_OUTAGE)
    rig.kafka.start()


def heap_megabytes(process: psutil.Process) -> float:
    """Without libraries and other mapped files, whose share changes as other programs come and go."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e6


def calm_figures(rig: Rig, seconds: float) -> list[float]:
    """Wait so long, and give a figure for each of the columns."""
    pids, began = [role.process.pid for role in rig.roles.values()], time.time()
    cpu = sum(map(cpu_seconds, pids))
    time.sleep(seconds)
    cost = 1000 * (sum(map(cpu_seconds, pids)) - cpu) / seconds / len(rig.ports)
    files = sum(of_family(pid, psutil.Process.num_fds) for pid in pids)
    threads = sum(of_family(pid, psutil.Process.num_threads) for pid in pids)
    delays = [alert.delay for alert in rig.timed_alerts() if alert.shown > began] or [np.nan]
    return [sum(of_family(pid, heap_megabytes) for pid in pids), files, threads, cost, np.median(delays), max(delays)]


def print_row(heading: str, figures: list[float]) -> None:
    print(f"{heading:>24}", *(f"{figure:12.5g}" for figure in np.round(figures, 2)), flush=True)


@click.command(help=__doc__)
@click.option("--channels", default=2)
@click.option("--minutes", default=120.0, help="Ctrl-C or SIGTERM ends it sooner.")
@click.option("--kafka", "with_kafka", is_flag=True, help="Run the three roles, and a broker.")
@click.option("--footage", type=Path, help="A folder in which to keep the footage between runs.")
def main(channels, minutes, with_kafka, footage) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    outages = itertools.cycle([lose_signal, refuse_alerts, hang_a_decoder] + [lose_broker] * with_kafka)
    with ExitStack() as stack:
        footage = footage or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rig, rows = Rig(stack, channels, footage, False, with_kafka, top='keep = "1h"\nkeep_clips = "10m"'), []
        print(f"{'minute, after':>24}", *(f"{column:>12}" for column in _COLUMNS), flush=True)
        with suppress(KeyboardInterrupt):
            for outage in itertools.islice(outages, round(minutes * 60 / _ROUND)):
                outage(rig)
                time.sleep(_RECOVERY)
                rows.append(calm_figures(rig, _ROUND - _OUTAGE - _RECOVERY))
                print_row(f"{(time.time() - rig.began) / 60:.0f}, {outage.__name__}", rows[-1])
        for number, quarter in enumerate(np.array_split(rows, 4) if len(rows) >= 4 else (), 1):
            print_row(f"median of quarter {number}", np.median(quarter, axis=0))
        print("A lost signal and a hung decoder miss what airs meanwhile.")
        rig.report_losses()


if __name__ == "__main__":
    main()
