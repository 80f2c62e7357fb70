"""SRT and DASH, which the libraries in PyAV lack, come through the ffmpeg program as a transport stream.

The URL goes to ffmpeg in a script on its input, because any user can read its arguments.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import ExitStack

from ...core.errors import SourceError
from ..dash_proxy import DashProxy
from ..http import FetchError, is_http
from .feed import Feed

# Only a filter graph can both come from a script and name its input's format. Taken for 8-bit sound, the stream passes
# byte for byte, with the programmes and titles that remuxing would drop.
_SRT = "-f lavfi -probesize 32 -graph_file pipe:0 -i graph -c copy -flush_packets 1 -f u8"
# With no -map, ffmpeg chooses the largest picture. With no TLS among the protocols, all requests must use the proxy.
_DASH = (
    "-protocol_whitelist pipe,http,tcp,crypto -f concat -safe 0 -analyzeduration 2M -i pipe:0"
    " -c copy -flush_packets 1 -f mpegts"
)


class Remuxed:
    """The output of ffmpeg, as a file for PyAV."""

    def __init__(self, arguments: str, script: str, environment: Mapping[str, str] | None = None) -> None:
        command = ["ffmpeg", "-v", "quiet", *arguments.split(), "pipe:1"]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, env=environment)
        assert self._process.stdin and self._process.stdout
        self._output = self._process.stdout
        self.failure: str | None = None
        self.closing = ExitStack()
        """All that is closed with it."""
        with self._process.stdin:
            self._process.stdin.write(script.encode())

    def read(self, size: int, /) -> bytes:
        return self._output.read(size)

    def abort(self, failure: str) -> None:
        self.failure = failure
        self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._output.close()
        self.closing.close()


def remuxed(feed: Feed) -> Remuxed:
    if not shutil.which("ffmpeg"):
        raise SourceError("SRT and DASH need the ffmpeg program; install it")
    if not feed.url.isprintable():
        raise SourceError("the URL holds a control character")
    return _dash(feed) if is_http(feed.url) else _srt(feed)


def _srt(feed: Feed) -> Remuxed:
    url = _escaped(_escaped(feed.url))  # once as an option's value, and once as a part of the graph
    return Remuxed(_SRT, f"amovie=filename={url}:format_name=u8")


def _dash(feed: Feed) -> Remuxed:
    try:
        proxy = DashProxy(feed.url, dict(feed.headers))
    except FetchError as error:
        raise SourceError(str(error)) from None
    script = (
        f"file {_escaped(proxy.plain_url)}\n"
        "option analyzeduration 1000000\n"
        f"option headers {_escaped(proxy.key_header)}\n"
    )
    output = Remuxed(_DASH, script, {**os.environ, "http_proxy": proxy.address, "no_proxy": ""})
    proxy.start(on_failure=output.abort)
    output.closing.callback(proxy.stop)
    return output


def _escaped(text: str) -> str:
    return re.sub(r"\W", r"\\\g<0>", text, flags=re.ASCII)
