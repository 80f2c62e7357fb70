"""Files that notice damage. Whoosh verifies nothing itself, and reads a zeroed file as one with no hits in it.

Each block carries a checksum of its content, its place and the file's name. So only what a search reads is checked.
"""

import io
import os
import zlib
from collections.abc import Buffer, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

BLOCK = 8192
_SUM = 4


class DamagedError(Exception):
    """A file is not as it was written."""


def _checksum(name: str, number: int, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(f"{name} {number}".encode())).to_bytes(_SUM)


def write(path: Path, content: bytes) -> None:
    """The first block holds only the length, so that a file that has lost whole blocks is noticed."""
    blocks = [len(content).to_bytes(8).ljust(BLOCK, b"\0")]
    blocks += [content[start : start + BLOCK] for start in range(0, len(content), BLOCK)]
    with path.open("xb") as file:
        for number, block in enumerate(blocks):
            file.write(_checksum(path.name, number, block) + block)


class _Blocks:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name
        self.damage: DamagedError | None = None

    def read(self, number: int) -> bytes:
        self._file.seek(number * (_SUM + BLOCK))
        stored = self._file.read(_SUM + BLOCK)
        content = stored[_SUM:]
        if not content or stored[:_SUM] != _checksum(self._name, number, content):
            self.damage = DamagedError(f"{self._name}: block {number} is damaged")
            raise self.damage
        return content


class CheckedFile(io.RawIOBase):
    """What `write` was given, or a stretch of it."""

    def __init__(self, blocks: _Blocks, start: int, size: int) -> None:
        self._blocks, self._start, self.size = blocks, start, size
        self._place = 0

    def stretch(self, start: int, size: int) -> CheckedFile:
        return CheckedFile(self._blocks, self._start + start, size)

    def readinto(self, buffer: Buffer) -> int:
        target = memoryview(buffer)
        count = min(len(target), self.size - self._place)
        if count <= 0:
            return 0
        number, skipped = divmod(self._start + self._place, BLOCK)
        content = self._blocks.read(1 + number)[skipped : skipped + count]
        target[: len(content)] = content
        self._place += len(content)
        return len(content)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._place = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._place, os.SEEK_END: self.size}[whence]
        return self._place

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


@contextmanager
def opened(path: Path) -> Iterator[CheckedFile]:
    """Damage is raised again at the end, in case the reader has swallowed it or turned it into another error."""
    with path.open("rb", buffering=0) as file:
        blocks = _Blocks(file, path.name)
        try:
            yield CheckedFile(blocks, 0, int.from_bytes(blocks.read(0)[:8]))
        finally:
            if blocks.damage:
                raise blocks.damage


def is_sound(path: Path) -> bool:
    """Check every block."""
    try:
        with opened(path) as file:
            while file.read(BLOCK):
                pass
    except OSError, DamagedError:
        return False
    return True
