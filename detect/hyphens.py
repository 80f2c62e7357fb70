"""Mend the words that print breaks at the end of a line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core.records import Caption
from .strips import LINE_HEIGHT
from .words import ink_of, word_spans

_SHORTEST_LINE = 8 * LINE_HEIGHT
_SPACE = 8


def mended_words(lines: Sequence[Caption]) -> Iterator[Caption]:
    """For each line that ends in a hyphen: its last word, joined to the first of the line below."""
    for line in (line for line in lines if line.picture.shape[1] > _SHORTEST_LINE):
        ink = ink_of(line.picture)
        below = [
            other
            for other in lines
            if 0.6 < (other.box.top - line.box.top) / line.box.height < 2.2 and other.box.shared_width(line.box) > 0
        ]
        if not below or (hyphen := _hyphen_at(ink > 0.5)) is None:
            continue
        following = min(below, key=lambda other: other.box.left)
        before, after = word_spans(ink[:, :hyphen]), word_spans(ink_of(following.picture))
        if before and after:
            left = max(before[-1][0] - _SPACE, 0)
            parts = line.picture[:, left:hyphen], following.picture[:, max(after[0][0] - 1, 0) : after[0][1] + _SPACE]
            origin = line.origin + left * line.scale
            box = line.box._replace(left=min(round(origin), line.box.right - 1))
            yield replace(line, key=f"{line.key}-", box=box, origin=origin, picture=np.hstack(parts))


def _hyphen_at(ink: np.ndarray) -> int | None:
    """The column at which the ink's last stroke begins, if that is short, flat and at mid height."""
    inked = np.flatnonzero(ink.any(0))
    rows = np.arange(LINE_HEIGHT)[:, None]
    is_flat = (ink.sum(0) <= 5) & ~(ink & ((rows < 10) | (rows > 21))).any(0) & ink.any(0)
    first = inked[-1] + 1 if len(inked) else 0
    while first and is_flat[first - 1]:
        first -= 1
    return int(first) if first and 4 <= inked[-1] + 1 - first <= 14 else None
