"""Time what users wait for. Run it on an idle machine: uv run --with dtaidistance bench/speed.py FOLDER"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import cv2
import numpy as np
from channels import Channel, vocabulary
from newsspot.app.studio import Format
from newsspot.match.dtw import whole_distance

NEWSSPOT = str(Path(sys.executable).with_name("newsspot"))


def run(*command: object, cores: int | None = None, env: dict[str, str] | None = None) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes."""
    chosen, began = sorted(os.sched_getaffinity(0))[:cores], time.perf_counter()
    child = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | (env or {}),
        preexec_fn=lambda: os.sched_setaffinity(0, chosen),
    )  # fmt: skip
    _, status, used = os.wait4(child.pid, 0)
    assert not status, command
    return time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000


def show(name: str, *command: object, **options) -> None:
    print("{}: {:.2f} s, {:.2f} s of CPU, {:.0f} MB".format(name, *run(*command, **options)), flush=True)


def looped(video: Path, times: int, *options: str) -> Path:
    path = video.with_name(f"{video.stem}-{times}{len(options)}.ts")
    if not path.exists():
        subprocess.run(
            ["ffmpeg", "-v", "error", "-stream_loop", str(times - 1), "-i", video, *(options or ["-c", "copy"]), path],
            check=True,
        )
    return path


def kernel() -> None:
    from dtaidistance import dtw_ndim

    for features in (8, 64, 96):
        one, other = np.random.default_rng(0).random((2, 120, features))
        ours = one.astype(np.float32), other.astype(np.float32)
        calls = {
            "newsspot": lambda o=ours: whole_distance(*o, band=1),
            "dtaidistance": lambda a=one, b=other: dtw_ndim.distance_fast(a, b),
        }
        for name, call in calls.items():
            call()
            began = time.perf_counter()
            for _ in range(500):
                call()
            rate = 500 * 120**2 / (time.perf_counter() - began) / 1e6
            print(f"DTW of 120 by 120 columns of {features}, {name}: {rate:.0f} M cells/s")


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--hours", is_flag=True, help="Also time recordings of 18 minutes and 3 hours.")
def main(folder: Path, hours: bool) -> None:
    folder.mkdir(exist_ok=True)
    sd, hd = Channel("en", 60), Channel("en", 60, Format(1280, 720, "libx264", 2.0, 3_000_000))
    videos = {"576 MPEG-2": looped(sd.write(folder), 5), "720p H.264": looped(hd.write(folder), 5)}
    full = [
        "-vf",
        "scale=1920:1080",
        "-c:v",
        "libx264",
        "-preset",
        "superfast",
        "-flags",
        "+ildct",
        "-g",
        "25",
        "-sc_threshold",
        "0",
        "-b:v",
        "8M",
    ]
    videos["1080i H.264"] = looped(looped(hd.write(folder), 1, *full), 5)
    (stills := folder / "stills").mkdir(exist_ok=True)
    for number in range(len(list(stills.iterdir())), 300):
        cv2.imwrite(str(stills / f"{number}.jpg"), hd.studio.frame(number / 5))
    for count in (100, 10_000):
        (folder / f"{count}.txt").write_text("\n".join(vocabulary("en")[::2][-count:]))
    spot = NEWSSPOT, "spot", "--keywords", folder / "100.txt"
    with tempfile.TemporaryDirectory() as scratch:
        show(
            "the very first spot", *spot, stills / "0.jpg", env={"NEWSSPOT_CACHE": scratch, "NUMBA_CACHE_DIR": scratch}
        )
        run(NEWSSPOT, "index", sd.write(folder), "--data", f"{scratch}/warm")
        show("index, 300 s of 576 MPEG-2", NEWSSPOT, "index", videos["576 MPEG-2"], "--data", scratch, cores=1)
        search = NEWSSPOT, "search", sd.studio.crawl[1].split()[0], "--data", scratch
        for name, command in {
            "--help": (NEWSSPOT, "--help"),
            "search": search,
            "one still": (*spot, stills / "0.jpg"),
        }.items():
            print(f"{name}, from a cold process: {statistics.median(run(*command)[0] for _ in range(5)):.2f} s")
    for name, media in (videos | {"300 stills": stills}).items():
        for cores in (1, 2):
            show(f"spot, {'' if media == stills else '300 s of '}{name}, {cores} cores", *spot, media, cores=cores)
    show(
        "spot, 720p, 10,000 words", NEWSSPOT, "spot", "--keywords", folder / "10000.txt", videos["720p H.264"], cores=1
    )
    script = "import newsspot, sys; list(newsspot.spot(sys.argv[1], open(sys.argv[2]).read().split()))"
    show(
        "newsspot.spot in Python, 720p", sys.executable, "-c", script, videos["720p H.264"], folder / "100.txt", cores=1
    )
    for minutes in (18, 180) if hours else ():
        show(f"spot, {minutes} minutes of 576 MPEG-2", *spot, looped(sd.write(folder), minutes))
    kernel()


if __name__ == "__main__":
    main()
