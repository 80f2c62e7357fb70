"""M3U lists of channels, as IPTV players, Tvheadend and tuners write them."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl

from ...core.errors import UsageError
from ...core.secrets import is_url, redacted
from ...core.word_files import text_of

_MOST_BYTES = 5_000_000
_MOST_CHANNELS = 1000
_LONGEST_NAME = 100
_ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]+)="([^"]*)"')
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_HEADER_OPTIONS = {"http-user-agent": "User-Agent", "http-referrer": "Referer", "http-origin": "Origin"}


@dataclass(frozen=True)
class ListedChannel:
    name: str
    url: str = field(repr=False)
    languages: tuple[str, ...] = ()
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)


def is_channel_list(path: Path) -> bool:
    return path.suffix.lower() in (".m3u", ".m3u8")


def channels_in(path: Path) -> list[ListedChannel]:
    """A name that comes again gets a number, as in `BBC One (2)`. A file in the list is relative to the list."""
    text = text_of(path, _MOST_BYTES)
    if re.search(r"^#EXT-X-(TARGETDURATION|STREAM-INF)", text, re.MULTILINE):
        raise UsageError(f"{path}: one channel's HLS playlist, not a list of channels; give it as a channel's `url`")
    channels: dict[str, ListedChannel] = {}
    described: list[str] = []
    for number, line in enumerate((line.strip() for line in re.split(r"\r\n?|\n", text)), 1):
        if not line or line.startswith("#"):
            described.append(line)
            continue
        try:
            name, url, languages, headers = _entry(described, line, path.parent)
        except ValueError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
        unique, repeats, described = name, 1, []
        while unique.casefold() in channels:
            repeats += 1
            unique = f"{name} ({repeats})"
        channels[unique.casefold()] = ListedChannel(unique, url, languages, headers)
        if len(channels) > _MOST_CHANNELS:
            raise UsageError(f"{path}: more than {_MOST_CHANNELS} channels; keep those that you mean to watch")
    if not channels:
        raise UsageError(f"{path}: lists no channel")
    return list(channels.values())


def _entry(
    described: list[str], line: str, folder: Path
) -> tuple[str, str, tuple[str, ...], tuple[tuple[str, str], ...]]:
    address, _, piped = line.partition("|")  # Kodi's way to add headers
    attributes: dict[str, str] = {}
    headers = dict(parse_qsl(piped.replace("+", "%2B")))
    title = ""
    for tag, _, value in (comment.partition(":") for comment in described):
        if tag == "#EXTINF":
            attributes |= {name.lower(): text for name, text in _ATTRIBUTE.findall(value)}
            title = _ATTRIBUTE.sub("", value).partition(",")[2]
        elif tag == "#EXTVLCOPT":
            option, _, setting = value.partition("=")
            attributes[option.strip().lower()] = setting.strip()
        elif tag == "#EXTHTTP":
            headers |= _headers_in_json(value)
    headers |= {header: attributes[option] for option, header in _HEADER_OPTIONS.items() if attributes.get(option)}
    for header, value in headers.items():
        if not _HEADER_NAME.fullmatch(header) or not (value.isprintable() and value.isascii()):
            raise ValueError("a header holds characters that HTTP does not allow")
    if is_url(address):
        url = re.sub(r"(?i)^(udp|rtp)://@", r"\1://", address)  # VLC's way to write a multicast group
        own_name = redacted(url).split("/")[2]
    else:
        url, own_name = str(folder / address), Path(address).stem
    name = " ".join((title.strip() or attributes.get("tvg-name") or own_name).split())[:_LONGEST_NAME]
    if not name or not address.isprintable():
        raise ValueError("not a URL or a file's name")
    return name, url, _languages(attributes.get("tvg-language", "")), tuple(headers.items())


def _headers_in_json(text: str) -> dict[str, str]:
    try:
        headers = json.loads(text)
    except ValueError, RecursionError:
        headers = None
    if not isinstance(headers, dict):
        raise ValueError("#EXTHTTP is not followed by a JSON object")
    return {name: str(value) for name, value in headers.items()}


def _languages(text: str) -> tuple[str, ...]:
    """Tags for such as `Hindi;English`. A language that is unknown is left out, and its script is found by sight."""
    from babel import Locale
    from langcodes import standardize_tag, tag_is_valid

    tags_by_name = {name.casefold(): tag.replace("_", "-") for tag, name in Locale("en").languages.items()}
    tags = []
    for word in re.split(r"\s*[;,]\s*", text.strip()):
        tag = tags_by_name.get(word.casefold(), word)
        if tag and tag != "und" and tag_is_valid(tag):
            tags.append(standardize_tag(tag))
    return tuple(dict.fromkeys(tags))
