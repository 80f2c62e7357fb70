"""Turn one channel's samples into captions."""

from functools import reduce

import numpy as np

from ..core.records import Box, Caption, Sample
from .crawl import Crawl
from .lines import find_lines
from .standing import SameText, Standing
from .strips import surround

_LONGEST_STEP = 6.0


class Tracker:
    """A line in doubt starts a new caption. That costs a second match, whereas a wrong join would lose words."""

    def __init__(self, same_text: SameText | None = None) -> None:
        self._same_text = same_text
        self._standing: list[Standing] = []
        self._crawls: list[Crawl] = []
        # What a crawl was taken for before its third sample confirms it.
        self._instead: dict[Crawl, list[Standing]] = {}
        self._previous: Sample | None = None
        self.lines_seen = 0

    def update(self, sample: Sample, lines: list[Box] | None = None) -> list[Caption]:
        """Take in a sample, with its lines if they have been found, and return the captions that are now over."""
        over = [] if self._follows_on(sample) else self.close()
        lines = find_lines(sample.picture, sample.interlaced) if lines is None else lines
        self.lines_seen = len(lines)
        lines, gone = self._advance_standing(sample, lines)
        lines = self._advance_crawls(sample, lines, over)
        lines, gone = self._start_crawls(sample, lines, gone)
        self._standing += [Standing(_key(sample, line), sample, line) for line in lines if not self._is_held(line)]
        self._previous = sample
        return over + [track.caption() for track in gone]

    def open_captions(self) -> list[Caption]:
        captions = [track.caption() for track in self._standing]
        return captions + [caption for crawl in self._crawls for caption in self._captions_of(crawl)]

    def close(self) -> list[Caption]:
        over = self.open_captions()
        self._standing, self._crawls, self._instead, self._previous = [], [], {}, None
        return over

    def _follows_on(self, sample: Sample) -> bool:
        last = self._previous
        return (
            last is not None
            and last.picture.shape == sample.picture.shape
            and 0 < sample.time - last.time < _LONGEST_STEP
        )

    def _is_held(self, line: Box) -> bool:
        return any(track.holds(line) for track in self._standing)

    def _advance_standing(self, sample: Sample, lines: list[Box]) -> tuple[list[Box], list[Standing]]:
        kept: list[Standing] = []
        gone: list[Standing] = []
        for track in self._standing:
            here = [line for line in lines if track.line.in_row_with(line) and track.line.shared_width(line) > 0]
            in_place = any(track.holds(line) and line.width > 0.8 * track.line.width for line in here)
            (kept if track.advance(sample, self._same_text if in_place else None) else gone).append(track)
        # Where the detector first saw a line in pieces and now sees it whole, the whole takes over.
        pieces = [piece for piece in kept if any(o.start > piece.start and o.holds(piece.line) for o in kept)]
        self._standing = [track for track in kept if track not in pieces]
        return [line for line in lines if not self._is_held(line)], gone + pieces

    def _advance_crawls(self, sample: Sample, lines: list[Box], over: list[Caption]) -> list[Box]:
        for crawl in self._crawls[:]:
            row = _row_through(crawl.window, lines)
            if row and crawl.advance(sample, _reach(row, sample)):
                self._instead.pop(crawl, None)
                over += crawl.finished_stretches()
                lines = [line for line in lines if line not in row] + _beside(crawl.window, row)
            else:
                over += self._captions_of(crawl)
                self._crawls.remove(crawl)
                self._instead.pop(crawl, None)
        return lines

    def _start_crawls(self, sample: Sample, lines: list[Box], gone: list[Standing]) -> tuple[list[Box], list[Standing]]:
        for line in sorted(lines, key=lambda line: -line.width):
            if self._previous is None or line not in lines or line.width < 5 * line.height:
                continue
            row = _row_through(line, lines)
            reach = _reach(row, sample)
            before = [track for track in gone if track.line.in_row_with(line) and track.line.shared_width(reach) > 0]
            if not before:
                continue
            reach = _reach(row + [track.line for track in before], sample)
            crawl = Crawl(_key(self._previous, reach), self._previous, reach)
            if crawl.advance(sample, reach):
                glimpses = [track for track in before if track.samples == 1]
                self._crawls.append(crawl)
                self._instead[crawl] = glimpses + [Standing(_key(sample, one), sample, one) for one in row]
                gone = [track for track in gone if track not in glimpses]
                lines = [one for one in lines if one not in row]
        return lines, gone

    def _captions_of(self, crawl: Crawl) -> list[Caption]:
        if crawl in self._instead:
            return [track.caption() for track in self._instead[crawl]]
        return [crawl.open_stretch()]


def _key(sample: Sample, line: Box) -> str:
    """The same for the same line when a source is read again."""
    return f"{sample.time:.2f}@{line.left},{line.top},{line.width}"


def _row_through(seed: Box, lines: list[Box]) -> list[Box]:
    """The lines in a box's row that it reaches over short gaps."""
    row, span = [], seed
    for line in sorted(filter(seed.in_row_with, lines), key=lambda line: -seed.shared_width(line)):
        if span.shared_width(line) > -4 * seed.height:
            row.append(line)
            span = span.union(line)
    return row


def _reach(row: list[Box], sample: Sample) -> Box:
    """The strip that covers a row of lines, at their typical height."""
    total = sum(line.width for line in row)
    top, bottom = (round(sum(line[edge] * line.width for line in row) / total) for edge in (1, 3))
    return surround(reduce(Box.union, row)._replace(top=top, bottom=bottom), sample.picture)


def _beside(window: Box, row: list[Box]) -> list[Box]:
    """The parts of a row that stand still at either end of a crawl, such as its label."""
    parts = [line._replace(right=min(line.right, window.left)) for line in row]
    parts += [line._replace(left=max(line.left, window.right)) for line in row]
    return [part for part in parts if part.width > 1.2 * part.height]


def warm_up_tracking() -> None:
    """Follow a made-up crawl, since on a first run compiling the kernels would hold up live frames."""
    noise, tracker = np.random.default_rng(0).integers(0, 255, (32, 256), np.uint8), Tracker()
    find_lines(noise)
    for second in range(3):
        tracker.update(Sample(second, np.roll(noise, -20 * second, 1), interlaced=True), [Box(0, 4, 256, 28)])
