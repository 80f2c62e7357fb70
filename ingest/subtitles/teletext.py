"""Subtitle pages in DVB teletext (ETSI EN 300 472 and EN 300 706). FFmpeg's wheels have no decoder for them."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Any

import av
from bidi import get_display

from ...core.records.cues import Cue
from .decoder import Decoder, tidy_lines
from .teletext_characters import accented, character_set, region_of, set_name, supplementary

log = logging.getLogger(__name__)

_TELETEXT_UNITS, _UNIT_LENGTH = (0x02, 0x03), 44
_LAST_ROW, _ENHANCEMENTS, _PAGE_SETTINGS, _MAGAZINE_SETTINGS = 23, 26, 28, 29
_END_BOX, _START_BOX = 0x0A, 0x0B
_LONGEST_SENDING = 0.3
"""A page is complete at the next header. A stream of subtitles alone may send none until the next subtitle."""

_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
HAMMING_CODES = bytes.fromhex("15 02 49 5e 64 73 38 2f d0 c7 8c 9b a1 b6 fd ea")
_NIBBLES = {
    code ^ flip: nibble for nibble, code in enumerate(HAMMING_CODES) for flip in (0, 1, 2, 4, 8, 16, 32, 64, 128)
}


@dataclass
class _Page:
    number: str
    option: int = 0
    region: int | None = None
    time: float = 0.0
    rows: dict[int, bytes] = field(default_factory=dict)
    replaced: dict[tuple[int, int], str] = field(default_factory=dict)
    """Characters that the national set lacks, by row and column."""
    enhanced_row: int = 0
    shown: tuple[str, ...] = ()
    is_unreadable: bool = False


class Teletext(Decoder):
    def __init__(self, languages: list[str]) -> None:
        """`languages` are those that the stream lists. They cannot be matched to its pages unless all are the same."""
        self._language = languages[0] if len(set(languages)) == 1 else None
        self._usual_region = max(map(region_of, languages), default=0)
        self._regions: dict[int, int] = {}
        self._pages: dict[str, _Page] = {}
        self._receiving: dict[int, _Page] = {}
        self._changed: dict[int, float] = {}

    def feed(self, packet: av.Packet[Any], time: float) -> Iterator[Cue]:
        units = bytes(packet)
        lines = units.translate(_REVERSED)
        place, last = 1, len(units) - 2 - _UNIT_LENGTH
        while place <= last:
            length = units[place + 1]
            if length == _UNIT_LENGTH and units[place] in _TELETEXT_UNITS:
                low, high = _NIBBLES.get(lines[place + 4]), _NIBBLES.get(lines[place + 5])
                if low is not None and high is not None:
                    magazine, row = low & 7 or 8, low >> 3 | high << 1
                    # Most lines are of pages that are not subtitles.
                    if magazine in self._receiving or row in (0, _MAGAZINE_SETTINGS):
                        yield from self._line(magazine, row, lines[place + 6 : place + 2 + length], time)
            place += 2 + length

    def advance(self, time: float) -> Iterator[Cue]:
        for magazine, changed_at in list(self._changed.items()):
            if time - changed_at > _LONGEST_SENDING:
                yield from self._show(magazine)

    @property
    def held_since(self) -> float:
        return min((self._receiving[magazine].time for magazine in self._changed), default=inf)

    def _line(self, magazine: int, row: int, data: bytes, time: float) -> Iterator[Cue]:
        if row == 0:
            yield from self._header(magazine, data, time)
        elif row == _MAGAZINE_SETTINGS:
            region = _stated_region(data)
            if region is not None:
                self._regions[magazine] = region
        else:
            page = self._receiving[magazine]
            if magazine not in self._changed:
                page.time = time
            self._changed[magazine] = time
            if row <= _LAST_ROW:
                page.rows[row] = data
            elif row == _ENHANCEMENTS:
                _enhance(page, data)
            elif row == _PAGE_SETTINGS and _stated_region(data) is not None:
                page.region = _stated_region(data)

    def _header(self, magazine: int, data: bytes, time: float) -> Iterator[Cue]:
        if magazine in self._receiving:
            yield from self._show(magazine)
            del self._receiving[magazine]
        is_subtitle = _NIBBLES.get(data[5], 0) & 8
        if not is_subtitle or any(byte not in _NIBBLES for byte in data[:8]):
            return
        units, tens, _, erase_flags, _, _, _, set_flags = (_NIBBLES[byte] for byte in data[:8])
        if units > 9 or tens > 9:
            return
        number = f"{magazine}{tens}{units}"
        page = self._pages.setdefault(number, _Page(number))
        page.time = time
        page.option = _REVERSED[set_flags >> 1] >> 5  # the standard's tables read these three bits backwards
        if erase_flags & 8:
            page.rows, page.replaced = {}, {}
        self._receiving[magazine] = page
        self._changed[magazine] = time

    def _show(self, magazine: int) -> Iterator[Cue]:
        if self._changed.pop(magazine, None) is None:
            return
        page = self._receiving[magazine]
        region = self._regions.get(magazine, self._usual_region) if page.region is None else page.region
        name = set_name(region, page.option)
        if name == "arabic":
            if not page.is_unreadable:
                log.warning("teletext page %s is in the Arabic character set, which cannot be read", page.number)
            page.is_unreadable = True
            return
        lines = tidy_lines(_row_text(page, row, character_set(name)) for row in sorted(page.rows))
        if name == "hebrew":  # sent as it is seen, from left to right
            lines = tuple(str(get_display(line, base_dir="R")) for line in lines)
        if lines != page.shown:
            page.shown = lines
            yield Cue(page.time, f"teletext {page.number}", lines, language=self._language)


def _row_text(page: _Page, row: int, characters: str) -> str:
    """Of a subtitle page, only what is boxed is shown."""
    text = []
    is_boxed = is_mosaic = False
    for column, byte in enumerate(page.rows[row]):
        code = byte & 0x7F if byte.bit_count() % 2 else 0x20  # a wrong parity shows as a space
        if code in (_START_BOX, _END_BOX):
            is_boxed = code == _START_BOX
        elif code < 0x08 or 0x10 <= code < 0x18:
            is_mosaic = code >= 0x10
        is_shown = is_boxed and not is_mosaic
        text.append(page.replaced.get((row, column), characters[code]) if is_shown else " ")
    return "".join(text)


def _enhance(page: _Page, data: bytes) -> None:
    for triplet in _triplets(data):
        if triplet is None:
            continue
        address, mode, code = triplet & 0x3F, triplet >> 6 & 0x1F, triplet >> 11
        if address >= 40:
            if mode == 0x1F:
                return
            if mode in (0x01, 0x04):
                page.enhanced_row = address - 40
        elif 0x20 <= code < 0x7F and mode >= 0x0F:
            character = supplementary(code) if mode == 0x0F else accented(code, mode - 0x10)
            page.replaced[page.enhanced_row, address] = character


def _stated_region(data: bytes) -> int | None:
    first = next(_triplets(data))
    is_basic_page = first is not None and first & 0x0F == 0
    if first is None or not is_basic_page or _NIBBLES.get(data[0]) not in (0, 4):
        return None
    return first >> 10 & 0x0F


def _triplets(data: bytes) -> Iterator[int | None]:
    """The 18 data bits of each Hamming 24/18 word after a packet's first byte. None for one that is beyond repair."""
    for place in range(1, 40, 3):
        word = int.from_bytes(data[place : place + 3], "little")
        wrong_bit = 0x1F
        for bit in range(23):
            if word >> bit & 1:
                wrong_bit ^= bit + 1
        if wrong_bit and (word.bit_count() % 2 or wrong_bit > 23):
            yield None
            continue
        if wrong_bit:
            word ^= 1 << wrong_bit - 1
        yield (word >> 2 & 0x01) | (word >> 3 & 0x0E) | (word >> 4 & 0x7F0) | (word >> 5 & 0x3F800)
