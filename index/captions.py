"""List what was shown and said, in time order, with what a reader would skip folded away."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from math import inf
from typing import Self

from rapidfuzz.distance import Indel

from ..core.records.passages import SHOWN_KINDS, Kind, Passage
from ..core.records.samples import Box
from ..core.times import utc
from ..core.wording import DOUBT, clear_letters, is_same_passage
from ..query.hit_ids import id_of
from ..query.scope import Scope
from .search import scanned
from .store import Store

_LONGEST_FOLD = 1800.0
"""Seconds for which a caption is held back to take in its repeats. It bounds the memory that a listing needs."""
_FLICKER = 2.5
"""A caption that is back within these seconds never left."""
_LOGO_WORDS, _LOGO_SECONDS, _LOGO_BREAK = 3, 90.0, 600.0
_STANDING_SECONDS, _LOGO_LETTERS, _LOGO_LIKENESS, _SAME_BOX = 30.0, 12, 0.5, 0.6
_LOOKED_AT_FOR_EACH = 6

_CLEAR_DIGIT = re.compile(rf"\d(?!{re.escape(DOUBT)})")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d)?")
_CLOCK_WORD = re.compile(r"\b(?:[AaPp]\.?[Mm]|LIVE|UTC|GMT|MSK|[A-Z]{1,2}[SDE]T|[ECMP]T)\b")


@dataclass(frozen=True, slots=True)
class Caption:
    """A passage as it is listed. `start` and `end` count seconds from the source's first frame."""

    id: str
    source: str
    channel: str
    kind: Kind
    start: float
    end: float
    at: datetime | None
    programme: str | None
    box: Box
    text: str
    page: int | None = None
    repeats: int = 0
    """How many later passages were folded into this one."""

    @classmethod
    def of(cls, passage: Passage) -> Self:
        origin = passage.origin
        return cls(
            id=id_of(passage) or "",
            source=origin.source,
            channel=origin.channel,
            kind=passage.kind,
            start=passage.start,
            end=passage.end,
            at=utc(passage.aired.start) if origin.is_dated else None,
            programme=passage.programme,
            box=passage.box,
            text=passage.text,
            page=passage.page,
        )

    def to_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "id": self.id,
            "source": self.source,
            "channel": self.channel,
            "kind": self.kind,
            "start": round(self.start, 2),
            "end": round(self.end, 2),
            "at": self.at.isoformat(timespec="milliseconds") if self.at else None,
            "programme": self.programme,
            "box": list(self.box),
            "text": self.text,
            "repeats": self.repeats,
        }
        if self.page:
            fields["page"] = self.page
        return fields


def captions(store: Store, scope: Scope, everything: bool = False) -> Iterator[Caption]:
    """Every passage of the scope, oldest first. It streams."""
    passages = (one for one in scanned(store, scope, newest_first=False) if one.text)
    return map(Caption.of, passages) if everything else folded(passages)


def latest_captions(store: Store, scope: Scope, most: int, everything: bool = False) -> list[Caption]:
    """Newest first. Only so many passages are looked at, so it can be asked every few seconds."""
    newest = islice((one for one in scanned(store, scope) if one.text), _LOOKED_AT_FOR_EACH * most)
    passages = sorted(newest, key=lambda one: (one.aired.start, one.id))
    listed = list(map(Caption.of, passages) if everything else folded(passages))
    return listed[::-1][:most]


def without_clock(text: str) -> str:
    """With a semicolon for any time of day, and for such words as PM, ET and LIVE that go with one."""
    rest, times = _TIME_OF_DAY.subn(";", text)
    return _CLOCK_WORD.sub(";", rest) if times else text


def _is_clock(text: str) -> bool:
    return not any(map(str.isalnum, without_clock(text)))


def _is_mark(passage: Passage) -> bool:
    """Whether it is more likely a graphic than text: a lone letter, or nothing but doubtful ones."""
    wording = passage.reading.wording
    return len(wording.replace(DOUBT, "")) < 2 or not clear_letters(wording)


def _is_same_box(one: Box, other: Box) -> bool:
    shared, both = max(one.shared_width(other), 0) * max(one.shared_height(other), 0), one.union(other)
    return shared >= _SAME_BOX * both.width * both.height


def _is_partial(passage: Passage) -> bool:
    return passage.is_cut or not passage.is_whole


def _shows_more(repeat: Passage, first: Passage) -> bool:
    return _is_partial(first) and (not _is_partial(repeat) or len(repeat.text) > len(first.text))


@dataclass(slots=True, eq=False)
class _Entry:
    """A listed passage, with the repeats that it has taken in so far."""

    passage: Passage
    end: float
    seconds: float
    """On air, without the breaks between its repeats."""
    repeats: int = 0
    is_superseded: bool = False

    @property
    def is_logo(self) -> bool:
        is_short = len(self.passage.text.split()) <= _LOGO_WORDS
        return is_short and self.seconds >= max(_LOGO_SECONDS, (self.end - self.passage.start) / 2)

    def is_misread_as(self, later: Passage) -> bool:
        """A see-through logo is read anew, and differently, whenever the picture behind it changes."""
        own = self.passage
        if self.seconds < _STANDING_SECONDS or later.kind != "caption" or not _is_same_box(own.box, later.box):
            return False
        wordings = own.reading.wording, later.reading.wording
        letters = [wording.replace(DOUBT, "") for wording in wordings]
        is_short = max(map(len, letters)) <= _LOGO_LETTERS
        is_doubtful = all(DOUBT in wording and not _CLEAR_DIGIT.search(wording) for wording in wordings)
        return is_short and is_doubtful and Indel.normalized_similarity(*letters) >= _LOGO_LIKENESS

    def is_open_at(self, time: float) -> bool:
        if self.is_superseded:
            return False
        if self.passage.kind == "crawl":
            return True
        return time - self.end <= (_LOGO_BREAK if self.is_logo else _FLICKER)

    def take_in(self, repeat: Passage) -> None:
        self.repeats += 1
        if repeat.kind == "crawl":
            return
        if _shows_more(repeat, self.passage):
            self.passage = replace(repeat, start=self.passage.start)
        self.seconds += max(repeat.end - max(repeat.start, self.end), 0)
        self.end = max(self.end, repeat.end)


class _Folder:
    """Holds entries back, in order, for as long as they may take in a repeat."""

    def __init__(self) -> None:
        self._waiting: deque[_Entry] = deque()
        self._open: dict[tuple[int | None, int | None, Kind], list[_Entry]] = {}

    def add(self, passage: Passage) -> None:
        passage = replace(passage, reading=replace(passage.reading, keys=(), lattices=b""))  # they take the most room
        entry = _Entry(passage, passage.end, passage.end - passage.start)
        if passage.kind in SHOWN_KINDS:
            entries = self._open.setdefault(_screen_of(passage), [])
            entries[:] = [one for one in entries if one.is_open_at(passage.start)]
            first = next((one for one in reversed(entries) if is_same_passage(one.passage, passage)), None)
            first = first or next((one for one in entries if one.is_misread_as(passage)), None)
            if first and passage.kind == "crawl" and _shows_more(passage, first.passage):
                first.is_superseded = True  # an item that was cut off is listed when more of it is seen
            elif first:
                first.take_in(passage)
                return
            entries.append(entry)
        self._waiting.append(entry)

    def release(self, before: float) -> Iterator[Caption]:
        while self._waiting and self._waiting[0].passage.aired.start < before:
            entry = self._waiting.popleft()
            screen = _screen_of(entry.passage)
            others = [one for one in self._open.pop(screen, ()) if one is not entry]
            if others:
                self._open[screen] = others
            if not entry.is_superseded:
                yield replace(Caption.of(entry.passage), end=entry.end, repeats=entry.repeats)


def _screen_of(passage: Passage) -> tuple[int | None, int | None, Kind]:
    return passage.origin.id, passage.page, passage.kind


def folded(passages: Iterable[Passage]) -> Iterator[Caption]:
    """Of passages in time order, leave out clocks and marks, and fold each repeat into the first showing.

    A standing caption that flickers, or a logo that returns, becomes one that lasts to the end of its last showing.
    A ticker's item is listed once for each half hour that it loops. A headline that returns later is listed again.
    """
    folder = _Folder()
    for passage in passages:
        yield from folder.release(passage.aired.start - _LONGEST_FOLD)
        if passage.kind not in SHOWN_KINDS or not (_is_mark(passage) or _is_clock(passage.text)):
            folder.add(passage)
    yield from folder.release(inf)
