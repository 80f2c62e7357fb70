"""The colours of DVB subtitle regions (ETSI EN 300 743). PyAV gives a bitmap's colour numbers, but not its palette."""

from collections.abc import Iterator
from itertools import batched

import numpy as np

from ...core.arrays import Grey

_PAGE, _REGION, _COLOUR_TABLE = 0x10, 0x11, 0x12
_DEPTH_FLAGS = {4: 0x80, 16: 0x40, 256: 0x20}
_RED, _GREEN, _BLUE = 0.299, 0.587, 0.114


class Palettes:
    """Follows the segments that say which region stands where, and which colour table it uses."""

    def __init__(self) -> None:
        self.is_acquired = False
        """False until a whole page has been sent. The updates before it lack their colours and most of their text."""
        self._region_at: dict[tuple[int, int], int] = {}
        self._table_of: dict[int, int] = {}
        self._tables: dict[tuple[int, int], Grey] = {}

    def feed(self, data: bytes) -> None:
        for kind, body in _segments(data):
            if kind == _PAGE and len(body) >= 2:
                self.is_acquired |= bool(body[1] & 0x0C)
                regions = [bytes(entry) for entry in batched(body[2:], 6, strict=False) if len(entry) == 6]
                self._region_at = {(int.from_bytes(one[2:4]), int.from_bytes(one[4:6])): one[0] for one in regions}
            elif kind == _REGION and len(body) >= 8:
                self._table_of[body[0]] = body[7]
            elif kind == _COLOUR_TABLE and body:
                self._define(body[0], body[2:])

    def at(self, left: int, top: int, colour_count: int) -> Grey:
        """For each of 256 colour numbers, its brightness and its opacity."""
        region = self._region_at.get((left, top), -1)
        return self._table(self._table_of.get(region, -1), colour_count)

    def _table(self, number: int, colour_count: int) -> Grey:
        if (number, colour_count) not in self._tables:
            self._tables[number, colour_count] = _default_table(colour_count)
        return self._tables[number, colour_count]

    def _define(self, number: int, entries: bytes) -> None:
        place = 0
        while place + 4 <= len(entries):
            entry = entries[place : place + 6].ljust(6, b"\0")
            is_full_range = entry[1] & 1
            brightness = entry[2] if is_full_range else entry[2] & 0xFC
            transparency = entry[5] if is_full_range else (entry[3] & 3) << 6
            opacity = 255 - transparency if brightness else 0
            for colour_count, flag in _DEPTH_FLAGS.items():
                if entry[1] & flag:
                    self._table(number, colour_count)[entry[0]] = brightness, opacity
            place += 6 if is_full_range else 4


def _segments(data: bytes) -> Iterator[tuple[int, bytes]]:
    place = 0
    while place + 6 <= len(data) and data[place] == 0x0F:
        end = place + 6 + int.from_bytes(data[place + 4 : place + 6])
        yield data[place + 1], data[place + 6 : end]
        place = end


def _default_table(colour_count: int) -> Grey:
    """The standard's colours for a table that is never sent. Those of 256 colours are only approximated."""
    numbers = np.arange(256)
    brightness = 255 * (_RED * (numbers & 1) + _GREEN * (numbers >> 1 & 1) + _BLUE * (numbers >> 2 & 1))
    brightness[numbers & 8 > 0] /= 2
    if colour_count == 4:
        brightness[:4] = 0, 255, 0, 127
    return np.stack([brightness, np.where(numbers, 255, 0)], axis=1).astype(np.uint8)
