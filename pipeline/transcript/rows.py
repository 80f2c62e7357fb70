"""Tell which words of a cue are new. Roll-up and word-by-word subtitles show each word many times."""

from math import inf
from typing import NamedTuple

from rapidfuzz import fuzz

from ...core.records.cues import Cue

_LONGEST_BLINK = 0.3
"""A row that comes back within this time never left."""
_FEWEST_REFLOWED = 4
_LEAST_LIKENESS = 80


class NewText(NamedTuple):
    text: str
    joins_last_word: bool = False


class _Row(NamedTuple):
    text: str
    until: float


class Rows:
    """What one track has on screen."""

    def __init__(self) -> None:
        self._rows: list[_Row] = []

    def show(self, cue: Cue, lines: tuple[str, ...]) -> list[NewText]:
        """`lines` are the cue's own, or what was read in its pictures."""
        standing = [row for row in self._rows if row.until >= cue.time - _LONGEST_BLINK]
        before = [row.text for row in standing]
        if not lines:
            self._rows = [_Row(row.text, min(row.until, cue.time)) for row in standing]
            return []
        if cue.duration is None:
            self._rows = [_Row(line, inf) for line in lines]
        else:  # cues with durations may overlap
            staying = [row for row in standing if row.until >= cue.time and row.text not in lines]
            self._rows = staying + [_Row(line, cue.time + cue.duration) for line in lines]
        reflowed = _after_overlap(before, lines)
        return _row_by_row(before, lines, is_read=bool(cue.pictures)) if reflowed is None else reflowed


def _after_overlap(before: list[str], lines: tuple[str, ...]) -> list[NewText] | None:
    """Where the old words end as the new ones begin, however they are wrapped, the words after those."""
    old, new = " ".join(before).split(), " ".join(lines).split()
    for count in range(min(len(old), len(new)), _FEWEST_REFLOWED - 1, -1):
        if old[-count:] == new[:count]:
            return [NewText(" ".join(new[count:]))]
    return None


def _row_by_row(before: list[str], lines: tuple[str, ...], is_read: bool) -> list[NewText]:
    """Rows keep their order as they roll, so each line is sought only below the one before it."""
    new = []
    for line in lines:
        for place, old in enumerate(before):
            is_last = place == len(before) - 1
            is_rubbed_out = is_last and old.startswith(line + " ") and old[-1].isalnum()
            if line == old or is_rubbed_out:
                added: NewText | None = NewText("")
            else:
                added = _growth(old, line, is_read) if is_last or is_read else None
            if added:
                new.append(added)
                before = before[place + 1 :]
                break
        else:
            new.append(NewText(line))
    return new


def _growth(old: str, line: str, is_read: bool) -> NewText | None:
    """What was added to a row. None if the line is another row."""
    if line.startswith(old):
        rest = line.removeprefix(old)
        return NewText(rest.strip(), joins_last_word=not rest.startswith(" "))
    if not is_read:
        return None
    # A picture that has grown may be read a little differently. Small letters alone are often taken for capitals.
    words = line.split()
    likeness, count = max(
        (fuzz.ratio(old.lower(), " ".join(words[:count]).lower()), count) for count in range(1, len(words) + 1)
    )
    return NewText(" ".join(words[count:])) if likeness >= _LEAST_LIKENESS and count < len(words) else None
