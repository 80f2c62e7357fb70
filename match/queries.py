"""Answer queries within one caption, or within one item of a crawl."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import inf
from typing import NamedTuple

import numpy as np

from ..core.records import Box, Span, Track
from ..query.grammar import Query, evidence, terms_in
from .language.lexicon import Lexicon
from .learned.features import COLUMN_WIDTH
from .learned.reader import Label, Reading
from .learned.watchlist import Sighting, Watchlist
from .lessons import Lessons
from .looks import name_of

_BETWEEN_ITEMS = 46  # strip pixels from one glyph's middle to the next's


class Answer(NamedTuple):
    name: str
    sighting: Sighting
    span: Span
    box: Box
    item: tuple[float, float]
    """The columns between which the caption or the crawl's item lies."""

    @property
    def pixels(self) -> tuple[float, float]:
        return self.item[0] * COLUMN_WIDTH, self.item[1] * COLUMN_WIDTH

    @property
    def label(self) -> Label:
        keyword, left, right, _ = self.sighting
        return Label(name_of(keyword).lower(), round(left / COLUMN_WIDTH), round(right / COLUMN_WIDTH))


def item_edges(caption: Track, reading: Reading) -> list[float]:
    """A crawl's items are parted by stretches without a letter, such as a bullet and its spaces."""
    glyphs = reading.lattice.glyph_columns
    wide = np.flatnonzero((np.diff(glyphs) * COLUMN_WIDTH > _BETWEEN_ITEMS) & caption.may_be_moving)
    return [-inf, *((glyphs[after] + glyphs[after + 1]) / 2 for after in wide), inf]


def item_around(caption: Track, reading: Reading, pixel: float) -> tuple[float, float]:
    edges = item_edges(caption, reading)
    after = int(np.searchsorted(edges, pixel / COLUMN_WIDTH))
    return edges[after - 1], edges[after]


class Queries:
    def __init__(self, queries: Mapping[str, Query], lexicon: Lexicon, lessons: Lessons) -> None:
        self._queries, self._lessons = queries, lessons
        self._asking_for: dict[str, list[str]] = defaultdict(list)
        for name, query in queries.items():
            for term in terms_in(query):
                self._asking_for[term].append(name)
        self.watchlist = Watchlist(list(self._asking_for), lexicon)

    def answers(self, caption: Track, reading: Reading, channel: str) -> Iterator[Answer]:
        found = self.watchlist.find(reading)
        sightings = [one for one in found if not self._lessons.rejects(one, reading.lattice, channel)]
        edges = item_edges(caption, reading) if sightings else []
        items: dict[int, dict[str, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
        for sighting in sightings:
            middle = (sighting.left + sighting.right) / 2 / COLUMN_WIDTH
            items[int(np.searchsorted(edges, middle))][sighting.keyword].append(sighting)
        fields = {"channel": channel, "kind": "crawl" if caption.speed else "caption"}
        for item, seen in items.items():
            for name in dict.fromkeys(name for term in seen for name in self._asking_for[term]):
                for sighting in evidence(self._queries[name], seen, fields) or ():
                    span, box = caption.place(sighting.left, sighting.right)
                    yield Answer(name, sighting, span, box, (edges[item - 1], edges[item]))
