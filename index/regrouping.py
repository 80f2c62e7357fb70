"""Make proper passages of what format 1 stored: single lines, and stretches of a crawl that hold several items."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..core.pictures import packed_exactly, unpacked
from ..core.records.corrections import Correction
from ..core.records.passages import Extent, Line, Passage
from ..core.records.samples import Box
from ..detect.tracking.blocks import blocks_of
from ..match.learned.reader import reader_for
from .store import Store
from .store.sources import OUTDATED

_FORMAT_1 = "format 1 "  # the migration begins each key with this
_OTHER_PLATE = 45  # grey levels
_SHORTEST_ITEM = 16  # columns


class _OldLine(NamedTuple):
    passage: Passage
    line: Line
    box: Box


class _Part(NamedTuple):
    """Which columns of an old passage's picture became which line of a new passage."""

    old: Passage
    left: int
    right: int
    line: int = 0


class _Regrouped(NamedTuple):
    passage: Passage
    parts: list[_Part]


def is_of_format_1(passage: Passage) -> bool:
    return passage.key.startswith(_FORMAT_1)


def regroup(store: Store, old: Sequence[Passage]) -> None:
    """Replace passages of one source, and read the new ones. Corrections and the names of faces follow their words."""
    new = list(_captions([one for one in old if not one.speed]))
    new += [item for stretch in old if stretch.speed for item in _items(stretch)]
    successors = {part.old.id: one.passage.id for one in new for part in one.parts if part.old.id and one.passage.id}
    with store.transaction():
        stored = store.passages.regroup(old, [one.passage for one in new], successors)
        if not stored:
            return
        corrections = defaultdict(list)
        for correction in store.corrections.all():
            corrections[correction.passage].append(correction)
        for passage, (_, parts) in zip(stored, new, strict=True):
            for part in parts:
                for correction in corrections[part.old.id or 0]:
                    _move(store, correction, part, passage)


def _move(store: Store, correction: Correction, part: _Part, passage: Passage) -> None:
    _, left, right = correction.extent
    if passage.id and part.left <= (left + right) / 2 < part.right:
        extent = Extent(part.line, max(left - part.left, 0), right - part.left)
        moved = replace(correction, passage=passage.id, extent=extent, pictures=passage.pictures, model=OUTDATED)
        store.corrections.replace(moved)


def _read(passage: Passage, key: str) -> Passage:
    reader = reader_for(passage.origin.languages, passage.origin.own_words)
    reading = reader.read([unpacked(picture) for picture in passage.pictures])
    return replace(passage, key=f"from {key}", reading=reading.stored())


def _captions(lines: Sequence[Passage]) -> Iterator[_Regrouped]:
    """Lines join if they came and went together, one under another. The top one's id is kept."""
    together: dict[object, list[Any]] = defaultdict(list)
    for one in lines:
        together[one.page, one.start, one.end].append(_OldLine(one, one.lines[0], one.box))
    for on_screen in together.values():
        for block in blocks_of(on_screen, _on_like_plates):
            members: list[Passage] = [line.passage for line in block]  # type: ignore[attr-defined]
            joined = replace(
                members[0],
                lines=tuple(one.lines[0] for one in members),
                pictures=tuple(one.pictures[0] for one in members),
            )
            parts = [_Part(one, 0, one.lines[0].width, number) for number, one in enumerate(members)]
            yield _Regrouped(_read(joined, joined.key), parts)


def _on_like_plates(upper: Any, lower: Any) -> bool:
    """The frame was not kept, so the commonest tone of each picture stands for its plate."""
    first, second = (np.median(unpacked(line.passage.pictures[0])) for line in (upper, lower))
    return bool(abs(first - second) <= _OTHER_PLATE)


def _items(stretch: Passage) -> list[_Regrouped]:
    """The item at the stretch's left end keeps its id."""
    strip = unpacked(stretch.pictures[0])
    width = strip.shape[1]
    separators = reader_for(stretch.origin.languages, stretch.origin.own_words).item_edges(strip)
    lefts = [0, *(right for _, right in separators)]
    rights = [*(left for left, _ in separators), width]
    items = []
    for left, right in zip(lefts, rights, strict=True):
        if separators and right - left >= _SHORTEST_ITEM:
            item = replace(_cut(stretch, left, right), pictures=(packed_exactly(strip[:, left:right]),))
            items.append(_Regrouped(_read(item, f"{stretch.key}+{left}"), [_Part(stretch, left, right)]))
    with_text = [item for item in items if item.passage.reading.wording]
    return with_text or [_Regrouped(_read(stretch, stretch.key), [_Part(stretch, 0, width)])]


def _cut(stretch: Passage, left: int, right: int) -> Passage:
    """Some columns of a stretch, for as long as any of them is on screen."""
    (line,) = stretch.lines
    first, last = line.offset + left * line.scale, line.offset + right * line.scale
    crossings = sorted(((line.box.right - first) / stretch.speed, (line.box.left - last) / stretch.speed))
    start, end = (min(max(stretch.start + crossing, stretch.start), stretch.end) for crossing in crossings)
    own_line = replace(line, width=right - left, offset=first + stretch.speed * (start - stretch.start))
    is_cut = left == 0 or right == line.width
    return replace(stretch, start=start, end=end, lines=(own_line,), is_cut=is_cut, id=None if left else stretch.id)
