"""The tables and keys of a config."""

import difflib
import socket
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ByteSize, Field, model_validator

from ...core.records.alerts import DEFAULT_COOLDOWN
from ...core.secrets import is_url
from ...ingest.recording.recordings import Limits
from .values import (
    AddressName,
    AppriseUrl,
    HeaderName,
    HeaderValue,
    HostAndPort,
    Languages,
    Many,
    Name,
    Password,
    Seconds,
    Secret,
    Share,
    Target,
    Url,
    Words,
)

_LIMITS = Limits()
_WILDCARDS = "0.0.0.0", "[::]"


class _Table(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: object) -> object:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                likely = difflib.get_close_matches(key.lower(), cls.model_fields, 1)
                mend = f"did you mean `{likely[0]}`?" if likely else f"the keys here are {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key `{key}`; {mend}")
        return values


class ChannelTable(_Table):
    """One channel, or with `playlist` each that an M3U file lists."""

    name: Name | None = None
    url: Url | None = None
    playlist: Path | None = None
    headers: dict[HeaderName, HeaderValue] = {}
    lang: Languages = []
    words: Path | None = None
    programme: int | None = Field(None, ge=1)
    record: bool = True
    faces: bool = False
    subtitles: bool = True
    speech: bool | str = False
    mute: Words = []
    mute_regions: list[tuple[Share, Share, Share, Share]] = []

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        is_one, is_list = bool(self.name and self.url), bool(self.playlist and not self.name and not self.url)
        if not (is_one and not self.playlist) and not is_list:
            raise ValueError("give `name` and `url`, or else `playlist`")
        if any(left >= right or top >= bottom for left, top, right, bottom in self.mute_regions):
            raise ValueError("a muted region is [left, top, right, bottom], as shares of the frame")
        return self


class AlertTable(_Table):
    name: Name
    query: str = ""
    keywords: Path | None = None
    column: str | None = None
    on: Many[str] = []
    after: Seconds = 30
    channels: Many[str] = []
    cooldown: Seconds = DEFAULT_COOLDOWN
    digest: Seconds = 0
    schedule: str = ""
    zone: str = ""
    stems: bool = False
    translate: bool = False
    notify: Many[Target] = []


class RecordingTable(_Table):
    keep: Seconds = _LIMITS.seconds
    size: ByteSize = ByteSize(_LIMITS.size)
    free: ByteSize = ByteSize(_LIMITS.free)
    url: Url | None = None


class KafkaTable(_Table):
    servers: Many[Secret] = Field(min_length=1)
    prefix: str = Field("newsspot", pattern=r"^[\w.-]+$")
    partitions: int = Field(12, ge=1)
    replicas: int = Field(-1, ge=-1)
    retention: Seconds = 3600
    client: dict[str, Secret | bool | int] = {}


class Config(_Table):
    data: Url = "archive"
    folder: Path | None = None
    listen: HostAndPort | None = None
    link: Url | None = None
    password: Password | None = None
    heartbeat: Url | None = None
    keep: Seconds | None = None
    keep_clips: Seconds | None = None
    processes: int | None = Field(None, ge=1, le=256)
    addresses: dict[AddressName, AppriseUrl] = {}
    notify: Many[AppriseUrl] = []
    recording: RecordingTable = RecordingTable()
    channel: list[ChannelTable] = []
    alert: list[AlertTable] = []
    kafka: KafkaTable | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.folder and not is_url(self.data):
            raise ValueError("`folder` is for a PostgreSQL archive; otherwise recordings are kept in `data`")
        for alert in self.alert:
            if alert.column and not alert.keywords:
                raise ValueError(f"alert {alert.name!r}: `column` is of a `keywords` file")
            if any(not is_url(target) and target not in self.addresses for target in alert.notify):
                known = ", ".join(self.addresses) or "none"
                raise ValueError(
                    f"alert {alert.name!r}, `notify`: not an Apprise URL, nor a name in [addresses] ({known})"
                )
        return self

    @property
    def recorder_url(self) -> str | None:
        """Where sinks and consoles reach an ingest. In a container its IP address serves, and its name may not."""
        if self.recording.url or not self.listen:
            return self.recording.url and self.recording.url.rstrip("/")
        host, _, port = self.listen.rpartition(":")
        if host in _WILDCARDS:
            host = socket.gethostname()
            with suppress(OSError):
                address = socket.gethostbyname(host)
                host = host if ip_address(address).is_loopback else address
        return f"http://{host}:{port}"

    @property
    def link_base(self) -> str | None:
        """Where users reach the console."""
        if self.link:
            return self.link.rstrip("/")
        if not self.listen:
            return None
        host, _, port = self.listen.rpartition(":")
        return f"http://{socket.gethostname() if host in _WILDCARDS else host}:{port}"
