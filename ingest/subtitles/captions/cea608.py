"""CEA-608 captions: pop-on, roll-up and paint-on.

FFmpeg's decoder mixes a field's two channels and its programme data, and ignores the backspaces of live captioners.
"""

from ..decoder import Screen
from .grid import Grid

_SECOND_CHANNEL = 0x08
_POP_ON, _BACKSPACE, _ERASE_REST, _PAINT_ON = 0x20, 0x21, 0x24, 0x29
_ERASE_SHOWN, _CARRIAGE_RETURN, _ERASE_HIDDEN, _SWAP = 0x2C, 0x2D, 0x2E, 0x2F
_ROLL_UP_ROWS = {0x25: 2, 0x26: 3, 0x27: 4}
_TEXT_MODES = 0x2A, 0x2B
_ROWS = 11, 11, 1, 2, 3, 4, 12, 13, 14, 15, 5, 6, 7, 8, 9, 10
BASIC_CHARACTERS = "".join(map(chr, range(0x80))).translate(str.maketrans("*\\^_`{|}~\x7f", "áéíóúç÷Ññ█"))
_PRINTED = [""] * 0x20 + list(BASIC_CHARACTERS[0x20:])
SPECIAL_CHARACTERS = "®°½¿™¢£♪à èâêîôû"
EXTENDED_CHARACTERS = {0x12: "ÁÉÓÚÜü‘¡*'—©℠•“”ÀÂÇÈÊËëÎÏïÔÙùÛ«»", 0x13: "ÃãÍÌìÒòÕõ{}\\^_|~ÄäÖöß¥¤¦ÅåØø┌┐└┘"}


class Field:
    """One field's byte pairs. Two caption channels take turns in them with text services and programme data (XDS)."""

    def __init__(self, number: int) -> None:
        self._channels = _Channel(f"CC{2 * number - 1}"), _Channel(f"CC{2 * number}")
        self._current: _Channel | None = self._channels[0]
        self._last_command = 0, 0

    def feed(self, first: int, second: int) -> list[Screen]:
        high, low = first & 0x7F, second & 0x7F
        is_damaged = first.bit_count() % 2 == 0 or second.bit_count() % 2 == 0
        if is_damaged or not (high or low):
            return []
        is_command = 0x10 <= high < 0x20
        if is_command and (high, low) == self._last_command:  # commands are sent twice
            self._last_command = 0, 0
            return []
        self._last_command = (high, low) if is_command else (0, 0)
        if is_command:
            self._current = self._channels[bool(high & _SECOND_CHANNEL)]
            return self._current.feed(high & ~_SECOND_CHANNEL, low)
        if 0 < high < 0x10:
            self._current = None  # XDS, until the next caption command
        return self._current.feed(high, low) if self._current else []


class _Channel:
    def __init__(self, name: str) -> None:
        self._name = name
        self._shown, self._hidden = Grid(row=15), Grid(row=15)
        self._rolling_rows = 0
        self._is_text_service = False
        # A stream is joined midway. Until a mode is named, text is kept for a swap or a roll-up to bring it on.
        self._is_pop_on, self._knows_mode = True, False
        self._lines: list[str] = []

    @property
    def _grid(self) -> Grid:
        return self._hidden if self._is_pop_on else self._shown

    def feed(self, high: int, low: int) -> list[Screen]:
        is_in_word = False
        if high in (0x14, 0x15) and 0x20 <= low < 0x30:
            self._control(low)
            is_in_word = low == _BACKSPACE
        elif self._is_text_service:
            return []
        elif 0x10 <= high < 0x20 and low >= 0x40:
            self._move(_ROWS[(high & 7) << 1 | low >> 5 & 1], 2 * (low & 0x0E) if low & 0x10 else 0)
        elif high == 0x17 and 0x21 <= low <= 0x23:
            self._grid.column += low - 0x20
        else:
            is_in_word = self._write(high, low)
            if self._is_pop_on:  # it is not shown yet
                return []
        lines = self._shown.lines
        if lines == self._lines:
            return []
        self._lines = lines
        return [Screen(self._name, lines, is_in_word)]

    def _write(self, high: int, low: int) -> bool:
        """Returns whether it ended within a word."""
        text = ""
        if high == 0x11 and low >= 0x20:  # a change of style takes a space
            text = SPECIAL_CHARACTERS[low - 0x30] if low >= 0x30 else " "
        elif high in EXTENDED_CHARACTERS and low >= 0x20:
            self._grid.backspace()  # over the plain letter that is sent for older receivers
            text = EXTENDED_CHARACTERS[high][low - 0x20]
        elif not 0x10 <= high < 0x20:
            text = _PRINTED[high] + _PRINTED[low]
        self._grid.write(text)
        return not text.endswith(" ")

    def _move(self, row: int, column: int) -> None:
        grid = self._grid
        if self._rolling_rows:  # the rows move as one
            grid.rows = {old + row - grid.row: text for old, text in grid.rows.items()}
        grid.row, grid.column = row, column

    def _control(self, code: int) -> None:
        if code in _TEXT_MODES:
            self._is_text_service = True
        elif code in (_POP_ON, _PAINT_ON, *_ROLL_UP_ROWS):
            self._set_mode(code)
        elif code == _ERASE_SHOWN:
            self._shown.rows = {}
        elif code == _ERASE_HIDDEN:
            self._hidden.rows = {}
        elif code == _SWAP:
            self._set_mode(_POP_ON)
            self._shown, self._hidden = self._hidden, self._shown
        elif self._is_text_service:
            return
        elif code == _BACKSPACE:
            self._grid.backspace()
        elif code == _ERASE_REST:
            self._grid.erase_rest_of_row()
        elif code == _CARRIAGE_RETURN and (self._rolling_rows or not self._knows_mode):
            if not self._knows_mode:
                self._set_mode(min(_ROLL_UP_ROWS))
            self._shown.roll_up(self._rolling_rows)

    def _set_mode(self, code: int) -> None:
        if code != _POP_ON and not self._knows_mode:
            self._shown, self._hidden = self._hidden, self._shown
        elif code in _ROLL_UP_ROWS and not self._rolling_rows:
            self._shown, self._hidden = Grid(row=15), Grid(row=15)
        self._rolling_rows = _ROLL_UP_ROWS.get(code, 0)
        self._is_pop_on, self._knows_mode, self._is_text_service = code == _POP_ON, True, False
