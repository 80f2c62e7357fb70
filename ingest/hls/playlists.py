"""Read playlists into what is needed of them. Addresses stay as they are written."""

import re
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any, NamedTuple

import m3u8

from ..http import ByteRange, FetchError

_MOST_ROWS = 1080
_LONGEST_SEGMENT = 86_400
_MOST_SUBTITLES = 8
_SOUND_CODECS = ("mp4a", "ac-3", "ec-3", "ac-4", "opus", "flac", "alac")


class Key(NamedTuple):
    address: str
    vector: bytes


class Resource(NamedTuple):
    address: str
    part: ByteRange | None = None
    key: Key | None = None


@dataclass(frozen=True)
class Segment:
    media: Resource
    header: Resource | None
    """The initialisation section that must come before it."""
    seconds: float
    sequence: int
    discontinuity: int
    """Timestamps and formats run on unbroken among segments of the same number."""
    aired: float | None
    is_gap: bool
    start: float = 0.0
    """Its place on the source's timeline, once it is followed."""


@dataclass(frozen=True)
class MediaPlaylist:
    segments: list[Segment]
    target_seconds: float
    is_complete: bool


class Rendition(NamedTuple):
    address: str
    name: str
    language: str | None


class Variant(NamedTuple):
    address: str
    sound: Rendition | None = None
    """Where the sound has a playlist of its own."""
    subtitles: tuple[Rendition, ...] = ()


def read_playlist(content: bytes) -> MediaPlaylist | list[Variant]:
    """Of a multivariant playlist, its variants with the best first."""
    text = content.decode("utf-8-sig", "replace").lstrip()
    if not text.startswith("#EXTM3U"):
        raise FetchError("not a playlist")
    if "#EXT-X-" not in text and re.search(r"#EXTINF:\s*(-1|0)\b(?!\.)", text):
        raise FetchError("a list of channels; give it to `newsspot watch`")
    try:
        data = m3u8.parse(text)
        is_multivariant = data["is_variant"] or (data["media"] and not data["segments"])
        return _variants(data) if is_multivariant else _media_playlist(data)
    except ValueError, KeyError, IndexError, TypeError, AttributeError, OverflowError:
        raise FetchError("the playlist is malformed") from None


def _variants(data: dict[str, Any]) -> list[Variant]:
    def renditions(kind: str, group: str | None) -> list[dict[str, Any]]:
        members = [one for one in data["media"] if one.get("type") == kind and one.get("group_id") == group]
        return sorted(members, key=lambda one: one.get("default") != "YES")

    def rendition(entry: dict[str, Any]) -> Rendition:
        return Rendition(entry["uri"], entry.get("name") or "subtitles", entry.get("language"))

    variants = []
    for entry in sorted(data["playlists"], key=lambda one: _merit(one["stream_info"]), reverse=True):
        sounds = renditions("AUDIO", entry["stream_info"].get("audio"))
        subtitles = [one for one in renditions("SUBTITLES", entry["stream_info"].get("subtitles")) if one.get("uri")]
        sound = rendition(sounds[0]) if sounds and sounds[0].get("uri", entry["uri"]) != entry["uri"] else None
        variants.append(Variant(entry["uri"], sound, tuple(map(rendition, subtitles[:_MOST_SUBTITLES]))))
    tracks = [rendition(one) for one in data["media"] if one.get("type") == "SUBTITLES" and one.get("uri")]
    if not variants and tracks:  # subtitles alone
        variants.append(Variant(tracks[0].address, None, tuple(tracks[:_MOST_SUBTITLES])))
    if not variants:
        raise FetchError("the playlist lists no variant")
    return variants


def _merit(stream: dict[str, Any]) -> tuple[bool, int, int]:
    """The tallest picture up to 1080 rows, since a larger one shows no more text."""
    size = re.search(r"\d+x(\d+)", stream.get("resolution", ""))
    rows = int(size[1]) if size else 0
    codecs = [codec.strip().lower() for codec in stream.get("codecs", "").split(",")]
    has_picture = not all(codec.startswith(_SOUND_CODECS) for codec in codecs)
    return has_picture, rows if rows <= _MOST_ROWS else -rows, stream.get("bandwidth", 0)


def _media_playlist(data: dict[str, Any]) -> MediaPlaylist:
    segments: list[Segment] = []
    discontinuity = data.get("discontinuity_sequence", 0)
    for sequence, entry in enumerate(data["segments"], data["media_sequence"]):
        if "uri" not in entry:  # the last one, of which only parts have been published
            break
        if not isfinite(entry["duration"]) or not 0 <= entry["duration"] <= _LONGEST_SEGMENT:
            raise ValueError
        discontinuity += entry["discontinuity"]
        key = _key(entry.get("key"), sequence)
        before = segments[-1].media.part if segments else None
        media = Resource(entry["uri"], _part(entry.get("byterange"), before), key)
        header = None
        if section := entry.get("init_section"):
            header = Resource(section["uri"], _part(section.get("byterange"), None), key)
        stated = entry.get("current_program_date_time")
        aired = stated.timestamp() if stated and stated.tzinfo else None
        is_gap = bool(entry["gap_tag"])
        segments.append(Segment(media, header, entry["duration"], sequence, discontinuity, aired, is_gap))
    _date_backwards(segments)
    target = data.get("targetduration") or max((segment.seconds for segment in segments), default=0)
    is_complete = data["is_endlist"] or data["playlist_type"] == "vod"
    return MediaPlaylist(segments, min(max(float(target), 1.0), 60.0), is_complete)


def _date_backwards(segments: list[Segment]) -> None:
    """Segments before the first date-time take theirs from it."""
    for place in reversed(range(len(segments) - 1)):
        segment, following = segments[place], segments[place + 1]
        if segment.aired is None and following.aired is not None:
            segments[place] = replace(segment, aired=following.aired - segment.seconds)


def _part(text: str | None, before: ByteRange | None) -> ByteRange | None:
    """Without an offset, a range follows the one before."""
    if not text:
        return None
    length, _, offset = text.partition("@")
    following = before.start + before.length if before else 0
    part = ByteRange(int(offset) if offset else following, int(length))
    if not (0 <= part.start < 2**62 and part.length > 0):
        raise ValueError
    return part


def _key(entry: dict[str, str] | None, sequence: int) -> Key | None:
    if not entry or entry["method"] == "NONE":
        return None
    if entry["method"] != "AES-128" or entry.get("keyformat", "identity") != "identity":
        raise FetchError("the stream is protected by DRM or sample encryption, which cannot be read")
    return Key(entry["uri"], (int(entry["iv"], 16) if "iv" in entry else sequence).to_bytes(16))
