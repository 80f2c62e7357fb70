"""Turn one channel's samples into passages."""

from ...core.records.samples import Sample
from ...core.wording import is_part_of
from .captions import Caption, CaptionTracker
from .crawls.crawl import Crawl
from .crawls.crawl_items import CrawlItems
from .line_tracker import LineTracker
from .records import FindLines, SeenPassage, Wordings
from .standing import StandingLine

_LONGEST_STEP = 6.0


class Tracker:
    def __init__(self, wordings: Wordings) -> None:
        self._wordings = wordings
        self._lines, self._captions = LineTracker(wordings), CaptionTracker()
        self._items: dict[Crawl, CrawlItems] = {}
        self._recent_items: list[SeenPassage] = []
        self._previous: Sample | None = None

    @property
    def lines_seen(self) -> int:
        """In the last sample."""
        return self._lines.lines_seen

    def update(self, sample: Sample, find_lines: FindLines) -> list[SeenPassage]:
        """Take in a sample, and return the passages that are now over."""
        over = [] if self._follows_on(sample) else self.close()
        self._lines.update(sample, find_lines)
        self._previous = sample
        items = self._update_crawls()
        self._recent_items = [item for item in self._recent_items if sample.time - item.end < _LONGEST_STEP] + items
        captions = self._captions.update(sample, self._lines.standing)
        return over + items + [caption for caption in captions if not self._is_end_of_a_crawl(caption)]

    def on_screen(self, refresh: bool = True, scan: bool = True) -> list[SeenPassage]:
        """The passages that are not over. Without `refresh`, a caption changes only as it grows or settles."""
        captions = [
            caption.seen(refresh=refresh) for caption in self._captions.captions if not self._may_crawl(caption)
        ]
        return captions + [passage for items in self._items.values() for passage in items.on_screen(scan)]

    def follows(self, key: str) -> bool:
        """Whether the caption of this key is still followed, even if it is not given as on screen."""
        return key in self._captions.keys

    def has_arrival(self, since: float) -> bool:
        """Whether a caption that began after this time has come to rest."""
        return any(caption.start > since and caption.has_stood_still for caption in self._captions.captions)

    def close(self) -> list[SeenPassage]:
        over = [caption for caption in self._captions.close() if not self._is_end_of_a_crawl(caption)]
        over += [passage for items in self._items.values() for passage in items.close()]
        self._lines, self._items, self._recent_items, self._previous = LineTracker(self._wordings), {}, [], None
        return over

    def _follows_on(self, sample: Sample) -> bool:
        last = self._previous
        if last is None or last.picture.shape != sample.picture.shape:
            return False
        return 0 < sample.time - last.time < _LONGEST_STEP

    def _update_crawls(self) -> list[SeenPassage]:
        over: list[SeenPassage] = []
        for crawl in [crawl for crawl in self._items if crawl not in self._lines.crawls]:
            over += self._items.pop(crawl).close()
        for crawl in self._lines.crawls:
            if crawl.is_confirmed and crawl not in self._items:
                self._items[crawl] = CrawlItems(crawl, self._wordings)
                self._captions.forget_glimpses_of(crawl)
        return over + [passage for items in self._items.values() for passage in items.finished()]

    def _is_end_of_a_crawl(self, caption: SeenPassage) -> bool:
        """The first and last words of a crawl are too few to be followed, and pass for a caption that is seen once."""
        if not caption.is_cut or len(caption.lines) > 1:
            return False
        box = caption.lines[0].box
        items = [item for item in self._recent_items if item.lines[0].box.shared_height(box) > box.height / 2]
        items += [
            item
            for crawl, own in self._items.items()
            if crawl.window.shared_height(box) > box.height / 2
            for item in own.on_screen()
        ]
        wording_of = self._wordings.wording_of
        return any(is_part_of(wording_of(caption.strips[0]), wording_of(item.strips[0])) for item in items)

    def _may_crawl(self, caption: Caption) -> bool:
        """A line that was seen only once may be several items of a crawl, which must not pass for one passage."""
        return not caption.has_stood_still and any(self._looks_like_a_crawl(line) for line in caption.block)

    def _looks_like_a_crawl(self, line: StandingLine) -> bool:
        if line.samples > 1 or self._previous is None:
            return False
        margin = min(line.box.left, self._previous.picture.shape[1] - line.box.right)
        return margin < line.box.height / 2 or bool(self._wordings.separators_in(line.first_strip))
