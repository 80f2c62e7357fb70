"""A hit's id names its passage, and two columns of that passage's lines laid end to end: PASSAGE-LEFT-RIGHT."""

import re

from ..core.errors import NotFoundError
from ..core.records.passages import Extent, Passage

_ID = re.compile(r"(\d{1,18})-(\d{1,7})-(\d{1,7})", re.ASCII)


def id_of(passage: Passage, extent: Extent | None = None) -> str | None:
    """Without an extent, the passage's own. A passage that is in no archive has none."""
    if passage.id is None:
        return None
    if extent is None:
        return f"{passage.id}-0-0"
    before = sum(line.width for line in passage.lines[: extent.line])
    return f"{passage.id}-{before + max(extent.left, 0)}-{before + extent.right}"


def passage_number(hit_id: str) -> int:
    return _numbers_in(hit_id)[0]


def extent_of(passage: Passage, hit_id: str) -> Extent:
    _, left, right = _numbers_in(hit_id)
    number = 0
    while number < len(passage.lines) - 1 and left >= passage.lines[number].width:
        width = passage.lines[number].width
        left, right, number = left - width, right - width, number + 1
    return Extent(number, left, right)


def _numbers_in(hit_id: str) -> tuple[int, int, int]:
    numbers = _ID.fullmatch(hit_id)
    if not numbers:
        raise NotFoundError(f"no hit or alert has the id {hit_id[:40]!r}; `search` prints the ids")
    return int(numbers[1]), int(numbers[2]), int(numbers[3])
