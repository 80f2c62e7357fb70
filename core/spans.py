"""Arithmetic on periods."""

from collections.abc import Iterable

from .records.samples import Span


def united(spans: Iterable[Span], touching: float = 0.0) -> list[Span]:
    """In order, with those that overlap, or lie within `touching` seconds of each other, made one."""
    whole: list[Span] = []
    for span in sorted(spans):
        if whole and span.start <= whole[-1].end + touching:
            whole[-1] = Span(whole[-1].start, max(whole[-1].end, span.end))
        else:
            whole.append(span)
    return whole


def without(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """What is left of the spans outside the holes, in order."""
    left = []
    holes_ahead = [hole for hole in reversed(united(holes)) if hole.start < hole.end]
    for start, end in united(spans):
        while holes_ahead and holes_ahead[-1].start < end:
            hole = holes_ahead[-1]
            if start < hole.start:
                left.append(Span(start, hole.start))
            start = max(start, hole.end)
            if hole.end > end:  # it may cut the next span too
                break
            holes_ahead.pop()
        if start < end:
            left.append(Span(start, end))
    return left


def within(spans: Iterable[Span], bounds: Span) -> list[Span]:
    """The parts of the spans that lie inside the bounds."""
    clipped = (Span(max(start, bounds.start), min(end, bounds.end)) for start, end in spans)
    return [span for span in clipped if span.start < span.end]


def seconds_covered(spans: Iterable[Span]) -> float:
    """Each moment counts once, however many spans hold it."""
    return sum(end - start for start, end in united(spans))
