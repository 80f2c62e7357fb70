"""What a user gets back."""

from dataclasses import dataclass
from datetime import datetime

from .passages import Kind
from .samples import Box


@dataclass(frozen=True, slots=True)
class Hit:
    """One stay of a query in one passage. `start` and `end` count seconds from the source's first frame."""

    source: str
    channel: str
    keyword: str
    start: float
    end: float
    score: float
    box: Box
    at: datetime | None = None
    page: int | None = None
    caption: str | None = None
    """The text of its passage."""
    matched: str | None = None
    """The form that stood on screen, where it is not `keyword` itself."""
    id: str | None = None
    """Names the word's place in an archive, for `newsspot clip`."""
    inferred: bool = False
    """A face was recognised, and no caption need have named it."""
    kind: Kind | None = None
    """Of its passage. A face has none."""
    programme: str | None = None
    term: str | None = None
    """The word or phrase of the query that `matched` is a form of, where it is not `keyword` itself."""

    def to_json(self) -> dict[str, object]:
        always = {
            "source": self.source,
            "channel": self.channel,
            "keyword": self.keyword,
            "start": round(self.start, 2),
            "end": round(self.end, 2),
            "at": self.at.isoformat(timespec="milliseconds") if self.at else None,
            "score": round(self.score, 3),
            "box": list(self.box),
            "kind": self.kind,
            "programme": self.programme,
        }
        optional = {
            "page": self.page,
            "caption": self.caption,
            "matched": self.matched,
            "term": self.term,
            "id": self.id,
            "inferred": self.inferred or None,
        }
        return always | {name: value for name, value in optional.items() if value is not None}
