"""Turn one channel's frames into the passages that its screen shows."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..core.arrays import Grey
from ..core.pictures import packed, unpacked
from ..core.records.passages import Origin, Passage
from ..core.records.samples import Sample
from ..core.wording import DOUBT
from ..detect.colour import with_colour_contrast
from ..detect.lines import LineFinder
from ..detect.pages import levelled
from ..detect.tracking.records import SeenPassage, TapePlace
from ..detect.tracking.stills import Turn, passages_of_still
from ..detect.tracking.tracker import Tracker
from ..match.learned.lattice_reading import LatticeReading
from ..match.learned.reader import REMEMBERED_LINES, Reader, reader_for
from ..match.learned.tapes import TapeReader
from .titles import Titles

_FEWEST_LETTERS_COUNTED = 3
_REMEMBERED_CRAWLS = 4


class Detected(NamedTuple):
    """A sample with all the work on it that needs no other sample, and so can be done on any thread."""

    sample: Sample
    contrasted: Sample
    finder: LineFinder | None
    """Only of a video's frame."""
    turns: list[Turn]
    """Only of a still."""


def detected(sample: Sample) -> Detected:
    contrasted = with_colour_contrast(sample)
    if sample.page is not None:
        return Detected(sample, contrasted, None, levelled(contrasted))
    return Detected(sample, contrasted, LineFinder(contrasted), [])


class _Picture(NamedTuple):
    """A strip as it is stored. Only these pixels are read, so that reading the archive again agrees exactly."""

    packed: bytes
    strip: Grey


def _picture_of(strip: Grey) -> _Picture:
    return _remembered_picture(strip.tobytes(), len(strip))


@lru_cache(REMEMBERED_LINES)
def _remembered_picture(pixels: bytes, rows: int) -> _Picture:
    picture = packed(np.frombuffer(pixels, np.uint8).reshape(rows, -1))
    return _Picture(picture, unpacked(picture))


class _Wordings:
    """The reader remembers what it has read for tracking, and most strips are then stored unchanged."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.tape_of = lru_cache(_REMEMBERED_CRAWLS)(lambda crawl: TapeReader(reader))

    def wording_of(self, strip: Grey) -> str:
        return self._reader.wording_of(_picture_of(strip).strip)

    def separators_in(self, strip: Grey) -> list[tuple[int, int]]:
        return self._reader.item_edges(_picture_of(strip).strip)

    def early_separators_in(self, strip: Grey, place: TapePlace) -> list[tuple[int, int]]:
        return self.tape_of(place.crawl).item_edges(strip, place.left)


class _Read(NamedTuple):
    passage: Passage
    words: int
    clear_words: int


class Screen:
    def __init__(self, origin: Origin, titles: Titles) -> None:
        self._origin, self._titles = origin, titles
        self._reader = reader_for(origin.languages, origin.own_words)
        self._wordings = _Wordings(self._reader)
        self.tracker = Tracker(self._wordings)
        self._read: dict[str, _Read] = {}
        self._unconfirmed: set[str] = set()
        """The keys of the captions that were last given before they were whole."""
        self._frame = 0, 0

    @property
    def passages(self) -> list[Passage]:
        """Those that were last given as being on screen."""
        return [read.passage for read in self._read.values() if read.passage.reading.wording]

    @property
    def word_counts(self) -> tuple[int, int]:
        """The words of those passages, and how many of them were read clearly."""
        return sum(read.words for read in self._read.values()), sum(read.clear_words for read in self._read.values())

    def update(self, found: Detected) -> list[Passage]:
        """The passages that are now over."""
        sample = found.contrasted
        size = sample.picture.shape[1], sample.picture.shape[0]
        over = [] if size == self._frame else self.close()
        self._frame = size
        if found.finder is None:
            return over + self._finished(passages_of_still(found.turns, self._wordings))
        return over + self._finished(self.tracker.update(sample, found.finder.lines))

    def news(self, with_crawls: bool) -> list[Passage]:
        """Those on screen that are new, have grown or have become whole since they were last given."""
        before, changed = self._read, []
        self._read = {}
        for seen in self.tracker.on_screen(refresh=False, scan=with_crawls):
            known = before.get(seen.key)
            if seen.speed and not with_crawls:
                self._read |= {seen.key: known} if known else {}
                continue
            # A crawl's item gets clearer with each sample, but it says no more once it is whole.
            is_unchanged = known and known.passage.is_whole and (seen.speed or seen.revision == known.passage.revision)
            self._read[seen.key] = known if known and is_unchanged else self._as_read(seen, known)
            if not known or self._read[seen.key].passage != known.passage:
                changed.append(self._read[seen.key].passage)
        return [passage for passage in changed if passage.reading.wording]

    def lengthened(self) -> list[Passage]:
        """All that `news` has given and are still on screen, with their present ends. None is read again."""
        ends = {seen.key: seen.end for seen in self.tracker.on_screen(refresh=False, scan=False)}
        return [replace(passage, end=ends.get(passage.key, passage.end)) for passage in self.passages]

    def open(self) -> list[Passage]:
        """All that are on screen, at their clearest so far."""
        self._read = {seen.key: self._as_read(seen, self._read.get(seen.key)) for seen in self.tracker.on_screen()}
        return self.passages

    def withdrawn(self) -> list[str]:
        """The keys of those that were given early, and have since been taken into other passages."""
        gone = sorted(key for key in self._unconfirmed if not self.tracker.follows(key))
        self._unconfirmed.difference_update(gone)
        return gone

    def close(self) -> list[Passage]:
        over = self._finished(self.tracker.close())
        self._read = {}
        return over

    def _finished(self, over: list[SeenPassage]) -> list[Passage]:
        passages = [self._as_read(seen, self._read.pop(seen.key, None)).passage for seen in over]
        return [passage for passage in passages if passage.reading.wording]

    def _as_read(self, seen: SeenPassage, known: _Read | None) -> _Read:
        if seen.is_whole or seen.speed:
            self._unconfirmed.discard(seen.key)
        else:
            self._unconfirmed.add(seen.key)
        if known and (known.passage.revision, known.passage.is_draft) == (seen.revision, self._is_draft(seen)):
            passage = replace(known.passage, end=seen.end, is_whole=seen.is_whole, is_cut=seen.is_cut)
            return known._replace(passage=self._titles.given_to(passage))
        pictures, reading = self._reading_of(seen)
        passage = Passage(
            origin=self._origin,
            key=seen.key,
            revision=seen.revision,
            kind="crawl" if seen.speed else "caption",
            start=seen.start,
            end=seen.end,
            reading=reading.stored(),
            lines=seen.lines,
            pictures=pictures,
            speed=seen.speed,
            frame=self._frame,
            page=seen.page,
            is_whole=seen.is_whole,
            is_cut=seen.is_cut,
            is_draft=self._is_draft(seen),
            programme=self._titles.at(seen.start),
        )
        if not self._origin.is_live:
            return _Read(passage, 0, 0)
        words = [word for word in reading.words if len(word.text) >= _FEWEST_LETTERS_COUNTED]
        is_clear = DOUBT not in reading.wording
        return _Read(passage, len(words), sum(is_clear or word.is_listed for word in words))

    def _is_draft(self, seen: SeenPassage) -> bool:
        return self._origin.is_live and seen.place is not None

    def _reading_of(self, seen: SeenPassage) -> tuple[tuple[bytes, ...], LatticeReading]:
        """With its pictures as they are stored."""
        if seen.place and self._is_draft(seen):
            (strip,) = seen.strips
            return (packed(strip),), self._wordings.tape_of(seen.place.crawl).read(strip, seen.place.left)
        pictures = [_picture_of(strip) for strip in seen.strips]
        return tuple(one.packed for one in pictures), self._reader.read([one.strip for one in pictures])
