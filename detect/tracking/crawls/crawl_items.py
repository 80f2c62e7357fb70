"""Cut a crawl's tape into its items, each of which is a passage."""

from bisect import insort
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from ...strips import LINE_HEIGHT
from ..records import SeenPassage, Wordings
from ..strokes import power, strokes
from .crawl import Crawl
from .separators import Lookalike, Template

# All are in columns of the tape.
_SCANNED_EVERY, _SCANNED_TWICE = 30 * LINE_HEIGHT, 6 * LINE_HEIGHT
_WITHOUT_CONTEXT = 2 * LINE_HEIGHT  # at the start of a scan
_LONGEST_ITEM, _SEARCHED_FOR_A_BREAK = 110 * LINE_HEIGHT, 20 * LINE_HEIGHT
_SHORTEST_ITEM = LINE_HEIGHT // 2
_SAME_PLACE = _WORD_GAP = 7

_CONFIRMATIONS = 2


@dataclass(frozen=True)
class _Separator:
    """One item ends at `left`, and the next begins at `right`."""

    left: int
    right: int
    name: int
    """Of the next item. It stays when the separator is placed better."""
    is_forced: bool = False
    """The text goes on across it."""
    is_early: bool = False
    """No regular scan has placed it yet."""


class CrawlItems:
    """The tape is scanned in stretches, once each, and those scans place the separators for good.

    A reading changes with the very columns at which its picture is cut. So where an item is asked for early, as it
    is live, the separators that were found for that are placed again by the regular scan.

    Most crawls repeat one separator. Once that is known, a scan reads only the places that look like it, and after
    two such readings it takes the very same picture on trust. Any other separator is found when the item that holds
    it is read, and the next scan then reads everything again.
    """

    def __init__(self, crawl: Crawl, wordings: Wordings) -> None:
        self.crawl, self._wordings = crawl, wordings
        self._separators = [_Separator(0, 0, 0, is_forced=True)]
        self._scanned_until = 0
        self._template: Template | None = None
        self._confirmations = 0

    def finished(self) -> list[SeenPassage]:
        """The items that have scrolled out of sight since the last call."""
        if self.crawl.end_column - self._scanned_until >= _SCANNED_EVERY:
            self._scan()
        settled = min(self.crawl.first_visible_column, self._next_scan_start)
        ends = [one for one in self._separators[1:] if one.left <= settled and not one.is_early]
        if not ends:
            return []
        self._split_items(until=ends[-1].left)
        count = sum(separator.left <= ends[-1].left for separator in self._separators[1:])
        passages = self._passages(is_final=True, count=count)
        self._separators = self._separators[count:]
        self.crawl.drop_before(min(self._separators[0].right, settled))
        return passages

    def on_screen(self, scan: bool = True) -> list[SeenPassage]:
        """Unless it is to `scan`, the last one may still hold a separator."""
        if scan:
            for left, right in self._separators_in(self._separators[-1].right, self.crawl.end_column, is_early=True):
                self._separators.append(_Separator(left, right, right, is_early=True))
        return self._passages(is_final=False)

    def close(self) -> list[SeenPassage]:
        self._scan()
        self._split_items(until=self.crawl.end_column)
        return self._passages(is_final=True)

    @property
    def _next_scan_start(self) -> int:
        return max(self._scanned_until - _SCANNED_TWICE, 0)

    def _scan(self) -> None:
        start, end = self._next_scan_start, self.crawl.end_column
        if end <= self._scanned_until:
            return
        self._scanned_until = end
        tape = self.crawl.tape_between(start, end)
        places = self._template.lookalikes_in(tape) if self._template else [Lookalike(0, end - start, None)]
        for first, last, same in places:
            if same and self._confirmations >= _CONFIRMATIONS:
                self._place(start + same[0], start + same[1], is_left_sure=True)
                continue
            for left, right in self._separators_in(start + first, start + last):
                self._place(left, right, is_left_sure=left > start + first + _WITHOUT_CONTEXT)
                self._confirmations += same is not None
                if self._template is None:
                    self._template, self._confirmations = Template(tape, left - start, right - start), 0
        if self._template is not None and end - self._regular[-1].right > _LONGEST_ITEM:
            self._split(self._regular[-1].right, end)
        if end - self._regular[-1].right > _LONGEST_ITEM:
            self._break_between_words(end)

    @property
    def _regular(self) -> list[_Separator]:
        return [one for one in self._separators if not one.is_early]

    def _split_items(self, until: int) -> None:
        """Of those that end by this column. They are about to be read anyway, and the reader remembers them."""
        for before, after in zip_longest(self._regular, self._regular[1:]):
            end = after.left if after else self.crawl.end_column
            if end <= until:
                self._split(before.right, end)

    def _split(self, first: int, end: int) -> None:
        for left, right in self._separators_in(first, end):
            self._place(left, right, is_left_sure=True)
            self._template = None

    def _separators_in(self, first: int, end: int, is_early: bool = False) -> list[tuple[int, int]]:
        if end - first < _WITHOUT_CONTEXT:
            return []
        strip = self.crawl.strip_of(first, end)
        if is_early:
            found = self._wordings.early_separators_in(strip, self.crawl.place_of(first, end))
        else:
            found = self._wordings.separators_in(strip)
        if self.crawl.is_mirrored:
            return [(end - right, end - left) for left, right in reversed(found)]
        return [(first + left, first + right) for left, right in found]

    def _place(self, left: int, right: int, is_left_sure: bool) -> None:
        """Add a separator, in the place of any that were found there before."""
        earlier = [one for one in self._separators if one.right < left - _SAME_PLACE]
        later = [one for one in self._separators if one.left > right + _SAME_PLACE]
        same = self._separators[len(earlier) : len(self._separators) - len(later)]
        if same and not is_left_sure:
            left = same[0].left
        self._separators = [*earlier, _Separator(left, right, same[-1].name if same else right), *later]

    def _break_between_words(self, end: int) -> None:
        """Some crawls never pause."""
        first = end - _SEARCHED_FOR_A_BREAK
        edges = power(np.diff(strokes(self.crawl.tape_between(first, end - _SCANNED_TWICE)), axis=1), _WORD_GAP)
        gap = first + int(edges.argmin())
        forced = _Separator(gap + _WORD_GAP, gap - _WORD_GAP, gap, is_forced=True)
        insort(self._separators, forced, key=lambda one: one.right)

    def _passages(self, is_final: bool, count: int | None = None) -> list[SeenPassage]:
        """The first so many items, or all."""
        passages = []
        for before, after in list(zip_longest(self._separators, self._separators[1:]))[:count]:
            first, end = before.right, min(after.left, self.crawl.end_column) if after else self.crawl.end_column
            if end - first < _SHORTEST_ITEM:
                continue
            span, line = self.crawl.course_of(first, end)
            passage = SeenPassage(
                key=f"{self.crawl.key}+{before.name}",
                revision=2 * self.crawl.steps + is_final,
                start=span.start,
                end=span.end,
                lines=(line,),
                strips=(self.crawl.strip_of(first, end),),
                speed=self.crawl.speed,
                is_whole=is_final or after is not None,
                is_cut=before.is_forced or (after.is_forced if after else is_final),
                place=None if is_final or after else self.crawl.place_of(first, end),
            )
            passages.append(passage)
        return passages
