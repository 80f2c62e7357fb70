"""Put a stream's packets on one timeline, whatever its timestamps do."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

import av

if TYPE_CHECKING:
    Packet = av.Packet[Any]
else:
    Packet = av.Packet

TICK = Fraction(1, 90_000)
_LONGEST_GAP = 600.0
_LONGEST_REORDERING = 0.5


def may_be_spliced(container: av.container.Container) -> bool:
    return bool(container.format.flags & av.format.Flags.ts_discont.value)  # type: ignore[operator]


class Clock:
    """Counts seconds from the first packet.

    In a format that may be `spliced`, a step back or a leap of over ten minutes is a reset or a rollover, and time
    runs on through it. A shorter leap is lost signal, and stays a gap.
    """

    def __init__(self, frame_seconds: float, spliced: bool) -> None:
        self.frame_seconds = frame_seconds
        self._spliced = spliced
        self._offset: float | None = None
        self._stamp: float | None = None
        self._latest = -frame_seconds

    def place(self, packet: Packet) -> float:
        """The time at which the packet's frame is shown."""
        shown = packet.dts if packet.pts is None else packet.pts
        ordered = packet.dts if self._spliced and packet.dts is not None else shown
        unit = float(packet.time_base or TICK)
        if shown is None or ordered is None or ordered * unit == self._stamp or packet.is_corrupt:
            self._latest += self.frame_seconds
            return self._latest
        stamp = ordered * unit
        if self._offset is None:
            self._offset = self._latest + self.frame_seconds - stamp
        elif self._spliced and self._stamp is not None:
            step = stamp - self._stamp
            if not -_LONGEST_REORDERING < step < _LONGEST_GAP:
                self._offset = self._latest + self.frame_seconds - shown * unit
        self._stamp = stamp
        time = shown * unit + self._offset
        self._latest = max(self._latest, time)
        return time
