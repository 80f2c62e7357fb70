"""Tell which of a sample's lines stand as before, which are parts of a crawl, and which are new."""

from collections import deque
from functools import reduce

from ...core.records.samples import Box, Sample
from ..strips import is_vertical, surround
from .crawls.crawl import Crawl
from .crawls.headroom import with_headroom
from .plates import plate_edges_in, split_at
from .records import FindLines, Wordings
from .standing import Look, StandingLine

_SHORTEST_CRAWL, _WIDEST_GAP_IN_A_CRAWL = 5, 4  # in heights
_NARROWEST_LABEL = 1.2
_REMEMBERED_EDGES = 32
_SEARCHED_WHOLE_EVERY = 6.0  # seconds. A very faint line, or a tiny one that touches another, may be found only then.


class LineTracker:
    """A line in doubt starts afresh. Passages join what was parted, whereas a wrong join would lose words."""

    def __init__(self, wordings: Wordings) -> None:
        self._wordings = wordings
        self.standing: list[StandingLine] = []
        self.crawls: list[Crawl] = []
        self._plate_edges = deque[Box](maxlen=_REMEMBERED_EDGES)
        self._crawl_lines: dict[Crawl, Box] = {}
        """The box round the ink of each confirmed crawl."""
        self._previous: Sample | None = None
        self.lines_seen = 0

    def update(self, sample: Sample, find_lines: FindLines) -> None:
        """Take in the next sample of an unbroken run."""
        looks = {line: line.look_at(sample) for line in self.standing}
        unchanged = [line.box for line, look in looks.items() if look.is_unchanged and not line.line.is_vertical]
        boxes = find_lines([] if self._is_search_due(sample) else [*unchanged, *self._crawl_lines.values()])
        self.lines_seen = len(boxes)
        gone = self._advance_standing(sample, looks, boxes)
        boxes = [box for box in boxes if not self._is_held(box)]
        boxes = self._advance_crawls(sample, boxes, find_lines)
        boxes = [piece for box in boxes for piece in self._split_at_plates(sample, box) if not self._is_held(piece)]
        self._start_crawls(sample, boxes, gone)
        for box in boxes:
            self._start_standing(sample, box)
        self._previous = sample

    def _is_search_due(self, sample: Sample) -> bool:
        """By the source's own time, so that a replay searches the same samples."""
        last = self._previous
        return last is None or last.time // _SEARCHED_WHOLE_EVERY != sample.time // _SEARCHED_WHOLE_EVERY

    def _is_held(self, box: Box) -> bool:
        return any(line.holds(box) for line in self.standing)

    def _split_at_plates(self, sample: Sample, box: Box) -> list[Box]:
        """An edge that cannot be made out in this sample still holds beside a line that has not changed."""
        edges = plate_edges_in(sample, box)
        self._plate_edges.extend(box._replace(left=edge, right=edge) for edge in edges)
        unchanged = [line.box for line in self.standing if line.is_covered_by(box)]
        for edge in reversed(self._plate_edges) if unchanged and not edges else ():
            is_inside = edge.in_row_with(box) and box.left + box.height < edge.left < box.right - box.height
            if is_inside and any(-2 * box.height < line.shared_width(edge) < 0 for line in unchanged):
                return split_at(box, [edge.left])
        return split_at(box, edges)

    def _advance_standing(
        self, sample: Sample, looks: dict[StandingLine, Look], boxes: list[Box]
    ) -> list[StandingLine]:
        """Returns those that have gone."""
        kept, gone = list[StandingLine](), list[StandingLine]()
        for line in self.standing:
            is_detected = any(line.is_covered_by(box) for box in boxes)
            (kept if line.advance(looks[line], sample.time, is_detected) else gone).append(line)
        self.standing = kept
        return gone

    def _start_standing(self, sample: Sample, box: Box) -> None:
        """Where the detector first saw a line in pieces and now sees it whole, the whole takes over."""
        if not self._is_held(box):
            line = StandingLine(sample, box, self._wordings)
            self.standing = [*(piece for piece in self.standing if not line.holds(piece.box)), line]

    def _advance_crawls(self, sample: Sample, boxes: list[Box], find_lines: FindLines) -> list[Box]:
        """Returns the boxes that are no part of a crawl."""
        going_on, assumed, self._crawl_lines = [], self._crawl_lines, {}
        for crawl in self.crawls:
            row = _row_through(crawl.window, boxes)
            if row and crawl.advance(sample, _band_of(row, sample)):
                going_on.append(crawl)
                boxes = [box for box in boxes if box not in row] + _beside(crawl.window, row)
                self._note_line(crawl, _line_of(row))
            elif assumed.get(crawl) in boxes:  # something else may stand where the crawl was taken to be
                found = [box for box in find_lines([]) if _overlap(box, crawl.window) and not self._is_held(box)]
                boxes = [box for box in boxes if not _overlap(box, crawl.window)] + found
        self.crawls = going_on
        return boxes

    def _note_line(self, crawl: Crawl, line: Box) -> None:
        line = line._replace(left=max(line.left, crawl.window.left), right=min(line.right, crawl.window.right))
        if line.width >= _SHORTEST_CRAWL * line.height:
            self._crawl_lines[crawl] = line

    def _start_crawls(self, sample: Sample, boxes: list[Box], gone: list[StandingLine]) -> None:
        """A new line may be one that has just gone, moved along. Until that is confirmed, it is followed as both."""
        free = sorted(boxes, key=lambda box: -box.width)
        for box in list(free):
            if self._previous is None or box not in free or box.width < _SHORTEST_CRAWL * box.height:
                continue
            row = _row_through(box, free)
            band = _band_of(row, sample)
            before = [line.box for line in gone if line.box.in_row_with(box) and line.box.shared_width(band) > 0]
            if not before:
                continue
            band = with_headroom(_band_of(row + before, sample), sample.picture)
            crawl = Crawl(self._previous, band)
            if crawl.advance(sample, band):
                self.crawls.append(crawl)
                free = [other for other in free if other not in row]


def _row_through(seed: Box, boxes: list[Box]) -> list[Box]:
    """The lines in a box's row that it reaches over short gaps."""
    row, reached = [], seed
    for box in sorted(filter(seed.in_row_with, boxes), key=lambda box: -seed.shared_width(box)):
        if not is_vertical(box) and reached.shared_width(box) > -_WIDEST_GAP_IN_A_CRAWL * seed.height:
            row.append(box)
            reached = reached.union(box)
    return row


def _overlap(one: Box, other: Box) -> bool:
    return one.shared_width(other) > 0 and one.shared_height(other) > 0


def _band_of(row: list[Box], sample: Sample) -> Box:
    """The area that covers a row of lines."""
    return surround(_line_of(row), sample.picture)


def _line_of(row: list[Box]) -> Box:
    """A row of lines as one, at their typical height."""
    total = sum(box.width for box in row)
    top = round(sum(box.top * box.width for box in row) / total)
    bottom = round(sum(box.bottom * box.width for box in row) / total)
    return reduce(Box.union, row)._replace(top=top, bottom=bottom)


def _beside(window: Box, row: list[Box]) -> list[Box]:
    """The parts of a row that stand still at either end of a crawl, such as its label."""
    parts = [box._replace(right=min(box.right, window.left)) for box in row]
    parts += [box._replace(left=max(box.left, window.right)) for box in row]
    return [part for part in parts if part.width > _NARROWEST_LABEL * part.height]
