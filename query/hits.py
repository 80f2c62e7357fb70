"""Make hits from what was seen of a query in one passage."""

from collections.abc import Sequence
from typing import NamedTuple

from ..core.records.passages import Passage
from ..core.records.results import Hit
from ..core.records.samples import Box, Span
from ..core.times import utc
from .finder import Sighting
from .hit_ids import id_of
from .questions import Found

LONGEST_BREAK = 3.0


class _Located(NamedTuple):
    span: Span
    box: Box
    sighting: Sighting


def hits_from(name: str, sightings: Sequence[Sighting], needs_all: bool, passage: Passage, text: str) -> list[Found]:
    """One hit, unless a word leaves the screen and comes again within a long item of a crawl.

    If the query `needs_all` its terms, it is only as sure as the least sure of them.
    """
    located = sorted((_located(sighting, passage) for sighting in sightings), key=_first_and_surest)
    stays: list[list[_Located]] = []
    for one in located:
        if stays and (needs_all or one.span.start <= max(other.span.end for other in stays[-1]) + LONGEST_BREAK):
            stays[-1].append(one)
        else:
            stays.append([one])
    return [_hit(name, stay, needs_all, passage, text) for stay in stays]


def _located(sighting: Sighting, passage: Passage) -> _Located:
    return _Located(*passage.locate(sighting.match.extents[0]), sighting)


def _first_and_surest(one: _Located) -> tuple[float, bool, int, float, int]:
    """Of words that come together, one that stands as it was asked for goes before another form of it."""
    asked, match = one.sighting
    line, left, _ = match.extents[0]
    return one.span.start, match.term.text != asked.text, line, -round(match.score, 1), left


def _hit(name: str, stay: Sequence[_Located], needs_all: bool, passage: Passage, text: str) -> Found:
    origin, (first_span, box, (asked, match)) = passage.origin, stay[0]
    start, end = first_span.start, max(one.span.end for one in stay)
    scores: dict[object, float] = {}
    for one in stay:
        scores[one.sighting.asked] = max(scores.get(one.sighting.asked, 0), one.sighting.match.score)
    typed = name.strip('"')
    hit = Hit(
        source=origin.source,
        channel=origin.channel,
        keyword=name,
        start=start,
        end=end,
        score=min(scores.values()) if needs_all else max(scores.values()),
        box=box,
        at=utc(origin.zero + start) if origin.is_dated else None,
        page=passage.page,
        caption=text,
        matched=match.term.text if match.term.text != typed else None,
        id=id_of(passage, match.extents[0]),
        kind=passage.kind,
        programme=passage.programme,
        term=asked.text if asked.text != typed else None,
    )
    extents = tuple(dict.fromkeys(extent for one in stay for extent in one.sighting.match.extents))
    terms = tuple(dict.fromkeys(one.sighting.asked.text for one in stay))
    return Found(hit, Span(origin.zero + start, origin.zero + end), passage, extents, origin, terms=terms)
