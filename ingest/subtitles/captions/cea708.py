"""CEA-708 captions: the text in each service's visible windows. Colours, pens and delays are passed over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..decoder import Screen
from .grid import Grid

_BACKSPACE, _FORM_FEED, _CARRIAGE_RETURN, _ERASE_ROW, _EXTENDED, _WIDE_CHARACTER = 0x08, 0x0C, 0x0D, 0x0E, 0x10, 0x18
_SELECT, _CLEAR, _DISPLAY, _HIDE, _TOGGLE, _DELETE, _RESET = 0x80, 0x88, 0x89, 0x8A, 0x8B, 0x8C, 0x8F
_PEN_STYLE, _MOVE_PEN, _DEFINE = 0x90, 0x92, 0x98
_PARAMETER_COUNTS = bytes([0] * 8 + [1, 1, 1, 1, 1, 1, 0, 0, 2, 3, 2, 0, 0, 0, 0, 4] + [6] * 8)
"""Of the commands 0x80 to 0x9F."""
_PLAIN_TEXT = re.compile(rb"[\x20-\x7e\xa0-\xff]+")
_EXTENDED_CHARACTERS = {
    0x20: " ", 0x21: " ", 0x25: "…", 0x2A: "Š", 0x2C: "Œ", 0x30: "█", 0x31: "‘", 0x32: "’", 0x33: "“", 0x34: "”",
    0x35: "•", 0x39: "™", 0x3A: "š", 0x3C: "œ", 0x3D: "℠", 0x3F: "Ÿ", 0x76: "⅛", 0x77: "⅜", 0x78: "⅝", 0x79: "⅞",
}  # fmt: skip


class Services:
    """Gathers byte pairs into packets, and hands each block of a packet to its service."""

    def __init__(self) -> None:
        self._packet = bytearray()
        self._services: dict[int, _Service] = {}

    def feed(self, first: int, second: int, starts_packet: bool) -> Iterator[Screen]:
        if starts_packet:
            yield from self._decode_packet()  # some encoders send less than they state
        elif not self._packet:
            return
        self._packet += bytes([first, second])
        stated_pairs = self._packet[0] & 0x3F or 64
        if len(self._packet) >= 2 * stated_pairs:
            yield from self._decode_packet()

    def _decode_packet(self) -> Iterator[Screen]:
        packet, self._packet = bytes(self._packet), bytearray()
        place = 1
        while place + 1 < len(packet) and packet[place]:
            number, size = packet[place] >> 5, packet[place] & 0x1F
            place += 1
            if number == 7:
                number = packet[place] & 0x3F
                place += 1
            if number not in self._services:
                self._services[number] = _Service(f"708 service {number}")
            yield from self._services[number].feed(packet[place : place + size])
            place += size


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

    def feed(self, block: bytes) -> Iterator[Screen]:
        place = 0
        while place < len(block):
            if plain := _PLAIN_TEXT.match(block, place):
                self._write(plain[0].decode("latin-1"))
                place = plain.end()
                continue
            length = _code_length(block[place:])
            code = block[place : place + length]
            place += length
            if len(code) < length:
                break
            character = _character(code)
            if character:
                self._write(character)
            else:
                if code[0] != _BACKSPACE:
                    yield from self._if_changed()  # the command may take away text that came in this same block
                self._obey(code[0], code[1:])
        yield from self._if_changed()

    def _if_changed(self) -> Iterator[Screen]:
        if not self._may_have_changed:
            return
        self._may_have_changed = False
        visible = sorted((one for one in self._windows.values() if one.is_visible), key=lambda one: one.top)
        rows = [line for window in visible for line in window.lines]
        if rows != self._rows:
            self._rows = rows
            yield Screen(self._name, rows, self._is_in_word)

    def _write(self, text: str) -> None:
        window = self._windows.get(self._current)
        if window:
            window.write(text)
            self._is_in_word = window.is_visible and not text[-1].isspace()
            self._may_have_changed |= window.is_visible

    def _obey(self, command: int, parameters: bytes) -> None:
        self._is_in_word = command == _BACKSPACE
        self._may_have_changed |= not _PEN_STYLE <= command <= _MOVE_PEN
        window = self._windows.get(self._current)
        if command < 0x20 and window:
            window.control(command)
        elif _SELECT <= command < _CLEAR:
            self._current = command - _SELECT
        elif _CLEAR <= command <= _DELETE:
            for number in [number for number in self._windows if parameters[0] >> number & 1]:
                self._change_window(number, command)
        elif command == _RESET:
            self._windows.clear()
        elif command == _MOVE_PEN and window:
            window.row, window.column = parameters[0] & 0x0F, parameters[1] & 0x3F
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


def _code_length(data: bytes) -> int:
    """Of the character or the command that the data starts with. Unknown commands have known lengths too."""
    code = data[0]
    if code == _EXTENDED and len(data) > 1:
        extended = data[1]
        if extended < 0x20:
            return 2 + extended // 8
        if 0x80 <= extended < 0x90:
            return 6 if extended < 0x88 else 7
        if 0x90 <= extended < 0xA0:
            return 3 + (data[2] & 0x1F if len(data) > 2 else 0)
        return 2
    if 0x10 <= code < 0x20:
        return 2 if code < 0x18 else 3
    if 0x80 <= code < 0xA0:
        return 1 + _PARAMETER_COUNTS[code - 0x80]
    return 1


def _character(code: bytes) -> str:
    """One that is not plain text. Empty for a command."""
    if code[0] == _EXTENDED:
        return _EXTENDED_CHARACTERS.get(code[1], "")
    if code[0] == _WIDE_CHARACTER:
        character = code[1:].decode("utf-16-be", "replace")
        return character if character.isprintable() or character == "\u200c" else " "
    return "♪" if code[0] == 0x7F else ""
