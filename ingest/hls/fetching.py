"""Get playlists, keys and segments. A playlist on the web names only the web, and a local one only local files."""

from pathlib import Path
from urllib.parse import unquote, urljoin

from cachetools import LRUCache

from ...core.secrets import is_url
from ..http import ByteRange, Client, FetchError
from .playlists import Key, MediaPlaylist, Resource, Variant, read_playlist

_MOST_PLAYLIST_BYTES = 20_000_000
_MOST_SEGMENT_BYTES = 500_000_000
_BLOCK = 16
_HEADER_BOXES = (b"ftyp", b"moov")


class LocalFiles:
    """Stands where a `Client` does for a playlist on the web."""

    is_remote = False
    timeout = 0.0

    def __init__(self, awaits_growth: bool) -> None:
        self.awaits_growth = awaits_growth
        """Otherwise a playlist is read as far as it goes, even if it is still being written."""

    def fetch(
        self, path: str, part: ByteRange | None, most_bytes: int, seconds: float, timeout: float | None = None
    ) -> tuple[bytes, str]:
        if is_url(path):
            raise FetchError("a local playlist may name only local files; give the playlist's own URL")
        try:
            if not Path(path).is_file():
                raise FetchError(f"{Path(path).name} is missing")
            length = part.length if part else Path(path).stat().st_size
            if length > most_bytes:
                raise FetchError(f"larger than the limit of {most_bytes:,} bytes")
            with Path(path).open("rb") as file:
                file.seek(part.start if part else 0)
                return file.read(length), path
        except (OSError, ValueError) as error:
            raise FetchError(f"{Path(path).name}: {getattr(error, 'strerror', error)}") from None


def local_path(playlist: str, address: str) -> str:
    """A playlist's addresses should be percent-encoded, but recorders often write names as they are."""
    if is_url(address):
        return address
    as_written, decoded = (Path(playlist).parent / name for name in (address, unquote(address.partition("?")[0])))
    return str(as_written if as_written == decoded or as_written.exists() else decoded)


class Fetcher:
    def __init__(self, origin: Client | LocalFiles, timeout: float | None = None) -> None:
        self.origin = origin
        self._timeout = timeout or origin.timeout
        self._keys_and_headers: LRUCache[tuple[str, ByteRange | None], bytes] = LRUCache(8)

    def resolved(self, playlist: str, address: str) -> str:
        try:
            return urljoin(playlist, address) if self.origin.is_remote else local_path(playlist, address)
        except ValueError, OSError:
            raise FetchError("the playlist holds a malformed address") from None

    def playlist(self, address: str) -> tuple[MediaPlaylist | list[Variant], str]:
        """With the address that it came from, against which those in it are resolved."""
        content, source = self.origin.fetch(address, None, _MOST_PLAYLIST_BYTES, 3 * self._timeout, self._timeout)
        return read_playlist(content), source

    def media(self, playlist: str, resource: Resource, seconds: float) -> bytes:
        """A segment that lasts `seconds`."""
        address, allowed = self.resolved(playlist, resource.address), 3 * (seconds + self._timeout)
        content, _ = self.origin.fetch(address, resource.part, _MOST_SEGMENT_BYTES, allowed, self._timeout)
        return self._decrypted(content, playlist, resource.key) if resource.key else content

    def header(self, playlist: str, resource: Resource) -> bytes:
        content = self._small(playlist, resource.address, resource.part)
        is_clear = content[4:8] in _HEADER_BOXES or len(content) % _BLOCK  # it is, if the key's tag came after its own
        return self._decrypted(content, playlist, resource.key) if resource.key and not is_clear else content

    def _small(self, playlist: str, address: str, part: ByteRange | None) -> bytes:
        address = self.resolved(playlist, address)
        if (address, part) not in self._keys_and_headers:
            content, _ = self.origin.fetch(address, part, _MOST_PLAYLIST_BYTES, 3 * self._timeout, self._timeout)
            self._keys_and_headers[address, part] = content
        return self._keys_and_headers[address, part]

    def _decrypted(self, content: bytes, playlist: str, key: Key) -> bytes:
        from cryptography.hazmat.primitives import ciphers, padding

        secret = self._small(playlist, key.address, None)
        try:
            decryptor = ciphers.Cipher(ciphers.algorithms.AES128(secret), ciphers.modes.CBC(key.vector)).decryptor()
            unpadder = padding.PKCS7(8 * _BLOCK).unpadder()
            return unpadder.update(decryptor.update(content) + decryptor.finalize()) + unpadder.finalize()
        except ValueError:
            self._keys_and_headers.clear()  # the key at this address may have been changed
            raise FetchError("a segment cannot be decrypted with its key") from None
