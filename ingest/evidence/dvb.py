"""The tables of a DVB transport stream that give a channel's name, the title on air and the time (ETSI EN 300 468)."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from .dvb_text import plain, text_of

_PRESENT_AND_FOLLOWING, _TIME_AND_DATE, _TIME_OFFSET = 0x4E, 0x70, 0x73
_SHORT_EVENT = 0x4D
_FIRST_DESCRIPTOR = 26
_EVENT_PID, _TIME_PID = 0x12, 0x14
_PACKET, _SYNC = 188, 0x47
_LONGEST_STEP, _FEWEST_FOR_LAYOUT = _PACKET + 16, 5
_MOST_SEARCHED = 1 << 27  # the time is sent at least every 30 s, and a whole multiplex has about 4 MB a second
_LONGEST_SEARCH = 35.0
_CLOCK_PERIOD = 2**33 / 90_000
_UNIX_EPOCH = 40_587  # as a modified Julian date
_BITS_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Event(NamedTuple):
    service: int
    title: str


def service_name(tags: Mapping[str, str]) -> str | None:
    """From FFmpeg's tags for a programme. What FFmpeg itself writes by default names no channel."""
    name = plain(tags.get("service_name", ""))
    return None if not name or (name.startswith("Service") and name[7:].isdecimal()) else name


def present_event(section: bytes) -> Event | None:
    """What a section of the event information table says is on air now, if it does."""
    if len(section) < _FIRST_DESCRIPTOR + 4 or section[0] != _PRESENT_AND_FOLLOWING:
        return None
    is_in_force, section_number = section[5] & 1, section[6]
    if not is_in_force or section_number != 0 or _checksum(section[:-4]) != section[-4:]:
        return None
    descriptors = section[_FIRST_DESCRIPTOR:-4][: int.from_bytes(section[24:26]) & 0xFFF]
    while len(descriptors) >= 2:
        tag, body = descriptors[0], descriptors[2 : 2 + descriptors[1]]
        if tag == _SHORT_EVENT and len(body) >= 4:
            title = text_of(body[4 : 4 + body[3]])
            return Event(int.from_bytes(section[3:5]), title) if title else None
        descriptors = descriptors[2 + descriptors[1] :]
    return None


def empty_event_packet() -> bytes:
    """A transport packet with an event information table that lists nothing."""
    section = bytes([_PRESENT_AND_FOLLOWING, 0xF0, 15]) + bytes(11)
    return (bytes([_SYNC, 0x40, _EVENT_PID, 0x10, 0]) + section + _checksum(section)).ljust(_PACKET, b"\xff")


def _checksum(data: bytes) -> bytes:
    """MPEG's CRC is zlib's with all bits in reverse order, and without the last inversion."""
    reversed_crc = zlib.crc32(data.translate(_BITS_REVERSED)) ^ 0xFFFFFFFF
    return reversed_crc.to_bytes(4, "little").translate(_BITS_REVERSED)


def is_transport_stream(data: bytes) -> bool:
    return data[:1] == data[_PACKET : _PACKET + 1] == bytes([_SYNC])


def stated_time(section: bytes) -> float | None:
    """The Unix time in a time and date table, or in a time offset table."""
    if len(section) < 8 or section[0] not in (_TIME_AND_DATE, _TIME_OFFSET) or not section[5:8].hex().isdecimal():
        return None
    day = int.from_bytes(section[3:5]) - _UNIX_EPOCH
    hours, minutes, seconds = (int(f"{byte:x}") for byte in section[5:8])
    if day < 25 * 365 or hours > 23 or minutes > 59 or seconds > 60:  # a clock that was never set, or damage
        return None
    return day * 86_400 + hours * 3600 + minutes * 60 + seconds


def time_at(blocks: Iterable[bytes], position: int, clock_pid: int) -> float | None:
    """The Unix time at which a byte near the start of a recording arrived. FFmpeg does not give these tables.

    `blocks` are the recording from its first byte, and only as many are taken as are needed.
    The programme's own clock tells how far that byte is from the first stated time.
    """
    stated = clock_at_stated = clock_at_position = None
    for place, packet in _packets(blocks, clock_pid):
        clock = _clock_in(packet)
        if clock is None:
            if stated is None and _pid_of(packet) == _TIME_PID and packet[1] & 0x40:
                payload = packet[5 + packet[4] :] if packet[3] & 0x20 else packet[4:]
                stated = stated_time(payload[1 + payload[0] :]) if payload else None
            continue
        if clock_at_position is None and place >= position:
            clock_at_position = clock
        if clock_at_stated is None and stated is not None:
            clock_at_stated = clock
        if clock_at_position is None:
            continue
        if stated is not None and clock_at_stated is not None:
            apart = _between(clock_at_position, clock_at_stated)
            return stated - apart if abs(apart) <= _LONGEST_SEARCH else None
        if _between(clock_at_position, clock) > _LONGEST_SEARCH:
            return None
    return None


def _between(earlier: float, later: float) -> float:
    return (later - earlier + _CLOCK_PERIOD / 2) % _CLOCK_PERIOD - _CLOCK_PERIOD / 2


def _pid_of(packet: bytes) -> int:
    return int.from_bytes(packet[1:3]) & 0x1FFF


def _clock_in(packet: bytes) -> float | None:
    """The programme clock reference, in seconds."""
    has_one = _pid_of(packet) != _TIME_PID and packet[3] & 0x20 and packet[4] >= 7 and packet[5] & 0x10
    return (int.from_bytes(packet[6:11]) >> 7) / 90_000 if has_one else None


def _packets(blocks: Iterable[bytes], clock_pid: int) -> Iterator[tuple[int, bytes]]:
    """The undamaged packets that may hold the time or the clock, each with its position in the recording."""
    position, unread = 0, b""
    for block in blocks:
        unread += block
        if len(unread) < _FEWEST_FOR_LAYOUT * _LONGEST_STEP:
            continue
        data, used = np.frombuffer(unread, np.uint8), len(unread)
        if layout := _layout_of(data):
            first, step = layout
            used = first + (len(data) - first) // step * step
            packets = data[first:used].reshape(-1, step)
            pids = (packets[:, 1].astype(int) << 8 | packets[:, 2]) & 0x9FFF  # with the bit that marks an error
            has_clock = (pids == clock_pid) & (packets[:, 3] & 0x20 > 0)
            for row in np.flatnonzero((packets[:, 0] == _SYNC) & (has_clock | (pids == _TIME_PID))).tolist():
                yield position + first + row * step, packets[row, :_PACKET].tobytes()
        position, unread = position + used, unread[used:]
        if position > _MOST_SEARCHED:
            return


def _layout_of(data: np.ndarray) -> tuple[int, int] | None:
    """Where the first packet begins, and how far apart they are: some recorders add 4 or 16 bytes to each."""
    for step in (_PACKET, _PACKET + 4, _LONGEST_STEP):
        first_packets = data[: _FEWEST_FOR_LAYOUT * step].reshape(-1, step)
        starts = np.flatnonzero((first_packets == _SYNC).all(axis=0))
        if len(starts):
            return int(starts[0]), step
    return None
