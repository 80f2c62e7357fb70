"""The recorded pieces of a live channel, brought into the archive's folder if they were made on another host."""

import time
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import msgspec
import requests

from ...core.errors import SourceError
from ...core.records.live import DOWN
from ...core.records.samples import Span
from ...core.secrets import redacted
from ...ingest.recording.recordings import PIECE_NAME, ROLLING, folder_of, pieces_of
from ..store import Store
from ..store.live import UNWATCHED, Recorder

_LONGEST_WAIT, _TIMEOUT = 30.0, 10.0


class Recorded(NamedTuple):
    pieces: list[Path]
    is_final: bool
    """False if asking again may give more: the period is still airing, or its recorder did not answer."""


def recorded_pieces(store: Store, channel: str, span: Span) -> Recorded:
    """The pieces that hold a period of Unix time, in order. If it ends within 30 s, this waits for its end."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while 0 < (missing := seconds_to_come(store, channel, span)) <= deadline - time.monotonic():
        time.sleep(min(missing, 0.5))
    is_final = missing <= 0
    try:
        fetch(store, channel, span)
    except SourceError:
        if not pieces_of(store.folder, channel, span):
            raise
        is_final = False
    return Recorded(pieces_of(store.folder, channel, span), is_final)


def seconds_to_come(store: Store, channel: str, span: Span) -> float:
    """How much of a period the channel is yet to give. One that is down gives no more."""
    for state in store.live.all(channel):
        if state.state not in (DOWN, UNWATCHED):
            return span.end - state.aired
    return 0.0


def fetch(store: Store, channel: str, span: Span) -> None:
    """Copy what the channel's recorder has of a period and the folder lacks."""
    recorder = store.live.recorder(channel)
    if recorder is None:
        return
    folder = folder_of(store.folder, ROLLING, channel)
    held = {piece.name: piece.stat().st_size for piece in pieces_of(store.folder, channel, span)}
    try:
        listing = _get(recorder, "recordings", channel=channel, start=span.start, end=span.end)
        for name, size in msgspec.json.decode(listing, type=dict[str, int]).items():
            if PIECE_NAME.fullmatch(name) and size > held.get(name, 0):
                _keep(folder / name, _get(recorder, f"recordings/{name}", channel=channel))
    except (requests.RequestException, msgspec.MsgspecError) as error:
        place = redacted(recorder.url)
        raise SourceError(f"the recorder of {channel} at {place} gives no answer: {type(error).__name__}") from None


def _get(recorder: Recorder, path: str, **parameters: str | float) -> bytes:
    headers = {"Authorization": f"Bearer {recorder.token}"}
    url = f"{recorder.url}/{path}"
    with requests.get(url, parameters, headers=headers, timeout=_TIMEOUT, allow_redirects=False) as response:
        response.raise_for_status()
        return response.content


def _keep(path: Path, content: bytes) -> None:
    if path.exists() and path.stat().st_size >= len(content):  # the recorder shares this folder
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
        file.write(content)
    Path(file.name).replace(path)
