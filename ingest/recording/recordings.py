"""The files of a rolling recording: short, stream-copied, and named for the millisecond at which each begins."""

import contextlib
import hashlib
import os
import re
import shutil
import time
from pathlib import Path
from typing import NamedTuple

from ...core.records import Span

ROLLING, SAVED = "recordings", "clips"
PIECE_SECONDS = 6.0
PIECE_NAME = re.compile(r"\d{1,15}\.(ts|mkv)")
_LONGEST_PIECE = 60.0


class Limits(NamedTuple):
    seconds: float = 86_400
    size: int = 20 * 10**9
    free: int = 5 * 10**9


def folder_of(data: Path, kind: str, channel: str) -> Path:
    plain = re.sub(r"[^a-z0-9_-]", "", channel)[:40]
    return data / kind / (plain if plain == channel else f"{plain}.{hashlib.sha256(channel.encode()).hexdigest()[:10]}")


def began(piece: Path) -> float:
    return int(piece.stem) / 1000


def pieces_of(data: Path, channel: str, span: Span, kinds: tuple[str, ...] = (SAVED, ROLLING)) -> list[Path]:
    """The pieces that may hold any of a period, in order."""
    found: dict[str, Path] = {}
    for folder in (folder_of(data, kind, channel) for kind in kinds):
        for name in filter(PIECE_NAME.fullmatch, os.listdir(folder) if folder.is_dir() else ()):  # noqa: PTH208
            if span.start - _LONGEST_PIECE < int(name.partition(".")[0]) / 1000 <= span.end:
                found[name] = folder / name
    pieces = sorted(found.values(), key=began)
    return pieces[max(sum(began(piece) <= span.start for piece in pieces) - 1, 0) :]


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
    total = sum(sizes)
    for piece, size in zip(pieces, sizes, strict=True):
        young = began(piece) > time.time() - limits.seconds
        if young and total <= limits.size and shutil.disk_usage(data).free >= limits.free:
            return
        piece.unlink(missing_ok=True)
        total -= size
