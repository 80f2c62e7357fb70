"""CEA-708 captions: the text in each service's visible windows. Colours, pens and delays are passed over."""

import re
from dataclasses import dataclass
from operator import attrgetter

from ..decoder import Screen
from .grid import Grid

_BACKSPACE, _FORM_FEED, _CARRIAGE_RETURN, _ERASE_ROW, _EXTENDED = 0x08, 0x0C, 0x0D, 0x0E, 0x10
_SELECT, _CLEAR, _DISPLAY, _HIDE, _TOGGLE, _DELETE, _RESET = 0x80, 0x88, 0x89, 0x8A, 0x8B, 0x8C, 0x8F
_MOVE_PEN, _DEFINE = 0x92, 0x98
_PARAMETER_COUNTS = bytes([0] * 8 + [1, 1, 1, 1, 1, 1, 0, 0, 2, 3, 2, 0, 0, 0, 0, 4] + [6] * 8)
"""Of the commands 0x80 to 0x9F."""
_WIDE_CHARACTER = re.compile(rb"\x18(..)| ", re.DOTALL)
_MAY_BE_KOREAN = re.compile(rb"\0.|[\xa1-\xfd][\xa1-\xfe]", re.DOTALL)
# Most bytes are text, or else padding and styles, which are passed over. Runs of those are taken in one step.
_RUN = re.compile(
    rb"(?P<plain>[\x20-\x7e\xa0-\xff]+)[\x00\x03]*"
    rb"|(?P<wide>(?:\x18.. ?)+)[\x00\x03]*"
    rb"|(?:[\x00\x03]|\x90..|\x91...|\x97....)+",
    re.DOTALL,
)
_EXTENDED_CHARACTERS = {
    0x20: " ", 0x21: " ", 0x25: "…", 0x2A: "Š", 0x2C: "Œ", 0x30: "█", 0x31: "‘", 0x32: "’", 0x33: "“", 0x34: "”",
    0x35: "•", 0x39: "™", 0x3A: "š", 0x3C: "œ", 0x3D: "℠", 0x3F: "Ÿ", 0x76: "⅛", 0x77: "⅜", 0x78: "⅝", 0x79: "⅞",
}  # fmt: skip
_OTHER_CHARACTERS = {b"\x7f": "♪"} | {bytes([_EXTENDED, code]): text for code, text in _EXTENDED_CHARACTERS.items()}


class Services:
    """Gathers byte pairs into packets, and hands each block of a packet to its service."""

    def __init__(self) -> None:
        self._packet = b""
        self._services: dict[int, _Service] = {}

    def feed(self, pairs: bytearray, starts_packet: bool) -> list[Screen]:
        """Only the first of the pairs may start a packet."""
        if not starts_packet and not self._packet:
            return []
        screens = self._decode_packet() if starts_packet and self._packet else []  # less was sent than was stated
        self._packet += pairs
        stated_length = 2 * (self._packet[0] & 0x3F or 64)
        if len(self._packet) >= stated_length:
            self._packet = self._packet[:stated_length]
            screens += self._decode_packet()
        return screens

    def _decode_packet(self) -> list[Screen]:
        packet, self._packet = self._packet, b""
        screens: list[Screen] = []
        place = 1
        while place + 1 < len(packet) and packet[place]:
            number, size = packet[place] >> 5, packet[place] & 0x1F
            place += 1
            if number == 7:
                number = packet[place] & 0x3F
                place += 1
            if number not in self._services:
                self._services[number] = _Service(f"708 service {number}")
            screens += self._services[number].feed(packet[place : place + size])
            place += size
        return screens


@dataclass
class _Window(Grid):
    is_visible: bool = False
    top: int = 0
    row_count: int = 1

    def control(self, code: int) -> None:
        if code == _BACKSPACE:
            self.backspace()
        elif code == _FORM_FEED:
            self.rows, self.row, self.column = {}, 0, 0
        elif code == _ERASE_ROW:
            self.column = 0
            self.erase_rest_of_row()
        elif code == _CARRIAGE_RETURN and self.row + 1 < self.row_count:
            self.row, self.column = self.row + 1, 0
        elif code == _CARRIAGE_RETURN:
            self.roll_up(self.row_count)


class _Service:
    def __init__(self, name: str) -> None:
        self._name = name
        self._windows: dict[int, _Window] = {}
        self._current = 0
        self._rows: list[str] = []
        self._is_in_word = self._may_have_changed = False
        self._encoding = "euc_kr"

    def feed(self, block: bytes) -> list[Screen]:
        screens = []
        place = 0
        while place < len(block):
            if run := _RUN.match(block, place):
                place = run.end()
                if run["plain"]:
                    self._write(run["plain"].decode("latin-1"))
                elif run["wide"]:
                    self._write(self._wide_text(run["wide"]))
                continue
            length = _code_length(block, place)
            code = block[place : place + length]
            place += length
            if len(code) < length:
                break
            if code in _OTHER_CHARACTERS:
                self._write(_OTHER_CHARACTERS[code])
                continue
            if self._may_have_changed and code[0] != _BACKSPACE:
                screens += self._if_changed()  # the command may take away text that came in this same block
            self._obey(code[0], code[1:])
        return screens + self._if_changed() if self._may_have_changed else screens

    def _if_changed(self) -> list[Screen]:
        self._may_have_changed = False
        visible = [window for window in self._windows.values() if window.is_visible]
        rows = [line for window in sorted(visible, key=attrgetter("top")) for line in window.lines]
        if rows == self._rows:
            return []
        self._rows = rows
        return [Screen(self._name, rows, self._is_in_word)]

    def _write(self, text: str) -> None:
        window = self._windows.get(self._current)
        if window:
            window.write(text)
            self._is_in_word = window.is_visible and not text[-1].isspace()
            self._may_have_changed |= window.is_visible

    def _wide_text(self, run: bytes) -> str:
        """Each character of 16 bits follows a byte that announces it, but for a space.

        Korean TV sends KS X 1001, and others Unicode. A service is taken for the first until a code shows otherwise.
        """
        codes = [code or b"\0 " for code in _WIDE_CHARACTER.findall(run)]
        if not all(map(_MAY_BE_KOREAN.fullmatch, codes)):
            self._encoding = "utf-16-be"
        characters = [code.decode(self._encoding, "replace") if code[0] else chr(code[1]) for code in codes]
        return "".join([one if one.isprintable() or one == "\u200c" else " " for one in characters])

    def _obey(self, command: int, parameters: bytes) -> None:
        self._is_in_word = command == _BACKSPACE
        self._may_have_changed |= command != _MOVE_PEN
        window = self._windows.get(self._current)
        if command == _MOVE_PEN and window:
            window.row, window.column = parameters[0] & 0x0F, parameters[1] & 0x3F
        elif command < 0x20 and window:
            window.control(command)
        elif _SELECT <= command < _CLEAR:
            self._current = command - _SELECT
        elif _CLEAR <= command <= _DELETE:
            for number in [number for number in self._windows if parameters[0] >> number & 1]:
                self._change_window(number, command)
        elif command == _RESET:
            self._windows.clear()
        elif _DEFINE <= command < _DEFINE + 8:
            self._current = command - _DEFINE
            window = self._windows.setdefault(self._current, _Window())
            window.is_visible = bool(parameters[0] & 0x20)
            window.top = parameters[1] & 0x7F
            window.row_count = (parameters[3] & 0x0F) + 1

    def _change_window(self, number: int, command: int) -> None:
        window = self._windows[number]
        if command == _CLEAR:
            window.rows = {}
        elif command == _DELETE:
            del self._windows[number]
        elif command == _TOGGLE:
            window.is_visible = not window.is_visible
        elif command in (_DISPLAY, _HIDE):
            window.is_visible = command == _DISPLAY


def _code_length(block: bytes, place: int) -> int:
    """Of the character or the command at a place. Unknown commands have known lengths too."""
    code = block[place]
    if 0x80 <= code < 0xA0:
        return 1 + _PARAMETER_COUNTS[code - 0x80]
    if code == _EXTENDED and len(block) > place + 1:
        extended = block[place + 1]
        if extended < 0x20:
            return 2 + extended // 8
        if 0x80 <= extended < 0x90:
            return 6 if extended < 0x88 else 7
        if 0x90 <= extended < 0xA0:
            return 3 + (block[place + 2] & 0x1F if len(block) > place + 2 else 0)
        return 2
    if 0x10 <= code < 0x20:
        return 2 if code < 0x18 else 3
    return 1
