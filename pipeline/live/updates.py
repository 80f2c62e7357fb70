"""What workers tell the sink."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...core.records.samples import Span
from ...index.batch import Batch


class Trouble(NamedTuple):
    span: Span
    """All of it so far, in Unix time."""
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Status:
    """How a channel is doing. One comes every few seconds."""

    aired: float
    """The Unix time of its latest frame."""
    received: float | None = None
    """When that frame reached the ingest. None while the channel is down."""
    lag: float = 0.0
    """The seconds from then until it reached the sink, which sets this."""
    samples: int = 0
    skipped: int = 0
    """The frames that were looked at, and those that were dropped, since the last status."""
    troubles: dict[str, Trouble] = field(default_factory=dict)
    captions: tuple[str, ...] = ()
    programme: str | None = None
    preview: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Update:
    batch: Batch
    status: Status | None = None

    @property
    def channel(self) -> str:
        return self.batch.origin.channel


def is_empty(batch: Batch) -> bool:
    return not (batch.passages or batch.withdrawn or batch.snapshots or batch.faces or batch.coverage)
