"""Join the hits of one keyword that follow each other closely into one appearance."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf

from .records import Hit

LONGEST_BREAK = 3.0


def _key(hit: Hit) -> tuple[str, str, int | None, str]:
    return hit.source, hit.channel, hit.page, hit.keyword


def joined(hits: Iterable[Hit]) -> list[Hit]:
    """One hit for each appearance, with its first place and its best score, in order of time."""
    appearances: list[Hit] = []
    latest: dict[object, int] = {}
    for hit in sorted(hits, key=lambda hit: (hit.page or 0, hit.start, hit.box.top, hit.box.left, hit.keyword)):
        key = _key(hit)
        if key in latest and hit.start <= (first := appearances[latest[key]]).end + LONGEST_BREAK:
            appearances[latest[key]] = replace(first, end=max(first.end, hit.end), score=max(first.score, hit.score))
        else:
            latest[key] = len(appearances)
            appearances.append(hit)
    return appearances


class Appearances:
    """Gives out each appearance of a source that is still being read, once nothing can lengthen it."""

    def __init__(self) -> None:
        self._waiting: list[Hit] = []
        self._given_until: dict[object, float] = {}

    def add(self, hits: Iterable[Hit]) -> None:
        self._waiting += (hit for hit in hits if hit.start > self._given_until.get(_key(hit), -inf))

    def over_by(self, time: float = inf) -> list[Hit]:
        """Everything seen up to `time` must have been added, captions still on screen too."""
        appearances = joined(self._waiting)
        over = [hit for hit in appearances if hit.end + 2 * LONGEST_BREAK < time]
        self._waiting = [hit for hit in appearances if hit.end + 2 * LONGEST_BREAK >= time]
        self._given_until |= {_key(hit): hit.end + LONGEST_BREAK for hit in over}
        return over
