"""Parts of a channel's picture, such as its logo, whose words never alert."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.records.passages import Passage
from ..core.records.samples import Box
from ..core.records.terms import Match


@dataclass(frozen=True)
class Mutes:
    """Regions are (left, top, right, bottom), as shares of the frame."""

    phrases: tuple[str, ...] = ()
    regions: tuple[tuple[float, float, float, float], ...] = ()

    def unmuted(self, matches: Sequence[Match], phrase_matches: Sequence[Match], passage: Passage) -> list[Match]:
        """`phrase_matches` are those of the muted phrases."""
        muted = [extent for match in phrase_matches for extent in match.extents]
        kept = []
        for match in matches:
            line, left, right = match.extents[0]
            middle = (left + right) / 2
            is_in_phrase = any(one.line == line and one.left <= middle <= one.right for one in muted)
            is_in_region = bool(passage.lines) and self.covers(passage.locate(match.extents[0])[1], passage.frame)
            if not is_in_phrase and not is_in_region:
                kept.append(match)
        return kept

    def covers(self, box: Box, frame: tuple[int, int]) -> bool:
        """Whether the middle of a box lies in a muted region of a frame of this width and height."""
        if not all(frame):
            return False
        x, y = (box.left + box.right) / 2 / frame[0], (box.top + box.bottom) / 2 / frame[1]
        return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in self.regions)
