"""Follow blocks of standing lines as passages, through sliding in, typing in, blinking and sliding out."""

from functools import reduce
from operator import is_

from ...core.arrays import Grey
from ...core.records.passages import Line
from ...core.records.samples import Box, Sample
from ...core.wording import is_part_of, is_same_wording
from .blocks import Block, blocks_of, share_a_plate
from .crawls.crawl import Crawl
from .records import SeenPassage
from .standing import MOST_AVERAGED, StandingLine

_LONGEST_BREAK = 3.0
_LONGEST_ARRIVAL = 2.0  # the seconds that a part of a caption may stand before the rest comes
_LONGEST_EXIT = 2.5


class Caption:
    """A standing passage. It is shown by the clearest of the blocks in which it has been seen."""

    def __init__(self, key: str, block: Block, start: float, is_remnant: bool) -> None:
        self.key, self.start = key, start
        self._is_remnant = is_remnant
        self._revision = 0
        self._lines: tuple[Line, ...] = ()
        self._strips: tuple[Grey, ...] = ()
        self.grow(block)

    @property
    def has_stood_still(self) -> bool:
        return self.end > self._grown_at

    @property
    def is_arriving(self) -> bool:
        return self.end - self._grown_at <= _LONGEST_ARRIVAL

    @property
    def is_leaving(self) -> bool:
        """It is only what is left of another caption, which may be sliding out."""
        return self._is_remnant and self.end - self.start < _LONGEST_EXIT

    def grow(self, block: Block) -> None:
        """Take a block that says more."""
        self.wording = wording_of(block)
        self.end = self._grown_at = max(line.end for line in block)
        self.block = self._clearest = block
        self._shown_clarity = 0
        self._show_clearest()

    def stay(self, block: Block) -> None:
        """Take a block that says the same."""
        self.block, self.end = block, max(line.end for line in block)
        if _clarity(block) > _clarity(self._clearest):
            self._clearest = block

    def seen(self, is_final: bool = False, refresh: bool = True) -> SeenPassage:
        """Unless it is to `refresh`, it keeps its strips and its revision until they can get no clearer."""
        is_settled = is_final or _clarity(self._clearest) == MOST_AVERAGED
        if refresh or is_settled:
            self._show_clearest()
        return SeenPassage(
            key=self.key,
            revision=self._revision,
            start=self.start,
            end=self.end,
            lines=self._lines,
            strips=self._strips,
            is_whole=is_final or self.has_stood_still,
            is_cut=is_final and not self.has_stood_still,
        )

    def _show_clearest(self) -> None:
        if _clarity(self._clearest) <= self._shown_clarity:
            return
        self._shown_clarity = _clarity(self._clearest)
        strips = tuple(line.strip for line in self._clearest)
        if len(strips) != len(self._strips) or not all(map(is_, strips, self._strips, strict=True)):
            self._revision += 1
            self._lines, self._strips = tuple(line.line for line in self._clearest), strips


class CaptionTracker:
    def __init__(self) -> None:
        self._captions: list[Caption] = []
        self._same_plate: dict[tuple[StandingLine, StandingLine], bool] = {}

    @property
    def captions(self) -> list[Caption]:
        """Those on screen, and those that have only just gone and may come back."""
        return [caption for caption in self._captions if not caption.is_leaving]

    @property
    def keys(self) -> set[str]:
        return {caption.key for caption in self._captions}

    def update(self, sample: Sample, lines: list[StandingLine]) -> list[SeenPassage]:
        """Take in the lines that stand in a sample, and return the passages that are now over."""
        blocks = self._blocks_in(sample, [line for line in lines if line.wording])
        absent = [caption for caption in self._captions if caption.block not in blocks]
        standing = {caption.block: caption for caption in self._captions if caption not in absent}
        for block in sorted(blocks, key=lambda block: -len(wording_of(block))):
            if block in standing:
                standing[block].stay(block)
            else:
                self._take_new(block, absent, sample.time)
        return self._end([caption for caption in absent if sample.time - caption.end > _LONGEST_BREAK])

    def forget_glimpses_of(self, crawl: Crawl) -> None:
        """The first samples of a crawl were taken for captions."""

        def is_glimpse(line: StandingLine) -> bool:
            is_in_window = line.box.in_row_with(crawl.window) and line.box.shared_width(crawl.window) > 0
            return line.samples == 1 and line.start >= crawl.born and is_in_window

        glimpses = [one for one in self._captions if one.start >= crawl.born and any(map(is_glimpse, one.block))]
        self._captions = [caption for caption in self._captions if caption not in glimpses]

    def close(self) -> list[SeenPassage]:
        return self._end(self._captions)

    def _end(self, captions: list[Caption]) -> list[SeenPassage]:
        self._captions = [caption for caption in self._captions if caption not in captions]
        return [caption.seen(is_final=True) for caption in captions if not caption.is_leaving]

    def _blocks_in(self, sample: Sample, lines: list[StandingLine]) -> list[Block]:
        """Each pair of lines is looked at once, so that a block does not change with what passes behind it."""
        known, self._same_plate = self._same_plate, {}

        def belong_together(upper: StandingLine, lower: StandingLine) -> bool:
            pair = upper, lower
            self._same_plate[pair] = known[pair] if pair in known else share_a_plate(sample, upper, lower)
            return self._same_plate[pair]

        return blocks_of(lines, belong_together)

    def _take_new(self, block: Block, absent: list[Caption], time: float) -> None:
        """A caption that the block goes on from is taken out of `absent`."""
        wording = wording_of(block)
        near = [caption for caption in reversed(absent) if _are_near(caption.block, block)]
        same = [caption for caption in near if is_same_wording(caption.wording, wording)]
        parts = [one for one in near if one not in same and one.is_arriving and _is_part(one.block, block)]
        if same:
            caption = min(same, key=lambda caption: caption.start)
            caption.stay(block)
        elif parts:
            caption = min(parts, key=lambda caption: (caption.is_leaving, caption.start))
            caption.grow(block)
        else:
            self._start(block, near, time)
            return
        absent.remove(caption)
        for part in parts:
            if part is not caption:
                absent.remove(part)
                self._captions.remove(part)

    def _start(self, block: Block, near: list[Caption], time: float) -> None:
        is_remnant = any(_is_part(block, caption.block) for caption in near)
        shares_a_line = any(line in caption.block for caption in near for line in block)
        start = time if shares_a_line else max(line.start for line in block)
        box = _box_of(block)
        self._captions.append(Caption(f"{start:.2f}@{box.left},{box.top},{box.width}", block, start, is_remnant))


def wording_of(block: Block) -> str:
    return "".join(line.wording for line in block)


def _is_part(part: Block, whole: Block) -> bool:
    """While a block slides sideways, each of its lines lacks an end."""
    if is_part_of(wording_of(part), wording_of(whole)):
        return True
    return len(part) > 1 and all(any(is_part_of(one.wording, other.wording) for other in whole) for one in part)


def _box_of(block: Block) -> Box:
    return reduce(Box.union, (line.box for line in block))


def _clarity(block: Block) -> int:
    """How many samples its least averaged line is the mean of."""
    return min(MOST_AVERAGED, *(line.samples for line in block))


def _are_near(one: Block, other: Block) -> bool:
    """In the same row, or no more than two lines above or below."""
    first, second = _box_of(one), _box_of(other)
    size = min(one[0].box.width, one[0].box.height)
    return first.shared_height(second) > 0 or (
        first.shared_width(second) > 0 and -first.shared_height(second) < 2 * size
    )
