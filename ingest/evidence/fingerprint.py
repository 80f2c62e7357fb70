"""Know footage again by its packets, whatever its file is called and however much of it there is."""

import hashlib
import zlib
from collections.abc import Buffer
from typing import Literal

_LEAST_STEP, _STEP_SHARE = 10, 0.05
_MARK_DIGITS = 8

type Likeness = Literal["same", "longer", "shorter", "other"]


class Fingerprint:
    """Checksums of ever longer beginnings of a stream. An hour of video has about 150 such marks."""

    def __init__(self) -> None:
        self.opening = ""
        """A hash of the first packet, which all copies of some footage share."""
        self._packets = self._checksum = 0
        self._next_mark = _LEAST_STEP
        self._marks = ""

    def add(self, packet: Buffer) -> None:
        if not self._packets:
            self.opening = hashlib.sha256(packet).hexdigest()
        # A mark is taken only once another packet follows, as the last one of a cut file may be incomplete.
        if self._packets == self._next_mark:
            self._marks += f"{self._checksum:0{_MARK_DIGITS}x}"
            self._next_mark += max(_LEAST_STEP, int(self._packets * _STEP_SHARE))
        self._checksum = zlib.crc32(packet, self._checksum)
        self._packets += 1

    def __str__(self) -> str:
        return f"{self._packets}:{self._checksum:x}:{self._marks}"


def likeness(new: str, old: str) -> Likeness:
    """Whether `new` is the same footage as `old`, goes on from it, or is its beginning."""
    new_packets, _, new_marks = new.split(":")
    old_packets, _, old_marks = old.split(":")
    if new == old:
        return "same"
    if new_packets == old_packets or not new_marks or not old_marks or conflict(new, old):
        return "other"
    return "longer" if int(new_packets) > int(old_packets) else "shorter"


def conflict(one: str, other: str) -> bool:
    """Whether the two differ in the part that both have reached."""
    shorter, longer = sorted((fingerprint.rpartition(":")[2] for fingerprint in (one, other)), key=len)
    return not longer.startswith(shorter)
