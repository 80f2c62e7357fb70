"""SRT and DASH, which the libraries in PyAV lack, come through the ffmpeg program as a transport stream."""

import shutil
import subprocess
from typing import IO

from ...core.errors import SourceError
from ..http import is_http, tls_options
from .feed import Feed

_PROTOCOLS = "pipe,srt,udp,http,https,tcp,tls,crypto,httpproxy"
_COMMAND = (
    f"ffmpeg -v quiet -protocol_whitelist {_PROTOCOLS} -f concat -safe 0 -analyzeduration 2M -i pipe:0"
    " {streams} -c copy -flush_packets 1 -f mpegts pipe:1"
)
_EVERY_STREAM = "-map 0:v? -map 0:a? -map 0:s?"


def remuxed(feed: Feed) -> IO[bytes]:
    """The URL and the headers go to ffmpeg as a script on its input, because any user can read its arguments."""
    if not shutil.which("ffmpeg"):
        raise SourceError("SRT and DASH need the ffmpeg program; install it")
    options = {"analyzeduration": "1000000"}
    if is_http(feed.url):
        options |= tls_options() | _header_options(feed)
    lines = [f"file {_quoted(feed.url)}", *(f"option {name} {_quoted(value)}" for name, value in options.items())]
    streams = "" if is_http(feed.url) else _EVERY_STREAM  # of DASH, ffmpeg then chooses the largest picture
    command = _COMMAND.format(streams=streams).split()
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    assert process.stdin and process.stdout
    with process.stdin:
        process.stdin.write("\n".join(lines).encode() + b"\n")
    return process.stdout


def _header_options(feed: Feed) -> dict[str, str]:
    """A script's line cannot hold the line breaks that FFmpeg wants between headers, so only one other fits."""
    headers = {name.lower(): value for name, value in feed.headers}
    named = {"user-agent": "user_agent", "referer": "referer"}
    options = {option: headers.pop(header) for header, option in named.items() if header in headers}
    if len(headers) > 1:
        raise SourceError("DASH takes only one header besides User-Agent and Referer")
    if headers:
        options["headers"] = ": ".join(headers.popitem())
    return options


def _quoted(text: str) -> str:
    if not text.isprintable():
        raise SourceError("the URL or a header holds a control character")
    return "'" + text.replace("'", r"'\''") + "'"
