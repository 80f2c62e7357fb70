"""Write DVB's tables into a transport stream, as ETSI EN 300 468 lays them out."""

from datetime import date, timedelta


def crc(data):
    value = 0xFFFFFFFF
    for byte in data:
        value ^= byte << 24
        for _ in range(8):
            value = (value << 1 ^ (0x04C11DB7 if value >> 31 else 0)) & 0xFFFFFFFF
    return value.to_bytes(4)


def time_table(moment):
    day = (moment.date() - date(1858, 11, 17)).days
    return b"\x70\x70\x05" + day.to_bytes(2) + bytes.fromhex(f"{moment:%H%M%S}")


def event_table(title, service=1, section=0):
    descriptors = b"\x50\x00\x4d" + bytes([len(title) + 5]) + b"eng" + bytes([len(title)]) + title + b"\0"
    event = bytes(10) + (0x8000 | len(descriptors)).to_bytes(2) + descriptors
    body = service.to_bytes(2) + bytes([0xC1, section, 1]) + bytes(4) + b"\x01\x4e" + event
    table = b"\x4e" + (0xF000 | len(body) + 4).to_bytes(2) + body
    return table + crc(table)


def with_tables(path, aired=None, title_at=lambda second: None, time_from=0):
    """Adds the time and the title once a second, by the stream's own clock."""
    data, packets, counters = path.read_bytes(), [], {0x12: 0, 0x14: 0}
    first_clock, second = None, 0

    def add(pid, table):
        packets.append((bytes([0x47, 0x40, pid, 0x10 | counters[pid] % 16, 0]) + table).ljust(188, b"\xff"))
        counters[pid] += 1

    for packet in (data[place : place + 188] for place in range(0, len(data), 188)):
        if packet[3] & 0x20 and packet[4] >= 7 and packet[5] & 0x10:
            clock = (int.from_bytes(packet[6:11]) >> 7) / 90_000
            first_clock = clock if first_clock is None else first_clock
            if (clock - first_clock) % (2**33 / 90_000) >= second:
                if aired and second >= time_from:
                    add(0x14, time_table(aired + timedelta(seconds=second)))
                if title := title_at(second):
                    add(0x12, event_table(title))
                    add(0x12, event_table(b"What follows", section=1))
                second += 1
        packets.append(packet)
    path.write_bytes(b"".join(packets))
    return path
