"""Read a config, or an M3U list of channels that stands for one."""

import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ...core.errors import UsageError
from ...core.secrets import is_url
from ...ingest.live.channel_lists import channels_in, is_channel_list
from .tables import ChannelTable, Config

_MOST_BYTES = 5_000_000
_KAFKA_FILES = "ssl_cafile", "ssl_certfile", "ssl_keyfile", "ssl_crlfile"
_PLAYLIST_ALONE = {"listen": "127.0.0.1:8765"}


class Loaded(NamedTuple):
    config: Config
    """Each of its channels has a name and a URL, and its paths are absolute."""
    files: list[Path]
    """All that an edit to which changes it."""


def load(path: Path) -> Loaded:
    """Paths in the file count from its folder. No message repeats a value, which may be a secret."""
    if is_channel_list(path):
        config = Config.model_validate({**_PLAYLIST_ALONE, "channel": [{"playlist": path.name}]})
    else:
        config = _parsed(path)
    _make_paths_absolute(config, path.absolute().parent)
    named = [one.playlist for one in config.channel] + [one.words for one in config.channel]
    named += [one.keywords for one in config.alert]
    config.channel = [channel for table in config.channel for channel in _channels_of(table)]
    for kind, tables in (("channel", config.channel), ("alert", config.alert)):
        for name, count in Counter(table.name for table in tables).items():
            if count > 1:
                raise UsageError(f"{path}: two [[{kind}]] tables are named {name!r}; rename one")
    return Loaded(config, list(dict.fromkeys([path, *filter(None, named)])))


def _parsed(path: Path) -> Config:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise UsageError(f"{path}: larger than the limit of {_MOST_BYTES // 10**6} MB")
        return Config.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError, RecursionError:
        raise UsageError(f"{path}: not TOML in UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: {error}") from None
    except ValidationError as error:
        raise UsageError(f"{path}: {_first_fault(error)}") from None


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    keys = [part for part in fault["loc"] if isinstance(part, int) or "[" not in part]
    place = " ".join(str(key + 1) if isinstance(key, int) else f"`{key}`" for key in keys)
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "list_type" and len(keys) == 1 and isinstance(fault["input"], dict):
        message = "write [[double brackets]] for each"
    return f"{place}: {message}" if place else message


def _make_paths_absolute(config: Config, folder: Path) -> None:
    def absolute(path: Path | None) -> Path | None:
        return path and folder / path.expanduser()

    def located(location: str) -> str:
        return location if is_url(location) else str(absolute(Path(location)))

    config.data, config.folder = located(config.data), absolute(config.folder)
    for channel in config.channel:
        channel.url = channel.url and located(channel.url)
        channel.words, channel.playlist = absolute(channel.words), absolute(channel.playlist)
        if isinstance(channel.speech, str) and Path(located(channel.speech)).is_dir():
            channel.speech = located(channel.speech)
    for alert in config.alert:
        alert.keywords = absolute(alert.keywords)
    client = config.kafka.client if config.kafka else {}
    for key in client.keys() & _KAFKA_FILES:
        client[key] = located(str(client[key]))


def _channels_of(table: ChannelTable) -> Iterator[ChannelTable]:
    """A playlist's channels take the table's other keys."""
    if table.playlist is None:
        yield table
        return
    for listed in channels_in(table.playlist):
        own = {
            "name": listed.name,
            "url": listed.url,
            "playlist": None,
            "lang": table.lang or list(listed.languages),
            "headers": dict(listed.headers) | table.headers,
        }
        yield table.model_copy(update=own)
