"""Cut a crawl's tape into its items, each of which is a passage."""

from dataclasses import dataclass

import numpy as np

from ..strips import LINE_HEIGHT
from .crawl import Crawl
from .records import SeenPassage, Wordings
from .strokes import power, strokes

_SCANNED_EVERY = 20 * LINE_HEIGHT  # columns, unless the items that are on screen are asked for
_UNSURE_END = LINE_HEIGHT  # text that is just scrolling in may be faded, and so look like a gap
_LONG_GAP = 2 * LINE_HEIGHT  # wider than any bullet: it ends an item before the next has come
_LONGEST_ITEM = 120 * LINE_HEIGHT
_SHORTEST_ITEM = LINE_HEIGHT // 2
_WORD_GAP = 7


@dataclass
class _Item:
    first: int
    end: int | None = None
    """None until the separator after it has been seen."""
    is_cut: bool = False


class CrawlItems:
    def __init__(self, crawl: Crawl, wordings: Wordings) -> None:
        self.crawl, self._wordings = crawl, wordings
        self._items = [_Item(0, is_cut=True)]
        self._scanned_until = 0

    def finished(self) -> list[SeenPassage]:
        """The items that have scrolled out of sight since the last call."""
        if self.crawl.end_column - self._scanned_until >= _SCANNED_EVERY:
            self._scan()
        gone = [item for item in self._items if item.end is not None and item.end <= self.crawl.first_visible_column]
        passages = self._passages_of(gone, is_final=True)
        if gone:
            self._items = self._items[len(gone) :]
            self.crawl.drop_before(min(self._items[0].first, self.crawl.first_visible_column))
        return passages

    def on_screen(self) -> list[SeenPassage]:
        self._scan()
        return self._passages_of(self._items, is_final=False)

    def close(self) -> list[SeenPassage]:
        self._scan()
        return self._passages_of(self._items, is_final=True)

    def _scan(self) -> None:
        """Look for separators in the last item, which is the only one that is still growing."""
        first, end = self._items[-1].first, self.crawl.end_column
        if end == self._scanned_until or end - first < 2 * _UNSURE_END:
            return
        self._scanned_until = end
        separators = self._wordings.separators_in(self.crawl.strip_of(first, end))
        if self.crawl.is_mirrored:
            separators = [(end - first - right, end - first - left) for left, right in reversed(separators)]
        sure_end = end - _UNSURE_END
        for left, right in separators:
            # A letter that is half in sight reads as nothing, so a separator that reaches the end may hide one.
            if first + right <= sure_end or first + left <= sure_end - _LONG_GAP:
                self._items[-1].end = first + left
                self._items.append(_Item(min(first + right, sure_end)))
        if end - self._items[-1].first > _LONGEST_ITEM:
            self._break_between_words(end)

    def _break_between_words(self, end: int) -> None:
        """Some crawls never pause."""
        first = end - _SCANNED_EVERY
        strip = self.crawl.strip_of(first, end - _UNSURE_END)
        edges = power(np.diff(strokes(strip[:, ::-1] if self.crawl.is_mirrored else strip), axis=1), _WORD_GAP)
        gap = first + int(edges.argmin())
        self._items[-1].end, self._items[-1].is_cut = gap + _WORD_GAP, True
        self._items.append(_Item(gap - _WORD_GAP, is_cut=True))

    def _passages_of(self, items: list[_Item], is_final: bool) -> list[SeenPassage]:
        passages = []
        for item in items:
            end = self.crawl.end_column if item.end is None else min(item.end, self.crawl.end_column)
            if end - item.first < _SHORTEST_ITEM:
                continue
            span, line = self.crawl.course_of(item.first, end)
            passage = SeenPassage(
                key=f"{self.crawl.key}+{item.first}",
                revision=2 * self.crawl.steps + is_final,
                start=span.start,
                end=span.end,
                lines=(line,),
                strips=(self.crawl.strip_of(item.first, end),),
                speed=self.crawl.speed,
                is_whole=is_final or item.end is not None,
                is_cut=item.is_cut or (is_final and item.end is None),
                is_settled=is_final,
            )
            passages.append(passage)
        return passages
