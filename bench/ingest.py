"""The CPU that it takes to receive, record and sample one UDP channel, beside sampling the same file.

python bench/ingest.py STREAM.ts

The stream must have a constant rate (ffmpeg's -muxrate), and last 40 s or more. Nothing is detected or read.
"""

import socket
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import psutil
from newsspot.core.records.live import Frame
from newsspot.ingest.files.source import open_source
from newsspot.ingest.live.feed import Feed
from newsspot.ingest.live.supervisor import Supervisor

DATAGRAM = 7 * 188
SECONDS = 20


def send(path: Path, seconds: float, port: int) -> None:
    """Evenly, a datagram at a time, as a head-end does."""
    data, began = path.read_bytes(), time.monotonic()
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for place in range(0, len(data), DATAGRAM):
            time.sleep(max(began + seconds * place / len(data) - time.monotonic(), 0))
            sender.sendto(data[place : place + DATAGRAM], ("127.0.0.1", port))


def cpu_seconds(without: int | None) -> float:
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:2]) for process in family if process.pid != without)


def main() -> None:
    path = Path(sys.argv[1])
    with open_source(str(path)) as source:
        before = time.process_time()
        for _ in source.samples():
            pass
        seconds = source.programmes[0].seconds
        print(f"file: {(time.process_time() - before) / seconds * 1000:.1f} ms a second")

    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    sender = get_context("spawn").Process(target=send, args=(path, seconds, port), daemon=True)
    sender.start()
    are_frames: list[bool] = []
    with tempfile.TemporaryDirectory() as folder:
        feed = Feed("one", f"udp://127.0.0.1:{port}", recordings=Path(folder))
        supervisor = Supervisor(feed, lambda given: are_frames.append(isinstance(given, Frame)))
        while sum(are_frames) < 4:
            time.sleep(0.2)
        before, frames_before = cpu_seconds(sender.pid), sum(are_frames)
        time.sleep(SECONDS)
        used, frames = cpu_seconds(sender.pid) - before, sum(are_frames) - frames_before
        supervisor.stop()
        supervisor.join()
    print(f"UDP, recorded: {used / SECONDS * 1000:.1f} ms a second, {frames} frames in {SECONDS} s")


if __name__ == "__main__":
    main()
