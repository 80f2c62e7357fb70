"""Open a video, a playlist or a still, from a path or a URL."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from ...core.errors import SourceError
from ...core.secrets import is_url, redacted
from ..http import Client, Download, FetchError, is_http, tls_options
from .base import Item, Source
from .container import ContainerMedia
from .media import Media
from .picture import MOST_PIXELS
from .stills import Still, is_still
from .streams import Wanted

__all__ = ["MOST_PIXELS", "DashError", "Item", "Source", "Still", "is_still", "open_media", "open_source"]

_TIMEOUT = 10.0
_HEAD_BYTES = 512


class DashError(SourceError):
    """The FFmpeg libraries that come with PyAV cannot read DASH."""


def open_source(location: str, programme: int | None = None, subtitles: bool = True, speech: bool = False) -> Source:
    """Of a multiplex, read every programme, or the one with this number."""
    if is_still(location):
        _check_file(location)
        return Still(location)
    media = open_media(location, Wanted(programme, subtitles, bool(speech)))
    with ExitStack() as on_error:
        on_error.enter_context(media).look_ahead()
        on_error.pop_all()
    return media


def open_media(
    location: str,
    wanted: Wanted,
    *,
    headers: Mapping[str, str] | None = None,
    options: Mapping[str, str] | None = None,
    timeout: float = _TIMEOUT,
    joins_live: bool = False,
) -> Media:
    """`options` are FFmpeg's. With `joins_live`, a live playlist is read from near its end."""
    if is_http(location):
        try:
            return _open_http(Client(location, headers or {}, timeout), location, wanted, options, joins_live)
        except FetchError as error:
            raise SourceError(f"{redacted(location)}: {error}") from None
    if is_url(location):
        options = {**tls_options(), **(options or {})}
        return ContainerMedia(location, wanted, options=options, timeouts=(2 * timeout, timeout))
    head, version = _check_file(location)
    if _is_playlist(head):
        from ..hls.fetching import LocalFiles
        from ..hls.media import PlaylistMedia

        files = LocalFiles(awaits_growth=joins_live)
        return PlaylistMedia(location, wanted, files, str(Path(location).absolute()), joins_live=joins_live)
    media = ContainerMedia(location, wanted, options=options)
    media.version = version
    return media


def _open_http(client: Client, url: str, wanted: Wanted, options: Mapping[str, str] | None, joins_live: bool) -> Media:
    """What a URL gives is told by its content, since names and content types are often missing or wrong."""
    media: Media
    with ExitStack() as on_error:
        on_error.callback(client.close)
        download = Download(client, url, keeps_beginning=not joins_live)
        on_error.callback(download.close)
        if _is_playlist(download.head):
            from ..hls.media import PlaylistMedia

            download.close()
            media = PlaylistMedia(url, wanted, client, url, joins_live=joins_live)
        elif b"<MPD" in download.head:
            raise DashError(f"{redacted(url)}: DASH can only be watched live")
        else:
            media = ContainerMedia(url, wanted, download, options)
            media.version = download.version
        media.closing.enter_context(on_error.pop_all())
    return media


def _is_playlist(head: bytes) -> bool:
    return head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"#EXTM3U")


def _check_file(location: str) -> tuple[bytes, str | None]:
    """A file's first bytes and its version. A pipe has neither, since what is read of it would be gone."""
    path = Path(location)
    try:
        status = path.stat()
        if not path.is_file():
            return b"", None
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except (OSError, ValueError) as error:
        raise SourceError(f"{location}: {getattr(error, 'strerror', error)}") from None
    if not head:
        raise SourceError(f"{location}: the file is empty")
    return head, f"{status.st_size} {status.st_mtime_ns}"
