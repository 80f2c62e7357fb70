"""What the evaluator is asked, and what it answers."""

from dataclasses import dataclass
from typing import NamedTuple

from ..core.records.passages import Extent, Origin, Passage
from ..core.records.results import Hit
from ..core.records.samples import Span
from .grammar import Query


@dataclass(frozen=True)
class Question:
    """A query with its options. `name` becomes the `keyword` of its hits, and no `channels` stands for all."""

    name: str
    query: Query
    stems: bool = False
    translate: bool = False
    aliases: bool = True
    channels: tuple[str, ...] = ()


class Found(NamedTuple):
    """A hit, with what it was made from. `aired` is in Unix time. A face has no passage."""

    hit: Hit
    aired: Span
    passage: Passage | None
    extents: tuple[Extent, ...]
    origin: Origin
    frame: tuple[int, int] = (0, 0)
    """Of a face: the frame's width and height, for muted regions."""
    terms: tuple[str, ...] = ()
    """Each of the query's terms that was met, as it was typed."""
