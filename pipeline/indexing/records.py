"""What `index` and `sources` say of a source. This loads nothing heavy, as `import newsspot` offers it."""

from dataclasses import asdict, dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Indexed:
    """What an archive holds of one programme of a source."""

    source: str
    channel: str
    seconds: float
    captions: int
    """Passages of every kind."""
    is_new: bool
    id: int
    at: datetime | None
    """When its first frame aired."""
    channel_from: str
    start_from: str
    """Both are one of option, pattern, broadcast, name, container, folder and nothing."""
    languages: tuple[str, ...]
    is_live: bool
    is_complete: bool

    def to_json(self) -> dict[str, object]:
        at = self.at.isoformat(timespec="milliseconds") if self.at else None
        return asdict(self) | {"seconds": round(self.seconds, 2), "at": at}
