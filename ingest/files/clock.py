"""Put a programme's packets on one timeline, whatever its timestamps do."""

from fractions import Fraction
from typing import Any

import av

type Packet = av.Packet[Any]

TICKS_A_SECOND = 90_000
TICK = Fraction(1, TICKS_A_SECOND)
_LONGEST_GAP = 600.0
_LONGEST_REORDERING = 0.5
_FURTHEST_APART = 30.0


def may_be_spliced(container: av.container.Container) -> bool:
    return bool(container.format.flags & av.format.Flags.ts_discont.value)


def unit_of(packet: Packet) -> float:
    """The seconds that a packet's timestamps count in."""
    return float(packet.time_base) or 1 / TICKS_A_SECOND


class Clock:
    """Counts seconds from the first packet of one leading stream, which is the picture if there is one.

    In a format that may be spliced, a step back or a leap of over ten minutes is a reset or a rollover, and time
    runs on through it. A shorter leap is lost signal, and stays a gap.
    """

    def __init__(
        self, frame_seconds: float, is_spliced: bool, first_stamp: float = 0.0, starts_at_zero: bool = False
    ) -> None:
        self.frame_seconds, self.is_spliced = frame_seconds, is_spliced
        self.offset = -first_stamp
        """Added to a timestamp, in seconds, it gives the time."""
        self.latest = -frame_seconds
        self._stamp: float | None = self.latest if starts_at_zero else None

    def place(self, packet: Packet, expected: float | None = None, tolerance: float = 0.0) -> float:
        """The time at which a leading packet is shown. If that is too far from `expected`, the clock is set to it."""
        time = self._time_of(packet)
        if expected is not None and abs(time - expected) > tolerance:
            self.offset += expected - time
            self.latest = time = expected
        self.latest = max(self.latest, time)
        return time

    def _time_of(self, packet: Packet) -> float:
        pts, dts, unit = packet.pts, packet.dts, unit_of(packet)
        shown = dts if pts is None else pts
        ordered = dts if self.is_spliced and dts is not None else shown
        next_frame = self.latest + self.frame_seconds
        if shown is None or ordered is None or ordered * unit == self._stamp or packet.is_corrupt:
            return next_frame
        stamp = ordered * unit
        if self._stamp is None:
            self.offset = next_frame - stamp
        elif self.is_spliced and not -_LONGEST_REORDERING < stamp - self._stamp < _LONGEST_GAP:
            self.offset = next_frame - shown * unit
        self._stamp = stamp
        return shown * unit + self.offset

    def follow(self, packet: Packet) -> float:
        """The time of a packet of another stream. Teletext often has timestamps of its own, which are not believed."""
        now, pts = max(self.latest, 0.0), packet.pts
        if pts is None:
            return now
        time = pts * unit_of(packet) + self.offset
        return now if self.is_spliced and abs(time - now) > _FURTHEST_APART else time
