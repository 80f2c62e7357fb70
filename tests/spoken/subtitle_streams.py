"""Write subtitle streams byte by byte, as a broadcaster's encoder would."""

import subprocess
from fractions import Fraction
from itertools import groupby

import av
import numpy as np
from newsspot.ingest.subtitles.captioning import with_caption_data
from newsspot.ingest.subtitles.teletext import HAMMING_CODES
from newsspot.ingest.subtitles.tracks import DEMUXER_OPTIONS, SubtitleTracks
from PIL import Image, ImageDraw, ImageFont

RATE = 25


def odd(data):
    return bytes(code if code.bit_count() % 2 else code | 0x80 for code in data)


def cea608(*parts, field=1):
    """A triplet for each frame. A part is text, or the two bytes of a command, which is sent twice."""
    data = b"".join(part * 2 if isinstance(part, bytes) else part.encode() + b"\0" * (len(part) % 2) for part in parts)
    return [bytes([0xFB + field]) + odd(data[place : place + 2]) for place in range(0, len(data), 2)]


def cea708(*blocks, service=1):
    """The triplets of a packet for each block."""
    frames = []
    for block in blocks:
        header = bytes([service << 5 | len(block)]) if service < 7 else bytes([0xE0 | len(block), service])
        body = header + block + b"\0" * ((len(header + block) + 1) % 2)
        packet = bytes([(len(body) + 1) // 2]) + body
        frames.append(b"".join((b"\xfe" if at else b"\xff") + packet[at : at + 2] for at in range(0, len(packet), 2)))
    return frames


def window708(number=0, is_visible=True, rows=2, top=0):
    return bytes([0x98 + number, 0x20 if is_visible else 0, top, 0, rows - 1, 31, 0])


def write_video(path, seconds, triplets=(), codec="libx264", captioner=None):
    """Blank video with B-frames. `triplets` has an entry for each frame, in the order of showing."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, RATE, width=160, height=96, options={"bf": "3", "g": "25"})
        frames = [av.VideoFrame.from_ndarray(np.full((96, 160), 90, np.uint8), "gray") for _ in range(seconds * RATE)]
        for number, frame in enumerate([*frames, None]):
            if frame:
                frame.pts = number
            for coded in stream.encode(frame):
                packet = captioner.added_to(coded, coded.pts / RATE) if captioner else coded
                if coded.pts < len(triplets) and triplets[coded.pts]:
                    packet = av.Packet(with_caption_data(bytes(coded), triplets[coded.pts], codec == "libx265"))
                    packet.stream, packet.pts, packet.dts = stream, coded.pts, coded.dts
                    packet.time_base, packet.is_keyframe = coded.time_base, coded.is_keyframe
                container.mux(packet)
    return path


def write_subtitles(path, codec, packets, language="eng"):
    """A transport stream of nothing but subtitles, from (seconds, bytes)."""
    with av.open(path, "w") as container:
        stream = container.add_mux_stream(codec)
        stream.metadata["language"] = language
        for seconds, data in packets:
            packet = av.Packet(data)
            packet.stream, packet.time_base = stream, Fraction(1, 90_000)
            packet.pts = packet.dts = round((10 + seconds) * 90_000)
            container.mux(packet)
    return path


def teletext_line(magazine, row, data):
    address = magazine & 7 | row << 3
    line = bytes([HAMMING_CODES[address & 15], HAMMING_CODES[address >> 4]]) + data
    return b"\x03\x2c\xe7\xe4" + bytes(int(f"{byte:08b}"[::-1], 2) for byte in line)


def teletext_header(page=0x888, option=0, erase=True, is_subtitle=True):
    national = int(f"{option:03b}"[::-1], 2) << 1
    nibbles = [page & 15, page >> 4 & 15, 0, 8 * erase, 0, 8 * is_subtitle, 1, national]
    return teletext_line(page >> 8, 0, bytes(HAMMING_CODES[nibble] for nibble in nibbles) + odd(b" " * 32))


def teletext_row(row, codes, magazine=8):
    return teletext_line(magazine, row, odd((b"\x0b\x0b" + codes + b"\x0a\x0a").ljust(40)))


def teletext_triplets(row, values, magazine=8):
    """A packet of Hamming 24/18 words, such as a page's enhancements."""
    data = bytes([HAMMING_CODES[0]])
    for value in [*values, *[0x3FFFF] * (13 - len(values))]:
        places = [place for place in range(1, 24) if place.bit_count() > 1]
        ones = [place for bit, place in enumerate(places) if value >> bit & 1]
        ones += [check for check in (1, 2, 4, 8, 16) if sum(bool(place & check) for place in ones) % 2 == 0]
        word = sum(1 << place - 1 for place in ones)
        data += (word if word.bit_count() % 2 else word | 1 << 23).to_bytes(3, "little")
    return teletext_line(magazine, row, data)


def teletext_packet(*lines):
    stuffing = b"\xff\x2c" + b"\xff" * 44
    return b"\x10" + b"".join(lines) + stuffing * ((3 - len(lines)) % 4)


def dvb_page(lines, version=0, is_dark=False, size=28):
    """A region for each line. The colours are numbered out of order, so only their table makes them legible."""
    numbers = np.array([7, 12, 3, 9], np.uint8)
    height = size * 10 // 7
    shades = [235, 160, 90, 16] if is_dark else [16, 90, 160, 235]
    regions = b"".join(
        bytes([row, 0]) + (40).to_bytes(2) + (420 + (height + 4) * row).to_bytes(2) for row in range(len(lines))
    )
    data = _segment(0x10, bytes([10, version % 16 << 4 | 8]) + regions)
    colours = b"".join(bytes([number, 0x41, shade, 128, 128, 0]) for number, shade in zip(numbers, shades, strict=True))
    data += _segment(0x12, bytes([0, version % 16 << 4]) + bytes([0, 0x41, 0, 0, 0, 0]) + colours)
    font = ImageFont.load_default(size)
    for row, text in enumerate(lines):
        image = Image.new("L", (round(font.getlength(text)) + 20, height))
        ImageDraw.Draw(image).text((10, 2), text, 255, font)
        pixels = numbers[np.asarray(image) // 64]
        shape = (640).to_bytes(2) + height.to_bytes(2)
        data += _segment(0x11, bytes([row, version % 16 << 4 | 8]) + shape + bytes([0x48, 0, 0, 0, 0, row, 0, 0, 0, 0]))
        top, bottom = (b"".join(map(_run_lengths, pixels[first::2])) for first in (0, 1))
        lengths = len(top).to_bytes(2) + len(bottom).to_bytes(2)
        data += _segment(0x13, bytes([0, row, version % 16 << 4]) + lengths + top + bottom)
    return data + _segment(0x80, b"")


def _segment(kind, body):
    return bytes([0x0F, kind, 0, 1]) + len(body).to_bytes(2) + body


def _run_lengths(pixels):
    digits = ""
    for colour, run in groupby(pixels):
        length = len(list(run))
        while length >= 9:
            part = min(length, 24)
            digits, length = f"{digits}0e{part - 9:x}{colour:x}", length - part
        digits += f"{colour:x}" * length
    return b"\x11" + bytes.fromhex(digits + "00" + "0" * (len(digits) % 2)) + b"\xf0"


def cues_in(path):
    """The cues of a file, timed from its first packet, and its tracks."""
    with av.open(path, options=dict(DEMUXER_OPTIONS)) as container:
        tracks = SubtitleTracks(container.streams, str(path))
        cues, zero = [], None
        for packet in container.demux():
            if packet.size:
                stamp = float(packet.pts * packet.time_base)
                zero = stamp if zero is None else zero
                cues += tracks.feed(packet, stamp - zero)
        return [*cues, *tracks.finish()], tracks.described()


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
