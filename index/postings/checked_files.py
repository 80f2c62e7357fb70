"""Files that notice damage. Whoosh verifies nothing itself, and reads a zeroed file as one with no hits in it.

Each block carries a checksum of its content, its place and the file's name. So only what a search reads is checked.
"""

import io
import os
import zlib
from collections.abc import Buffer
from pathlib import Path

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


class CheckedFile(io.RawIOBase):
    """What `write` was given, or a stretch of it. It reads from a descriptor that the caller owns."""

    def __init__(self, descriptor: int, name: str, start: int = 0, size: int | None = None) -> None:
        self._descriptor, self._name, self._start = descriptor, name, start
        self.size = int.from_bytes(self._block(0)[:8]) if size is None else size
        self._place = 0

    def stretch(self, start: int, size: int) -> CheckedFile:
        return CheckedFile(self._descriptor, self._name, self._start + start, size)

    def _block(self, number: int) -> bytes:
        os.lseek(self._descriptor, number * (_SUM + BLOCK), os.SEEK_SET)
        stored = os.read(self._descriptor, _SUM + BLOCK)
        content = stored[_SUM:]
        if not content or stored[:_SUM] != _checksum(self._name, number, content):
            raise DamagedError(f"{self._name}: block {number} is damaged")
        return content

    def readinto(self, buffer: Buffer) -> int:
        target = memoryview(buffer)
        count = min(len(target), self.size - self._place)
        if count <= 0:
            return 0
        number, skipped = divmod(self._start + self._place, BLOCK)
        content = self._block(1 + number)[skipped : skipped + count]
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
