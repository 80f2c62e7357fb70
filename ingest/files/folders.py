"""The media in a folder."""

import contextlib
import os
from math import inf
from pathlib import Path

from ...core.errors import SourceError
from ...core.secrets import is_url
from .source import STILL_SUFFIXES

_VIDEO_SUFFIXES = {
    ".3gp", ".asf", ".avi", ".dv", ".f4v", ".flv", ".gif", ".h264", ".hevc", ".ivf", ".m2t", ".m2ts", ".m2v", ".m3u8",
    ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".trp", ".ts", ".vob", ".webm", ".wmv",
    ".wtv", ".y4m",
}  # fmt: skip


def parts_of_playlist(path: Path) -> list[Path]:
    """The files that a playlist names. Any other file has none."""
    if path.suffix.lower() != ".m3u8" or not os.access(path, os.R_OK):
        return []
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
    names = (line.removeprefix('#EXT-X-MAP:URI="').partition('"')[0].strip() for line in lines)
    return [path.parent / name for name in names if name and name[0] != "#" and not is_url(name)]


def media_at(location: str) -> list[str]:
    """A file or URL as it is. Of a folder: its videos and stills at any depth, less what its playlists contain."""
    if is_url(location) or not os.path.isdir(location):  # noqa: PTH112 - Path.is_dir raises on a forbidden path
        return [location]
    paths = [
        path
        for path in sorted(Path(location).rglob("*"))
        if path.suffix.lower() in _VIDEO_SUFFIXES | STILL_SUFFIXES and path.name[0] != "." and not path.is_dir()
    ]
    in_playlists = {os.path.normpath(part) for path in paths for part in parts_of_playlist(path)}
    media = [str(path) for path in paths if os.path.normpath(path) not in in_playlists]
    if not media:
        raise SourceError(f"{location}: the folder holds no video or picture")
    return media


def size_of(location: str) -> float:
    """In bytes. Infinite where that cannot be told: of a URL, a pipe or a playlist."""
    path = Path(location)
    with contextlib.suppress(OSError):  # opening it will say what is wrong
        if not is_url(location) and path.is_file() and path.suffix.lower() not in (".m3u8", ".m3u"):
            return path.stat().st_size
    return inf
