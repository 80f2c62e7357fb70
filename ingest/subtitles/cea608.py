"""CEA-608 captions. FFmpeg decodes them, but takes a field for one channel, so the channels are parted here."""

from collections.abc import Iterator
from fractions import Fraction

import av
from av.subtitles.subtitle import AssSubtitle

from .decoder import Screen
from .text_tracks import rows_of

_SECOND_CHANNEL, _PARITY = 0x08, 0x80
_CAPTION_MODES = {0x20, 0x25, 0x26, 0x27, 0x29}  # pop-on, roll-up of 2 to 4 rows, paint-on
_TEXT_MODES = {0x2A, 0x2B}
_BACKSPACE = 0x21


class Field:
    """One field's byte pairs. Two caption channels take turns in them with text services and programme data (XDS)."""

    def __init__(self, number: int) -> None:
        self._channels = _Channel(f"CC{2 * number - 1}"), _Channel(f"CC{2 * number}")
        self._current: _Channel | None = self._channels[0]
        self._last_command = 0, 0

    def feed(self, first: int, second: int) -> Iterator[Screen]:
        high, low = first & 0x7F, second & 0x7F
        if not high and not low:
            return
        is_command = 0x10 <= high < 0x20
        if is_command and (first, second) == self._last_command:  # commands are sent twice
            self._last_command = 0, 0
            return
        self._last_command = (first, second) if is_command else (0, 0)
        if 0 < high < 0x10:
            self._current = None  # XDS, until the next caption command
        elif is_command:
            self._current = self._channels[bool(high & _SECOND_CHANNEL)]
            if high & _SECOND_CHANNEL:
                first ^= _SECOND_CHANNEL | _PARITY
        if self._current:
            yield from self._current.feed(first, second)


class _Channel:
    def __init__(self, name: str) -> None:
        self._name = name
        self._is_text_service = False
        self._last_pair = 0, 0
        self._decoder = av.CodecContext.create("cc_dec", "r")
        self._decoder.pkt_timebase = Fraction(1, 1000)
        self._decoder.options = {"real_time": "1", "real_time_latency_msec": "0", "data_field": "first"}

    def feed(self, first: int, second: int) -> Iterator[Screen]:
        high, low = first & 0x7F, second & 0x7F
        is_control = high in (0x14, 0x15) and low < 0x40
        if is_control and low in _CAPTION_MODES | _TEXT_MODES:
            self._is_text_service = low in _TEXT_MODES
        if self._is_text_service:
            return
        data = bytes([0xFC, first, second])
        if high < 0x20 and (first, second) == self._last_pair:
            data *= 2  # meant twice, such as two backspaces, but FFmpeg would take it for the usual repeat
        self._last_pair = first, second
        packet = av.Packet(data)
        packet.pts = 0
        try:
            shown = self._decoder.decode(packet)
        except av.FFmpegError:
            return
        is_accented = high in (0x11, 0x12, 0x13) and 0x20 <= low < 0x40 and (high, low & 0x30) != (0x11, 0x20)
        is_letter = high >= 0x20 and (low or high) != 0x20
        is_in_word = is_letter or is_accented or (is_control and low == _BACKSPACE)
        for subtitle in shown:
            if isinstance(subtitle, AssSubtitle):
                yield Screen(self._name, rows_of(subtitle), is_in_word)
