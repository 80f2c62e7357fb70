"""The files of a rolling recording: short, stream-copied, and named for the millisecond at which each begins."""

import contextlib
import hashlib
import logging
import os
import re
import shutil
import time
from bisect import bisect_right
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


def save(data: Path, channel: str, span: Span) -> None:
    """Keep a period beyond the rolling recording. A piece that is still being written is kept whole."""
    folder_of(data, SAVED, channel).mkdir(parents=True, exist_ok=True)
    for piece in pieces_of(data, channel, span, (ROLLING,)):
        with contextlib.suppress(FileExistsError, FileNotFoundError):
            (folder_of(data, SAVED, channel) / piece.name).hardlink_to(piece)


def prune(data: Path, kind: str, limits: Limits) -> None:
    """Remove the oldest pieces of all channels until the limits hold."""
    pieces = sorted((path for path in data.glob(f"{kind}/*/*") if PIECE_NAME.fullmatch(path.name)), key=began)
    sizes = [piece.stat().st_size for piece in pieces]
    total, removed_early = sum(sizes), 0
    for piece, size in zip(pieces, sizes, strict=True):
        is_young = began(piece) > time.time() - limits.seconds
        if is_young and total <= limits.size and shutil.disk_usage(data).free >= limits.free:
            break
        piece.unlink(missing_ok=True)
        total -= size
        removed_early += is_young
    if total < sum(sizes):
        # A rolling recording loses its oldest minute every minute, which is news only if that is before its time.
        level = logging.INFO if removed_early or kind != ROLLING else logging.DEBUG
        cause = "to make room" if removed_early else "for their age"
        log.log(level, "pruned %.0f MB of %s %s", (sum(sizes) - total) / 1e6, kind, cause)
