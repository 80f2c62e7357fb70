"""The files of a rolling recording: short, stream-copied, and named for the millisecond at which each begins."""

import contextlib
import hashlib
import logging
import os
import re
import shutil
import time
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...core.records.samples import Span

log = logging.getLogger(__name__)

ROLLING, SAVED = "recordings", "clips"
PIECE_SECONDS = 6.0
PIECE_NAME = re.compile(r"\d{1,15}\.(ts|mkv)")
_LONGEST_PIECE = 60.0


class Limits(NamedTuple):
    seconds: float = 86_400
    size: int = 20 * 10**9
    free: int = 5 * 10**9


def folder_of(data: Path, kind: str, channel: str) -> Path:
    """A name that is not plain gets a hash, so that no two channels share a folder on any file system."""
    plain = re.sub(r"[^a-z0-9_-]", "", channel)[:40]
    if plain == channel:
        return data / kind / plain
    return data / kind / f"{plain}.{hashlib.sha256(channel.encode()).hexdigest()[:10]}"


def began(piece: Path) -> float:
    return int(piece.stem) / 1000


def pieces_of(data: Path, channel: str, span: Span, kinds: tuple[str, ...] = (SAVED, ROLLING)) -> list[Path]:
    """The pieces that may hold any of a period, in order."""
    found: dict[str, Path] = {}
    for folder in (folder_of(data, kind, channel) for kind in kinds):
        names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 - a day has too many to make paths of
        for name in filter(PIECE_NAME.fullmatch, names):
            if span.start - _LONGEST_PIECE < int(name.partition(".")[0]) / 1000 <= span.end:
                found[name] = folder / name
    pieces = sorted(found.values(), key=began)
    holding_start = bisect_right(pieces, span.start, key=began) - 1
    return pieces[max(holding_start, 0) :]


def save(data: Path, channel: str, span: Span) -> list[Path]:
    """Keep a period beyond the rolling recording, and return its saved pieces. One that is still growing goes on."""
    folder = folder_of(data, SAVED, channel)
    folder.mkdir(parents=True, exist_ok=True)
    pieces = pieces_of(data, channel, span, (ROLLING,))
    for piece in pieces:
        with contextlib.suppress(FileExistsError, FileNotFoundError):
            (folder / piece.name).hardlink_to(piece)
    return [folder / piece.name for piece in pieces]


def _listed(folder: Path) -> Iterator[tuple[float, str, int]]:
    """The beginning, the path and the size of each piece of each channel."""
    for channel_folder in folder.glob("*/"):
        with os.scandir(channel_folder) as entries:
            for entry in entries:
                if PIECE_NAME.fullmatch(entry.name):
                    with contextlib.suppress(FileNotFoundError):  # another role that shares the folder was quicker
                        yield int(entry.name.partition(".")[0]) / 1000, entry.path, entry.stat().st_size


def prune(data: Path, limits: Limits) -> None:
    """Remove the oldest pieces of all channels until the limits hold."""
    pieces = sorted(_listed(data / ROLLING))
    total = total_before = sum(size for _, _, size in pieces)
    removed_early = 0
    for beginning, path, size in pieces:
        is_young = beginning > time.time() - limits.seconds
        if is_young and total <= limits.size and shutil.disk_usage(data).free >= limits.free:
            break
        Path(path).unlink(missing_ok=True)
        total -= size
        removed_early += is_young
    if total < total_before:
        # A rolling recording loses its oldest minute every minute, which is news only if that is before its time.
        level = logging.INFO if removed_early else logging.DEBUG
        cause = "to make room" if removed_early else "for their age"
        log.log(level, "pruned %.0f MB of recordings %s", (total_before - total) / 1e6, cause)
