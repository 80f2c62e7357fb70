"""Time what users wait for. Run it on an idle machine: uv run --with dtaidistance bench/speed.py FOLDER [PART]..."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click
import cv2
import numpy as np
from channels import AS_576I, Channel, vocabulary
from newsspot.app.demo.footage import Format
from newsspot.match.profiles.dtw import whole_distance

NEWSSPOT = sys.executable, "-m", "newsspot"
CORES = sorted(os.sched_getaffinity(0))[:2]
SAMPLE_ONLY = """
import sys
from newsspot.ingest.files.source import open_source
with open_source(sys.argv[1]) as source:
    for _ in source.samples():
        pass
"""
SPOT_IN_PYTHON = "import newsspot, sys; list(newsspot.spot(sys.argv[1], open(sys.argv[2]).read().split()))"
PARTS = "first", "cold", "decoding", "cores", "kernel"


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(*command: object, cores: list[int] = CORES, env: dict[str, str] | None = None) -> Usage:
    """In an empty folder."""
    with tempfile.TemporaryDirectory() as scratch:
        pinned, began = ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)], time.perf_counter()
        child = subprocess.Popen(
            pinned, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | (env or {}), cwd=scratch
        )
        _, status, used = os.wait4(child.pid, 0)
        assert not status, command
        return Usage(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)


def on_one_core_and_two(name: str, *command: object, rounds: int) -> None:
    """The best runs. Both cores time a run of their own at once, as their speeds may differ."""
    ones, twos = [], []
    for _ in range(rounds):
        with ThreadPoolExecutor() as pool:
            ones.append([usage.seconds for usage in pool.map(lambda core: run(*command, cores=[core]), CORES)])
        twos.append(run(*command))
    one, two = statistics.harmonic_mean(np.min(ones, 0).tolist()), min(twos)
    print(
        f"{name}: {one:.2f} s on one core, {two.seconds:.2f} s on two, {one / two.seconds:.2f} times;",
        f"{two.cpu_seconds:.2f} CPU s, {two.megabytes:.0f} MB",
        flush=True,
    )


def over_decoding(name: str, video: Path, rounds: int) -> None:
    """`index` beside a process that only decodes what it samples. They share a core, and so meet the same noise."""
    commands = (*NEWSSPOT, "index", video, "--data", "archive"), (sys.executable, "-c", SAMPLE_ONLY, video)
    with ThreadPoolExecutor() as pool:
        pairs = [list(pool.map(lambda command: run(*command, cores=CORES[:1]), commands)) for _ in range(rounds)]
    index, decoding = np.median([[usage.cpu_seconds for usage in pair] for pair in pairs], axis=0)
    print(f"{name}: index {index:.2f} CPU s, decoding {decoding:.2f}, {index / decoding:.2f} times", flush=True)


def from_cold(name: str, *command: object) -> None:
    seconds, cpu_seconds, _ = np.median([run(*command) for _ in range(5)], axis=0)
    print(f"{name}, from a cold process: {seconds:.2f} s, {cpu_seconds:.2f} CPU s", flush=True)


def made(path: Path, video: Path, options: str, before: str = "", name: str = "") -> Path:
    """A file, or with a `name` for each, a folder of them."""
    if not path.exists():
        (path / name).parent.mkdir(exist_ok=True)
        subprocess.run(
            ["ffmpeg", "-v", "error", *before.split(), "-i", video, *options.split(), path / name], check=True
        )
    return path


def kernel() -> None:
    from dtaidistance import dtw_ndim

    for columns, features in product((30, 120, 1200), (8, 64, 96)):
        one, other = np.random.default_rng(0).random((2, columns, features))
        calls = (
            partial(whole_distance, one.astype(np.float32), other.astype(np.float32), band=1),
            partial(dtw_ndim.distance_fast, one, other),
        )
        count = 3_000_000 // columns**2
        ours, theirs = (count * columns**2 / min(timeit.repeat(call, number=count)) / 1e6 for call in calls)
        print(
            f"DTW, {columns} by {columns} columns of {features}: {ours:.0f} M cells/s, dtaidistance {theirs:.0f}, {ours / theirs:.1f} times"
        )


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--seconds", default=300, show_default=True, help="Of each video, and the number of stills.")
@click.option("--rounds", default=3, show_default=True)
@click.option("--hours", is_flag=True, help="Also time recordings of 18 minutes and 3 hours.")
def main(folder: Path, parts: tuple[str, ...], seconds: int, rounds: int, hours: bool) -> None:
    parts = parts or PARTS
    folder = folder.absolute() / f"{seconds}-seconds"
    folder.mkdir(parents=True, exist_ok=True)
    sd, hd = Channel("en", seconds), Channel("en", seconds, Format(1280, 720, "libx264", 2.0, 3_000_000))
    full = "-vf scale=1920:1080 -c:v libx264 -preset superfast -flags +ildct -g 25 -sc_threshold 0 -b:v 8M"
    sd_file, hd_file = made(folder / "576i.ts", sd.write(folder), AS_576I), hd.write(folder)
    videos = {
        f"{seconds} s of 576i MPEG-2": sd_file,
        f"{seconds} s of 720p H.264": hd_file,
        f"{seconds} s of 1080i H.264": made(folder / "1080i.ts", hd_file, full),
    }
    pieces = "-c copy -f segment -segment_time 10 -reset_timestamps 1"
    sd_clips = made(folder / "576i-clips", sd_file, pieces, name="%02d.ts")
    (stills := folder / "stills").mkdir(exist_ok=True)
    for number in range(len(list(stills.iterdir())), seconds):
        cv2.imwrite(str(stills / f"{number}.jpg"), hd.footage.frame(number))
    for count in (100, 10_000):
        (folder / f"{count}.txt").write_text("\n".join(vocabulary("en")[::2][-count:]))
    spot = *NEWSSPOT, "spot", "--keywords", folder / "100.txt"

    if "first" in parts:
        with tempfile.TemporaryDirectory() as scratch:
            first = run(*spot, sd_clips / "00.ts", env={"NEWSSPOT_CACHE": scratch, "NUMBA_CACHE_DIR": scratch})
        print(f"the very first spot, on 10 s of 576i: {first.seconds:.1f} s, {first.cpu_seconds:.1f} CPU s")
    if "cold" in parts:
        with tempfile.TemporaryDirectory() as scratch:
            run(*NEWSSPOT, "index", sd_file, "--data", scratch)
            from_cold("--help", *NEWSSPOT, "--help")
            from_cold("search", *NEWSSPOT, "search", sd.footage.crawl[1].split()[0], "--data", scratch)
        from_cold("spot, one still", *spot, stills / "0.jpg")
        from_cold("index, 10 s of 576i", *NEWSSPOT, "index", sd_clips / "00.ts", "--data", "archive")
    if "decoding" in parts:
        for name, video in videos.items():
            over_decoding(name, video, rounds)
    if "cores" in parts:
        media = videos | {
            "clips of 576i": sd_clips,
            "clips of 720p": made(folder / "720p-clips", hd_file, pieces, name="%02d.mp4"),
            f"{seconds} stills": stills,
        }
        # Lines that were read lately are remembered, so a loop shorter than 300 s would flatter.
        for minutes in (18, 180) if hours else ():
            looped = made(folder / f"576i-{minutes}.ts", sd_file, f"-c copy -t {60 * minutes}", "-stream_loop -1")
            media[f"{minutes} minutes of 576i"] = looped
        compare = partial(on_one_core_and_two, rounds=rounds)
        for name, place in media.items():
            compare(f"spot, {name}", *spot, place, rounds=1 if name.startswith("180") else rounds)
        for name in (f"{seconds} s of 576i MPEG-2", "clips of 576i", *["18 minutes of 576i"] * hours):
            compare(f"index, {name}", *NEWSSPOT, "index", media[name], "--data", "archive")
        compare("spot, 720p, 10,000 words", *NEWSSPOT, "spot", "--keywords", folder / "10000.txt", hd_file)
        compare("newsspot.spot in Python, 720p", sys.executable, "-c", SPOT_IN_PYTHON, hd_file, folder / "100.txt")
    if "kernel" in parts:
        kernel()


if __name__ == "__main__":
    main()
