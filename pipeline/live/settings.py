"""What a config asks of the live stages."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.records.alerts import Rule
from ...core.records.passages import Origin
from ...ingest.live.feed import Feed
from ...ingest.recording.recordings import Limits
from ...query.mutes import Mutes


@dataclass(frozen=True)
class ChannelSettings:
    """All that a worker needs to know of a channel."""

    languages: tuple[str, ...] = ()
    own_words: tuple[str, ...] = field(default=(), repr=False)
    faces: bool = False
    speech: str | None = None
    """The name or the folder of a model."""

    def origin(self, channel: str, zero: float) -> Origin:
        return Origin(
            channel, channel, zero, is_dated=True, is_live=True, languages=self.languages, own_words=self.own_words
        )


@dataclass(frozen=True, kw_only=True)
class Settings:
    feeds: Mapping[str, Feed] = field(default_factory=dict, repr=False)
    channels: Mapping[str, ChannelSettings] = field(default_factory=dict)
    mutes: Mapping[str, Mutes] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    addresses: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Apprise URLs, by name."""
    link: str | None = field(default=None, repr=False)
    """The console's address."""
    keep: float | None = None
    keep_clips: float | None = None
    recording: Limits = field(default_factory=Limits)
