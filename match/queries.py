"""Answer queries within one caption, or within one item of a crawl."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import inf
from typing import NamedTuple

import numpy as np

from ..core.query import Query, evidence, terms_in
from ..core.records import Box, Span, Track
from .decision import THRESHOLD
from .features import COLUMN_WIDTH
from .lexicon import Lexicon
from .reader import Label, Reading
from .watchlist import Sighting, Watchlist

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
        return Label(keyword.lower(), round(left / COLUMN_WIDTH), round(right / COLUMN_WIDTH))


def item_edges(caption: Track, reading: Reading) -> list[float]:
    """A crawl's items are parted by stretches without a letter, such as a bullet and its spaces."""
    glyphs = reading.lattice.glyph_columns
    wide = np.flatnonzero((np.diff(glyphs) * COLUMN_WIDTH > _BETWEEN_ITEMS) & bool(caption.speed))
    return [-inf, *((glyphs[after] + glyphs[after + 1]) / 2 for after in wide), inf]


class Queries:
    def __init__(self, queries: Mapping[str, Query], lexicon: Lexicon, threshold: float = THRESHOLD) -> None:
        self._queries = queries
        self._asking_for: dict[str, list[str]] = defaultdict(list)
        for name, query in queries.items():
            for term in terms_in(query):
                self._asking_for[term].append(name)
        self.watchlist = Watchlist(list(self._asking_for), lexicon, threshold)

    def answers(self, caption: Track, reading: Reading, channel: str) -> Iterator[Answer]:
        sightings = self.watchlist.find(reading)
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
