"""The media in a folder."""

import contextlib
import logging
import os
import re
from collections.abc import Iterator
from math import inf
from pathlib import Path

from ...core.errors import SourceError
from ...core.secrets import is_url
from .stills import STILL_SUFFIXES

log = logging.getLogger(__name__)

_VIDEO_SUFFIXES = {
    ".3gp", ".asf", ".avi", ".dv", ".f4v", ".flv", ".gif", ".h264", ".hevc", ".ivf", ".m2t", ".m2ts", ".m2v", ".m3u8",
    ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".trp", ".ts", ".vob", ".webm", ".wmv",
    ".wtv", ".y4m",
}  # fmt: skip
_SOUND_SUFFIXES = {".aac", ".ac3", ".flac", ".m4a", ".mka", ".mp2", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma"}
_ADDRESS = re.compile(r'^\s*([^#\s].*?)\s*$|^#.*\bURI="([^"]+)"', re.MULTILINE)


def parts_of_playlist(path: Path) -> list[Path]:
    """The files that a playlist names. Any other file has none."""
    if path.suffix.lower() != ".m3u8" or not os.access(path, os.R_OK) or not path.is_file():
        return []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    names = [found[1] or found[2] for found in map(_ADDRESS.match, lines) if found]
    return [path.parent / name for name in names if not is_url(name)]


def media_at(location: str, with_sound: bool = False) -> list[str]:
    """A file or URL as it is. Of a folder: its videos and stills at any depth, less what its playlists contain."""
    if is_url(location) or not os.path.isdir(location):  # noqa: PTH112 - Path.is_dir raises on a forbidden path
        return [location]
    suffixes = _VIDEO_SUFFIXES | STILL_SUFFIXES | (_SOUND_SUFFIXES if with_sound else set())
    paths = sorted(path for path in _files_in(Path(location)) if path.suffix.lower() in suffixes)
    in_playlists = {os.path.normpath(part) for path in paths for part in parts_of_playlist(path)}
    media = [str(path) for path in paths if os.path.normpath(path) not in in_playlists]
    if not media:
        raise SourceError(f"{location}: the folder holds no video or picture")
    return media


def _files_in(top: Path) -> Iterator[Path]:
    """Links are followed, and a folder that several lead to is read once."""

    def warn(error: OSError) -> None:
        log.warning("%s: %s; it is left out", error.filename, error.strerror)

    seen: set[Path] = set()
    for folder, subfolders, names in top.walk(on_error=warn, follow_symlinks=True):
        if folder.resolve() in seen:
            subfolders.clear()
            continue
        seen.add(folder.resolve())
        subfolders.sort()
        yield from (folder / name for name in names if not name.startswith("."))


def size_of(location: str) -> float:
    """In bytes. Infinite where that cannot be told: of a URL, a pipe or a playlist."""
    path = Path(location)
    with contextlib.suppress(OSError):  # opening it will say what is wrong
        if not is_url(location) and path.is_file() and path.suffix.lower() not in (".m3u8", ".m3u"):
            return path.stat().st_size
    return inf
