"""What becomes of a stored passage when it is given again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ....core.records.passages import Line, Passage
from ....core.records.samples import Box
from ....core.wording import clear_letters, is_same_passage, near_wordings


def place_of_replayed(given: Passage, stored: Sequence[Passage]) -> int | None:
    """Of the first stored passage that the given one is a replay of. Many tracks of subtitles overlap at any time."""
    places: Iterable[int] = range(len(stored))
    if given.is_whole and not given.is_cut:
        partial = [place for place, one in enumerate(stored) if one.is_cut or not one.is_whole]
        places = sorted(partial + near_wordings(given.reading.wording, [one.reading.wording for one in stored]))
    return next((place for place in places if is_replay(given, stored[place])), None)


def is_replay(given: Passage, stored: Passage) -> bool:
    """Whether a restarted worker, or a resumed file, has given a stored passage under another key."""
    if given.start > stored.end or stored.start > given.end:
        return False
    if given.page != stored.page or not _kinds_agree(given, stored):
        return False
    if _has_new_words(given, stored):
        return False
    # One sentence may end as the next begins. A caption's times are those of frames that showed it.
    gap = max(given.start, stored.start) - min(given.end, stored.end)
    overlaps = bool(given.lines) or gap < 0 or given.start == stored.start
    return overlaps and _shares_place(given, stored) and is_same_passage(given, stored)


def _has_new_words(given: Passage, stored: Passage) -> bool:
    """Of a growing subtitle that would give way to a stored one. Its last letter is sure, unlike a caption's."""
    is_growing = given.kind == "subtitle" and not given.is_whole
    return is_growing and not is_better(given, stored) and given.reading.wording not in stored.reading.wording


def _kinds_agree(one: Passage, other: Passage) -> bool:
    """In its first frame, a crawl looks like a caption that is not yet whole."""
    if {one.kind, other.kind} == {"caption", "crawl"}:
        return not (one if one.kind == "caption" else other).is_whole
    return one.kind == other.kind


def _shares_place(one: Passage, other: Passage) -> bool:
    if not one.lines or not other.lines:
        return not one.lines and not other.lines
    moment = max(one.start, other.start)
    here, there = _place_at(one, moment), _place_at(other, moment)
    shares_width = here.shared_width(there) > min(here.width, there.width) / 2
    return shares_width and here.shared_height(there) > min(here.height, there.height) / 2


def _place_at(passage: Passage, moment: float) -> Box:
    """All items of a crawl have the same box, so an item's place is where its picture has got to."""
    if not passage.speed:
        return passage.box
    line = passage.lines[0]
    left = line.offset + passage.speed * (moment - passage.start)
    return line.box._replace(left=round(left), right=round(left + line.width * line.scale))


def is_better(given: Passage, stored: Passage) -> bool:
    """Whether the given reading takes the place of the stored one."""
    if given.key == stored.key:
        return given.revision > stored.revision
    return _fullness(given) > _fullness(stored)


def _fullness(passage: Passage) -> tuple[bool, bool, int]:
    return passage.is_whole and not passage.is_cut, passage.kind == "crawl", clear_letters(passage.reading.wording)


def merged(given: Passage, stored: Passage) -> Passage:
    """The better reading, with the wider times, under the stored passage's key and id."""
    if is_better(given, stored):
        revision = given.revision if given.key == stored.key else stored.revision
        kept = replace(given, key=stored.key, revision=revision, id=stored.id)
    elif given.is_whole and not stored.is_whole and (given.key != stored.key or given.revision == stored.revision):
        kept = replace(stored, is_whole=True, is_cut=given.is_cut)
    else:
        kept = stored
    start, end = min(given.start, stored.start), max(given.end, stored.end)
    lines = tuple(_earlier(line, kept.speed, kept.start - start) for line in kept.lines)
    return replace(kept, start=start, end=end, lines=lines, programme=kept.programme or given.programme)


def _earlier(line: Line, speed: float, seconds: float) -> Line:
    """A line's offset is where it lies at its passage's start."""
    return replace(line, offset=line.offset - speed * seconds) if speed and seconds else line
