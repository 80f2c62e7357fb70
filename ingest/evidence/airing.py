"""A programme's channel and start, from the best evidence that there is."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePath
from typing import Literal
from urllib.parse import unquote

from ...core.secrets import is_url, redacted
from ...core.times import instants_at
from ..files.base import Source
from ..files.programme import Programme
from .names import Named, NamePattern, read_name, stem_of

type Evidence = Literal["nothing", "folder", "container", "name", "broadcast", "pattern", "option"]
EVIDENCE: tuple[Evidence, ...] = "nothing", "folder", "container", "name", "broadcast", "pattern", "option"
"""From the weakest to the strongest."""

_SHORTEST_TIMED_WRITE, _WRITE_TOLERANCE = 60.0, 10.0


@dataclass(frozen=True)
class Given:
    """What the user has said."""

    channel: str | None = None
    start: float | None = None
    pattern: NamePattern | None = None
    zone: tzinfo | None = None
    """Of times in names that state none. The default is the local one."""


@dataclass(frozen=True)
class Airing:
    channel: str
    channel_from: Evidence
    start: float | None
    start_from: Evidence
    title: str | None
    """For where the broadcast has none."""
    start_as_named: str = ""
    """The time in the name, before any zone is applied."""


def airing_of(source: Source, programme: Programme, given: Given) -> Airing:
    path = _path_of(source.location)
    patterned = (given.pattern.read(path) if given.pattern else None) or Named()
    named = read_name(stem_of(path.name))
    if not named.start and path.suffix.lower() == ".m3u8":
        named = read_name(path.parent.name)
    has_unnamed_channel = named.start and not is_url(source.location)

    channels: dict[Evidence, str | None] = {
        "option": given.channel,
        "pattern": patterned.channel,
        "broadcast": programme.service,
        "name": named.channel,
        "folder": path.parent.name if has_unnamed_channel else None,
    }
    channel_from = next((evidence for evidence, name in channels.items() if name), None)
    channel = (channels[channel_from] if channel_from else None) or _own_name(source.location)
    namesakes = [one for one in source.programmes if channel_from != "broadcast" or one.service == channel]
    if len(namesakes) > 1:
        channel += f"#{programme.number}"

    starts: dict[Evidence, float | None] = {
        "option": given.start,
        "pattern": _instant(patterned.start, given.zone),
        "broadcast": programme.aired,
        "name": _instant(named.start, given.zone),
        "container": _created(source),
    }
    start_from = next((evidence for evidence, start in starts.items() if start is not None), None)
    return Airing(
        channel=channel,
        channel_from=channel_from or "nothing",
        start=starts[start_from] if start_from else None,
        start_from=start_from or "nothing",
        title=patterned.title or named.title,
        start_as_named=str(patterned.start or named.start or ""),
    )


def _path_of(location: str) -> PurePath:
    if is_url(location):
        return PurePath("/", unquote(location.partition("?")[0].partition("://")[2].partition("/")[2]))
    return Path(location).absolute()


def _own_name(location: str) -> str:
    if is_url(location):
        return redacted(location).split("/")[2]
    path = Path(location).absolute()
    return path.parent.name if path.suffix == ".m3u8" else stem_of(path.name)


def _instant(start: datetime | None, zone: tzinfo | None) -> float | None:
    """None also for a time that the clocks skipped or showed twice."""
    if start is None:
        return None
    instants = [start] if start.tzinfo else instants_at(start, zone)
    return instants[0].timestamp() if len(instants) == 1 else None


def _created(source: Source) -> float | None:
    """A creation time is usually when a file was converted or uploaded. It counts only where it is of the recording."""
    tags = {name.lower(): value for name, value in source.tags.items()}
    filmed = _stamp_in(tags, "com.apple.quicktime.creationdate")
    created = _stamp_in(tags, "creation_time")
    if filmed or not created:
        return filmed
    if tags.get("encoder", "").startswith("Lavf"):  # FFmpeg writes one only when it is told to
        return created
    seconds = source.expected_seconds or 0
    if is_url(source.location) or seconds < _SHORTEST_TIMED_WRITE:
        return None
    took = Path(source.location).stat().st_mtime - created
    return created if abs(took - seconds) < _WRITE_TOLERANCE else None  # it was written as it aired


def _stamp_in(tags: Mapping[str, str], name: str) -> float | None:
    try:
        stamp = datetime.fromisoformat(tags.get(name, ""))
    except ValueError:
        return None
    return stamp.timestamp() if stamp.tzinfo and 2001 < stamp.year <= datetime.now(UTC).year + 1 else None
