"""The TOML file that `watch` and the Kafka roles read."""

import difflib
import hashlib
import os
import re
import socket
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ByteSize, Field, ValidationError, model_validator

from ..alert.rules import DEFAULT_COOLDOWN, Orders, Rule, Tuning
from ..core.errors import NewsspotError, UsageError
from ..core.secrets import is_url
from ..core.times import seconds_in
from ..core.word_files import read_words
from ..ingest.live.connection import Feed
from ..ingest.recording.recordings import ROLLING, Limits, folder_of
from ..match.language.tags import checked, with_installed_words
from ..match.language.word_sources import words_from
from ..match.learned.watchlist import folded_keywords, glyphs_in
from ..query.grammar import parse, terms_in

_MOST_BYTES = 5_000_000
T = TypeVar("T")


def _through[T](convert: Callable[[Any], T]) -> Callable[[Any], T]:
    def validator(value: Any) -> T:
        try:
            return convert(value)
        except NewsspotError as error:
            raise ValueError(str(error)) from None

    return validator


def _with_variables(text: str) -> str:
    for name in re.findall(r"\$\{(\w+)\}", text):
        if name not in os.environ:
            raise ValueError(f"the environment variable {name} is not set")
    return re.sub(r"\$\{(\w+)\}", lambda found: os.environ[found[1]], text)


def _drawable(words: Sequence[str]) -> Sequence[str]:
    list(glyphs_in(list(folded_keywords(words))))
    return words


def checked_query(query: str) -> str:
    _drawable(list(terms_in(parse(query))))
    return query


def _notifiable(url: str) -> str:
    import apprise

    if apprise.Apprise.instantiate(url) is None:
        raise ValueError("not an Apprise URL; a webhook is json://HOST/PATH")
    return url


def _address(text: str) -> str:
    if not re.fullmatch(r".+:\d{1,5}", text) or int(text.rpartition(":")[2]) > 65535:
        raise ValueError('write a host and a port, such as "127.0.0.1:8765"')
    return text


Many = Annotated[list[T], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Seconds = Annotated[float, BeforeValidator(_through(lambda value: seconds_in(str(value)[:100])))]
Secret = Annotated[str, AfterValidator(_with_variables)]
Targets = Many[Annotated[Secret, AfterValidator(_notifiable)]]
Name = Annotated[str, Field(min_length=1, max_length=100)]
Words = Annotated[Many[str], AfterValidator(_through(_drawable))]
Share = Annotated[float, Field(ge=0, le=1)]


class _Table(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: object) -> object:
        for key in (key for key in values if key not in cls.model_fields) if isinstance(values, dict) else ():
            likely = difflib.get_close_matches(key.lower(), cls.model_fields, 1)
            mend = f"did you mean `{likely[0]}`?" if likely else f"the keys here are {', '.join(cls.model_fields)}"
            raise ValueError(f"unknown key `{key}`; {mend}")
        return values


class ChannelTable(_Table):
    name: Name
    url: Secret
    lang: Annotated[Many[str], AfterValidator(_through(checked))] = ["en"]
    words: Path | None = None
    programme: int | None = Field(None, ge=1)
    record: bool = True
    faces: bool = False
    mute: Words = []
    mute_regions: list[tuple[Share, Share, Share, Share]] = []


class AlertTable(_Table):
    name: Name
    query: Annotated[str, AfterValidator(_through(checked_query))] = ""
    keywords: Path | None = None
    on: Many[Literal["down", "frozen", "black", "lagging", "blind"]] = []
    after: Seconds = 30
    channels: Many[str] = []
    cooldown: Seconds = DEFAULT_COOLDOWN
    digest: Seconds = 0
    stems: bool = False
    translate: bool = False
    notify: Targets = []


class RecordingTable(_Table):
    keep: Seconds = Limits().seconds
    size: ByteSize = ByteSize(Limits().size)
    free: ByteSize = ByteSize(Limits().free)


class KafkaTable(_Table):
    servers: Many[Secret] = Field(min_length=1)
    prefix: str = Field("newsspot", pattern=r"^[\w.-]+$")
    partitions: int = Field(12, ge=1)
    replicas: int = Field(-1, ge=-1)
    retention: Seconds = 3600
    client: dict[str, Secret | bool | int] = {}


class Config(_Table):
    data: Path = Path("archive")
    listen: Annotated[Secret, AfterValidator(_address)] | None = None
    link: Secret | None = None
    password: Secret | None = None
    heartbeat: Secret | None = None
    keep: Seconds | None = None
    keep_clips: Seconds | None = None
    notify: Targets = []
    recording: RecordingTable = RecordingTable()
    channel: list[ChannelTable] = []
    alert: list[AlertTable] = []
    kafka: KafkaTable | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        channels = [channel.name for channel in self.channel]
        for kind, names in (("channel", channels), ("alert", [alert.name for alert in self.alert])):
            if twice := {name for name in names if names.count(name) > 1}:
                raise ValueError(f"two [[{kind}]] tables are named {min(twice)!r}; rename one")
        for alert in self.alert:
            if sum(map(bool, (alert.query, alert.keywords, alert.on))) != 1:
                raise ValueError(f"alert {alert.name!r}: give one of `query`, `keywords` and `on`")
            if unknown := set(alert.channels) - set(channels):
                raise ValueError(f"alert {alert.name!r}, `channels`: no [[channel]] is named {min(unknown)!r}")
        return self

    @property
    def limits(self) -> Limits:
        return Limits(self.recording.keep, self.recording.size, self.recording.free)

    @property
    def link_base(self) -> str | None:
        return (
            self.link.rstrip("/")
            if self.link
            else self.listen and f"http://{self.listen}".replace("//0.0.0.0", f"//{socket.gethostname()}")
        )

    @property
    def files(self) -> list[Path]:
        return list(filter(None, [*(one.words for one in self.channel), *(one.keywords for one in self.alert)]))

    def feeds(self) -> dict[str, Feed]:
        return {
            one.name: Feed(one.name, one.url, one.programme, recordings, self.recording.free)
            for one in self.channel
            for recordings in [folder_of(self.data, ROLLING, one.name) if one.record and self.recording.keep else None]
        }

    def targets(self) -> dict[str, str]:
        tables: list[AlertTable | Config] = [*self.alert, self]
        return {_target_name(url): url for table in tables for url in table.notify}

    def orders(self) -> Orders:
        """Reads the word files."""
        rules = (
            Rule(
                *(one.name, one.query, tuple(_drawable(_words(one.keywords))), tuple(one.channels)),
                *(one.cooldown, one.digest, tuple(one.on), one.after),
                targets=tuple(dict.fromkeys(map(_target_name, one.notify))),
                stems=one.stems,
                translate=one.translate,
            )
            for one in self.alert
        )
        channels = {
            one.name: Tuning(tuple(one.lang or ["en"]), words, tuple(one.mute_regions), tuple(one.mute), one.faces)
            for one in self.channel
            for words in [with_installed_words(words_from(one.words) if one.words else (), one.lang)]
        }
        return Orders(tuple(rules), channels)


def _words(path: Path | None) -> tuple[str, ...]:
    return tuple(read_words(path)) if path else ()


def _target_name(url: str) -> str:
    return f"{url.partition(':')[0]}-{hashlib.sha256(url.encode()).hexdigest()[:8]}"


def load(path: Path) -> Config:
    """Paths in the file count from its folder. No message repeats a value, which may be a secret."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise UsageError(f"{path}: larger than the limit of {_MOST_BYTES // 10**6} MB")
        config = Config.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError, RecursionError:
        raise UsageError(f"{path}: not TOML in UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: {error}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else f"`{part}`" for part in fault["loc"])
        mend = (
            "write [[double brackets]] for each" if len(fault["loc"]) == 1 and isinstance(fault["input"], dict) else ""
        )
        message = mend if fault["type"] == "list_type" and mend else fault["msg"].removeprefix("Value error, ")
        raise UsageError(f"{path}: {place + ': ' if place else ''}{message}") from None
    folder = path.absolute().parent
    config.data = folder / config.data.expanduser()
    for channel in config.channel:
        channel.url = channel.url if is_url(channel.url) else str(folder / Path(channel.url).expanduser())
        channel.words = channel.words and folder / channel.words.expanduser()
    for alert in config.alert:
        alert.keywords = alert.keywords and folder / alert.keywords.expanduser()
    return config
