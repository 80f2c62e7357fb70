"""Join the hits of one keyword that follow each other closely into one appearance."""

from collections.abc import Iterable
from dataclasses import replace

from .records import Hit

LONGEST_BREAK = 3.0


def joined(hits: Iterable[Hit]) -> list[Hit]:
    """One hit for each appearance, with its first place and its best score, in order of time."""
    appearances: list[Hit] = []
    latest: dict[tuple[str, str, int | None, str], int] = {}
    for hit in sorted(hits, key=lambda hit: (hit.page or 0, hit.start, hit.box.top, hit.box.left, hit.keyword)):
        key = hit.source, hit.channel, hit.page, hit.keyword
        if key in latest and hit.start <= (first := appearances[latest[key]]).end + LONGEST_BREAK:
            appearances[latest[key]] = replace(first, end=max(first.end, hit.end), score=max(first.score, hit.score))
        else:
            latest[key] = len(appearances)
            appearances.append(hit)
    return appearances
