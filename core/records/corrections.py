"""What users have taught."""

from dataclasses import dataclass, field

from .passages import Extent

EVERY_CHANNEL = ""


@dataclass(frozen=True, slots=True)
class Correction:
    """The user's word that a part of a passage is, or is not, `word`. Of two that disagree, the later one holds."""

    channel: str
    word: str
    is_right: bool
    passage: int
    extent: Extent
    made: float
    """In Unix time."""
    shown: str
    """What `model` reads at the extent."""
    wording: str
    """What `model` reads in the whole passage, for `core.wording`."""
    model: str
    languages: tuple[str, ...] = ()
    pictures: tuple[bytes, ...] = field(default=(), repr=False)
    """The passage's, so that the correction outlives it, and a later model can read them again."""
    id: int | None = None
