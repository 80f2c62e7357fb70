"""Time what users wait for. Run it on an idle machine: uv run --with dtaidistance bench/speed.py FOLDER"""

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

import click
import cv2
import numpy as np
from channels import AS_576I, Channel, vocabulary
from newsspot.app.demo.footage import Format
from newsspot.match.profiles.dtw import whole_distance

NEWSSPOT = str(Path(sys.executable).with_name("newsspot"))
CORES = sorted(os.sched_getaffinity(0))[:2]


def run(*command: object, cores: list[int] = CORES, env: dict[str, str] | None = None) -> tuple[float, float]:
    """Wall seconds and peak megabytes, in an empty folder."""
    with tempfile.TemporaryDirectory() as scratch:
        pinned, began = ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)], time.perf_counter()
        child = subprocess.Popen(
            pinned, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | (env or {}), cwd=scratch
        )
        _, status, used = os.wait4(child.pid, 0)
        assert not status, command
        return time.perf_counter() - began, used.ru_maxrss / 1000


def compare(name: str, *command: object, rounds: int = 3) -> None:
    """The best runs on one core and on two. Both cores time a run of their own at once, as their speeds may differ."""
    ones, twos = [], []
    for _ in range(rounds):
        with ThreadPoolExecutor() as pool:
            ones.append([seconds for seconds, _ in pool.map(lambda core: run(*command, cores=[core]), CORES)])
        twos.append(run(*command))
    (first, second), (two, memory) = np.min(ones, 0), min(twos)
    one = statistics.harmonic_mean([first, second])
    print(
        f"{name}: {one:.2f} s on one core ({first:.2f} and {second:.2f}), {two:.2f} s and {memory:.0f} MB on two, {one / two:.2f} times",
        flush=True,
    )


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
@click.option("--hours", is_flag=True, help="Also time recordings of 18 minutes and 3 hours.")
def main(folder: Path, hours: bool) -> None:
    (folder := folder.absolute()).mkdir(exist_ok=True)
    # Lines that were read lately are remembered, so a loop shorter than this would flatter.
    sd, hd = Channel("en", 300), Channel("en", 300, Format(1280, 720, "libx264", 2.0, 3_000_000))
    full = "-vf scale=1920:1080 -c:v libx264 -preset superfast -flags +ildct -g 25 -sc_threshold 0 -b:v 8M"
    sd_file, hd_file = made(folder / "576i.ts", sd.write(folder), AS_576I), hd.write(folder)
    pieces = "-c copy -f segment -segment_time 10 -reset_timestamps 1"
    media = {
        "300 s of 576i MPEG-2": sd_file,
        "300 s of 720p H.264": hd_file,
        "300 s of 1080i H.264": made(folder / "1080i.ts", hd_file, full),
        "30 clips of 576i": made(folder / "576i-clips", sd_file, pieces, name="%02d.ts"),
        "30 clips of 720p": made(folder / "720p-clips", hd_file, pieces, name="%02d.mp4"),
        "300 stills": folder / "stills",
    }
    for minutes in (18, 180) if hours else ():
        media[f"{minutes} minutes of 576i"] = made(
            folder / f"576i-{minutes}.ts", sd_file, f"-c copy -t {60 * minutes}", "-stream_loop -1"
        )
    (stills := folder / "stills").mkdir(exist_ok=True)
    for number in range(len(list(stills.iterdir())), 300):
        cv2.imwrite(str(stills / f"{number}.jpg"), hd.footage.frame(number))
    for count in (100, 10_000):
        (folder / f"{count}.txt").write_text("\n".join(vocabulary("en")[::2][-count:]))
    spot = NEWSSPOT, "spot", "--keywords", folder / "100.txt"
    with tempfile.TemporaryDirectory() as scratch:
        first, _ = run(
            *spot, media["30 clips of 576i"] / "00.ts", env={"NEWSSPOT_CACHE": scratch, "NUMBA_CACHE_DIR": scratch}
        )
        print(f"the very first spot, on 10 s of 576i: {first:.1f} s")
        run(NEWSSPOT, "index", sd_file, "--data", scratch)
        search = NEWSSPOT, "search", sd.footage.crawl[1].split()[0], "--data", scratch
        for name, command in {
            "--help": (NEWSSPOT, "--help"),
            "search": search,
            "one still": (*spot, stills / "0.jpg"),
        }.items():
            print(f"{name}, from a cold process: {statistics.median(run(*command)[0] for _ in range(5)):.2f} s")
    for name, place in media.items():
        compare(f"spot, {name}", *spot, place, rounds=1 if name.startswith("180") else 3)
    for name in ("300 s of 576i MPEG-2", "30 clips of 576i", *["18 minutes of 576i"] * hours):
        compare(f"index, {name}", NEWSSPOT, "index", media[name], "--data", "archive")
    compare("spot, 720p, 10,000 words", NEWSSPOT, "spot", "--keywords", folder / "10000.txt", hd_file)
    script = "import newsspot, sys; list(newsspot.spot(sys.argv[1], open(sys.argv[2]).read().split()))"
    compare("newsspot.spot in Python, 720p", sys.executable, "-c", script, hd_file, folder / "100.txt")
    kernel()


if __name__ == "__main__":
    main()
